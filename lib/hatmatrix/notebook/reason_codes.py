"""The reason codes of `notebook`. `reports.messages.notebook` words them."""

from hatmatrix.reasons import ReasonCode


class UnreadableCode(ReasonCode):
    """Why a file cannot be read as a notebook."""

    EMPTY = "notebook_empty"
    TOO_MANY_CELLS = "notebook_too_many_cells"
    OTHER_FORMAT = "notebook_other_format"
    MERGE_CONFLICT = "notebook_merge_conflict"
    NOT_UTF_8 = "notebook_not_utf_8"
    TRUNCATED = "notebook_truncated"


class LocationCode(ReasonCode):
    """How a cell is identified."""

    GRADE_ID = "cell_grade_id"
    FIRST_WORDS = "cell_first_words"
    AT_TOP = "cell_at_top"
    BELOW = "cell_below"


class RepairCode(ReasonCode):
    """A repair, with the parameters `cells` and `omitted_count`."""

    MERGED_COPIES = "repair_merged_copies"
    REMOVED_DUPLICATE = "repair_removed_duplicate"
    REVERTED_EDIT = "repair_reverted_edit"
    MOVED_ABOVE_TEST = "repair_moved_above_test"
    RESTORED_MISSING = "repair_restored_missing"
    RESTORED_METADATA = "repair_restored_metadata"
    RESTORED_TYPE = "repair_restored_type"
    RESTORED_ORDER = "repair_restored_order"


class AmbiguityCode(ReasonCode):
    """Why the rebuilt notebook may not be what the student meant."""

    EDIT_DISCARDED = "ambiguous_edit_discarded"
    ANSWER_ELSEWHERE = "ambiguous_answer_elsewhere"
    ANSWERS_UNMATCHED = "ambiguous_answers_unmatched"
    OUT_OF_ORDER = "ambiguous_out_of_order"
    DUPLICATE_CELL = "ambiguous_duplicate_cell"
    BOUND_IN_TEXT = "ambiguous_bound_in_text"
    USED_BEFORE_BINDING = "ambiguous_used_before_binding"


class AnswerCode(ReasonCode):
    """Why the points lost on one question need review."""

    PROMPT_CHANGED = "answer_prompt_changed"
    TEXT_ELSEWHERE = "answer_text_elsewhere"


class HazardCode(ReasonCode):
    """Why code that ran for the student may fail in grading."""

    READS_INPUT = "hazard_reads_input"
    EXITS = "hazard_exits"
    HOME_DIRECTORY = "hazard_home_directory"
    LOCAL_PATH = "hazard_local_path"
    URL = "hazard_url"
    MISSING_MODULE = "hazard_missing_module"
    OUT_OF_MEMORY = "hazard_out_of_memory"
