"""Attaching a key's references and known mistakes to a question, and checking its tolerance."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from hatmatrix.checking import hints
from hatmatrix.checking.encoding import Encoded
from hatmatrix.checking.hints import Hint
from hatmatrix.checking.key_errors import InvalidKeyError, KeyProblem
from hatmatrix.checking.kinds import MalformedAnswerError
from hatmatrix.checking.kinds.choice import Choice, Choices
from hatmatrix.checking.kinds.function import Function
from hatmatrix.checking.mistakes import Mistake
from hatmatrix.checking.question import Question
from hatmatrix.checking.tolerance import MAX_DIGITS, MIN_DIGITS, round_for_publication

Encoder = Callable[[Any], Encoded]

IDENTICAL = 10.0 ** (1 - MAX_DIGITS)  # no tolerance separates values with this relative difference


@dataclass(frozen=True)
class KnownMistake:
    encoded: Encoded
    hint: Hint
    value: Any
    may_be_accepted: bool


def flatten_mistakes(name: str, mistakes: Any) -> list[Mistake]:
    if isinstance(mistakes, Mistake):
        return [mistakes]
    if not isinstance(mistakes, list | tuple):
        raise InvalidKeyError(
            f"Make each mistake of `{name}` with mistakes.own(value, label, question)."
        )
    return [mistake for item in mistakes for mistake in flatten_mistakes(name, item)]


def attach_values(
    question: Question, encoder: Encoder, values: list[Any], mistakes: list[Mistake]
) -> tuple[Question, list[KnownMistake], list[str]]:
    """Return `question` with its references and distinguishable mistakes.

    Also return every readable mistake, and a message for each that gives no diagnosis.
    """
    kind, name = question.kind, question.name

    def encode_reference(value: Any) -> Encoded:
        return round_for_publication(kind.normalize_reference(encoder(value)))

    try:
        question = replace(question, references=[encode_reference(value) for value in values])
        expected_values = question.expected_values
    except MalformedAnswerError as error:
        message = f'The key\'s answer to `{name}` is unusable. A student would be told: "{error}"'
        raise InvalidKeyError(message) from error

    readable, kept, reasons = [], [], []
    for mistake in mistakes:
        try:
            encoded = encode_reference(mistake.value)
            value = kind.read_answer(encoded)
            readable.append(KnownMistake(encoded, mistake.hint, value, mistake.may_be_accepted))
        except MalformedAnswerError as error:
            if isinstance(kind, Choice | Choices | Function):
                raise InvalidKeyError(f"A mistake of `{name}` is unusable. {error}") from error
            reasons.append((mistake.hint, "does not have the answer's form"))
    for known in readable:
        others = [other for other in readable if other.hint != known.hint]
        duplicates = [o for o in others if kind.is_match(known.value, o.value, [known.value])]
        # A degree of freedom in a quantile is held to the default tolerance, whatever `digits` is.
        is_minor = known.hint == hints.WRONG_DEGREES_OF_FREEDOM and hasattr(kind, "digits")
        judge = type(kind)() if is_minor else kind
        if any(judge.is_match(known.value, each, [known.value]) for each in expected_values):
            reasons.append((known.hint, "cannot be told from the right answer"))
        elif duplicates:
            reasons.append((known.hint, f'cannot be told from "{duplicates[0].hint.label}"'))
        else:
            kept.append((known.encoded, known.hint))
    dropped = [f'`{name}`: "{hint.label}" {reason}.' for hint, reason in reasons]
    return replace(question, mistakes=kept), readable, list(dict.fromkeys(dropped))


def find_accepted_mistakes(question: Question, mistakes: list[KnownMistake]) -> list[KeyProblem]:
    """Return a problem for each of `mistakes` that would be marked right, exact or rounded."""
    kind, problems = question.kind, []
    for mistake in mistakes:
        # A degree of freedom in a quantile, among many, changes no digit that anyone reports.
        if mistake.may_be_accepted or mistake.hint == hints.WRONG_DEGREES_OF_FREEDOM:
            continue
        forms = [mistake.value, *(kind.round_value(mistake.value, extra) for extra in range(3))]
        if not any(map(question.is_accepted, forms)):
            continue
        difference = min(
            _measure_difference(question, mistake, e) for e in question.expected_values
        )
        if difference <= IDENTICAL:  # on these data it is not a mistake
            continue
        removal = "remove that mistake: from a list, with mistakes.omit(known, label)."
        remedy = f"Change the data, or {removal}"
        if hasattr(kind, "digits"):
            digits = max(math.ceil(-math.log10(difference)) + 1, kind.digits + 1, MIN_DIGITS)
            remedy = (
                f"Add digits={min(digits, MAX_DIGITS)} and ask for that many significant digits in "
                f"the prompt, or {removal}"
            )
        message = (
            f'`{question.name}` would accept its known mistake "{mistake.hint.label}". {remedy}'
        )
        problems.append(KeyProblem(question.name, message))
    return problems


def _measure_difference(question: Question, mistake: KnownMistake, expected: Any) -> float:
    """Return the largest difference from `expected`, relative to the largest of its numbers."""
    actual, expected = (
        np.sort(question.kind.extract_numbers(v)) for v in (mistake.value, expected)
    )
    if actual.shape != expected.shape:
        return 1.0
    scale = np.nanmax(np.abs(expected), initial=0) or 1.0
    return float(np.nanmax(np.abs(actual - expected), initial=0) / scale)
