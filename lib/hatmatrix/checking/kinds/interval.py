"""Questions answered by an interval."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hatmatrix.checking import hints
from hatmatrix.checking.diagnosis import diagnose_scale, is_overrounded
from hatmatrix.checking.encoding import Encoded
from hatmatrix.checking.hints import Hint
from hatmatrix.checking.kinds.base import (
    Kind,
    create_form_error,
    encode_numbers,
    format_numbers,
    read_grid,
    require_finite,
)
from hatmatrix.checking.labels import find_columns
from hatmatrix.checking.tolerance import (
    MIN_DIGITS,
    RELATIVE_TOLERANCE,
    count_significant_digits,
    is_any_rounding_of,
    is_close,
    rounded,
)


@dataclass(frozen=True)
class Interval(Kind):
    """Two ends. A narrow interval's ends can be within 0.1% while its width is plainly wrong."""

    name = "interval"

    digits: int = MIN_DIGITS  # required where a known mistake rounds to the same ends

    # What a standard error and a multiplier, each rounded to three digits, can do to the width.
    WIDTH_TOLERANCE = 0.0075
    MULTIPLIER_TOLERANCE = 0.0025  # closer than this, 1.96 is t's quantile correctly rounded

    def read_answer(self, answer: Encoded) -> np.ndarray:
        return np.sort(self._read_ends(answer))

    def find_remark(self, answer: Encoded, references: Sequence[np.ndarray]) -> str:
        low, high = self._read_ends(answer)
        return "Your ends are reversed: write an interval as (low, high)." if low > high else ""

    def _read_ends(self, answer: Encoded) -> np.ndarray:
        expected_form = "two numbers, (low, high)"
        grid = read_grid(answer, expected_form)
        values, names = grid.values.ravel(), grid.columns or grid.rows
        if 2 < len(names) == len(values):  # a whole row of predict() or tidy()
            values = values[find_columns("low", names) + find_columns("high", names)]
        if values.size != 2:
            raise create_form_error(answer, expected_form)
        return require_finite(values)

    def is_match(
        self, submitted: np.ndarray, reference: np.ndarray, alternatives: Sequence[np.ndarray] = ()
    ) -> bool:
        if is_any_rounding_of(reference, submitted, self.digits):
            return True
        width = np.ptp(reference)
        for other in alternatives:
            is_distinct = abs(np.ptp(other) - width) > self.MULTIPLIER_TOLERANCE * width
            is_distinct |= self.digits > MIN_DIGITS and not np.allclose(other, reference, 1e-7, 0)
            is_same = np.abs(submitted - other).max() < 10.0 ** -(self.digits + 1) * width
            if is_distinct and (is_same or self.is_rounding(submitted, other)):
                return False
        excess = abs(np.ptp(submitted) - width) - self.WIDTH_TOLERANCE * width
        if excess <= 0 and is_close(submitted.mean(), reference.mean()):
            return True
        # An end near zero inherits the error of the centre and the margin, not a share of itself.
        floor = RELATIVE_TOLERANCE * np.abs(reference).max()
        rounding_slack = sum(
            abs(end) * 10.0 ** -max(count_significant_digits(end), MIN_DIGITS) for end in submitted
        )
        ends_agree = is_close(submitted, reference, floor).all()
        return bool(ends_agree and excess <= rounding_slack)

    def is_rounding(self, submitted: np.ndarray, exact: np.ndarray) -> bool:
        return is_any_rounding_of(exact, submitted, MIN_DIGITS)

    def round_value(self, value: np.ndarray, extra_digits: int) -> np.ndarray:
        return rounded(value, self.digits + extra_digits)

    def format_value(self, value: np.ndarray) -> str:
        return f"({format_numbers(value)})"

    def diagnose_error(self, submitted: np.ndarray, reference: np.ndarray) -> Hint | None:
        is_short = np.vectorize(is_overrounded)(submitted, reference, self.digits)
        if is_short.any() and (is_short | is_close(submitted, reference)).all():
            return hints.create_rounding_hint(self.digits)
        if hint := diagnose_scale(submitted, reference, lambda a, b: self.is_match(np.sort(a), b)):
            return hint
        is_centered = is_close(submitted.mean(), reference.mean(), floor=0.01 * np.ptp(reference))
        return hints.WRONG_WIDTH if is_centered else hints.WRONG_CENTRE

    def extract_numbers(self, value: np.ndarray) -> np.ndarray:
        return np.append(value, value.mean())

    def to_argument(self, value: np.ndarray, reference: np.ndarray) -> np.ndarray:
        return value

    def normalize_reference(self, reference: Encoded) -> Encoded:
        return encode_numbers(self.read_answer(reference))
