"""Follow-through: credit for a correct method applied to the student's own earlier answers."""

import inspect
import math
import warnings
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from hatmatrix.checking.encoding import Encoded, encode_value
from hatmatrix.checking.kinds import Kind
from hatmatrix.checking.kinds.model import Estimates
from hatmatrix.checking.question import Question
from hatmatrix.checking.tolerance import MIN_DIGITS, is_close, rounded
from hatmatrix.checking.verdict import Verdict

MAX_DEPENDENCIES = 6  # every combination of submitted and expected values is tried
MAX_RETYPED_SIZE = 10  # a longer array is not retyped by hand
MAX_ERROR_FACTOR = 1e6  # an earlier answer that is off by more is not followed


@dataclass(frozen=True)
class EarlierAnswer:
    """A student's earlier answer, as a `follows` function receives it."""

    argument: Any
    correct: bool
    copyable: bool  # whether repeating its value earns no credit


@dataclass(frozen=True)
class FollowThrough:
    """A `follows` function, and the expected values of the earlier answers that it takes."""

    function: Callable[..., Any]
    expected_values: Mapping[str, Any]

    def compute_result(self, kind: Kind, submitted: Mapping[str, Any]) -> Encoded:
        with warnings.catch_warnings(action="ignore"):
            return kind.normalize_reference(
                encode_value(self.function(**{**self.expected_values, **submitted}))
            )

    def try_compute_result(self, kind: Kind, submitted: Mapping[str, Any]) -> Encoded | None:
        """Return None if the function raises: it works on the expected values, so `submitted` is
        the cause.
        """
        try:
            return self.compute_result(kind, submitted)
        except Exception:
            return None

    def iterate_rounded_results(self, kind: Kind) -> Iterator[Encoded]:
        """Yield the results of rounding the earlier answers to three or four digits."""
        typed = [
            name
            for name, value in self.expected_values.items()
            if np.size(value) <= MAX_RETYPED_SIZE
        ]
        for digits in (MIN_DIGITS, MIN_DIGITS + 1):
            for names in [typed] + [[name] for name in typed if len(typed) > 1]:
                submitted = {
                    name: _round_argument(self.expected_values[name], digits) for name in names
                }
                if submitted and (result := self.try_compute_result(kind, submitted)):
                    yield result

    @np.errstate(all="ignore")
    def score_value(
        self, question: Question, value: Any, earlier: Mapping[str, EarlierAnswer]
    ) -> Verdict | None:
        """Return a verdict if the student's `earlier` answers produce `value`, or else None."""
        numbers = question.kind.extract_numbers(value)
        if _is_degenerate(numbers):
            return None
        usable = [
            name
            for name in self.expected_values
            if name in earlier and self._is_usable(name, earlier)
        ]
        usable.sort(key=lambda name: not earlier[name].correct)
        for count in range(1, len(usable) + 1):
            for names in combinations(usable, count):
                result = self.try_compute_result(
                    question.kind, {n: earlier[n].argument for n in names}
                )
                if not result or not question.matches_any(
                    value, [question.kind.read_answer(result)]
                ):
                    continue
                wrong = [name for name in names if not earlier[name].correct]
                if not wrong:
                    exact = question.kind.extract_numbers(question.kind.read_answer(result))
                    if question.is_rounded_mistake(value) and not np.allclose(
                        numbers, exact, 1e-9, 0
                    ):
                        continue
                    return question.create_verdict("correct", "Correct.", value)
                if not any(_is_repeated(numbers, earlier[name]) for name in wrong):
                    return question.create_verdict(
                        "followed_through", _format_explanation(wrong), value
                    )
        return None

    def _is_usable(self, name: str, earlier: Mapping[str, EarlierAnswer]) -> bool:
        submitted, expected = earlier[name].argument, self.expected_values[name]
        if not isinstance(expected, float | np.ndarray):
            # A correct model has the expected estimates, whatever the untrusted answer holds.
            return submitted is not None and not earlier[name].correct
        if submitted is None or np.allclose(submitted, expected, rtol=1e-9, atol=0):
            return False
        size, right_size = np.abs(submitted).max(), np.abs(expected).max()
        plausible = right_size == 0 or 1 / MAX_ERROR_FACTOR < size / right_size < MAX_ERROR_FACTOR
        return earlier[name].correct or (plausible and not _is_degenerate(np.ravel(submitted)))


def get_parameter_names(function: Callable[..., Any]) -> list[str]:
    return list(inspect.signature(function).parameters)


def _round_argument(value: Any, digits: int) -> Any:
    return value.round_estimates(digits) if isinstance(value, Estimates) else rounded(value, digits)


def _is_degenerate(numbers: np.ndarray) -> bool:
    """Return whether `numbers` is a placeholder: 0, 1, −1, or a constant vector."""
    if numbers.size > 1:
        return bool(np.ptp(numbers) <= 1e-9 * np.abs(numbers).max())
    return any(number == 0 or math.isclose(abs(number), 1) for number in numbers)


def _is_repeated(numbers: np.ndarray, earlier: EarlierAnswer) -> bool:
    return earlier.copyable and numbers.size == 1 and bool(is_close(numbers[0], earlier.argument))


def _format_explanation(wrong: list[str]) -> str:
    names = " and ".join(f"`{name}`" for name in wrong)
    return (
        f"Your method is right. The value differs only because it builds on your {names}, "
        "so it earns the points."
    )
