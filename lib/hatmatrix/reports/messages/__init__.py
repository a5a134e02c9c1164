"""The wording of every reason: one module of templates for each package that has reason codes.

A template is a format string, or a function that takes the parameters and returns the text.
A nested reason is substituted as its own text, and a list as its items separated by commas.
"""

from collections.abc import Iterable
from typing import Any

from hatmatrix.errors import CourseError
from hatmatrix.reasons import Reason, StoredCode
from hatmatrix.reports.messages import (
    gradebook,
    grading,
    lateness,
    notebook,
    review,
    sandbox,
    selection,
    submissions,
)

TEMPLATES: dict[Any, Any] = {
    StoredCode.SENTENCE: "{text}",
    **notebook.TEMPLATES,
    **review.TEMPLATES,
    **sandbox.TEMPLATES,
    **submissions.TEMPLATES,
    **selection.TEMPLATES,
    **lateness.TEMPLATES,
    **gradebook.TEMPLATES,
    **grading.TEMPLATES,
}


def format_error(error: CourseError) -> str:
    """Return the message of `error`, with its details as a list."""
    return "\n  - ".join([str(error), *map(format_reason, error.details)])


def format_reasons(reasons: Iterable[Reason]) -> str:
    return " ".join(map(format_reason, reasons))


def format_reason(reason: Reason | str, templates: dict[Any, Any] = TEMPLATES) -> str:
    """Return the text of `reason`: a sentence, or a clause that another template embeds."""
    if isinstance(reason, str):
        return reason
    template = templates[reason.code]
    parameters = {
        name: _format_parameter(value, templates) for name, value in reason.parameters.items()
    }
    return (template if callable(template) else template.format)(**parameters)


def _format_parameter(value: Any, templates: dict[Any, Any]) -> Any:
    if isinstance(value, list):
        return ", ".join(str(_format_parameter(item, templates)) for item in value)
    return (
        format_reason(Reason(**value), TEMPLATES | templates) if isinstance(value, dict) else value
    )
