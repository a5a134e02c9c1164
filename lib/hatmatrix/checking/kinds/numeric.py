"""Questions answered by a single number."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hatmatrix.checking import hints
from hatmatrix.checking.diagnosis import diagnose_scale, is_overrounded
from hatmatrix.checking.encoding import Encoded
from hatmatrix.checking.hints import Hint
from hatmatrix.checking.kinds.base import (
    Kind,
    MalformedAnswerError,
    create_form_error,
    encode_numbers,
    read_grid,
    require_finite,
)
from hatmatrix.checking.labels import find_columns
from hatmatrix.checking.tolerance import (
    ABSOLUTE_TOLERANCE,
    MIN_DIGITS,
    is_any_rounding_of,
    is_close,
    rounded,
)

MIN_MAGNITUDE = 1e-9  # below this, anything but a p-value is taken for a zero with noise in it


@dataclass(frozen=True)
class Number(Kind):
    name = "number"

    digits: int = MIN_DIGITS

    def read_answer(self, answer: Encoded) -> float:
        grid = read_grid(answer, "a single number")
        values, names = grid.values.ravel(), grid.columns or grid.rows
        fit = find_columns("fit", names)
        if fit and find_columns("std_error", names) and len(names) == len(values):
            values = values[fit]  # a whole row of predict()
        if values.size != 1:
            raise create_form_error(answer, "a single number")
        return require_finite(values).item()

    def is_match(
        self, submitted: float, reference: float, alternatives: Sequence[float] = ()
    ) -> bool:
        if is_any_rounding_of(reference, submitted, self.digits):
            return True
        # The rounded value of a known mistake may fall within the relative tolerance.
        return self._is_close(submitted, reference) and not any(
            self.is_rounding(submitted, other) and not self._is_close(other, reference)
            for other in alternatives
        )

    def _is_close(self, submitted: float, reference: float) -> bool:
        floor = ABSOLUTE_TOLERANCE if reference == 0 else 0
        return bool(is_close(submitted, reference, floor, self.digits))

    def is_rounding(self, submitted: float, exact: float) -> bool:
        return is_any_rounding_of(exact, submitted, MIN_DIGITS)

    def round_value(self, value: float, extra_digits: int) -> float:
        return float(rounded(value, self.digits + extra_digits))

    def format_value(self, value: float) -> str:
        return f"{value:.{max(6, self.digits + 1)}g}"

    def diagnose_error(self, submitted: float, reference: float) -> Hint | None:
        if is_overrounded(submitted, reference, self.digits):
            return hints.create_rounding_hint(self.digits)
        hint = diagnose_scale(submitted, reference, self.is_match)
        return hint or (
            hints.NEARLY if abs(submitted - reference) < 0.01 * abs(reference) else None
        )

    def extract_numbers(self, value: float) -> np.ndarray:
        return np.array([value])

    def to_argument(self, value: float, reference: float) -> float:
        return value

    def normalize_reference(self, reference: Encoded) -> Encoded:
        value = self.read_answer(reference)
        return encode_numbers(np.array(value if abs(value) >= MIN_MAGNITUDE else 0.0))


@dataclass(frozen=True)
class TinyNumber(Number):
    """A number that is really below MIN_MAGNITUDE, such as a physical constant."""

    name = "tiny_number"

    def normalize_reference(self, reference: Encoded) -> Encoded:
        return encode_numbers(np.array(self.read_answer(reference)))


@dataclass(frozen=True)
class Count(Number):
    """A whole number, such as degrees of freedom: 1,001 is not 1,000."""

    name = "count"

    def format_value(self, value: float) -> str:
        return f"{value:.15g}"

    def is_match(
        self, submitted: float, reference: float, alternatives: Sequence[float] = ()
    ) -> bool:
        return abs(submitted - reference) <= ABSOLUTE_TOLERANCE

    def diagnose_error(self, submitted: float, reference: float) -> Hint | None:
        return diagnose_scale(submitted, reference, self.is_match)

    def round_value(self, value: float, extra_digits: int) -> float:
        return value


@dataclass(frozen=True)
class PValue(TinyNumber):
    """A probability, compared relatively however small it is."""

    name = "p_value"

    def read_answer(self, answer: Encoded) -> float:
        value = super().read_answer(answer)
        if not 0 <= value <= 1:
            raise MalformedAnswerError(
                "A p-value lies between 0 and 1. Did you take the wrong tail?"
            )
        return value

    def _is_close(self, submitted: float, reference: float) -> bool:
        return bool(is_close(submitted, reference, digits=self.digits))

    def diagnose_error(self, submitted: float, reference: float) -> Hint | None:
        return (
            hints.P_VALUE_OF_ZERO
            if submitted == 0
            else super().diagnose_error(submitted, reference)
        )
