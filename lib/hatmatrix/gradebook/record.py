"""The record of a submission: the holds, notes, verdicts and digests that nbgrader cannot store."""

from typing import Any

import msgspec
from msgspec import field
from msgspec.structs import replace
from nbgrader.api import Grade, Gradebook
from sqlalchemy import delete, insert, select

from hatmatrix.gradebook.migrations import migrate_version_1
from hatmatrix.gradebook.reason_codes import GradebookCode
from hatmatrix.gradebook.rows import read_cell_rows
from hatmatrix.gradebook.schema import RECORDS, acquire_write_lock, create_tables
from hatmatrix.reasons import Reason
from hatmatrix.storage import check_version

FORMAT_VERSION = 2
OUT_OF_DATE = GradebookCode.OUT_OF_DATE()


class StoredVerdict(msgspec.Struct, frozen=True):
    credit: float = field(name="credit")
    status: str = field(name="status")
    message: str = field(name="message")
    mistake: str | None = field(name="mistake")
    section: str | None = field(name="section")
    given: str = field(name="given")
    expected: str = field(name="expected")


class Basis(msgspec.Struct, frozen=True):
    """The state of a cell that a person's decision applies to."""

    answer_digest: str = field(name="answer")
    max_points: float = field(name="max_points")
    auto: float | None = field(name="auto")


class CellRecord(msgspec.Struct, frozen=True):
    """One graded cell as it was when last scored."""

    notebook: str = field(name="notebook")
    name: str = field(name="name")
    max_points: float = field(name="max_points")
    written: bool = field(name="written")
    answer_digest: str = field(name="answer")
    auto: float | None = field(name="auto")
    # The manual score as of the last event. A different one was entered in formgrader.
    manual: float | None = field(name="manual")
    verdict: StoredVerdict | None = field(name="verdict")
    review_reason: Reason | None = field(name="doubt")  # why its lost points need review
    stale_reason: Reason | None = field(name="stale")  # why its manual score needs review
    basis: Basis | None = field(name="basis", default=None)
    settled_reason: Reason | None = field(name="settled", default=None)  # as of `basis`
    # For written answers: the start of the text, and a digest that identical answers share.
    excerpt: str = field(name="excerpt", default="")
    group_digest: str = field(name="group", default="")

    @property
    def current_basis(self) -> Basis:
        return Basis(self.answer_digest, self.max_points, self.auto)

    @property
    def pending_reason(self) -> Reason | None:
        """Why the cell awaits an explicit decision, if it does."""
        is_settled = (self.settled_reason, self.basis) == (self.review_reason, self.current_basis)
        return self.stale_reason or (None if is_settled else self.review_reason)


class Record(msgspec.Struct, frozen=True):
    """One student's submission to one assignment."""

    # Of every input to grading; empty if the submission must be graded again.
    digest: str = field(name="digest", default="")
    hold_reason: Reason | None = field(name="held", default=OUT_OF_DATE)
    # Whether `cells` describe the work that is in submitted/ now.
    is_scored: bool = field(name="scored", default=False)
    notes: list[Reason] = field(name="notes", default_factory=list)
    identity: str | None = field(name="identity", default=None)
    cells: list[CellRecord] = field(name="cells", default_factory=list)
    # What was entered by hand on removed questions, by "notebook/name" and then by column.
    retired: dict[str, dict[str, Any]] = field(name="retired", default_factory=dict)


def read_records(
    gradebook: Gradebook, assignment_id: str, student: str | None = None
) -> dict[str, Record]:
    """Return the records of `assignment_id` by student: all of them, or that of `student`."""
    create_tables(gradebook)
    query = select(RECORDS).where(RECORDS.c.assignment == assignment_id)
    if student is not None:
        query = query.where(RECORDS.c.student == student)
    rows = gradebook.db.execute(query).all()
    if any(row.format == 1 for row in rows):
        _upgrade_records(gradebook, assignment_id)
        rows = gradebook.db.execute(query).all()
    check_version("this gradebook", max((row.format for row in rows), default=1), FORMAT_VERSION)
    return {row.student: msgspec.convert(row.record, Record) for row in rows}


def write_record(gradebook: Gradebook, assignment_id: str, student: str, record: Record) -> None:
    """Replace the record of `student`. The caller commits."""
    key = {"assignment": assignment_id, "student": student}
    values = {"format": FORMAT_VERSION, "record": msgspec.to_builtins(record)}
    gradebook.db.execute(delete(RECORDS).filter_by(**key))
    gradebook.db.execute(insert(RECORDS), key | values)


def invalidate_record(record: Record) -> Record:
    """Return `record` as awaiting grading, so that its marks are not exported meanwhile."""
    return replace(record, digest="", hold_reason=OUT_OF_DATE, is_scored=False)


def _upgrade_records(gradebook: Gradebook, assignment_id: str) -> None:
    acquire_write_lock(gradebook)
    grades = read_cell_rows(gradebook, Grade, assignment_id)
    query = select(RECORDS).filter_by(assignment=assignment_id, format=1)
    for row in gradebook.db.execute(query).all():
        record = msgspec.convert(migrate_version_1(row.record, grades[row.student]), Record)
        write_record(gradebook, assignment_id, row.student, record)
    gradebook.db.commit()
