"""Combining a student's record with nbgrader's rows into an outcome, before lateness."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from typing import Any

import msgspec

from hatmatrix.checking.verdict import Verdict
from hatmatrix.gradebook.manual.values import DECIMALS
from hatmatrix.gradebook.outcome import Mark, Outcome, Status
from hatmatrix.gradebook.reason_codes import GradebookCode
from hatmatrix.gradebook.record import CellRecord, Record, invalidate_record
from hatmatrix.gradebook.rows import CellKey
from hatmatrix.reasons import Reason

UNMARKED = GradebookCode.UNMARKED()


def build_outcome(
    student: str,
    record: Record,
    grades: Mapping[CellKey, Any],
    comments: Mapping[CellKey, Any],
    max_points: float,
    conflicts: Collection[CellKey] = (),
) -> Outcome:
    """Return the outcome of `student`, given their rows of the grade and comment tables."""
    if record.is_scored and not grades:  # removed with nbgrader's own commands
        record = invalidate_record(record)
    cells = [c for c in record.cells if record.is_scored and (c.notebook, c.name) in grades]
    marks = [
        build_mark(cell, grades[cell.notebook, cell.name], (cell.notebook, cell.name) in conflicts)
        for cell in cells
    ]

    has_doubtful_test = any(
        cell.pending_reason and cell.review_reason and not cell.written for cell in cells
    )
    hold_reason = record.hold_reason if has_doubtful_test or not record.is_scored else None
    is_pending = any(mark.review_reason for mark in marks)
    status: Status = "held" if hold_reason else "needs_marking" if is_pending else "graded"
    total = round(sum(mark.points for mark in marks), DECIMALS) if status == "graded" else None

    flags = list(_list_flags(record, marks, grades))
    if total is not None and total > max_points + 10**-DECIMALS:
        flags.append(GradebookCode.TOTAL_ABOVE_MAXIMUM(total=total, max_points=max_points))
    texts: dict[str, dict[str, str]] = {}
    for (notebook, name), comment in sorted(comments.items()):
        if comment.manual_comment:
            texts.setdefault(notebook, {})[name] = comment.manual_comment
    notes = ([hold_reason] if hold_reason else []) + record.notes
    return Outcome(
        student,
        student,
        status,
        max_points,
        marks,
        0.0,
        total,
        texts,
        notes,
        flags,
        record.digest,
        record.identity,
    )


def build_mark(cell: CellRecord, grade: Any, has_conflict: bool = False) -> Mark:
    reason = GradebookCode.MERGE_CONFLICT() if has_conflict else cell.pending_reason
    if grade.auto_score is None and grade.manual_score is None:
        reason = reason or UNMARKED
    return Mark(
        cell.notebook,
        cell.name,
        cell.max_points,
        cell.written,
        grade.auto_score,
        grade.manual_score,
        grade.extra_credit or 0.0,
        reason,
        msgspec.convert(cell.verdict, Verdict, from_attributes=True) if cell.verdict else None,
    )


def _list_flags(
    record: Record, marks: list[Mark], grades: Mapping[CellKey, Any]
) -> Iterator[Reason]:
    names_by_reason = defaultdict(list)
    for mark in marks:
        if mark.review_reason not in (None, UNMARKED):
            names_by_reason[mark.review_reason].append(mark.name)
    for reason, names in names_by_reason.items():
        yield GradebookCode.CELLS_NEED_REVIEW(names=names, reason=reason)
    if any(grade.flagged for grade in grades.values()):
        yield GradebookCode.FLAGGED_IN_FORMGRADER()
    for question, values in record.retired.items():
        entries = [f"{column.replace('_', ' ')} {value}" for column, value in values.items()]
        yield GradebookCode.QUESTION_REMOVED(question=question, entries=entries)
