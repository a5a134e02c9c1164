"""The reasons that arise from selecting, running and scoring a submission."""

from hatmatrix.reasons import ReasonCode


class GradingCode(ReasonCode):
    # Hold reasons.
    SUBMISSION_TOO_LARGE = "submission_too_large"
    EXECUTION_FAILED = "execution_failed"
    INTERNAL_ERROR = "internal_error"
    IDENTITY_MISSING = "identity_missing"
    PERSONAL_KEY_FAILED = "personal_key_failed"
    REPAIR_UNCERTAIN = "repair_uncertain"

    # Review reasons.
    SCORE_OUT_OF_RANGE = "score_out_of_range"
    EXTERNAL_FAILURE = "external_failure"
    ANSWER_MAY_BE_ATTACHED = "answer_may_be_attached"

    # Notes.
    IN_NOTEBOOK = "in_notebook"
    CELL_FAILED = "cell_failed"
    FILES_ATTACHED = "files_attached"
    NOTHING_ANSWERED = "nothing_answered"

    # Faults of the instructor's solution.
    SOLUTION_UNGRADABLE = "solution_ungradable"
