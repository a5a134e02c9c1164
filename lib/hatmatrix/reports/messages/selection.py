"""The wording of the reason codes of notebook selection."""

from typing import Any

from hatmatrix.submissions.selection_codes import SelectionCode as Code

TEMPLATES: dict[Any, Any] = {
    Code.NOTEBOOK_RENAMED: "{file_name} was recognised as {expected_name}.",
    Code.NOTEBOOK_MISSING: "{file_name} was not handed in, and counts as blank.",
    Code.NO_NOTEBOOK: lambda file_names: (
        f"No notebook was handed in{f', only {file_names}' if file_names else ''}."
    ),
    Code.CONFLICTING_VERSIONS: (
        "{file_names} and {last_name} are different versions of {expected_name}. "
        "Keep only the one that counts."
    ),
    Code.FILE_UNREADABLE: "{file_name} {cause}.",
    Code.OTHER_ASSIGNMENT: "{file_name} is the notebook of another assignment, {assignment_id}.",
    Code.NOTEBOOK_UNRECOGNIZED: (
        "{file_name} cannot be recognised as a notebook of {assignment_id}."
    ),
    Code.FILE_IGNORED: "Left aside: {problem}",
    Code.TWO_PROBLEMS: "{first} {second}",
}
