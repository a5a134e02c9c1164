"""The reason codes of lateness, decisions and confirmations."""

from hatmatrix.reasons import ReasonCode


class LatenessCode(ReasonCode):
    DAYS_LATE = "days_late"
    FLAGGED_LATE = "flagged_late"
    DAYS_LATE_UNDECIDED = "days_late_undecided"

    UNUSED_EXTENSION = "unused_extension"
    NO_DUE_DATE = "no_due_date"
    DAYS_LATE_REQUIRED = "days_late_required"


class ConfirmationCode(ReasonCode):
    STALE_DECISION = "stale_decision"
    DRAFT_SUBMISSION = "draft_submission"
    UNEXTRACTED_FILE = "unextracted_file"
    CONFIRMATION_REQUIRED = "confirmation_required"
    DUPLICATE_ID = "duplicate_exam_id"
    FOREIGN_ID = "foreign_exam_id"
