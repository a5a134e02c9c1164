"""The exceptions that a graded notebook raised, and which of them its environment caused."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass

from hatmatrix.grading.review_codes import ReviewCode
from hatmatrix.notebook.cells import Cell
from hatmatrix.notebook.dataflow import Statement
from hatmatrix.notebook.portability import MISSING_MODULE, get_error_output
from hatmatrix.reasons import Reason

ANSI_ESCAPE = re.compile(r"\x1b\[[\d;]*m")
TRACEBACK_LINE = re.compile(r"^Cell In ?\[\d*\], line (\d{1,9})", re.MULTILINE)
UNDEFINED_NAME = re.compile(r"name '(\w+)' is not defined")
ENVIRONMENT_ERRORS = {
    *("OSError", "PermissionError", "FileNotFoundError", "NotADirectoryError", "BlockingIOError"),
    *("ConnectionError", "ConnectionRefusedError", "ConnectError", "TimeoutError", "gaierror"),
    *("URLError", "MaxRetryError", "ModuleNotFoundError", "StdinNotImplementedError", "TclError"),
}


@dataclass(frozen=True)
class Failure:
    cell_index: int
    error_type: str
    message: str
    statements: list[Statement]  # the one that raised, or the whole cell if that is unknown
    unexecuted: list[Statement]  # those, and the rest of the cell

    @property
    def undefined_name(self) -> str | None:
        match = UNDEFINED_NAME.match(self.message)
        return match[1] if match else None

    def find_environment_cause(self) -> Reason | None:
        if missing := MISSING_MODULE.match(self.message):
            return ReviewCode.MISSING_MODULE(module=missing[1])
        reads_environment = self.error_type == "KeyError" and any(
            isinstance(node, ast.Attribute) and node.attr == "environ"
            for statement in self.statements
            for node in ast.walk(statement.node)
        )
        if self.error_type in ENVIRONMENT_ERRORS or reads_environment:
            return ReviewCode.ENVIRONMENT_ERROR(error_type=self.error_type)
        return None


def find_failures(cell: Cell, cell_index: int, statements: list[Statement]) -> Iterator[Failure]:
    """The cell's own exception, and those of the calls that a keyed test made to a function."""
    if error := get_error_output(cell):
        match = TRACEBACK_LINE.search(ANSI_ESCAPE.sub("", "\n".join(error.get("traceback", []))))
        line_number = int(match[1]) if match else 0
        unexecuted = [s for s in statements if (s.node.end_lineno or 0) >= line_number]
        raising = unexecuted[:1] if match else statements
        yield Failure(cell_index, error["ename"], error["evalue"], raising, unexecuted)
    for output in cell["outputs"]:
        for data in output.get("data", {}).values():
            match data:
                case {"type": "calls", "results": list(results)}:
                    yield from _find_call_failures(results, cell_index)


def _find_call_failures(results: list[object], cell_index: int) -> Iterator[Failure]:
    for result in results:
        match result:
            case {"type": "error", "text": str(text)}:
                error_type, _, message = text.partition(": ")
                yield Failure(cell_index, error_type, message, [], [])
