"""Filling one column of the instructor's own gradebook file."""

from collections.abc import Sequence
from pathlib import Path

from hatmatrix.course.layout import Course
from hatmatrix.export.fill import fill_grade_sheet
from hatmatrix.export.reason_codes import ExportCode
from hatmatrix.export.report import ExportReport
from hatmatrix.gradebook import totals
from hatmatrix.gradebook.assignment_state import AssignmentState
from hatmatrix.lms.grade_sheet import read_grade_sheet
from hatmatrix.lms.protocol import Worksheet


def export_marks(
    course: Course,
    assignment_id: str,
    gradebook_path: Path,
    output_path: Path,
    *,
    column: str | None = None,
    overwrite: Sequence[str] = (),
) -> ExportReport:
    """Write the totals to `output_path`, as a file that the LMS of `gradebook_path` imports.

    `overwrite` has the ids of the students whose entry is replaced even if no export wrote it.
    """
    sheet = read_grade_sheet(gradebook_path, assignment_id, column)
    state = AssignmentState(course, assignment_id)
    has_new_rulings = sheet.worksheet and _apply_worksheet(state, sheet.worksheet)
    outcomes = totals.compute_outcomes(state)
    report = fill_grade_sheet(state.submissions, outcomes, sheet, output_path, overwrite=overwrite)
    report.advice += state.list_lateness_warnings()
    if has_new_rulings:
        report.advice.append(ExportCode.TIMES_FROM_WORKSHEET())
    return report


def _apply_worksheet(state: AssignmentState, worksheet: Worksheet) -> bool:
    """Record the drafts and the missing times from `worksheet`. Return whether a ruling changed."""
    rulings = state.compute_rulings()
    for student in state.students:
        if state.submissions.get_metadata(student).time is None:
            state.submissions.record_times(student, worksheet)
    state.review.update_drafts(worksheet)
    return state.compute_rulings() != rulings
