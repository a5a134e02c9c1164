"""Reading nbgrader's grade and comment tables in bulk."""

from collections import defaultdict
from functools import lru_cache
from typing import Any

from nbgrader import api
from sqlalchemy import Select, select

type CellKey = tuple[str, str]  # a notebook's name and a grade id


@lru_cache
def select_cell_rows(model: Any, assignment_id: str) -> Select[Any]:
    """Select the rows of `model`, which is Grade or Comment, with their student and cell."""
    table, cell, notebook = model.__table__, api.BaseCell.__table__, api.Notebook.__table__
    submitted, submission = api.SubmittedNotebook.__table__, api.SubmittedAssignment.__table__
    assignment_row_id = select(api.Assignment.id).filter_by(name=assignment_id)
    return (
        select(table, submission.c.student_id, submitted.c.flagged)
        .add_columns(notebook.c.name.label("notebook"), cell.c.name.label("cell"))
        .join(cell, cell.c.id == table.c.cell_id)
        .join(submitted, submitted.c.id == table.c.notebook_id)
        .join(notebook, notebook.c.id == submitted.c.notebook_id)
        .join(submission, submission.c.id == submitted.c.assignment_id)
        .where(submission.c.assignment_id.in_(assignment_row_id))
    )


def read_cell_rows(
    gradebook: api.Gradebook, model: Any, assignment_id: str, student: str | None = None
) -> dict[str, dict[CellKey, Any]]:
    """Return the rows of `model` by student and then by cell, for `student` or for everyone."""
    query = select_cell_rows(model, assignment_id)
    if student is not None:
        query = query.where(query.selected_columns.student_id == student)
    rows: dict[str, dict[CellKey, Any]] = defaultdict(dict)
    for row in gradebook.db.execute(query):
        rows[row.student_id][row.notebook, row.cell] = row
    return rows
