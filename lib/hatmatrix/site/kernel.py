"""The kernel that executes the book's pages, one after another."""

import json
import re
import tempfile
from base64 import b64decode
from collections.abc import Iterator
from contextlib import contextmanager
from math import inf
from pathlib import Path
from typing import Any

from hatmatrix.errors import CourseError
from hatmatrix.reports.messages import format_reason
from hatmatrix.sandbox.job import CellRequest, Job, Limits
from hatmatrix.sandbox.resource_monitor import CellStoppedError, Clock
from hatmatrix.sandbox.session import KernelSession, open_session

LIMITS = Limits(cpu_seconds=300, wall_seconds=600, total_seconds=inf, output_mb=inf)
ANSI_ESCAPE = re.compile(r"\x1b\[[\d;]*m")
PNG_WIDTH, PNG_HEIGHT = slice(16, 20), slice(20, 24)  # in the IHDR chunk

TABLE_FORMAT = """import pandas

pandas.set_option(
    "display.float_format", lambda v: f"{v:.0f}" if abs(v) >= 1e3 else f"{v:.4g}"
)"""

# The grader's kernel prints warnings to stdout. On stderr they fail the build.
WARNINGS_TO_STDERR = """
import logging, sys, warnings
warnings.showwarning = lambda *a, log=sys.stderr, w=warnings: log.write(w.formatwarning(*a[:4]))
logging.basicConfig(stream=sys.stderr, force=True)
"""

# Starting a kernel and importing the libraries takes as long as executing a chapter, so pages share
# kernels. This resets the names and settings that the previous page may have changed.
RESET_STATE = f"""
import matplotlib, numpy, pandas, warnings
matplotlib.rcdefaults()
matplotlib.interactive(True)
%matplotlib inline
%config InlineBackend.figure_formats = ["retina"]
import hatmatrix.site.phone_figures
hatmatrix.site.phone_figures.register_formatter(get_ipython())
numpy.set_printoptions(precision=8, suppress=False, linewidth=75, threshold=1000)
pandas.reset_option("^display")
{TABLE_FORMAT}
warnings.simplefilter("error", DeprecationWarning)
%reset -f
"""


class PageKernel:
    def __init__(self, session: KernelSession) -> None:
        self.session = session

    def start_page(self, working_directory: Path) -> None:
        self.run_cell(f"import os; os.chdir({str(working_directory)!r})\n{RESET_STATE}")

    def run_cell(self, code: str) -> list[dict[str, Any]]:
        """Return the outputs of `code`. An error or a warning raises `CourseError`."""
        try:
            result, interruption = self.session.execute_cell(CellRequest(code))
        except CellStoppedError as stop:
            raise CourseError(f"The cell {format_reason(stop.reason)}.") from None
        if reason := interruption.reason if interruption else result.stop_reason:
            raise CourseError(f"The cell {format_reason(reason)}.")
        for output in result.outputs:
            if output["output_type"] == "error":
                traceback = ANSI_ESCAPE.sub("", "\n".join(output["traceback"]))
                raise CourseError(f"The cell failed.\n{traceback}")
            if output.get("name") == "stderr":
                raise CourseError(f"The cell gave a warning.\n{output['text']}")
            if png := output.get("data", {}).get("image/png"):
                output["metadata"] = {"image/png": _read_display_size(b64decode(png))}
        return result.outputs

    def evaluate_expression(self, expression: str) -> str:
        """Return the text of an {eval} role's `expression`."""
        encode = "lambda v: __import__('json').dumps([isinstance(v, float), str(v)])"
        try:
            outputs = self.run_cell(f"print('\\n' + ({encode})(({expression})))")
        except CourseError as error:
            cause = str(error).strip().rpartition("\n")[2]
            raise CourseError(f"`{expression}` failed with {cause}") from None
        is_float, text = json.loads(outputs[-1]["text"].splitlines()[-1])
        if is_float:
            raise CourseError(f'`{expression}` is a bare float. Format it, as in f"{{x:.2f}}".')
        return re.sub(r"^-(?=\d)", "−", text)


def _read_display_size(png: bytes) -> dict[str, int]:
    """Return the size in CSS pixels of a figure drawn at double resolution."""
    return {
        "width": int.from_bytes(png[PNG_WIDTH]) // 2,
        "height": int.from_bytes(png[PNG_HEIGHT]) // 2,
    }


@contextmanager
def start_kernel() -> Iterator[PageKernel]:
    """Start an unconfined kernel: the book's code is the instructor's own."""
    job = Job([], limits=LIMITS, confined=False, grading=False)
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as directory,
        open_session(job, Path(directory, "scratch"), Clock()) as session,
    ):
        kernel = PageKernel(session)
        kernel.run_cell(WARNINGS_TO_STDERR)
        yield kernel
