"""The wording of the reason codes of lateness, decisions and confirmations."""

from typing import Any

from hatmatrix.gradebook.lateness_codes import ConfirmationCode, LatenessCode


def _format_days_late(days: int, percent: float) -> str:
    penalty = f": {percent:g}% is taken off the total" if percent else ""
    return f"Handed in {days} day{'s' * (days > 1)} late{penalty}."


def _format_undecided(is_late: bool) -> str:
    cause = "Handed in late." if is_late else "The time of handing in is not known."
    return f"{cause} The mark waits for your instructor to decide the days late."


def _format_days_required(
    assignment_id: str, students: str, example_student: str, has_worksheet: bool
) -> str:
    worksheet = "Grade with --worksheet, as it was downloaded (Excel garbles its dates), or give"
    return (
        f"The download does not say how late these are: {students}. "
        f"{worksheet if has_worksheet else 'Give'} the days in decisions.csv, like this:\n"
        f"    assignment,student,days_late\n    {assignment_id},{example_student},1"
    )


def _format_foreign_id(identity: str, owner: str | None, has_roster: bool) -> str:
    source = "the roster" if has_roster else "the submissions' ids"
    whose = f"someone else's ({owner})" if owner else "not this student's"
    return f"By {source}, the ID {identity} is {whose}."


TEMPLATES: dict[Any, Any] = {
    LatenessCode.DAYS_LATE: _format_days_late,
    LatenessCode.FLAGGED_LATE: "Handed in late.",
    LatenessCode.DAYS_LATE_UNDECIDED: _format_undecided,
    LatenessCode.UNUSED_EXTENSION: (
        "{path}, line {line}: the extension is not used, since no work has been collected from "
        "{student!r}. Use the id in grades.csv."
    ),
    LatenessCode.NO_DUE_DATE: (
        "c.Lateness.due has no date for {assignment_id}, so no work counts as late."
    ),
    LatenessCode.DAYS_LATE_REQUIRED: _format_days_required,
    ConfirmationCode.STALE_DECISION: (
        "The submission has changed since decisions.csv gave it {column} {value:g}: "
        "change or delete that value if it no longer applies."
    ),
    ConfirmationCode.DRAFT_SUBMISSION: (
        "{lms} lists this work as a draft or as reopened, not as submitted."
    ),
    ConfirmationCode.DUPLICATE_ID: "The ID {identity} was also used by {students}.",
    ConfirmationCode.FOREIGN_ID: _format_foreign_id,
    ConfirmationCode.UNEXTRACTED_FILE: "Points were lost, and {file} could not be extracted.",
    ConfirmationCode.CONFIRMATION_REQUIRED: (
        "Confirm it in `hatmatrix mark`, or put {code} in this student's `confirmed` column "
        "in decisions.csv."
    ),
}
