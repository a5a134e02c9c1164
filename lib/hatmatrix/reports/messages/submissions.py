"""The wording of the reason codes of `lms` and `submissions`."""

from typing import Any

from hatmatrix.lms.reason_codes import LmsCode
from hatmatrix.submissions.reason_codes import SubmissionCode

TEMPLATES: dict[Any, Any] = {
    LmsCode.NOT_A_REGULAR_FILE: "it is a link or a device, not a file",
    LmsCode.PATH_TRAVERSAL: "its path leads out of the directory",
    LmsCode.FILE_TOO_LARGE: "it is over {max_megabytes} MB",
    LmsCode.AUTHOR_ID_DIFFERS: "The {lms} user id in the file name is {user_id}.",
    LmsCode.AUTHOR_ID_AMBIGUOUS: (
        "The {lms} user id in the file name could be {user_ids}: "
        "`export` resolves it against the gradebook."
    ),
    LmsCode.AUTHOR_AMBIGUOUS: (
        "the file name could mean {authors}; put that group or name in roster.csv"
    ),
    LmsCode.AUTHOR_NOT_PARTICIPANT: (
        "{name!r} is neither a listed group nor the name of participant {participant_id}; "
        "put it in the `group` column of its members in roster.csv"
    ),
    LmsCode.GRADE_LOCKED: "{lms} has locked this grade",
    LmsCode.GRADE_OUT_OF_RANGE: (
        "{lms} would ignore {mark}, which is not between 0 and {max_points:g}"
    ),
    SubmissionCode.CORRUPT_ZIP: "the zip is damaged or needs a password",
    SubmissionCode.ATTEMPT_TOO_LARGE: (
        "one attempt may hold {max_files:,} files and {max_megabytes} MB, unpacked, "
        "in zips {max_depth} deep"
    ),
    SubmissionCode.NO_AUTHOR: "nothing in the download says whose it is",
    SubmissionCode.ID_TOO_LONG: "the student's id is too long",
    SubmissionCode.ID_COLLISION: "{directory} holds the work of someone else with that id",
    SubmissionCode.SUPERSEDED: (
        "{directory} holds later work. To use this instead, delete that directory and grade again"
    ),
    SubmissionCode.NOTEBOOK_IN_EARLIER_ATTEMPT: (
        "an earlier attempt; the latest counts, but it has no {notebooks}"
    ),
}
