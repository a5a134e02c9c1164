"""The rules by which a rescored cell awaits a person."""

from types import SimpleNamespace

import pytest

from hatmatrix.gradebook.cell_review import apply_decision, review_cell
from hatmatrix.gradebook.outcome import Mark
from hatmatrix.gradebook.reason_codes import GradebookCode
from hatmatrix.grading.reason_codes import GradingCode

REVIEW_REASON = GradingCode.EXTERNAL_FAILURE()


def rescore_cell(old=None, manual=None, answer="a", max_points=3, auto=0, reason=None):
    mark = Mark("hw", "q", max_points, False, auto, review_reason=reason)
    grade = SimpleNamespace(auto_score=auto, manual_score=manual, extra_credit=None)
    return review_cell(mark, answer, grade, old)


def settle_cell(cell, points=None):
    return apply_decision(cell, cell.current_basis, cell.review_reason, points)


@pytest.mark.parametrize(
    ("change", "code"),
    [
        ({"answer": "b"}, GradebookCode.ANSWER_CHANGED),
        ({"max_points": 4}, GradebookCode.MAX_POINTS_CHANGED),
        ({"auto": 3}, GradebookCode.AUTO_SCORE_CHANGED),
    ],
)
def test_a_change_makes_a_manual_score_stale_until_it_is_reverted(change, code):
    changed = rescore_cell(rescore_cell(), manual=2, **change)
    assert (changed.pending_reason.code, changed.pending_reason.parameters["points"]) == (code, 2)
    assert rescore_cell(changed, manual=2, **change).pending_reason.code == code
    assert rescore_cell(changed, manual=2).pending_reason is None
    assert rescore_cell(settle_cell(changed, 2), manual=2, **change).pending_reason is None


def test_a_change_without_a_manual_score_needs_nobody():
    assert rescore_cell(rescore_cell(), answer="b", auto=3).pending_reason is None


def test_a_settled_reason_returns_only_if_the_work_changes():
    settled = settle_cell(rescore_cell(reason=REVIEW_REASON))
    assert rescore_cell(settled, reason=REVIEW_REASON).pending_reason is None
    assert rescore_cell(settled, reason=REVIEW_REASON, answer="b").pending_reason == REVIEW_REASON


def test_a_score_from_formgrader_settles_no_reason():
    assert (
        rescore_cell(
            rescore_cell(reason=REVIEW_REASON), manual=3, reason=REVIEW_REASON
        ).pending_reason
        == REVIEW_REASON
    )


def test_a_new_reason_does_not_reopen_an_override_of_the_same_work():
    assert (
        rescore_cell(settle_cell(rescore_cell(), 2), manual=2, reason=REVIEW_REASON).pending_reason
        is None
    )
