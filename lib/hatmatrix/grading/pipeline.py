"""The stages that one submission goes through: select, repair, execute and score.

`commands.grade.grade_class` adds the stages for the class: collect before, save and publish after.
"""

from collections.abc import Callable, Mapping

from hatmatrix.course.assignment import Assignment
from hatmatrix.gradebook.outcome import Assessment
from hatmatrix.grading.keyed_tests import UngradableSubmissionError
from hatmatrix.grading.preparation import build_cell_requests, repair_submission
from hatmatrix.grading.reason_codes import GradingCode
from hatmatrix.grading.scoring import score_submission
from hatmatrix.sandbox.execution import execute_job
from hatmatrix.sandbox.job import MB, CellResult, ExecutionError, Job, Limits
from hatmatrix.submissions.notebook_selection import select_notebooks

type Executor = Callable[[Job], list[list[CellResult]]]


def assess_submission(
    assignment: Assignment,
    files: Mapping[str, bytes],
    confined: bool = True,
    execute: Executor = execute_job,
) -> Assessment:
    """Return the marks for the submitted `files`, or the reason to hold them."""
    limits = Limits.of(assignment.course.config.Limits)
    notes = []
    try:
        check_size(sum(map(len, files.values())), limits)
        support_names = assignment.support_files.keys()
        selection = select_notebooks(assignment.id, assignment.catalog, files, support_names)
        if selection.hold_reason:
            return Assessment(selection.hold_reason)

        extra_names = files.keys() - selection.recognized_files - support_names
        repaired = repair_submission(
            selection, assignment.released, assignment.masters, extra_names
        )
        notes = repaired.notes

        requests = build_cell_requests(repaired, assignment.requests)
        working_files = assignment.merge_files(files, selection.file_names.values())
        private_paths = (str(assignment.course.root),)
        results = execute(Job(requests, working_files, limits, confined, private_paths))

        return score_submission(repaired, results, assignment.key, assignment.sources)
    except ExecutionError as error:
        return Assessment(GradingCode.EXECUTION_FAILED(cause=error.args[0]), notes=notes)
    except UngradableSubmissionError as error:
        return Assessment(error.reason, notes=notes)


def check_size(byte_count: int, limits: Limits) -> None:
    """Raise UngradableSubmissionError if a submission of `byte_count` bytes is too large."""
    if byte_count > limits.file_mb * MB:
        reason = GradingCode.SUBMISSION_TOO_LARGE(size_mb=byte_count / MB, limit_mb=limits.file_mb)
        raise UngradableSubmissionError(reason)
