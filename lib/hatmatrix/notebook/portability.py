"""Detecting code that runs on a student's machine and fails in grading."""

import ast
import re
from collections.abc import Iterator

from hatmatrix.notebook.cells import Cell, get_grade_id
from hatmatrix.notebook.code_analysis import parse_source
from hatmatrix.notebook.reason_codes import HazardCode, LocationCode
from hatmatrix.reasons import Reason

LOCAL_PATH = re.compile(r"([A-Za-z]:[\\/]|~[\\/]|\.\.[\\/]|/[\w .-]+/)[^\n]*")
URL = re.compile(r"https?://\S+")
RISKY_CALLS = {
    "input": HazardCode.READS_INPUT,
    **dict.fromkeys(["exit", "quit"], HazardCode.EXITS),
    **dict.fromkeys(["Path.home", "pathlib.Path.home"], HazardCode.HOME_DIRECTORY),
}
MISSING_MODULE = re.compile(r"No module named '([\w.]{1,60})'")


def iterate_cell_locations(cells: list[Cell]) -> Iterator[tuple[Cell, Reason]]:
    """Yield each cell with its location: its grade id, or the nearest grade id above it."""
    location = LocationCode.AT_TOP()
    for cell in cells:
        if grade_id := get_grade_id(cell):
            yield cell, LocationCode.GRADE_ID(grade_id=grade_id)
            location = LocationCode.BELOW(grade_id=grade_id)
        else:
            yield cell, location


def find_hazards(cell: Cell) -> Iterator[Reason]:
    for statement in parse_source(cell["source"]):
        for node in ast.walk(statement):
            if isinstance(node, ast.Call):
                name = ast.unparse(node.func)
                if name in RISKY_CALLS:
                    yield RISKY_CALLS[name](name=name, line=node.lineno)
            elif isinstance(node, ast.Constant) and isinstance(node.value, str):
                if LOCAL_PATH.fullmatch(node.value):
                    yield HazardCode.LOCAL_PATH(line=node.lineno)
                elif URL.fullmatch(node.value):
                    yield HazardCode.URL(line=node.lineno)


def find_imported_packages(cell: Cell) -> set[str]:
    """The top-level packages that a cell imports."""
    names = []
    for statement in parse_source(cell["source"]):
        for node in ast.walk(statement):
            if isinstance(node, ast.Import):
                names += [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom) and node.module:
                names.append(node.module)
    return {name.partition(".")[0] for name in names}


def get_error_output(cell: Cell) -> dict[str, str] | None:
    return next((output for output in cell["outputs"] if output["output_type"] == "error"), None)


def explain_failure(cell: Cell) -> Reason | None:
    """Why a cell that raised may not have done so for the student."""
    error = get_error_output(cell)
    if error is None:
        return None
    if missing := MISSING_MODULE.match(error["evalue"]):
        return HazardCode.MISSING_MODULE(module=missing[1])
    if error["ename"] == "MemoryError":
        return HazardCode.OUT_OF_MEMORY()
    return next(find_hazards(cell), None)
