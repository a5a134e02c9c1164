"""Classifying submitted cells as released cells or cells that the student added."""

from collections import defaultdict
from dataclasses import dataclass, field

from hatmatrix.notebook.cells import (
    Cell,
    get_cell_label,
    get_normalized_source,
    is_answer,
    is_code,
    is_given,
    is_test,
)
from hatmatrix.notebook.reason_codes import AmbiguityCode, RepairCode
from hatmatrix.notebook.repair.edits import extract_edits
from hatmatrix.notebook.repair.matching import Match, find_ordered_indexes, match_cells
from hatmatrix.reasons import Reason


@dataclass
class CellClassification:
    matched: dict[int, Cell] = field(default_factory=dict)  # by the index of the released cell
    anchors: list[int] = field(default_factory=list)  # the keys of `matched` that are in order
    added: dict[int, list[Cell]] = field(
        default_factory=lambda: defaultdict(list)
    )  # by anchor above
    repairs: dict[RepairCode, list[Reason]] = field(default_factory=lambda: defaultdict(list))
    ambiguities: list[Reason] = field(default_factory=list)

    @property
    def moved(self) -> list[int]:
        return sorted(set(self.matched) - set(self.anchors))


def classify_cells(submitted: list[Cell], released: list[Cell]) -> CellClassification:
    result = CellClassification()
    pairs = list(zip(submitted, match_cells(submitted, released), strict=True))
    pairs = _split_off_edits(_remove_duplicates(pairs, released, result), released, result)
    anchored = find_ordered_indexes([released_index for _, released_index in pairs], released)
    anchored_indexes = {pairs[cell_index][1] for cell_index in anchored}
    above = -1
    for cell_index, (cell, released_index) in enumerate(pairs):
        if released_index is None:
            result.added[above].append(cell)
        elif cell_index in anchored:
            result.matched[above := released_index] = cell
            result.anchors.append(released_index)
        elif released_index not in anchored_indexes and released_index not in result.matched:
            result.matched[released_index] = cell
        else:
            result.repairs[RepairCode.MERGED_COPIES].append(
                get_cell_label(released[released_index])
            )
            if _should_keep_copy(cell, released[released_index]):
                result.added[above].append(cell)
    return result


def _should_keep_copy(copy: Cell, original: Cell) -> bool:
    """Return False for a copy of an instructor's cell, unless it reruns locked code whole."""
    if is_given(original):
        return (
            is_code(original)
            and not is_test(original)
            and get_normalized_source(copy) == get_normalized_source(original)
        )
    return True


def _remove_duplicates(
    pairs: list[tuple[Cell, Match]], released: list[Cell], result: CellClassification
) -> list[tuple[Cell, Match]]:
    """Remove empty cells, consecutive duplicates, and stubs of answered questions."""
    given_sources = {get_normalized_source(cell) for cell in released if is_given(cell)}
    answered = {
        i
        for cell, i in pairs
        if i is not None and get_normalized_source(cell) != get_normalized_source(released[i])
    }
    kept: list[tuple[Cell, Match]] = []
    for cell, released_index in pairs:
        if released_index is None:
            if get_normalized_source(cell) and get_normalized_source(cell) not in given_sources:
                kept.append((cell, released_index))
            continue
        repeated = (
            bool(kept)
            and kept[-1][1] == released_index
            and get_normalized_source(kept[-1][0]) == get_normalized_source(cell)
        )
        is_redundant_stub = is_answer(released[released_index]) and released_index in answered
        if repeated or (
            is_redundant_stub
            and get_normalized_source(cell) == get_normalized_source(released[released_index])
        ):
            result.repairs[RepairCode.REMOVED_DUPLICATE].append(
                get_cell_label(released[released_index])
            )
        else:
            kept.append((cell, released_index))
    return kept


def _split_off_edits(
    pairs: list[tuple[Cell, Match]], released: list[Cell], result: CellClassification
) -> list[tuple[Cell, Match]]:
    """Move text that was typed into a prompt, a test or locked code into added cells."""
    split: list[tuple[Cell, Match]] = []
    for cell, released_index in pairs:
        if (
            released_index is None
            or not is_given(released[released_index])
            or get_normalized_source(cell) == get_normalized_source(released[released_index])
        ):
            split.append((cell, released_index))
            continue
        result.repairs[RepairCode.REVERTED_EDIT].append(get_cell_label(released[released_index]))
        edits = extract_edits(cell, released[released_index])
        if edits.dropped:
            result.ambiguities.append(
                AmbiguityCode.EDIT_DISCARDED(cell=get_cell_label(released[released_index]))
            )
        split += [(cell | {"source": edits.before}, None)] if edits.before.strip() else []
        split.append((cell, released_index))
        split += [(cell | {"source": edits.after}, None)] if edits.after.strip() else []
    return split
