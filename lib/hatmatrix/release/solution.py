"""The solution as a submission, and the files that each of its cells opens."""

import copy
import json
from collections.abc import Collection
from dataclasses import dataclass, replace
from itertools import chain

from hatmatrix.course.assignment import Assignment
from hatmatrix.errors import CourseError
from hatmatrix.grading.pipeline import assess_submission
from hatmatrix.grading.reason_codes import GradingCode
from hatmatrix.notebook.cells import Cell, Notebook, get_grade_id, is_answer, is_code
from hatmatrix.sandbox.execution import execute_job
from hatmatrix.sandbox.job import CellResult, Job
from hatmatrix.sandbox.launcher import find_confinement_obstacle


@dataclass(frozen=True)
class Trace:
    reads: list[tuple[Cell, set[str]]]  # each code cell, with the input files that it read
    written_paths: set[str]

    @property
    def read_paths(self) -> set[str]:
        return {path for _, paths in self.reads for path in paths}


def build_solution(assignment: Assignment) -> dict[str, bytes]:
    """The students' copy with the solution's answers. Grading adds the hidden tests, once."""
    return {
        f"{name}.ipynb": json.dumps(_fill_answers(released, assignment.sources[name])).encode()
        for name, released in assignment.released.items()
    }


def _fill_answers(released: Notebook, source: Notebook) -> Notebook:
    notebook = copy.deepcopy(released)
    answers = {get_grade_id(cell): cell["source"] for cell in source["cells"] if is_answer(cell)}
    for cell in filter(is_answer, notebook["cells"]):
        cell["source"] = answers.get(get_grade_id(cell), cell["source"])
    # With ClearSolutions.enforce_metadata = False, a cell without metadata can have a solution.
    stubs, originals = (
        [cell for cell in each["cells"] if is_code(cell) and not get_grade_id(cell)]
        for each in (notebook, source)
    )
    for stub, original in zip(stubs, originals, strict=False):
        if len(stubs) == len(originals) and "BEGIN SOLUTION" in original["source"]:
            stub["source"] = original["source"]
    return notebook


def can_confine() -> bool:
    """The instructor's own code is confined if possible, but may run anywhere."""
    return find_confinement_obstacle() is None


def trace_solution(assignment: Assignment, names: Collection[str], hidden_tests: bool) -> Trace:
    """Run the solution with the source files `names` in its working directory."""
    variant = assignment.replace_properties(
        support_files={name: assignment.source_files[name].read_bytes() for name in names},
        masters=assignment.masters if hidden_tests else assignment.released,
    )
    results: list[CellResult] = []

    def execute_traced(job: Job) -> list[list[CellResult]]:
        notebook_results = execute_job(replace(job, trace_files=True))
        results.extend(chain.from_iterable(notebook_results))
        return notebook_results

    solved = assess_submission(variant, build_solution(assignment), can_confine(), execute_traced)
    if not solved.notebooks:
        detail = GradingCode.SOLUTION_UNGRADABLE(reason=solved.hold_reason)
        raise CourseError(f"{assignment.id} was not released:", [detail])
    cells = (cell for notebook in solved.notebooks.values() for cell in notebook["cells"])
    reads: list[tuple[Cell, set[str]]] = []
    written_paths: set[str] = set()
    for cell, result in zip(filter(is_code, cells), results, strict=True):
        reads.append((cell, set(result.read_paths) - written_paths))
        written_paths |= set(result.written_paths)
    return Trace(reads, written_paths)
