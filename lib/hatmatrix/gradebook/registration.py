"""Entering an assignment's questions in the gradebook, even after there are submissions."""

import json
from collections.abc import Mapping
from typing import Any

from msgspec.structs import replace
from nbformat import from_dict
from nbgrader import api
from nbgrader.utils import compute_checksum, is_locked

from hatmatrix.gradebook.record import Record, invalidate_record, read_records, write_record
from hatmatrix.gradebook.schema import acquire_write_lock
from hatmatrix.notebook import cells as nb

MANUAL_COLUMNS = ("manual_score", "extra_credit", "manual_comment")


def register_assignment(
    gradebook: api.Gradebook, assignment_id: str, masters: Mapping[str, nb.Notebook]
) -> None:
    """Make nbgrader's tables match `masters`. A change invalidates every student's record."""
    acquire_write_lock(gradebook)
    records = read_records(gradebook, assignment_id)
    entry = gradebook.db.query(api.Assignment).filter_by(name=assignment_id).one_or_none()
    if entry is None:
        entry = api.Assignment(name=assignment_id, course_id=gradebook.course_id)
        gradebook.db.add(entry)
    notebooks = {notebook.name: notebook for notebook in entry.notebooks}
    has_changed = False
    for name in sorted(set(masters) | set(notebooks)):
        if name not in notebooks:
            notebooks[name] = api.Notebook(name=name, assignment=entry)
            gradebook.db.add(notebooks[name])
        notebook, master = notebooks[name], masters.get(name, {"cells": [], "metadata": {}})
        notebook.kernelspec = json.dumps(master["metadata"].get("kernelspec", {}))
        has_changed |= _update_cells(gradebook, notebook, master["cells"], records)
        if name not in masters:
            for row in [*notebook.submissions, notebook]:
                gradebook.db.delete(row)
    if has_changed:
        for student, record in records.items():
            write_record(gradebook, assignment_id, student, invalidate_record(record))
    gradebook.db.commit()


def _build_rows(cells: list[nb.Cell]) -> dict[tuple[Any, str], dict[str, Any]]:
    """Return the rows that nbgrader keeps for `cells`, by their model and name."""
    rows: dict[tuple[Any, str], dict[str, Any]] = {}
    for cell in filter(nb.get_grade_id, cells):
        name, node = nb.get_grade_id(cell), from_dict(cell)
        if nb.is_graded(cell):
            model = api.TaskCell if nb.is_task(cell) else api.GradeCell
            rows[model, name] = {"max_score": nb.get_points(cell), "cell_type": cell["cell_type"]}
        if nb.is_answer(cell):
            rows[api.SolutionCell, name] = {}
        if cell["cell_type"] != "raw":
            rows[api.SourceCell, name] = {
                "cell_type": cell["cell_type"],
                "locked": is_locked(node),
                "source": cell["source"],
                "checksum": compute_checksum(node),
            }
    return rows


def _update_cells(
    gradebook: api.Gradebook,
    notebook: api.Notebook,
    cells: list[nb.Cell],
    records: dict[str, Record],
) -> bool:
    """Return whether the questions or their points have changed."""
    expected = _build_rows(cells)
    marked = [*notebook.grade_cells, *notebook.task_cells, *notebook.solution_cells]
    existing = {(type(row), row.name): row for row in [*marked, *notebook.source_cells]}
    old_points = {key: getattr(row, "max_score", None) for key, row in existing.items()}
    for key in existing.keys() - expected.keys():
        _retire_cell(gradebook, notebook.name, existing[key], records)
    for (model, name), values in expected.items():
        if (model, name) not in existing:
            gradebook.db.add(model(name=name, notebook=notebook, **values))
        else:
            for column, value in values.items():
                setattr(existing[model, name], column, value)
    return old_points != {key: values.get("max_score") for key, values in expected.items()}


def _retire_cell(
    gradebook: api.Gradebook, notebook_name: str, cell: Any, records: dict[str, Record]
) -> None:
    """Delete `cell`, first moving its manual scores and comments into `records`."""
    key = f"{notebook_name}/{cell.name}"
    for model in () if isinstance(cell, api.SourceCell) else (api.Grade, api.Comment):
        for row in gradebook.db.query(model).filter_by(cell_id=cell.id).all():
            values = {column: getattr(row, column, None) for column in MANUAL_COLUMNS}
            if entries := {column: value for column, value in values.items() if value is not None}:
                record = records.get(row.student.id, Record())
                retired = record.retired | {key: record.retired.get(key, {}) | entries}
                records[row.student.id] = replace(record, retired=retired)
            gradebook.db.delete(row)
    gradebook.db.delete(cell)
