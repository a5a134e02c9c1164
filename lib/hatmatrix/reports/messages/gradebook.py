"""The wording of the reason codes of `gradebook`."""

from typing import Any

from hatmatrix.gradebook.reason_codes import GradebookCode as Code

SINCE = " since it was given {points:g} by hand"
UNUSED_TOTAL = "The total of {total:g} in the decisions file is unused: "

TEMPLATES: dict[Any, Any] = {
    Code.OUT_OF_DATE: (
        "Not graded since the work or the assignment changed: `hatmatrix grade` will do it."
    ),
    Code.UNMARKED: "it has not been marked",
    Code.ANSWER_CHANGED: "the answer has changed" + SINCE,
    Code.MAX_POINTS_CHANGED: "the points on offer have changed from {old:g} to {new:g}" + SINCE,
    Code.AUTO_SCORE_CHANGED: "the automatic score has changed from {old:g} to {new:g}" + SINCE,
    Code.MERGE_CONFLICT: "two copies of the course disagree about it",
    Code.CELLS_NEED_REVIEW: "{names}: {reason}.",
    Code.FLAGGED_IN_FORMGRADER: "Flagged in formgrader.",
    Code.QUESTION_REMOVED: "{question} is no longer a question. It had {entries}.",
    Code.TOTAL_ABOVE_MAXIMUM: "With extra credit, the total is {total:g} out of {max_points:g}.",
    Code.DECIDED_TOTAL_TOO_HIGH: UNUSED_TOTAL + "it is too high.",
    Code.DECIDED_TOTAL_UNUSED: UNUSED_TOTAL + "this is not held.",
    Code.SUBMISSIONS_REMOVED: (
        "No longer in submitted/, so left out: {students}. Marks made by hand are kept, and "
        "count again if the work is collected again."
    ),
    Code.RECORDS_MISSING: (
        "{assignment_id} has been graded before, but the gradebook has no record of it. If you "
        "had marked anything by hand, restore gradebook.db from a backup and grade again."
    ),
}
