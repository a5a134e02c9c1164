"""Trying an assignment, through the grader's own steps, before it is released or graded."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

from hatmatrix.course.assignment import Assignment
from hatmatrix.course.manifest import read_manifest
from hatmatrix.errors import CourseError
from hatmatrix.gradebook.outcome import Assessment, Mark
from hatmatrix.grading.pipeline import assess_submission
from hatmatrix.grading.reason_codes import GradingCode
from hatmatrix.notebook.cells import get_grade_id, is_code
from hatmatrix.notebook.portability import get_error_output
from hatmatrix.reasons import Reason
from hatmatrix.release.solution import build_solution, can_confine
from hatmatrix.release.staleness import require_current
from hatmatrix.sandbox.execution import execute_job
from hatmatrix.sandbox.job import CellResult, Job


def verify_assignment(assignment: Assignment, student_files: dict[str, bytes]) -> list[str]:
    """Grade the solution and the blank copy, and report their problems. Return the notices."""
    solution = build_solution(assignment)
    copies = [solution]
    if assignment.key and not assignment.problems:  # an invalid source has no trustworthy blank
        copies.append({name: student_files[name] for name in solution})
    assess = partial(assess_submission, assignment, confined=can_confine())
    with ThreadPoolExecutor() as pool:
        solved, *unanswered = pool.map(assess, copies)
    errors = _list_errors(assignment, solved)
    problems: list[Any] = _find_lost_points(assignment, solved)
    has_lost_points = _has_lost_points(solved)
    for blank in unanswered:
        problems += _find_free_points(assignment, blank)
    if errors and has_lost_points and assignment.unused_files:
        problems.append(
            f"These files were left out: {', '.join(assignment.unused_files)}. "
            "List any that is needed in c.Materials.student_files."
        )
    if problems or has_lost_points or assignment.problems:
        assignment.report_problems([*errors.values(), *problems])
    advice = "No test depends on it. If that is intended, tag the cell `raises-exception`."
    return [f"{error} {advice}" for error in errors.values()]


@lru_cache(maxsize=1)  # `nbgrader autograde` calls it once for each student
def require_gradable(assignment: Assignment, confined: bool) -> None:
    """Raise CourseError if a change since the release would mark a whole class wrong."""
    require_current(assignment)
    has_manifest = read_manifest(assignment.source_directory) is not None
    unverified = set(assignment.support_files)
    if has_manifest:
        unverified -= {*assignment.manifest.student_files, *assignment.manifest.grader_files}

    def run_traced(job: Job) -> list[list[CellResult]]:
        results = execute_job(replace(job, trace_files=bool(unverified)))
        for result in (result for steps in results for result in steps):
            unverified.difference_update(result.read_paths)
            if stale := sorted(unverified.intersection(result.written_paths)):
                raise CourseError(
                    f"{assignment.id} was not graded: its solution writes {', '.join(stale)}, "
                    "and the copy in the source directory could earn students points. "
                    f"Run `hatmatrix release {assignment.id}` first."
                )
        return results

    solution = build_solution(assignment)
    solved = assess_submission(assignment, solution, confined and can_confine(), run_traced)
    if (problems := _find_lost_points(assignment, solved)) or _has_lost_points(solved):
        raise CourseError(
            f"{assignment.id} was not graded, as its solution loses points:",
            [*_list_errors(assignment, solved).values(), *problems],
        )


def _list_errors(assignment: Assignment, solved: Assessment) -> dict[str, str]:
    """Return a message for each cell of the solution that raised, by grade id or location."""
    errors = {}
    for name, notebook in solved.notebooks.items():
        for index, cell in enumerate(notebook["cells"]):
            is_expected = "raises-exception" in cell["metadata"].get("tags", [])
            if is_code(cell) and not is_expected and (error := get_error_output(cell)):
                errors[get_grade_id(cell) or f"{name}/{index}"] = (
                    f"{assignment.format_cell_location(name, cell)}: The solution raises "
                    f"{error['ename']}: {error['evalue'].rstrip('.')}."
                )
    return errors


def _has_lost_points(solved: Assessment) -> bool:
    return any(
        mark.verdict.status != "correct" if mark.verdict else mark.points < mark.max_points
        for mark in solved.marks
        if not mark.written
    )


def _locate_mark(assignment: Assignment, mark: Mark) -> str:
    cells = assignment.masters[mark.notebook]["cells"]
    cell = next(cell for cell in cells if get_grade_id(cell) == mark.name)
    return assignment.format_cell_location(mark.notebook, cell)


def _find_lost_points(assignment: Assignment, solved: Assessment) -> list[Reason | str]:
    if not solved.notebooks:
        return [GradingCode.SOLUTION_UNGRADABLE(reason=solved.hold_reason)]
    problems: list[Reason | str] = []
    errors = _list_errors(assignment, solved)
    for mark in solved.marks:
        verdict, name = mark.verdict, mark.name
        if verdict and verdict.status == "unanswered":
            if f"{name}_answer" in errors:  # the exception is reported
                continue
            message = f"The solution never sets `{name}`."
        elif verdict and verdict.status == "malformed":
            message = f'For {name} the solution would be told: "{verdict.message}"'
        elif verdict and verdict.status != "correct":
            message = (
                f"For {name} the solution gives {verdict.given} and the key expects "
                f"{verdict.expected}. Correct one of them."
            )
            if verdict.given == verdict.expected:
                message += f' The hint would be: "{verdict.message}"'
        elif not mark.written and mark.points < mark.max_points:
            message = f"The solution earns {mark.points:g} of {mark.max_points:g} in {name}."
        else:
            continue
        problems.append(f"{_locate_mark(assignment, mark)}: {message}")
    return problems


def _find_free_points(assignment: Assignment, unanswered: Assessment) -> list[str]:
    return [
        f"{_locate_mark(assignment, mark)}: The students' copy already earns points for "
        f"{mark.name}. Set it only in its answer cell, between any ### BEGIN SOLUTION and "
        "### END SOLUTION."
        for mark in unanswered.marks
        if mark.points > 0
    ]
