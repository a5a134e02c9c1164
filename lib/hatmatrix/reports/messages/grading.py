"""The wording of the reason codes of `grading`."""

from typing import Any

from hatmatrix.grading.reason_codes import GradingCode as Code

TEMPLATES: dict[Any, Any] = {
    Code.SUBMISSION_TOO_LARGE: (
        "The files handed in come to {size_mb:.0f} MB, and the limit (c.Limits.file_mb) is "
        "{limit_mb:g} MB."
    ),
    Code.EXECUTION_FAILED: "The notebook could not be run: {cause}.",
    Code.INTERNAL_ERROR: "Grading failed with {error_type}: {message}",
    Code.IDENTITY_MISSING: (
        "No ID was typed in, so the sample that the answers belong to is not known."
    ),
    Code.PERSONAL_KEY_FAILED: (
        "The key of {assignment_id} raised {error_type} for the ID {identity}. "
        "The instructor must correct the key and grade again."
    ),
    Code.REPAIR_UNCERTAIN: (
        "The notebook could not be rebuilt with certainty ({guess}), so a person must confirm "
        "the points that it lost."
    ),
    Code.SCORE_OUT_OF_RANGE: "the test gave a score that is not within its {max_points:g} points",
    Code.EXTERNAL_FAILURE: "a cell was stopped twice, possibly by the machine and not by its code",
    Code.ANSWER_MAY_BE_ATTACHED: (
        "the answer cell is blank, but the student also handed in {file_names}"
    ),
    Code.IN_NOTEBOOK: "{notebook}.ipynb: {note}",
    Code.CELL_FAILED: "The cell {location} {cause}.",
    Code.FILES_ATTACHED: "Also handed in: {file_names}.",
    Code.NOTHING_ANSWERED: "No ID was typed in, and nothing was answered.",
    Code.SOLUTION_UNGRADABLE: "The solution cannot be graded. {reason}",
}
