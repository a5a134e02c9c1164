"""The number and title by which students know each question."""

import re

from hatmatrix.notebook.cells import Cell, get_grade_id, is_answer, is_graded

HEADING = re.compile(r"^#{2,6} +(.+?)[ #]*$", re.MULTILINE)
CODE_FENCE = re.compile(r"^```.*?^```", re.MULTILINE | re.DOTALL)
POINTS_SUFFIX = re.compile(r" *[(\[][^()\[\]]*\b(?:points?|marks?|pts?)\b[^()\[\]]*[)\]]$")


def get_question_titles(cells: list[Cell]) -> dict[str, str]:
    """Return the title of each graded cell, such as "3. The slope", by grade id.

    The title is the nearest heading above the cell, without its points. Cells that share a heading
    are distinguished by grade id, which is also the title of a cell below no heading.
    """
    ids_by_heading: list[tuple[str, list[str]]] = [("", [])]
    for cell in cells:
        if cell["cell_type"] == "markdown" and not is_answer(cell):
            headings = HEADING.findall(CODE_FENCE.sub("", cell["source"]))
            if headings:
                ids_by_heading.append((POINTS_SUFFIX.sub("", headings[-1]), []))
        if is_graded(cell):
            ids_by_heading[-1][1].append(get_grade_id(cell))
    return {
        grade_id: f"{heading} ({grade_id})" if heading and len(ids) > 1 else heading or grade_id
        for heading, ids in ids_by_heading
        for grade_id in ids
    }
