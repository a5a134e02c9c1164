"""Taking the solutions, hidden tests and mark schemes out of a source notebook."""

import copy
import re
from collections import Counter
from contextlib import chdir

import nbformat
from nbgrader import preprocessors as stock
from nbgrader.nbgraderformat import MetadataValidator, SchemaTooNewError, ValidationError

from hatmatrix.course.assignment import Assignment
from hatmatrix.course.settings import KEY_FILE
from hatmatrix.errors import CourseError
from hatmatrix.notebook import cells as nb
from hatmatrix.notebook.cells import Cell, Notebook, get_grade_id
from hatmatrix.notebook.prompt_digests import compute_prompt_digests
from hatmatrix.release.autotests import DIRECTIVE
from hatmatrix.storage import compute_digest

MARKER = re.compile(
    r"\W*(begin|end)[\W_]*(solutions?|hidden[\W_]*tests?|mark[\W_]*scheme)\W*", re.I
)
KEPT_METADATA = ("nbgrader", "tags", "slideshow")
KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}
STUB = "...  # your code"


def build_student_copy(assignment: Assignment, name: str) -> Notebook:
    config, path = assignment.course.config, f"{assignment.id}/{name}.ipynb"
    source = assignment.sources[name]
    if source["metadata"].get("kernelspec", {}).get("language", "python") != "python":
        raise CourseError(f"{path} is not in Python, the only language that hatmatrix runs.")
    notebook = nbformat.v4.new_notebook(metadata={"kernelspec": KERNEL})
    notebook.cells = nbformat.from_dict(copy.deepcopy(source["cells"]))
    with chdir(assignment.course.root):
        stock.IncludeHeaderFooter(config=config).preprocess(notebook, {})

    solutions = stock.ClearSolutions(config=config)
    hidden, mark_scheme = (
        stock.ClearHiddenTests(config=config),
        stock.ClearMarkScheme(config=config),
    )
    regions = [
        (solutions.begin_solution_delimeter, solutions.end_solution_delimeter),
        (hidden.begin_test_delimeter, hidden.end_test_delimeter),
        (mark_scheme.begin_mark_scheme_delimeter, mark_scheme.end_mark_scheme_delimeter),
    ]
    has_key = (assignment.source_directory / KEY_FILE).is_file()  # it may not load
    if has_key:
        solutions.code_stub = {"python": STUB}
    steps = [
        stock.LockCells(config=config),
        solutions,
        hidden,
        mark_scheme,
        stock.ComputeChecksums(),
    ]
    for index, cell in enumerate(notebook.cells):
        try:
            _check_markers(cell["source"], regions)
            _clear_cell(cell)
            MetadataValidator().validate_cell(cell)
            for step in steps:
                step.preprocess_cell(cell, {"language": "python"}, index)
                if step is solutions and has_key:
                    _name_stub(cell)
            _drop_unused_attachments(cell)
        except (RuntimeError, SchemaTooNewError, ValidationError) as error:
            reason = str(error).partition("\n")[0] or str(error).strip()
            location = assignment.format_cell_location(name, cell)
            assignment.report_problems([f"{location}: {reason}"])
    _assign_cell_ids(notebook.cells, path)
    notebook.metadata["hatmatrix"] = {
        "assignment": assignment.id,
        "questions": compute_prompt_digests(notebook.cells),
    }
    return nb.parse_notebook(nbformat.writes(notebook).encode())


def _check_markers(source: str, regions: list[tuple[str, str]]) -> None:
    """nbgrader passes over a mistyped marker, and what it was to hide then reaches students."""
    end_marker = None
    for line in source.splitlines():
        if DIRECTIVE.match(line):
            raise RuntimeError("its AUTOTEST lines have changed. Run `hatmatrix release` first.")
        expected_end = next((end for begin, end in regions if begin in line), None)
        if expected_end and end_marker is None:
            end_marker = expected_end
        elif end_marker and end_marker in line:
            end_marker = None
        elif expected_end or MARKER.fullmatch(line) or any(end in line for _, end in regions):
            pairs = ", ".join(f"{begin} ... {end}" for begin, end in regions)
            raise RuntimeError(f"`{line.strip()}` is misspelt or unpaired. The pairs are {pairs}.")
    if end_marker:
        raise RuntimeError(f"a region is never closed. Add a line with {end_marker}.")


def _clear_cell(cell: Cell) -> None:
    cell["metadata"] = {k: v for k, v in cell["metadata"].items() if k in KEPT_METADATA}
    if nb.is_code(cell):
        cell["outputs"], cell["execution_count"] = [], None


def _name_stub(cell: Cell) -> None:
    """`slope = ...` shows what to assign and, unlike `raise`, does not stop Run All."""
    variable = get_grade_id(cell).removesuffix("_answer")
    if nb.is_answer(cell) and variable.isidentifier():
        named = f"{variable} = ...  # your answer"
        cell["source"] = re.sub(f"^{re.escape(STUB)}$", named, cell["source"], flags=re.MULTILINE)


def _drop_unused_attachments(cell: Cell) -> None:
    """A model answer's image would otherwise stay behind, unseen, in the file."""
    if "attachment:" not in cell["source"]:
        cell.pop("attachments", None)


def _assign_cell_ids(cells: list[Cell], path: str) -> None:
    names = Counter(filter(None, map(get_grade_id, cells)))
    if repeated := [name for name, count in names.items() if count > 1]:
        raise CourseError(f"{path} has the grade id {repeated[0]} twice. Give each its own.")
    seen: set[str] = set()
    for cell in cells:
        while not cell.get("id") or cell["id"] in seen:
            cell["id"] = (
                "cell-" + compute_digest(cell.get("id"), get_grade_id(cell) or cell["source"])[:8]
            )
        seen.add(cell["id"])
