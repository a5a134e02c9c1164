"""Questions answered by a function, which is scored by its results."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from hatmatrix.checking import hints
from hatmatrix.checking.arguments import format_call
from hatmatrix.checking.encoding import BLANK, Encoded
from hatmatrix.checking.hints import Hint
from hatmatrix.checking.kinds.array import Array
from hatmatrix.checking.kinds.base import (
    Kind,
    MalformedAnswerError,
    PartComparison,
    create_form_error,
    describe_answer,
    describe_shape,
)
from hatmatrix.checking.kinds.python_value import Boxed, PythonValue
from hatmatrix.checking.verdict import sanitize_line

NO_RETURN = "Your function returned nothing. Does it end with `return`?"


@dataclass(frozen=True)
class FailedCall:
    message: str


@dataclass(frozen=True)
class Calls:
    results: list[Any]  # for each call: a FailedCall, or a value of the call's result kind
    uses_xor: bool


@dataclass(frozen=True)
class Function(Kind):
    name = "function"

    calls: Sequence[Sequence[Any]]  # the packed arguments of each call
    shapes: Sequence[Sequence[int]]  # the shape of each result, if the results are arrays
    without: Sequence[str] = ()  # the library functions that the answer may not call
    python_results: bool = False

    @property
    def _result_kinds(self) -> list[Kind]:
        if self.python_results:
            return [PythonValue()] * len(self.calls)
        return [Array(shape) for shape in self.shapes]

    def read_answer(self, answer: Encoded) -> Calls:
        if answer["type"] == "shortcut":
            raise MalformedAnswerError(
                f"Your function calls {sanitize_line(answer['what'])}. "
                "This question asks you to work the result out without it."
            )
        if answer["type"] != "calls":
            raise create_form_error(answer, "a function")
        uses_xor = answer.get("uses_xor") is True
        pairs = zip(self._result_kinds, answer["results"], strict=True)
        calls = Calls([_read_result(kind, result, uses_xor) for kind, result in pairs], uses_xor)
        if all(result == BLANK for result in answer["results"]):
            raise MalformedAnswerError(NO_RETURN)
        for result in calls.results:
            if isinstance(result, FailedCall):
                raise MalformedAnswerError(result.message, calls)
        return calls

    def is_match(
        self, submitted: Calls, reference: Calls, alternatives: Sequence[Any] = ()
    ) -> bool:
        return not self._find_wrong_calls(submitted, reference)

    def _find_wrong_calls(self, submitted: Calls, reference: Calls) -> list[int]:
        rows = zip(self._result_kinds, submitted.results, reference.results, strict=True)
        return [
            index
            for index, (kind, result, expected) in enumerate(rows)
            if isinstance(result, FailedCall) or not kind.is_match(result, expected)
        ]

    def _format_results(self, value: Calls) -> list[str]:
        return [
            "no result" if isinstance(result, FailedCall) else kind.format_value(result)
            for kind, result in zip(self._result_kinds, value.results, strict=True)
        ]

    def format_value(self, value: Calls) -> str:
        return f"a function that returns {self._format_results(value)[0]} on the first input"

    def diagnose_error(self, submitted: Calls, reference: Calls) -> Hint | None:
        if submitted.uses_xor and not reference.uses_xor:
            return hints.XOR_FOR_POWER
        wrong_indexes = self._find_wrong_calls(submitted, reference)
        found = {
            self._result_kinds[i].diagnose_error(submitted.results[i], reference.results[i])
            for i in wrong_indexes
        }
        is_partly_right = len(wrong_indexes) < len(self.calls)
        if len(found) == 1 and None not in found and (self.python_results or not is_partly_right):
            return found.pop()
        return hints.RIGHT_ON_SOME_INPUTS if is_partly_right else None

    def describe_failure(self, name: str, submitted: Calls, reference: Calls) -> str:
        """Quote the shortest failing call, with the student's result."""
        indexes = self._find_wrong_calls(submitted, reference)
        failed = [i for i in indexes if isinstance(submitted.results[i], FailedCall)]
        index = min(failed or indexes, key=lambda i: len(str(self.calls[i])))
        call = format_call(name, self.calls[index])
        if failed:
            return f"It fails on `{call}`."
        return f"`{call}` returns {self._format_results(submitted)[index]}, which is wrong."

    def compare_parts(self, submitted: Calls, reference: Calls) -> PartComparison:
        """Each call is a part. If every result has the same items, each item is a part of it."""
        actual_texts = set(self._format_results(submitted)) - {"no result"}
        if len(actual_texts) == 1 < len(set(self._format_results(reference))):
            return PartComparison(0.0, "It returns the same result for every input.")
        wrong_indexes, call_count = self._find_wrong_calls(submitted, reference), len(self.calls)
        right_count = call_count - len(wrong_indexes)
        description = f"It is right on {right_count} of {call_count} inputs."
        items = [
            self._result_kinds[i].compare_parts(submitted.results[i], reference.results[i])
            for i in wrong_indexes
            if not isinstance(submitted.results[i], FailedCall) and self._has_fixed_items(reference)
        ]
        if best := max(
            (each for each in items if each.credit), key=lambda e: e.credit, default=None
        ):
            description += f" In one wrong result, {best.description}"
        return PartComparison(
            (right_count + sum(e.credit for e in items)) / call_count, description
        )

    def _has_fixed_items(self, reference: Calls) -> bool:
        if not self.python_results:
            return len(set(map(tuple, self.shapes))) == 1
        values = [result.value for result in reference.results]
        if all(isinstance(value, dict) for value in values):
            return len(set(map(frozenset, values))) == 1
        return all(isinstance(value, list) for value in values) and len(set(map(len, values))) == 1

    def to_argument(self, value: Calls, reference: Calls) -> Any:
        """Return the result of the last call, which is the one on the assignment's own data."""
        first, last = value.results[0], value.results[-1]
        if self.python_results:  # of these, only a number can be followed
            is_usable = (
                first != last and type(last.value) in (int, float) and abs(last.value) < 1e300
            )
            return float(last.value) if is_usable else None
        if np.array_equal(first.values, last.values):  # a function that ignores its arguments
            return None
        return last.values if last.values.ndim else last.values.item()

    def normalize_reference(self, reference: Encoded) -> Encoded:
        self.read_answer(reference)
        pairs = zip(self._result_kinds, reference["results"], strict=True)
        results = [r if r == BLANK else kind.normalize_reference(r) for kind, r in pairs]
        return reference | {"results": results}

    def get_request(self) -> dict[str, Any]:
        return {name: value for name, value in self.get_form().items() if name != "shapes"}


def _read_result(kind: Kind, result: Encoded, uses_xor: bool) -> Any:
    if result["type"] == "error":
        text = sanitize_line(result["text"])
        question = "Does your function work from its arguments alone, whatever their size?"
        if uses_xor and text.startswith("TypeError"):
            question = hints.XOR_FOR_POWER.question
        return FailedCall(f"{question} Calling it raised {text.rstrip('.')}.")
    if not isinstance(kind, Array):
        return Boxed(None) if result == BLANK else kind.read_answer(result)
    if result == BLANK:
        return FailedCall(NO_RETURN)
    try:
        return kind.read_answer(result)
    except MalformedAnswerError:
        actual_form, expected_form = describe_answer(result), describe_shape(kind.shape)
        if actual_form == expected_form:
            return FailedCall("Your function returned NaN or infinity.")
        return FailedCall(
            f"On one input your function should return {expected_form}, "
            f"but what it returned is {actual_form}."
        )
