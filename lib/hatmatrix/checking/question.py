"""One question, and the scoring that the self-check and the grader share."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from hatmatrix.checking import hints, kinds
from hatmatrix.checking.checks_file import QuestionEntry
from hatmatrix.checking.encoding import Encoded
from hatmatrix.checking.hints import Hint
from hatmatrix.checking.kinds import Kind, MalformedAnswerError
from hatmatrix.checking.kinds.base import read_strings
from hatmatrix.checking.verdict import Status, Verdict, sanitize_line

# What reading raises when an answer is not data that `capture` made.
DECODING_ERRORS = (TypeError, ValueError, LookupError, AttributeError, OverflowError)


@dataclass(frozen=True)
class Written:
    """A question that a person marks."""

    name: str
    section: str | None
    rubric_items: list[tuple[float | None, str]]  # (points, criterion); plain text has no points
    open = False

    @property
    def rubric(self) -> str:
        """The rubric as Markdown."""
        return "\n".join(
            text if points is None else f"- {points:g} point{'' if points == 1 else 's'}: {text}"
            for points, text in self.rubric_items
        )


@dataclass(frozen=True)
class Question:
    name: str
    kind: Kind
    section: str | None
    open: bool = False
    references: Sequence[Encoded] = ()  # the right answer, then any that are as good
    mistakes: Sequence[tuple[Encoded, Hint]] = ()
    carried: Sequence[Encoded] = ()  # the right method on earlier answers that were rounded
    partial_credit: bool = False
    rubric = None

    @cached_property
    def expected_values(self) -> list[Any]:
        return [self.kind.read_answer(encoded) for encoded in self.references]

    @cached_property
    def carried_values(self) -> list[Any]:
        return [self.kind.read_answer(encoded) for encoded in self.carried]

    @cached_property
    def mistake_values(self) -> list[Any]:
        return [self.kind.read_answer(encoded) for encoded, _ in self.mistakes]

    def get_request(self) -> dict[str, Any]:
        return {"name": self.name} | self.kind.get_request()

    @np.errstate(all="ignore")
    def read_answer(self, answer: Any, question_names: Collection[str] = ()) -> Any:
        """Return the value of the untrusted `answer`, or a Verdict if it is blank or malformed.

        `question_names` are never suggested as a misspelling of this question's name.
        """
        try:
            if answer is None or answer["type"] == "blank":
                return self._score_blank(answer or {}, question_names)
            return self.kind.read_answer(answer)
        except MalformedAnswerError as error:
            verdict = self.create_verdict("malformed", sanitize_line(str(error), 400))
            if error.partial_value is None or not self.references:
                return verdict
            return self._add_details(verdict, error.partial_value)
        except DECODING_ERRORS:
            return self.create_verdict(
                "malformed", f"`{self.name}` could not be read as an answer."
            )

    def _score_blank(self, answer: Encoded, question_names: Collection[str]) -> Verdict:
        message = f"`{self.name}` has no answer."
        names = [n for n in read_strings(answer.get("similar", [])) if n not in question_names]
        if names:
            message += f" You set `{sanitize_line(names[0], 60)}`: did you mean `{self.name}`?"
        return self.create_verdict("unanswered", message)

    @np.errstate(all="ignore")
    def matches_any(self, value: Any, references: Sequence[Any]) -> bool:
        return any(self.kind.is_match(value, each, self.mistake_values) for each in references)

    def is_accepted(self, value: Any) -> bool:
        """Return whether `value` is right, or follows from rounded answers and is no mistake."""
        return self.matches_any(value, self.expected_values) or (
            self.matches_any(value, self.carried_values) and not self.is_rounded_mistake(value)
        )

    @np.errstate(all="ignore")
    def is_rounded_mistake(self, value: Any) -> bool:
        return any(self.kind.is_rounding(value, mistake) for mistake in self.mistake_values)

    @np.errstate(all="ignore")
    def score_value(self, value: Any) -> Verdict:
        """Return the verdict on a `value` from `read_answer`."""
        if self.is_accepted(value):
            return self.create_verdict("correct", "Correct.", value)
        candidates = [*self.expected_values, *self.mistake_values]
        known = {
            hint: mistake
            for mistake, (_, hint) in zip(self.mistake_values, self.mistakes, strict=True)
            if self.kind.is_match(value, mistake, candidates)
        }
        hint = self.kind.diagnose_error(value, self.expected_values[0]) or hints.UNRECOGNISED
        # The right answer, rounded too far, may come near a mistake by chance.
        is_overrounded = hint.label == hints.ROUNDED_TOO_FAR.label and not any(
            np.array_equal(value, mistake) for mistake in known.values()
        )
        is_known = len(known) == 1 and not is_overrounded
        hint = next(iter(known)) if is_known else hint
        verdict = self.create_verdict("wrong", hint.question, value, hint.label)
        return self._add_details(verdict, value, is_explained=is_known)

    def _add_details(self, verdict: Verdict, value: Any, is_explained: bool = False) -> Verdict:
        """Add any partial credit to `verdict`, and say which part or call of `value` is wrong."""
        credit, sentences = 0.0, [verdict.message]
        if self.partial_credit:
            comparisons = (self.kind.compare_parts(value, each) for each in self.expected_values)
            best = max(comparisons, key=lambda comparison: comparison.credit)
            credit = best.credit
            sentences.insert(0, best.description)
        if self.open and not is_explained:
            sentences.append(self.kind.describe_failure(self.name, value, self.expected_values[0]))
        return replace(verdict, credit=credit, message=" ".join(filter(None, sentences)))

    def create_verdict(
        self, status: Status, message: str, value: Any = None, mistake: str | None = None
    ) -> Verdict:
        return Verdict(
            credit=float(status in ("correct", "followed_through")),
            status=status,
            message=message,
            mistake=mistake,
            section=self.section,
            given="" if value is None else sanitize_line(self.kind.format_value(value), 400),
            expected=self.kind.format_value(self.expected_values[0]) if self.references else "",
        )

    def to_entry(self) -> QuestionEntry:
        """Return the entry of checks.json: the form, and the values of an open question."""
        entry = QuestionEntry(name=self.name, form=self.kind.get_form(), section=self.section)
        if self.open:
            entry["references"], entry["carried"] = list(self.references), list(self.carried)
            entry["mistakes"] = [
                (value, hint.label, hint.question) for value, hint in self.mistakes
            ]
            if self.partial_credit:
                entry["partial_credit"] = True
        return entry

    @classmethod
    def from_entry(cls, entry: QuestionEntry) -> Question:
        """Return the automatic question that an entry of checks.json describes."""
        return cls(
            entry["name"],
            kinds.create_kind(entry["form"] or {}),
            entry["section"],
            open="references" in entry,
            references=entry.get("references", ()),
            mistakes=[
                (value, Hint(label, text)) for value, label, text in entry.get("mistakes", ())
            ],
            carried=entry.get("carried", ()),
            partial_credit=entry.get("partial_credit", False),
        )
