"""What runs in Gradescope's container: `python -m ...autograder verify|grade ROOT`."""

import copy
import json
import os
import sys
import traceback
from dataclasses import replace
from pathlib import Path

from hatmatrix.course.assignment import Assignment
from hatmatrix.course.layout import Course
from hatmatrix.gradebook.outcome import Assessment
from hatmatrix.grading.pipeline import Executor, assess_submission
from hatmatrix.integrations.gradescope.identity import IdentityMatch, match_identity
from hatmatrix.integrations.gradescope.limits import fit_limits, run_within_timeout
from hatmatrix.integrations.gradescope.results import Results, build_held_results, build_results
from hatmatrix.integrations.gradescope.unprivileged import restrict_permissions, run_as_nobody
from hatmatrix.notebook.cells import get_normalized_source, is_test
from hatmatrix.release.solution import build_solution
from hatmatrix.reports.messages import format_reason, format_reasons
from hatmatrix.sandbox.execution import execute_job
from hatmatrix.sandbox.job import CellResult, Job
from hatmatrix.sandbox.launcher import find_confinement_obstacle
from hatmatrix.storage import write_atomically


def _load_assignment(root: Path) -> Assignment:
    restrict_permissions(root)
    course = Course.load(root / "source" / "course")
    (name,) = course.list_assignments()
    return Assignment(course, name)


def _select_runner() -> Executor:
    if reason := find_confinement_obstacle():
        print(f"Running the code as the user nobody. This machine cannot confine it: {reason}.")
    return run_as_nobody if reason else execute_job


def _has_hidden_tests(assignment: Assignment) -> bool:
    return any(
        is_test(cell) and get_normalized_source(cell) != get_normalized_source(released)
        for name, master in assignment.masters.items()
        for cell, released in zip(master["cells"], assignment.released[name]["cells"], strict=True)
    )


def _assess_files(
    assignment: Assignment, files: dict[str, bytes], run: Executor, run_count: int
) -> Assessment:
    """`run_count` is the number of assessments that share the timeout."""

    def run_in_container(job: Job) -> list[list[CellResult]]:
        # The limits are fitted now, when this process has loaded the key and has its full size.
        limits = fit_limits(assignment.course.config.Limits)
        limits = replace(limits, total_seconds=limits.total_seconds / run_count)
        return run_within_timeout(run, replace(job, limits=limits))

    return assess_submission(assignment, files, execute=run_in_container)


def verify_solution(root: Path) -> None:
    """Grade the instructor's solution, to find a missing library before any student does.

    The image may run on a kernel without Landlock, so the fallback is verified as well.
    """
    assignment = _load_assignment(root)
    solution, run_count = build_solution(assignment), 1 + _has_hidden_tests(assignment)
    runners = [_select_runner(), *([run_as_nobody] if os.getuid() == 0 else [])]
    for run in dict.fromkeys(runners):
        mode = "as the user nobody" if run is run_as_nobody else "when confined"
        assessment = _assess_files(assignment, solution, run, run_count)
        lost = [m.name for m in assessment.marks if not m.written and m.points < m.max_points]
        if assessment.hold_reason or lost:
            sys.exit(
                f"The solution does not earn full marks {mode}: "
                f"{format_reason(assessment.hold_reason or ', '.join(lost))}\n"
                f"{format_reasons(assessment.notes)}\n"
                f"List any other libraries in solutions/{assignment.id}/requirements.txt, set "
                "c.Limits if it needs more memory or time, and build the autograder again."
            )
        print(f"The solution to {assignment.id} earns full marks {mode}.")


def _grade_submission(root: Path) -> Results:
    assignment, run = _load_assignment(root), _select_runner()
    paths = assignment.course.list_submission_files(root / "submission")
    files = {name: path.read_bytes() for name, path in paths.items()}
    hidden_run = None
    if _has_hidden_tests(assignment):
        # Code that shares a kernel with a hidden test could signal its result through a visible
        # one, so the visible results come from a run of the released tests alone.
        public = assignment.replace_properties(masters=copy.deepcopy(assignment.masters))
        for name, master in public.masters.items():
            for cell, released in zip(
                master["cells"], assignment.released[name]["cells"], strict=True
            ):
                cell["source"] = released["source"]
        assessment = _assess_files(public, files, run, run_count=2)
        if assessment.marks:
            hidden_run = _assess_files(assignment, files, run, run_count=2)
    else:
        assessment = _assess_files(assignment, files, run, run_count=1)
    identity_match: IdentityMatch = "match"
    if assessment.identity:
        identity_match = match_identity(assessment.identity, root / "submission_metadata.json")
    return build_results(assignment, assessment, identity_match, hidden_run)


def write_results(root: Path) -> None:
    try:
        outcome = _grade_submission(root)
    except Exception:
        traceback.print_exc()  # for the instructor alone: it may quote the key
        outcome = build_held_results("The autograder itself failed.")
    write_atomically(root / "results" / "results.json", json.dumps(outcome, indent=1).encode())


if __name__ == "__main__":
    {"verify": verify_solution, "grade": write_results}[sys.argv[1]](Path(sys.argv[2]))
