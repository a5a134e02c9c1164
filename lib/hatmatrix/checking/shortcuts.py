"""Detecting calls to library functions that a question forbids.

It runs in the student's kernel, so it detects mistakes and not deliberate evasion.
"""

import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from types import FrameType

LIBRARIES = {"hatmatrix", "numpy", "scipy", "sklearn", "statsmodels"}
MODEL_FITTERS = ("lm", "fit", "linregress")  # `fit` is statsmodels' and scikit-learn's


@contextmanager
def record_library_calls(names: Collection[str]) -> Iterator[list[str]]:
    """Yield a list of the library functions in `names` that the block calls, outermost first."""
    called: list[str] = []

    def record_call(frame: FrameType, event: str, _: object) -> None:
        if event == "call" and frame.f_code.co_name in names:
            library = frame.f_globals.get("__name__", "").partition(".")[0]
            if library in LIBRARIES:
                called.append(f"`{frame.f_code.co_name}` from {library}")

    before = sys.getprofile()
    sys.setprofile(record_call if names else before)
    try:
        yield called
    finally:
        sys.setprofile(before)
