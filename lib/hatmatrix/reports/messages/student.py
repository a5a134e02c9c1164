"""The wording that feedback uses in place of the instructor's, for repairs to a notebook."""

from collections.abc import Callable
from functools import partial
from typing import Any

from hatmatrix.notebook.reason_codes import LocationCode, RepairCode
from hatmatrix.reports.messages import TEMPLATES
from hatmatrix.submissions.selection_codes import SelectionCode

REPAIRS = {
    RepairCode.MERGED_COPIES: "You copied or split a cell, so its parts were run in order",
    RepairCode.REMOVED_DUPLICATE: "A cell appeared twice, so it was run once",
    RepairCode.REVERTED_EDIT: "A cell that came with the assignment was changed, and was put back",
    RepairCode.MOVED_ABOVE_TEST: "An answer was below its check, so it was moved above it",
    RepairCode.RESTORED_MISSING: "A cell was missing from your notebook, and was put back",
    RepairCode.RESTORED_METADATA: (
        "Your editor removed the labels that identify cells, so they were found by their text"
    ),
    RepairCode.RESTORED_TYPE: "A cell was switched between code and text, and was switched back",
    RepairCode.RESTORED_ORDER: "Some cells were out of order, and were put back in order",
}


def build_student_templates(get_title: Callable[[str], str]) -> dict[Any, Any]:
    """Return the templates for feedback. `get_title` names the question of a grade id."""
    overrides: dict[Any, Any] = {
        **{code: partial(_format_repair, sentence) for code, sentence in REPAIRS.items()},
        LocationCode.GRADE_ID: lambda grade_id: f"in “{get_title(grade_id)}”",
        LocationCode.BELOW: lambda grade_id: f"below “{get_title(grade_id)}”",
        LocationCode.FIRST_WORDS: "at “{text}…”",
        SelectionCode.NOTEBOOK_RENAMED: "Your file {file_name} was marked as {expected_name}.",
    }
    return TEMPLATES | overrides


def _format_repair(sentence: str, cells: str, omitted_count: int) -> str:
    return f"{sentence}." if omitted_count else f"{sentence} ({cells})."
