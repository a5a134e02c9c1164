"""`hatmatrix check`: a student's notebook, rebuilt as the grader will and run from the top."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from hatmatrix.checking.checks_file import Checks, NewerChecksError, read_checks
from hatmatrix.notebook import cells as nb
from hatmatrix.notebook.identification import find_best_matches
from hatmatrix.notebook.repair.rebuild import RepairResult
from hatmatrix.packaged import PACKAGED_COURSE
from hatmatrix.reasons import Reason
from hatmatrix.sandbox.execution import execute_job
from hatmatrix.sandbox.job import CellRequest, Job, Limits
from hatmatrix.sandbox.launcher import find_confinement_obstacle
from hatmatrix.sandbox.reason_codes import CellCode

LIMITS = Limits()  # the grader's defaults


@dataclass(frozen=True)
class ReleasedNotebook:
    label: str  # the assignment's id, with the notebook's name if that differs
    notebook: nb.Notebook
    files: dict[str, Path]  # checks.json and the support files, by relative name


def find_released_notebook(submitted: nb.Notebook, directory: Path) -> ReleasedNotebook | None:
    """Return the original of `submitted`, from checks.json in `directory` or the installed course.

    Raises NewerChecksError if the file in `directory` is newer than this hatmatrix.
    """
    located: list[tuple[Path, Checks | None]] = []
    for installed in sorted((PACKAGED_COURSE / "assignments").glob("*")):
        with suppress(NewerChecksError):
            located.append((installed, read_checks(installed / nb.CHECKS_FILE)))
    located.append((directory, read_checks(directory / nb.CHECKS_FILE)))  # last, so it prevails
    candidates = {
        (checks["assignment"], name): ReleasedNotebook(
            "/".join(dict.fromkeys([checks["assignment"], name])),
            notebook,
            {file: parent / file for file in [nb.CHECKS_FILE, *checks.get("files", [])]},
        )
        for parent, checks in located
        if checks
        for name, notebook in checks.get("notebooks", {}).items()
    }
    matches = find_best_matches(submitted, {key: c.notebook for key, c in candidates.items()})
    return candidates[matches[0]] if matches else None


def execute_notebook(repaired: RepairResult, files: dict[str, Path]) -> dict[int, Reason]:
    """Fill in the outputs of `repaired`, running it in a directory that holds only `files`.

    Returns, by cell index, why each stopped cell was stopped.
    """
    cells = {i: cell for i, cell in enumerate(repaired.notebook["cells"]) if nb.is_code(cell)}
    skipped = {i for i in cells if "skip-execution" in cells[i]["metadata"].get("tags", [])}
    requests = [
        CellRequest("" if index in repaired.skip | skipped else cell["source"], nb.is_test(cell))
        for index, cell in cells.items()
    ]
    contents = {name: path.read_bytes() for name, path in files.items() if path.is_file()}
    confined = find_confinement_obstacle() is None
    (results,) = execute_job(Job([requests], contents, LIMITS, confined, grading=False))
    for cell, result in zip(cells.values(), results, strict=True):
        cell["outputs"] = result.outputs
    return {
        index: result.stop_reason
        for index, result in zip(cells, results, strict=True)
        if result.stop_reason and result.stop_reason.code != CellCode.OUTPUT_LIMIT
    }
