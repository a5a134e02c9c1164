"""The wording of the reason codes of `notebook`."""

from functools import partial
from typing import Any

from hatmatrix.notebook.reason_codes import (
    AmbiguityCode,
    AnswerCode,
    HazardCode,
    LocationCode,
    RepairCode,
    UnreadableCode,
)

REPAIRS = {
    RepairCode.MERGED_COPIES: "Copied or split, and read in order",
    RepairCode.REMOVED_DUPLICATE: "Copied, and read once",
    RepairCode.REVERTED_EDIT: "Put back as the instructor has it",
    RepairCode.MOVED_ABOVE_TEST: "Answered below its test, and moved up",
    RepairCode.RESTORED_MISSING: "Missing, and restored",
    RepairCode.RESTORED_METADATA: "Without metadata, and recognised by text or position",
    RepairCode.RESTORED_TYPE: "Of another cell type, and changed back",
    RepairCode.RESTORED_ORDER: "Moved, and put back",
}


def _format_repair(heading: str, cells: str, omitted_count: int) -> str:
    return f"{heading}: {cells}{f' and {omitted_count} more' if omitted_count else ''}."


TEMPLATES: dict[Any, Any] = {
    UnreadableCode.EMPTY: "is empty",
    UnreadableCode.TOO_MANY_CELLS: "has {count} cells, and the limit is {limit}",
    UnreadableCode.OTHER_FORMAT: (
        "is not a notebook, but another kind of file under a notebook's name"
    ),
    UnreadableCode.MERGE_CONFLICT: "has the markers of an unfinished git merge (<<<<<<<) in it",
    UnreadableCode.NOT_UTF_8: "was not saved as UTF-8, as a notebook must be",
    UnreadableCode.TRUNCATED: "is not a notebook, or was cut short",
    LocationCode.GRADE_ID: "{grade_id}",
    LocationCode.FIRST_WORDS: 'the cell "{text}..."',
    LocationCode.AT_TOP: "at the top",
    LocationCode.BELOW: "below {grade_id}",
    **{code: partial(_format_repair, heading) for code, heading in REPAIRS.items()},
    AmbiguityCode.EDIT_DISCARDED: "changes made to {cell} were undone",
    AmbiguityCode.ANSWER_ELSEWHERE: "{cell} may be in another place",
    AmbiguityCode.ANSWERS_UNMATCHED: "the answers from {cell} on have lost their places",
    AmbiguityCode.OUT_OF_ORDER: (
        "its cells are out of order, and some of them are the student's own"
    ),
    AmbiguityCode.DUPLICATE_CELL: (
        "a cell appears twice, and running it twice may change the answers"
    ),
    AmbiguityCode.BOUND_IN_TEXT: "`{name}` is defined only in a cell that is not a code cell",
    AmbiguityCode.USED_BEFORE_BINDING: (
        "`{name}` is used before it is defined, so cells may be out of place"
    ),
    AnswerCode.PROMPT_CHANGED: (
        "this question was added or reworded after the student's copy, or is missing from it"
    ),
    AnswerCode.TEXT_ELSEWHERE: "the answer cell is blank, but the student wrote in other cells",
    HazardCode.READS_INPUT: "calls {name}() on line {line}, and nobody is there to type in grading",
    HazardCode.EXITS: "calls {name}() on line {line}, which stops the cell there",
    HazardCode.HOME_DIRECTORY: (
        "calls {name}() on line {line}, and the grader has none of your files"
    ),
    HazardCode.LOCAL_PATH: "has a path on line {line} that the grader's machine lacks",
    HazardCode.URL: "has a web address on line {line}, and the grader is offline",
    HazardCode.MISSING_MODULE: (
        "imports {module}, which is not installed where the notebook was run"
    ),
    HazardCode.OUT_OF_MEMORY: "asked for more memory than it may use",
}
