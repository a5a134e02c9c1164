"""Writing one student's automatic marks in one transaction, preserving all manual entries."""

from typing import Any

from msgspec.structs import replace
from nbgrader import api
from sqlalchemy import insert, select, update

from hatmatrix.gradebook.answer_digests import compute_answer_digests, summarize_written_answer
from hatmatrix.gradebook.cell_review import needs_manual_grade, review_cell
from hatmatrix.gradebook.outcome import Assessment
from hatmatrix.gradebook.record import Record, read_records, write_record
from hatmatrix.gradebook.schema import acquire_write_lock
from hatmatrix.notebook.cells import get_grade_id

NO_RESPONSE = "No response."
MAX_NAME_LENGTH = 128


class GradebookWriter:
    """Uses nbgrader's tables and not its ORM objects, each of which sums the class when loaded."""

    def __init__(self, gradebook: api.Gradebook, assignment_id: str) -> None:
        self.gradebook, self.db, self.assignment_id = gradebook, gradebook.db, assignment_id
        entry = gradebook.find_assignment(assignment_id)
        self.assignment_row_id = entry.id
        self.notebook_ids = {notebook.name: notebook.id for notebook in entry.notebooks}
        self.grade_cell_ids, self.comment_cell_ids = {}, {}
        for notebook in entry.notebooks:
            tasks = notebook.task_cells
            self.grade_cell_ids[notebook.name] = _index_ids(notebook.grade_cells + tasks)
            self.comment_cell_ids[notebook.name] = _index_ids(notebook.solution_cells + tasks)

    def save_assessment(self, student: str, name: str, assessment: Assessment, digest: str) -> None:
        """Store and commit `assessment`. `digest` identifies the inputs that it was made from."""
        acquire_write_lock(self.gradebook)
        row = self._get_or_create(api.Student, id=student)
        if name and name != student and not (row.first_name or row.last_name):
            self._update_row(api.Student, student, last_name=name[:MAX_NAME_LENGTH])
        record = replace(
            read_records(self.gradebook, self.assignment_id, student).get(student, Record()),
            digest=digest,
            hold_reason=assessment.hold_reason,
            notes=assessment.notes,
            is_scored=bool(assessment.notebooks),
            identity=assessment.identity,
        )
        if record.is_scored:
            record = self._save_marks(student, assessment, record)
        write_record(self.gradebook, self.assignment_id, student, record)
        self.db.commit()

    def _save_marks(self, student: str, assessment: Assessment, record: Record) -> Record:
        submission = self._get_or_create(
            api.SubmittedAssignment, assignment_id=self.assignment_row_id, student_id=student
        )
        old_cells = {(cell.notebook, cell.name): cell for cell in record.cells}
        retired = {key: dict(entries) for key, entries in record.retired.items()}
        cells = []
        for name, notebook in assessment.notebooks.items():
            key = {"assignment_id": submission.id, "notebook_id": self.notebook_ids[name]}
            notebook_id = self._get_or_create(api.SubmittedNotebook, **key).id
            digests = compute_answer_digests(notebook["cells"])
            sources = {get_grade_id(cell): cell for cell in notebook["cells"]}
            for mark in (mark for mark in assessment.marks if mark.notebook == name):
                restored = _pop_entries(
                    retired, f"{name}/{mark.name}", "manual_score", "extra_credit"
                )
                cell_id = self.grade_cell_ids[name][mark.name]
                grade = self._get_or_create(
                    api.Grade, restored, cell_id=cell_id, notebook_id=notebook_id
                )
                old_cell = old_cells.pop((name, mark.name), None)
                cell = review_cell(mark, digests[mark.name], grade, old_cell)
                if mark.written:
                    excerpt, group = summarize_written_answer(sources[mark.name], record.identity)
                    cell = replace(cell, excerpt=excerpt, group_digest=group)
                is_pending = needs_manual_grade(cell, grade.manual_score)
                self._update_row(
                    api.Grade, grade.id, auto_score=mark.auto, needs_manual_grade=is_pending
                )
                cells.append(cell)
            for grade_id, cell_id in self.comment_cell_ids[name].items():
                restored = _pop_entries(retired, f"{name}/{grade_id}", "manual_comment")
                comment = self._get_or_create(
                    api.Comment, restored, cell_id=cell_id, notebook_id=notebook_id
                )
                auto_comment = NO_RESPONSE if grade_id in assessment.blank_answers[name] else None
                if comment.auto_comment != auto_comment:
                    self._update_row(api.Comment, comment.id, auto_comment=auto_comment)
        retired = {key: entries for key, entries in retired.items() if entries}
        cells += [cell for cell in old_cells.values() if f"{cell.notebook}/{cell.name}" in retired]
        return replace(record, cells=cells, retired=retired)

    def _get_or_create(self, model: Any, defaults: dict[str, Any] | None = None, **key: str) -> Any:
        query = select(model.__table__).filter_by(**key)
        if (row := self.db.execute(query).first()) is not None:
            return row
        self.db.execute(insert(model.__table__), key | (defaults or {}))
        return self.db.execute(query).one()

    def _update_row(self, model: Any, row_id: str, **values: Any) -> None:
        self.db.execute(update(model.__table__).filter_by(id=row_id), values)


def _index_ids(cells: list[Any]) -> dict[str, str]:
    return {cell.name: cell.id for cell in cells}


def _pop_entries(retired: dict[str, dict[str, Any]], key: str, *columns: str) -> dict[str, Any]:
    entries = retired.get(key, {})
    return {column: entries.pop(column) for column in columns if column in entries}
