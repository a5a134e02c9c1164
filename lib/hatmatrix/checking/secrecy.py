"""Preventing the released values of an open question from revealing a closed answer."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from hatmatrix.checking.key_errors import KeyProblem
from hatmatrix.checking.question import Question
from hatmatrix.checking.tolerance import count_significant_digits

MATCH_TOLERANCE = 3e-7  # the same number, after both are cut to the published digits
MIN_IDENTIFYING_DIGITS = 6  # shorter numbers, such as counts and raw data, coincide by chance
LONG_VECTOR_SIZE = 20  # so do a few of the numbers in two vectors that are longer than this


def collect_closed_values(questions: Iterable[Question]) -> dict[str, np.ndarray]:
    """Return the absolute values in each closed answer, by question name."""
    found = {}
    for question in questions:
        if not question.open:
            numbers = np.abs(question.kind.extract_numbers(question.expected_values[0]))
            numbers = numbers[np.isfinite(numbers)]
            found[question.name] = numbers[
                [count_significant_digits(n) >= MIN_IDENTIFYING_DIGITS for n in numbers]
            ]
    return found


def _find_revealed_answers(
    question: Question, value: Any, closed_values: dict[str, np.ndarray]
) -> list[str]:
    """Return the names of the closed answers that `value` holds, directly, squared or rooted."""
    sizes = np.abs(question.kind.extract_numbers(value))
    few = len(sizes) < LONG_VECTOR_SIZE
    shown = np.sort(np.concatenate([sizes, sizes**2, np.sqrt(sizes)]) if few else sizes)
    revealed = []
    for name, secret in closed_values.items():
        hits = shown.searchsorted(secret * (1 - MATCH_TOLERANCE)) < shown.searchsorted(
            secret * (1 + MATCH_TOLERANCE)
        )
        if hits.any() if few or len(secret) < LONG_VECTOR_SIZE else hits.mean() > 0.5:
            revealed.append(name)
    return revealed


def find_leaks(questions: Sequence[Question]) -> list[KeyProblem]:
    closed = collect_closed_values(questions)
    return [
        KeyProblem(
            question.name,
            f"`{question.name}` is open, and its value gives away `{name}`, which is closed. "
            "Open both, or close both.",
        )
        for question in questions
        if question.open
        for name in _find_revealed_answers(question, question.expected_values[0], closed)
    ]


def remove_revealing_mistakes(question: Question, closed_values: dict[str, np.ndarray]) -> Question:
    """Return `question` without the mistakes whose value is a closed answer."""
    pairs = zip(question.mistakes, question.mistake_values, strict=True)
    kept = [
        mistake
        for mistake, value in pairs
        if not _find_revealed_answers(question, value, closed_values)
    ]
    return replace(question, mistakes=kept)
