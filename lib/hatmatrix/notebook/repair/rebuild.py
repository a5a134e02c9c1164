"""Rebuilding the released notebook with a student's answers and added cells."""

import ast
import copy
from collections import Counter
from dataclasses import dataclass

from hatmatrix.notebook.cells import (
    Cell,
    Notebook,
    get_cell_label,
    get_grade_id,
    get_normalized_source,
    is_answer,
    is_code,
    is_given,
    is_graded,
)
from hatmatrix.notebook.code_analysis import (
    extract_prose,
    find_name_bound_only_in_text,
    find_names_bound_in,
    find_names_used_before_binding,
    find_placeholder_names,
    has_effect,
    is_placeholder,
    parse_source,
)
from hatmatrix.notebook.dataflow import find_mutated_names
from hatmatrix.notebook.prompt_digests import find_changed_questions
from hatmatrix.notebook.reason_codes import AmbiguityCode, AnswerCode, RepairCode
from hatmatrix.notebook.repair.classification import CellClassification, classify_cells
from hatmatrix.notebook.repair.placement import Placement, compute_placement
from hatmatrix.reasons import Reason

MAX_LISTED_CELLS = 6
MIN_ESSAY_WORD_COUNT = 8  # words in the comments and strings of one cell


@dataclass(frozen=True)
class RepairResult:
    notebook: Notebook
    repairs: list[Reason]
    blank: set[str]  # the grade ids of the answers that were not attempted
    skip: set[int]  # the indexes of stubs that would overwrite an answer in another cell
    review_reasons: dict[str, Reason]  # by grade id: why points lost there need review
    ambiguity: Reason | None  # holds the submission if any points are lost
    released_sources: dict[int, str]  # by cell index; a cell that the student added has none
    saved_runs: dict[int, str]  # by cell index: the untrusted `saved_run` of the submitted cell


def repair_notebook(submitted: Notebook, released: Notebook) -> RepairResult:
    """Return a copy of `released` that holds the answers and added cells of `submitted`."""
    originals = released["cells"]
    cells = classify_cells(submitted["cells"], originals)
    placement = compute_placement(cells, originals)

    rebuilt: list[Cell] = []
    blank, skip = set(), set()
    released_sources = {}
    parts_by_cell: list[list[Cell]] = []  # for each rebuilt cell, the cells that it was made from
    for index, original in enumerate(originals):
        rebuilt += [_copy_added_cell(cell) for cell in placement.above[index]]
        cell = _fill_cell(original, placement.contents[index])
        if is_answer(cell) and get_normalized_source(cell) in ("", get_normalized_source(original)):
            blank.add(get_grade_id(cell))
            if not placement.contents[index] or is_placeholder(cell["source"]):
                skip.add(len(rebuilt))
        if (
            is_answer(cell)
            and is_code(cell)
            and _would_overwrite_answer(cell, index, originals, rebuilt)
        ):
            skip.add(len(rebuilt))
        released_sources[len(rebuilt)] = original["source"]
        rebuilt.append(cell)
        parts_by_cell += [[added] for added in placement.above[index]]
        parts_by_cell.append(
            [
                part
                for part in placement.contents[index]
                if get_normalized_source(part) in get_normalized_source(cell)
            ]
        )
    parts_by_cell += [[added] for added in placement.above[len(originals)]]
    rebuilt += [_copy_added_cell(cell) for cell in placement.above[len(originals)]]
    for cell_index, cell in enumerate(rebuilt):
        cell.setdefault("id", f"student-cell-{cell_index}")

    review_reasons = dict.fromkeys(
        _find_possibly_misplaced_answers(blank, placement, originals, rebuilt),
        AnswerCode.TEXT_ELSEWHERE(),
    )
    review_reasons |= dict.fromkeys(
        find_changed_questions(submitted, originals), AnswerCode.PROMPT_CHANGED()
    )
    running = [cell for cell_index, cell in enumerate(rebuilt) if cell_index not in skip]
    return RepairResult(
        released | {"cells": rebuilt, "metadata": copy.deepcopy(released["metadata"])},
        _list_repairs(cells, placement, originals),
        blank,
        skip,
        review_reasons,
        _find_ambiguity(cells, placement, originals, running),
        released_sources,
        _collect_saved_runs(parts_by_cell, rebuilt),
    )


def _collect_saved_runs(parts_by_cell: list[list[Cell]], rebuilt: list[Cell]) -> dict[int, str]:
    """The saved result of each cell that was submitted with the same code and ran as a whole."""
    saved_runs = {}
    for index, (parts, cell) in enumerate(zip(parts_by_cell, rebuilt, strict=True)):
        results = {part.get("saved_run") for part in parts}
        is_unchanged = " ".join(map(get_normalized_source, parts)) == get_normalized_source(cell)
        if is_unchanged and len(results) == 1 and (result := results.pop()):
            saved_runs[index] = result
    return saved_runs


def _copy_added_cell(cell: Cell) -> Cell:
    """Copy `cell` without its metadata, since a tag could prevent its execution."""
    added = {"cell_type": cell["cell_type"], "metadata": {}, "source": cell["source"]}
    if is_code(cell):
        return added | {"execution_count": None, "outputs": []}
    return added | ({"attachments": cell["attachments"]} if cell["attachments"] else {})


def _fill_cell(original: Cell, contents: list[Cell]) -> Cell:
    cell = copy.deepcopy(original)
    if contents and not is_given(original):
        written = [
            part
            for part in contents
            if get_normalized_source(part) != get_normalized_source(original)
        ] or contents[:1]
        cell["source"] = "\n\n".join(part["source"] for part in written)
        attached = {name: file for part in contents for name, file in part["attachments"].items()}
        if attached and not is_code(cell):
            cell["attachments"] = cell.get("attachments", {}) | attached
    return cell


def _would_overwrite_answer(
    answer: Cell, index: int, originals: list[Cell], above: list[Cell]
) -> bool:
    """Return whether `answer` is a stub for names that the student bound in `above`."""
    untouched = get_normalized_source(answer) == get_normalized_source(originals[index])
    names = find_names_bound_in([answer]) if untouched else find_placeholder_names(answer["source"])
    if not names:
        return False
    others = [cell for cell in originals[:index] if is_code(cell)]
    return names <= find_names_bound_in(list(filter(is_code, above))) - find_names_bound_in(others)


def _find_possibly_misplaced_answers(
    blank: set[str], placement: Placement, originals: list[Cell], rebuilt: list[Cell]
) -> list[str]:
    """Return the grade ids of blank manually graded answers that another cell may contain."""
    if not any(is_graded(cell) and get_grade_id(cell) in blank for cell in originals):
        return []
    has_unassigned_text = any(
        not is_code(cell) for added in placement.above.values() for cell in added
    )
    released_texts = [cell["source"] for cell in originals]
    released_texts += [
        part for cell in filter(is_code, originals) for part in extract_prose(cell["source"])
    ]
    given_text = " ".join(" ".join(released_texts).split())

    def count_new_words(cell: Cell) -> int:
        parts = (part.split() for part in extract_prose(cell["source"]))
        return sum(len(words) for words in parts if " ".join(words) not in given_text)

    def may_answer(added: Cell, question: Cell) -> bool:
        return is_code(question) or not parse_source(added["source"]) or count_new_words(added) > 0

    has_unassigned_text |= any(
        count_new_words(cell) >= MIN_ESSAY_WORD_COUNT for cell in filter(is_code, rebuilt)
    )
    joined = any(len(contents) > 1 for contents in placement.contents.values())
    return [
        get_grade_id(cell)
        for index, cell in enumerate(originals)
        if is_graded(cell) and get_grade_id(cell) in blank
        if has_unassigned_text
        or joined
        or any(
            may_answer(added, cell) for added in placement.above[index] + placement.above[index + 1]
        )
    ]


def _find_ambiguity(
    cells: CellClassification, placement: Placement, originals: list[Cell], running: list[Cell]
) -> Reason | None:
    if cells.ambiguities:
        return cells.ambiguities[0]
    added_code = [cell for added in cells.added.values() for cell in added if is_code(cell)]
    if cells.moved and added_code:
        return AmbiguityCode.OUT_OF_ORDER()
    stubs = {get_normalized_source(cell) for cell in originals if is_answer(cell)}
    counts = Counter(get_normalized_source(cell) for cell in running if is_code(cell))
    for cell in added_code:
        if (
            counts[get_normalized_source(cell)] > 1
            and get_normalized_source(cell) not in stubs
            and has_effect(cell)
        ):
            return AmbiguityCode.DUPLICATE_CELL()
    added_text = [cell for added in cells.added.values() for cell in added if not is_code(cell)]
    if name := find_name_bound_only_in_text([*filter(is_code, running), *added_text]):
        return AmbiguityCode.BOUND_IN_TEXT(name=name)
    is_rearranged = cells.moved or cells.repairs or added_code
    # A scratch cell that only displays a value costs no point if it raises.
    relevant = [cell for cell in running if get_grade_id(cell) or not _only_displays(cell)]
    if is_rearranged and (
        names := find_names_used_before_binding(relevant)
        - find_names_used_before_binding(originals)
    ):
        return AmbiguityCode.USED_BEFORE_BINDING(name=min(names))
    return None


def _only_displays(cell: Cell) -> bool:
    return all(
        isinstance(node, ast.Expr) and not find_mutated_names(node)
        for node in parse_source(cell["source"])
    )


def _list_repairs(
    cells: CellClassification, placement: Placement, originals: list[Cell]
) -> list[Reason]:
    repairs = copy.deepcopy(cells.repairs)
    for index, original in enumerate(originals):
        matched = cells.matched.get(index)
        if not placement.contents[index]:
            repairs[RepairCode.RESTORED_MISSING].append(get_cell_label(original))
        elif matched is None or get_grade_id(matched) != get_grade_id(original):
            repairs[RepairCode.RESTORED_METADATA].append(get_cell_label(original))
        elif matched["cell_type"] != original["cell_type"]:
            repairs[RepairCode.RESTORED_TYPE].append(get_cell_label(original))
    repairs[RepairCode.RESTORED_ORDER] += [
        get_cell_label(originals[index]) for index in cells.moved
    ]
    labels_by_code = {code: list(dict.fromkeys(labels)) for code, labels in repairs.items()}
    return [
        code(cells=labels[:MAX_LISTED_CELLS], omitted_count=len(labels[MAX_LISTED_CELLS:]))
        for code, labels in labels_by_code.items()
        if labels
    ]
