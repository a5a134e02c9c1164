"""The rules that decide whether a rescored cell awaits a person."""

from typing import Protocol

import msgspec
from msgspec.structs import replace

from hatmatrix.gradebook.outcome import Mark
from hatmatrix.gradebook.reason_codes import GradebookCode
from hatmatrix.gradebook.record import Basis, CellRecord, StoredVerdict
from hatmatrix.reasons import Reason, StoredCode


class GradeRow(Protocol):
    """A row of nbgrader's `grade` table, before the new automatic score is written."""

    auto_score: float | None
    manual_score: float | None
    extra_credit: float | None


def review_cell(
    mark: Mark, answer_digest: str, grade: GradeRow, old: CellRecord | None
) -> CellRecord:
    """Return the record of a rescored cell, with what a person decided about `old` carried over."""
    cell = CellRecord(
        notebook=mark.notebook,
        name=mark.name,
        max_points=mark.max_points,
        written=mark.written,
        answer_digest=answer_digest,
        auto=mark.auto,
        manual=old.manual if old else None,
        verdict=msgspec.convert(mark.verdict, StoredVerdict | None, from_attributes=True),
        review_reason=mark.review_reason,
        stale_reason=None,
    )
    is_manual = grade.manual_score is not None or bool(grade.extra_credit)
    if old is None:
        return cell
    if old.stale_reason and old.basis is None:  # format version 1 did not store the basis
        return replace(cell, stale_reason=old.stale_reason if is_manual else None)
    basis, settled_reason = old.basis, old.settled_reason
    if is_manual and not old.stale_reason:
        # The score, wherever it was entered, applies to the cell as it last was.
        basis = old.current_basis
        settled_reason = None if old.pending_reason else mark.review_reason
    elif getattr(settled_reason, "code", None) == StoredCode.SENTENCE:
        settled_reason = mark.review_reason  # the code that replaces version 1's sentence
    score = grade.auto_score if grade.manual_score is None else grade.manual_score
    points = (score or 0.0) + (grade.extra_credit or 0.0)
    return apply_decision(cell, basis, settled_reason, points if is_manual else None)


def apply_decision(
    cell: CellRecord, basis: Basis | None, settled_reason: Reason | None, points: float | None
) -> CellRecord:
    """Return `cell` with a decision made at `basis`. Manual `points` are stale if that changed."""
    stale_reason = None
    if basis and points is not None:
        stale_reason = _find_change(basis, cell.current_basis, points)
    return replace(cell, basis=basis, settled_reason=settled_reason, stale_reason=stale_reason)


def needs_manual_grade(cell: CellRecord, manual_score: float | None) -> bool:
    return bool(cell.pending_reason) or (cell.auto is None and manual_score is None)


def _find_change(old: Basis, new: Basis, points: float) -> Reason | None:
    if old.answer_digest != new.answer_digest:
        return GradebookCode.ANSWER_CHANGED(points=points)
    if old.max_points != new.max_points:
        return GradebookCode.MAX_POINTS_CHANGED(
            old=old.max_points, new=new.max_points, points=points
        )
    if old.auto != new.auto:
        return GradebookCode.AUTO_SCORE_CHANGED(old=old.auto or 0, new=new.auto or 0, points=points)
    return None
