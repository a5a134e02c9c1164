"""The reason codes of `submissions`."""

from hatmatrix.reasons import ReasonCode


class SubmissionCode(ReasonCode):
    """Why a collected file is not graded."""

    CORRUPT_ZIP = "corrupt_zip"
    ATTEMPT_TOO_LARGE = "attempt_too_large"
    NO_AUTHOR = "no_author"
    ID_TOO_LONG = "id_too_long"
    ID_COLLISION = "id_collision"
    SUPERSEDED = "superseded"
    NOTEBOOK_IN_EARLIER_ATTEMPT = "notebook_in_earlier_attempt"
