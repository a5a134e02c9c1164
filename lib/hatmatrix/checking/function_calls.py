"""The calls of a function question, and the form that its reference's results give it."""

import zlib
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from IPython.utils.capture import capture_output

from hatmatrix.checking.arguments import format_call, pack_argument, unpack_argument
from hatmatrix.checking.capture import capture_answer
from hatmatrix.checking.encoding import Encoded, encode_value, get_shape
from hatmatrix.checking.key_errors import InvalidKeyError
from hatmatrix.checking.kinds.function import Function
from hatmatrix.checking.tolerance import round_for_publication

type Inputs = Callable[[np.random.Generator], Any] | Sequence[Any]

EXAMPLE_CALL_COUNT = 2  # the self-check's calls, which are released
RANDOM_CALL_COUNT = 6


def build_calls(name: str, inputs: Inputs | None) -> list[Any]:
    """Return the packed arguments of each call. Anything but a tuple is a single argument."""
    if callable(inputs):
        rng = np.random.default_rng(zlib.crc32(name.encode()))
        drawn = (inputs(rng) for _ in range(RANDOM_CALL_COUNT))
        inputs = [tuple(each) if isinstance(each, list) else each for each in drawn]
    if not isinstance(inputs, list | tuple) or not inputs:
        raise InvalidKeyError(
            f"`{name}` needs the arguments of its calls, as in inputs=[(1, 2), (3, 4)] or "
            "inputs=lambda rng: (rng.normal(size=5),)."
        )
    calls = [list(each) if isinstance(each, tuple) else [each] for each in inputs]
    return round_for_publication(pack_argument(calls))


def returns_arrays(name: str, reference: Callable[..., Any], calls: list[Any]) -> bool:
    """Return whether every result of `reference` is a float, an array or a sequence of them."""
    results = []
    for arguments in calls:
        try:
            with capture_output():
                results.append(reference(*map(unpack_argument, arguments)))
        except Exception as error:
            raise InvalidKeyError(
                f"The key's function raises {type(error).__name__} ({error}) on "
                f"{format_call(name, arguments)}. Each input is a tuple of arguments."
            ) from error
    return all(map(_is_array, results))


def _is_array(result: Any) -> bool:
    if isinstance(result, list | tuple):
        is_numeric = all(_is_array(item) or type(item) is int for item in result)
        return is_numeric and any(map(_is_array, result))
    if isinstance(result, pd.DataFrame):
        return not result.empty and len(result.select_dtypes("number").columns) > 0
    if isinstance(result, np.ndarray | pd.Series | float | np.floating):
        values = encode_value(result).get("values")
        return bool(values and None not in values)
    return False


def build_function_kind(
    reference: Callable[..., Any], calls: list[Any], without: Sequence[str], python_results: bool
) -> tuple[Function, Callable[[Any], Encoded]]:
    """Return the kind for `calls`, and a function that encodes a function's results on them."""
    request = {"name": "f", "kind": Function.name, "calls": calls, "python_results": python_results}

    def encode_results(function: Any) -> Encoded:
        return capture_answer(request, {"f": function})

    shapes = [get_shape(result) for result in encode_results(reference).get("results", [])]
    return Function(calls, shapes, list(without), python_results), encode_results
