"""The reasons that arise from the gradebook's own state."""

from hatmatrix.reasons import ReasonCode


class GradebookCode(ReasonCode):
    OUT_OF_DATE = "out_of_date"
    UNMARKED = "unmarked"

    # Why a manual score must be reviewed.
    ANSWER_CHANGED = "answer_changed"
    MAX_POINTS_CHANGED = "max_points_changed"
    AUTO_SCORE_CHANGED = "auto_score_changed"
    MERGE_CONFLICT = "merge_conflict"

    # Flags, which only the instructor sees.
    CELLS_NEED_REVIEW = "cells_need_review"
    FLAGGED_IN_FORMGRADER = "flagged_in_formgrader"
    QUESTION_REMOVED = "question_removed"
    TOTAL_ABOVE_MAXIMUM = "total_above_maximum"
    DECIDED_TOTAL_TOO_HIGH = "decided_total_too_high"
    DECIDED_TOTAL_UNUSED = "decided_total_unused"

    # Warnings about the gradebook as a whole.
    SUBMISSIONS_REMOVED = "submissions_removed"
    RECORDS_MISSING = "records_missing"
