"""The wording of the reason codes of `grading.review_reasons`."""

from typing import Any

from hatmatrix.grading.review_codes import ReviewCode

TEMPLATES: dict[Any, Any] = {
    ReviewCode.BOUND_LATER: "`{name}` is given a value further down, after its test",
    ReviewCode.MISSPELT_NAME: "`{expected}` has no answer, but the student defined `{name}`",
    ReviewCode.STUB_OVERWRITES: "a stub left below the answer overwrites `{name}`",
    ReviewCode.STUB_RAISES: "a stub left above the answer raises NotImplementedError",
    ReviewCode.USED_BEFORE_IMPORT: "`{name}` is used above the cell that imports it",
    ReviewCode.USED_BEFORE_DEFINITION: "`{name}` is used above the cell that defines it",
    ReviewCode.RAN_FOR_STUDENT: (
        "a cell raised {error_type} here, but its saved outputs show that it ran"
    ),
    ReviewCode.STDERR_ONLY: (
        "the test raised no error, and failed only because of what was written to stderr"
    ),
    ReviewCode.MISSING_MODULE: "the notebook imports {module}, which is not installed here",
    ReviewCode.ENVIRONMENT_ERROR: (
        "the code raised {error_type}, which the grading environment may cause"
    ),
}
