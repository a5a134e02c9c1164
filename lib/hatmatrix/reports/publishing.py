"""The publish stage: grades.csv, feedback and the report, all derived from the gradebook."""

from msgspec import field

from hatmatrix.course.assignment import Assignment
from hatmatrix.course.tables import write_table
from hatmatrix.gradebook.assignment_state import AssignmentState
from hatmatrix.gradebook.marks import DECIMALS
from hatmatrix.gradebook.outcome import Outcome
from hatmatrix.gradebook.totals import compute_outcomes
from hatmatrix.reports.class_report import UnplacedFiles, write_report
from hatmatrix.reports.feedback_files import write_feedback
from hatmatrix.reports.messages import format_reason, format_reasons
from hatmatrix.storage import Versioned, read_state, write_state

COLUMNS = "student name status auto_points manual_points late_penalty total max_points notes"
SETTINGS_FILE = ".last.json"


class PublishSettings(Versioned):
    """The arguments of the last call, which hold until they are given again."""

    publish_answers: bool = field(name="answers", default=False)
    unplaced: list[tuple[str, str]] = field(name="unplaced", default_factory=list)


def publish_results(
    assignment: Assignment,
    publish_answers: bool | None = None,
    unplaced: UnplacedFiles | None = None,
) -> list[Outcome]:
    """Write results/<id>/ and feedback/, and return the outcomes that they show.

    `unplaced` are the files of the last download that belong to no submission.
    """
    state = AssignmentState(assignment.course, assignment.id)
    state.update_bindings()
    outcomes = compute_outcomes(state)
    directory = assignment.course.get_results_directory(assignment.id)
    settings = read_state(directory / SETTINGS_FILE, PublishSettings)
    if publish_answers is not None:
        settings.publish_answers = publish_answers
    if unplaced is not None:
        settings.unplaced = [
            (name.encode(errors="replace").decode(), format_reason(reason))
            for name, reason in unplaced
        ]
    write_state(directory / SETTINGS_FILE, settings)
    write_table(directory / "grades.csv", COLUMNS.split(), map(_build_row, outcomes))
    write_feedback(assignment, outcomes, settings.publish_answers)
    write_report(assignment, outcomes, settings.unplaced)
    return outcomes


def _build_row(outcome: Outcome) -> list[str | float]:
    points = [round(outcome.auto_points, DECIMALS), round(outcome.manual_points, DECIMALS)]
    return [
        outcome.student,
        outcome.name,
        outcome.status,
        *(points if outcome.marks else ["", ""]),
        outcome.late_penalty,
        "" if outcome.total is None else outcome.total,
        outcome.max_points,
        format_reasons(outcome.notes + outcome.flags),
    ]
