"""Assigning each added cell an index in the rebuilt notebook."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import pairwise

from hatmatrix.notebook.cells import (
    Cell,
    get_cell_label,
    get_normalized_source,
    is_answer,
    is_code,
    is_given,
    is_test,
)
from hatmatrix.notebook.code_analysis import find_free_names, find_names_bound_in, has_effect
from hatmatrix.notebook.reason_codes import AmbiguityCode, RepairCode
from hatmatrix.notebook.repair.classification import CellClassification


@dataclass
class Placement:
    """By the index of a released cell: its submitted contents, and the added cells above it."""

    contents: dict[int, list[Cell]]
    above: dict[int, list[Cell]] = field(default_factory=lambda: defaultdict(list))


def compute_placement(cells: CellClassification, released: list[Cell]) -> Placement:
    placement = Placement(
        defaultdict(list, {index: [cell] for index, cell in cells.matched.items()})
    )
    for top, bottom in pairwise([-1, *cells.anchors, len(released)]):
        if added := cells.added.get(top):
            if _find_missing_code_answers(range(top + 1, bottom), cells, released):
                added = [
                    cell | {"cell_type": "code"} if has_effect(cell) else cell for cell in added
                ]
            elif late_count := _count_answer_cells_below_test(added, top, released, placement):
                placement.above[top] += added[:late_count]
                cells.repairs[RepairCode.MOVED_ABOVE_TEST].append(get_cell_label(released[top]))
                added = added[late_count:]
            added = _place_text(added, top, bottom, cells, released, placement)
            _place_code(added, range(top + 1, bottom), cells, released, placement)
    _detect_misplaced_answers(cells, released, placement)
    return placement


def _find_missing_code_answers(
    indexes: range, cells: CellClassification, released: list[Cell]
) -> list[int]:
    answers = [i for i in indexes if is_answer(released[i]) and is_code(released[i])]
    return [i for i in answers if i not in cells.matched]


def _count_answer_cells_below_test(
    added: list[Cell], top: int, released: list[Cell], placement: Placement
) -> int:
    """Return how many cells directly below an unanswered test are needed to answer it."""
    if top < 1 or not is_test(released[top]) or not is_answer(stub := released[top - 1]):
        return 0
    written = [
        cell
        for cell in placement.contents[top - 1]
        if get_normalized_source(cell) != get_normalized_source(stub)
    ]
    if written or placement.above[top - 1] or placement.above[top]:
        return 0
    expected_names = find_free_names(released[top]) - find_names_bound_in(
        [cell for cell in released if is_given(cell)]
    )
    code = [(count, cell) for count, cell in enumerate(added, start=1) if is_code(cell)]
    return next((count for count, cell in code if expected_names & find_names_bound_in([cell])), 0)


def _detect_misplaced_answers(
    cells: CellClassification, released: list[Cell], placement: Placement
) -> None:
    """Record an ambiguity for each missing answer whose names are bound by a distant cell."""
    added = [cell for cells_below in cells.added.values() for cell in cells_below]
    for slot in _find_missing_code_answers(range(len(released)), cells, released):
        nearby = placement.contents[slot] + placement.above[slot] + placement.above[slot + 1]
        if any(
            get_normalized_source(cell) == get_normalized_source(released[slot]) for cell in nearby
        ):
            continue
        expected_names = _get_expected_names(released[slot:])
        if not expected_names & find_names_bound_in(
            nearby
        ) and expected_names & find_names_bound_in(added):
            cells.ambiguities.append(
                AmbiguityCode.ANSWER_ELSEWHERE(cell=get_cell_label(released[slot]))
            )


def _get_expected_names(from_slot: list[Cell]) -> set[str]:
    """Return the free names of the first test in `from_slot`."""
    return next((find_free_names(cell) for cell in from_slot if is_test(cell)), set())


def _place_text(
    added: list[Cell],
    top: int,
    bottom: int,
    cells: CellClassification,
    released: list[Cell],
    placement: Placement,
) -> list[Cell]:
    """Assign text cells to an adjacent or missing written answer. Return the other cells."""
    nearby = range(max(top, 0), min(bottom + 1, len(released)))
    written = [i for i in nearby if is_answer(released[i]) and not is_code(released[i])]
    slots = [i for i in written if i not in cells.matched] or [
        i for i in written if i in (top, bottom)
    ]
    prose = [cell for cell in added if not is_code(cell)]
    if not slots or not prose:
        return added
    if len(slots) == len(prose) > 1 and slots[0] not in cells.matched:
        cells_by_slot = {slot: [cell] for slot, cell in zip(slots, prose, strict=True)}
    elif len(slots) == 1 or slots[0] == top:
        cells_by_slot = {slots[0]: prose}
    else:
        return added  # it stays in view, and the answers that it might belong to await a person
    for slot, slot_cells in cells_by_slot.items():
        existing = placement.contents[slot]
        placement.contents[slot] = (
            slot_cells + existing if slot == bottom else existing + slot_cells
        )
    return [cell for cell in added if is_code(cell)]


def _place_code(
    added: list[Cell],
    gap: range,
    cells: CellClassification,
    released: list[Cell],
    placement: Placement,
) -> None:
    """Assign code cells to missing answers, and in any case above the next test."""
    code = [cell for cell in added if is_code(cell)]
    slots = _find_missing_code_answers(gap, cells, released)
    tests = [i for i in gap if is_test(released[i])]
    if not slots or not code:
        placement.above[min([*tests, *slots, gap.stop])] += added
        return
    if any(slots[0] < test < slots[-1] for test in tests):
        cells.ambiguities.append(
            AmbiguityCode.ANSWERS_UNMATCHED(cell=get_cell_label(released[slots[0]]))
        )
    if len(slots) == len(code):
        answers = dict(zip(slots, code, strict=True))
    else:
        answers = {slots[0]: _select_answer_cell(code, released[slots[0] :])}
    index = slots[0]
    for cell in added:
        slot = next((slot for slot, answer in answers.items() if answer is cell), None)
        if slot is None:
            placement.above[index].append(cell)
        else:
            placement.contents[slot], index = [cell], slot + 1


def _select_answer_cell(code: list[Cell], from_slot: list[Cell]) -> Cell:
    """Return the cell to display as the answer. All of `code` runs in order regardless."""
    written = [
        cell for cell in code if get_normalized_source(cell) != get_normalized_source(from_slot[0])
    ] or code
    defining = [
        cell for cell in written if _get_expected_names(from_slot) & find_names_bound_in([cell])
    ]
    return (defining or written)[-1]
