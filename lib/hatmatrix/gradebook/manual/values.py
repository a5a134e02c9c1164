"""The stored value of each kind of field."""

from collections.abc import Mapping

import msgspec
from msgspec import field

from hatmatrix.gradebook.record import Basis
from hatmatrix.reasons import Reason

SCORE, COMMENT, DECISION = "score", "comment", "decision"
ITEM_PREFIX, SNIPPET_PREFIX = "item:", "snippet:"  # a comment and a snippet are plain strings
DECIMALS = 6


class RubricItem(msgspec.Struct, frozen=True):
    points: float = field(name="points")
    text: str = field(name="text")


class Score(msgspec.Struct, frozen=True):
    """With no items and no adjustment, the automatic score applies."""

    items: list[str] = field(name="items", default_factory=list)  # the fields of rubric items
    adjustment: float | None = field(name="adjustment", default=None)
    basis: Basis | None = field(name="basis", default=None)
    settled_reason: Reason | None = field(name="settled", default=None)

    @property
    def is_manual(self) -> bool:
        return bool(self.items) or self.adjustment is not None

    def compute_points(self, rubric: Mapping[str, RubricItem], max_points: float) -> float | None:
        """Return the manual score, with the sum of the items limited to 0..`max_points`."""
        if not self.items:
            return self.adjustment
        total = sum(rubric[name].points for name in self.items if name in rubric)
        return round(min(max(total + (self.adjustment or 0), 0.0), max_points), DECIMALS)


class SubmissionDecision(msgspec.Struct, frozen=True):
    """The counterpart of a row of decisions.csv, valid while the submission is unchanged."""

    confirmation_code: str = field(name="code")
    total: float | None = field(name="total", default=None)
    days_late: float | None = field(name="days_late", default=None)
    is_confirmed: bool = field(name="confirmed", default=False)
