"""Matching each submitted cell to a released cell."""

from collections import Counter

from hatmatrix.notebook.cells import Cell, get_grade_id, get_normalized_source, is_given

Match = int | None  # the index of a released cell, or None for a cell of the student's own

ANSWER_WEIGHT = 1.5  # when a test and its answer have been swapped, the test counts as moved
MIN_PROMPT_LENGTH = 30  # characters of a prompt that could not be in a cell by chance


def match_cells(submitted: list[Cell], released: list[Cell]) -> list[Match]:
    """Match by grade id, then exact text, then cell id, then a prompt quoted in full."""
    texts = [get_normalized_source(cell) for cell in released]
    repeats = Counter(texts)
    by_name = {get_grade_id(cell): i for i, cell in enumerate(released) if get_grade_id(cell)}
    by_text = {text: i for i, text in enumerate(texts) if text and repeats[text] == 1}
    # Some editors reassign numeric cell ids by index.
    by_id = {c["id"]: i for i, c in enumerate(released) if c.get("id") and not c["id"].isdigit()}
    prompts = {
        text: i
        for text, i in by_text.items()
        if is_given(released[i]) and released[i]["cell_type"] == "markdown"
        if len(text) >= MIN_PROMPT_LENGTH
    }

    def match_cell(cell: Cell) -> Match:
        text = get_normalized_source(cell)
        for matched in (by_name.get(get_grade_id(cell)), by_text.get(text), by_id.get(cell["id"])):
            if matched is not None:
                # A copy of a prompt or test, turned to another use, is the student's own.
                retyped = cell["cell_type"] != released[matched]["cell_type"]
                reused = retyped and is_given(released[matched]) and text != texts[matched]
                return None if reused else matched
        if cell["cell_type"] == "markdown":
            return next((i for prompt, i in prompts.items() if prompt in text), None)
        return None

    return [match_cell(cell) for cell in submitted]


def find_ordered_indexes(matches: list[Match], released: list[Cell]) -> set[int]:
    """Return the indexes of the heaviest subsequence of `matches` that is in released order."""
    best: dict[int, tuple[float, tuple[int, ...]]] = {-1: (0.0, ())}
    for cell_index, index in enumerate(matches):
        if index is not None:
            weight, chain = max(run for last, run in best.items() if last < index)
            weight += 1 if is_given(released[index]) else ANSWER_WEIGHT
            if index not in best or weight > best[index][0]:
                best[index] = (weight, (*chain, cell_index))
    return set(max(best.values())[1])
