"""Which cells of a notebook belong to each graded cell."""

from itertools import takewhile

from hatmatrix.notebook.cells import Cell, get_grade_id, is_answer, is_graded, is_task, is_test


def select_question_cells(cells: list[Cell], grade_id: str) -> list[Cell]:
    """Return the cells after the previous question, up to and including the cell `grade_id`.

    Consecutive tests of one answer share its cells.
    """
    start = 0
    for index, cell in enumerate(cells):
        if get_grade_id(cell) == grade_id:
            return [each for each in cells[start:index] if not is_test(each)] + [cell]
        following = takewhile(lambda each: not is_graded(each), cells[index + 1 :])
        if is_graded(cell) and not _precedes_test_of_same_answer(cells, index, list(following)):
            start = index + 1
    return []


def map_comment_cells(cells: list[Cell]) -> dict[str, str]:
    """Map each graded cell's id to that of the answer cell, to which nbgrader attaches comments."""
    comment_cells, answer_id = {}, None
    for cell in cells:
        if is_answer(cell) or is_task(cell):
            answer_id = get_grade_id(cell)
        if is_graded(cell) and answer_id:
            comment_cells[get_grade_id(cell)] = answer_id
    return comment_cells


def _precedes_test_of_same_answer(cells: list[Cell], index: int, between: list[Cell]) -> bool:
    next_index = index + len(between) + 1
    is_test_next = next_index < len(cells) and is_test(cells[next_index])
    return is_test_next and not any(map(is_answer, between))
