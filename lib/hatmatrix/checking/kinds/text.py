"""Questions answered by text: a word or phrase, a set of terms, or a student ID."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Any

from hatmatrix.checking import hints
from hatmatrix.checking.encoding import MAX_TEXT_LENGTH, Encoded
from hatmatrix.checking.hints import Hint
from hatmatrix.checking.kinds.base import (
    Kind,
    MalformedAnswerError,
    PartComparison,
    create_form_error,
    read_python_value,
)
from hatmatrix.checking.labels import normalize_term
from hatmatrix.checking.sample import normalise_id
from hatmatrix.checking.verdict import sanitize_line

MIN_SIMILARITY = 0.8


@dataclass(frozen=True)
class Text(Kind):
    """Letter case and outer whitespace are ignored."""

    name = "text"

    def read_answer(self, answer: Encoded) -> str:
        value = read_python_value(answer)
        if isinstance(value, list) and len(value) == 1:
            value = value[0]
        if not isinstance(value, str | int):
            raise create_form_error(answer, "text, in quotes")
        if not (text := str(value).strip()):
            raise MalformedAnswerError("The text is empty. Put your answer between the quotes.")
        return text

    def is_match(self, submitted: str, reference: str, alternatives: Sequence[str] = ()) -> bool:
        return _fold_case(submitted) == _fold_case(reference)

    def format_value(self, value: str) -> str:
        return f'"{sanitize_line(value)}"'

    def diagnose_error(self, submitted: str, reference: str) -> Hint | None:
        texts = (_fold_case(text[:MAX_TEXT_LENGTH]) for text in (submitted, reference))
        is_near = SequenceMatcher(None, next(texts), next(texts)).ratio() >= MIN_SIMILARITY
        return hints.MISSPELT_TEXT if is_near else None


def _fold_case(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


@dataclass(frozen=True)
class Terms(Kind):
    """A set of model terms, in any order and in R's or statsmodels' spelling."""

    name = "terms"

    def read_answer(self, answer: Encoded) -> frozenset[str]:
        value = read_python_value(answer)
        if not isinstance(value, list | set) or not all(isinstance(item, str) for item in value):
            raise create_form_error(answer, "a list of terms, a formula or a fitted model")
        terms = frozenset(normalize_term(term[:MAX_TEXT_LENGTH]) for term in value)
        return terms - {"intercept", "1"}

    def is_match(self, submitted: Any, reference: Any, alternatives: Sequence[Any] = ()) -> bool:
        return bool(submitted == reference)

    def format_value(self, value: frozenset[str]) -> str:
        return sanitize_line(" + ".join(sorted(value))) or "no terms"

    def diagnose_error(self, submitted: frozenset[str], reference: frozenset[str]) -> Hint | None:
        return hints.MISSING_TERMS if submitted < reference else hints.EXTRA_TERMS

    def compare_parts(self, submitted: frozenset[str], reference: frozenset[str]) -> PartComparison:
        shared_count = len(submitted & reference)
        description = f"{shared_count} of your {len(submitted)} terms belong."
        return PartComparison(shared_count / len(submitted | reference), description)


@dataclass(frozen=True)
class Identity(Kind):
    name = "identity"

    def read_answer(self, answer: Encoded) -> str:
        student_id = normalise_id(answer["text"]) if answer["type"] == "text" else None
        if student_id is None:
            raise MalformedAnswerError(
                "Type your student ID, with its letters and digits, between quotes."
            )
        return student_id

    def is_match(self, submitted: str, reference: str, alternatives: Sequence[str] = ()) -> bool:
        return submitted == reference

    def format_value(self, value: str) -> str:
        return value
