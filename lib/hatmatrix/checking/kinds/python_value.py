"""Questions answered by an ordinary Python value, such as a list or a dictionary."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from hatmatrix.checking import hints
from hatmatrix.checking.encoding import Encoded
from hatmatrix.checking.hints import Hint
from hatmatrix.checking.kinds.base import (
    Kind,
    MalformedAnswerError,
    PartComparison,
    create_form_error,
    describe_type,
    format_list,
)
from hatmatrix.checking.kinds.numeric import Count, Number
from hatmatrix.checking.python_values import decode_python_value
from hatmatrix.checking.verdict import sanitize_line


@dataclass(frozen=True)
class Boxed:
    """Wraps a value, which may itself be None."""

    value: Any


@dataclass(frozen=True)
class PythonValue(Kind):
    """Text and integers are compared exactly, floats as numbers, and a tuple as a list."""

    name = "value"

    expected_type: str = ""  # in words; empty if it may be any

    def read_answer(self, answer: Encoded) -> Boxed:
        if answer["type"] != "python":
            raise create_form_error(answer, self.expected_type or "a value")
        value = decode_python_value(answer["value"])
        if self.expected_type and describe_type(value) != self.expected_type:
            raise create_form_error(answer, self.expected_type)
        return Boxed(value)

    def is_match(
        self, submitted: Boxed, reference: Boxed, alternatives: Sequence[Any] = ()
    ) -> bool:
        return _is_equal(submitted.value, reference.value)

    def format_value(self, value: Boxed) -> str:
        return sanitize_line(repr(value.value))

    def diagnose_error(self, submitted: Boxed, reference: Boxed) -> Hint | None:
        actual, expected = submitted.value, reference.value
        if describe_type(actual) != describe_type(expected):
            question = f"Should it be {describe_type(actual)}, or {describe_type(expected)}?"
            return Hint("wrong type", question)
        if isinstance(expected, str) and _squeeze_text(actual) == _squeeze_text(expected):
            return hints.WRONG_TEXT_SPACING
        if isinstance(expected, list):
            is_permuted = _is_equal(sorted(actual, key=repr), sorted(expected, key=repr))
            return hints.WRONG_ORDER if is_permuted else None
        if _is_number(expected) and max(abs(actual), abs(expected)) < 1e150:
            kind = Count() if isinstance(expected, int) else Number()
            return kind.diagnose_error(float(actual), float(expected))
        return None

    def compare_parts(self, submitted: Boxed, reference: Boxed) -> PartComparison:
        actual, expected = submitted.value, reference.value
        if type(actual) is not type(expected) or not isinstance(expected, list | set | dict):
            return PartComparison(0.0, "")
        noun = "counting from 1" if isinstance(expected, list) else "of yours"
        actual, expected = _index_parts(actual), _index_parts(expected)
        wrong = [k for k in actual if k not in expected or not _is_equal(actual[k], expected[k])]
        right_count, missing_count = len(actual) - len(wrong), len(expected.keys() - actual.keys())
        description = f"{right_count} of your {len(actual)} items are right."
        description += f" Wrong, {noun}: {format_list(list(map(repr, wrong)))}." if wrong else ""
        description += " Some are missing." if missing_count else ""
        return PartComparison(right_count / max(len(actual) + missing_count, 1), description)

    def extract_numbers(self, value: Boxed) -> np.ndarray:
        pending, numbers = [value.value], []
        while pending:
            item = pending.pop()
            if isinstance(item, list | set | dict):
                pending += _index_parts(item).values()
            elif isinstance(item, float):
                numbers.append(item)
        return np.array(numbers)

    def normalize_reference(self, reference: Encoded) -> Encoded:
        self.read_answer(reference)
        try:
            decode_python_value(reference["value"], strict=True)
        except TypeError as error:
            raise MalformedAnswerError(str(error)) from error
        return reference


def _index_parts(container: list | set | dict) -> dict[Any, Any]:
    if isinstance(container, set):
        return {item: item for item in sorted(container, key=repr)}
    return dict(enumerate(container, start=1)) if isinstance(container, list) else container


def _squeeze_text(text: str) -> str:
    return "".join(text.casefold().split())


def _is_number(value: Any) -> bool:
    return type(value) in (int, float)


def _is_equal(actual: Any, expected: Any) -> bool:
    if _is_number(actual) and _is_number(expected):
        if actual == expected or not all(abs(number) < 1e300 for number in (actual, expected)):
            return repr(actual) == repr(expected) or actual == expected  # repr equates NaNs
        if isinstance(expected, int):
            return isinstance(actual, float) and math.isclose(actual, expected, abs_tol=1e-9)
        return Number().is_match(float(actual), expected)
    if type(actual) is not type(expected):
        return False
    if isinstance(expected, list):
        return len(actual) == len(expected) and all(map(_is_equal, actual, expected, strict=True))
    if isinstance(expected, dict):
        return actual.keys() == expected.keys() and all(
            _is_equal(actual[key], item) for key, item in expected.items()
        )
    return bool(actual == expected)
