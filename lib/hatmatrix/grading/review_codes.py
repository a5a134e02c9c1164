"""The reason codes of `review_reasons`. `reports.messages.review` words them."""

from hatmatrix.reasons import ReasonCode


class ReviewCode(ReasonCode):
    """Why a failed test may not mean a wrong answer."""

    BOUND_LATER = "review_bound_later"
    MISSPELT_NAME = "review_misspelt_name"
    STUB_OVERWRITES = "review_stub_overwrites"
    STUB_RAISES = "review_stub_raises"
    USED_BEFORE_IMPORT = "review_used_before_import"
    USED_BEFORE_DEFINITION = "review_used_before_definition"
    RAN_FOR_STUDENT = "review_ran_for_student"
    STDERR_ONLY = "review_stderr_only"
    MISSING_MODULE = "review_missing_module"
    ENVIRONMENT_ERROR = "review_environment_error"
