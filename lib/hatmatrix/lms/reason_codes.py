"""The reasons that depend on a download's or a gradebook's format."""

from hatmatrix.reasons import ReasonCode


class LmsCode(ReasonCode):
    NOT_A_REGULAR_FILE = "not_a_regular_file"
    PATH_TRAVERSAL = "path_traversal"
    FILE_TOO_LARGE = "file_too_large"

    AUTHOR_ID_DIFFERS = "author_id_differs"
    AUTHOR_ID_AMBIGUOUS = "author_id_ambiguous"
    AUTHOR_AMBIGUOUS = "author_ambiguous"
    AUTHOR_NOT_PARTICIPANT = "author_not_participant"

    GRADE_LOCKED = "grade_locked"
    GRADE_OUT_OF_RANGE = "grade_out_of_range"
