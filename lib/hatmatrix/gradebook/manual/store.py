"""Applying events to nbgrader's tables, and importing what formgrader wrote there."""

from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace
from nbgrader import api
from sqlalchemy import update

from hatmatrix.gradebook.cell_review import apply_decision, needs_manual_grade
from hatmatrix.gradebook.manual.events import Event, EventLog, Target
from hatmatrix.gradebook.manual.values import COMMENT, ITEM_PREFIX, SCORE, RubricItem, Score
from hatmatrix.gradebook.reason_codes import GradebookCode
from hatmatrix.gradebook.record import CellRecord, Record, read_records, write_record
from hatmatrix.gradebook.rows import read_cell_rows

FORMGRADER = "formgrader"  # the marker of whatever was entered with nbgrader's own tools


class GradedCell(NamedTuple):
    record: Record
    cell: CellRecord
    grade: Any  # its row of nbgrader's grade table


class MarkStore:
    """The manual marks of one assignment. The caller takes the write lock, and commits."""

    def __init__(self, gradebook: api.Gradebook, assignment_id: str) -> None:
        self.gradebook, self.assignment_id = gradebook, assignment_id
        self.log = EventLog(gradebook, assignment_id)

    def read_cell(self, target: Target) -> GradedCell | None:
        """Return the cell of `target`, or None if the gradebook has no such cell."""
        student, key = target.student, (target.notebook, target.question)
        record = read_records(self.gradebook, self.assignment_id, student).get(student, Record())
        cell = next((cell for cell in record.cells if (cell.notebook, cell.name) == key), None)
        grade = self.read_row(api.Grade, target)
        return GradedCell(record, cell, grade) if cell and grade else None

    def read_row(self, model: Any, target: Target) -> Any:
        rows = read_cell_rows(self.gradebook, model, self.assignment_id, target.student)
        return rows[target.student].get((target.notebook, target.question))

    def read_rubric(self, notebook: str, question: str) -> dict[str, RubricItem]:
        """Return the question's items by field, in the order of their creation."""
        events = self.log.read_events(student="", notebook=notebook, question=question)
        heads = self.log.read_heads(student="", notebook=notebook, question=question)
        return {
            target.field: msgspec.convert(value, RubricItem)
            for target in dict.fromkeys(event.target for event in events)
            if target.field.startswith(ITEM_PREFIX) and (value := heads[target][0].value)
        }

    def find_item_users(self, item: Target) -> list[Event]:
        """Return the current score events that include the rubric item `item`."""
        scores = self.log.read_heads(notebook=item.notebook, question=item.question, field=SCORE)
        current = (heads[0] for heads in scores.values())
        return [event for event in current if event.value and item.field in event.value["items"]]

    def set_value(self, target: Target, value: Any, marker: str, batch: str = "") -> None:
        self.apply_event(self.log.append_event(target, value, marker, batch))

    def apply_event(self, event: Event) -> None:
        """Make nbgrader's tables and the record agree with `event`, which is current."""
        target = event.target
        if target.field == SCORE:
            self._apply_score(event, self.read_rubric(target.notebook, target.question))
        elif target.field == COMMENT and (row := self.read_row(api.Comment, target)):
            self._update_row(api.Comment, row.id, manual_comment=event.value)
        elif target.field.startswith(ITEM_PREFIX):
            rubric = self.read_rubric(target.notebook, target.question)
            for score_event in self.find_item_users(target):
                self._apply_score(score_event, rubric)

    def import_external_changes(self, student: str | None = None) -> None:
        """Log each score and comment that differs from its last event, for `student` or all."""
        arguments = self.assignment_id, student
        heads = self.log.read_heads(**({} if student is None else {"student": student}))
        grades = read_cell_rows(self.gradebook, api.Grade, *arguments)
        for name, record in read_records(self.gradebook, *arguments).items():
            for cell in record.cells:
                if grade := grades[name].get((cell.notebook, cell.name)):
                    target = Target(cell.notebook, cell.name, name, SCORE)
                    self._import_score(target, cell, grade, is_logged=target in heads)
        for name, rows in read_cell_rows(self.gradebook, api.Comment, *arguments).items():
            for key, row in rows.items():
                target, text = Target(*key, name, COMMENT), row.manual_comment or None
                if text != (heads[target][0].value if target in heads else None):
                    self.log.append_event(target, text, FORMGRADER)

    def _import_score(self, target: Target, cell: CellRecord, grade: Any, is_logged: bool) -> None:
        """A score from formgrader counts, but leaves every review reason as it was."""
        has_decision = grade.manual_score is not None or cell.settled_reason is not None
        if grade.manual_score != cell.manual if is_logged else has_decision:
            basis = cell.basis if cell.stale_reason else cell.current_basis
            settled_reason = cell.settled_reason if basis == cell.basis else None
            self.set_value(target, Score([], grade.manual_score, basis, settled_reason), FORMGRADER)
        elif grade.needs_manual_grade != (
            is_pending := needs_manual_grade(cell, grade.manual_score)
        ):
            self._update_row(api.Grade, grade.id, needs_manual_grade=is_pending)

    def _apply_score(self, event: Event, rubric: dict[str, RubricItem]) -> None:
        if (graded := self.read_cell(event.target)) is None:
            return  # the question has been removed
        record, old, grade = graded
        score = msgspec.convert(event.value or {}, Score)
        manual = score.compute_points(rubric, old.max_points)
        cell = apply_decision(
            replace(old, manual=manual), score.basis, score.settled_reason, manual
        )
        if score.is_manual and score.basis is None:  # stale since format version 1
            reason = old.stale_reason or GradebookCode.ANSWER_CHANGED(points=manual)
            cell = replace(cell, stale_reason=reason)
        cells = [cell if each is old else each for each in record.cells]
        student = event.target.student
        write_record(self.gradebook, self.assignment_id, student, replace(record, cells=cells))
        is_pending = needs_manual_grade(cell, manual)
        self._update_row(api.Grade, grade.id, manual_score=manual, needs_manual_grade=is_pending)

    def _update_row(self, model: Any, row_id: str, **values: Any) -> None:
        self.gradebook.db.execute(update(model.__table__).filter_by(id=row_id), values)
