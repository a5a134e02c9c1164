"""The declared questions of a key: scoring, validation and the released data."""

import keyword
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypedDict, Unpack

import numpy as np

from hatmatrix.checking import secrecy
from hatmatrix.checking.checks_file import Checks
from hatmatrix.checking.encoding import Encoded, encode_value
from hatmatrix.checking.follow_through import (
    MAX_DEPENDENCIES,
    EarlierAnswer,
    FollowThrough,
    get_parameter_names,
)
from hatmatrix.checking.key_errors import InvalidKeyError, KeyProblem
from hatmatrix.checking.kinds import Kind, MalformedAnswerError
from hatmatrix.checking.kinds.choice import Choice
from hatmatrix.checking.kinds.interval import Interval
from hatmatrix.checking.kinds.numeric import Number
from hatmatrix.checking.mistakes import Mistake
from hatmatrix.checking.question import Question, Written
from hatmatrix.checking.question_building import (
    Encoder,
    KnownMistake,
    attach_values,
    find_accepted_mistakes,
    flatten_mistakes,
)
from hatmatrix.checking.tolerance import round_for_publication
from hatmatrix.checking.verdict import Verdict


class Options(TypedDict, total=False):
    open: bool  # the self-check says right or wrong, so the value is no secret
    mistakes: Iterable[Mistake | Iterable[Mistake]]
    follows: Callable[..., Any]  # the answer, from the earlier answers that its parameters name
    also: Sequence[Any]  # other answers that are just as right


class MarkScheme:
    personal = False  # whether each student has answers of their own

    def __init__(self) -> None:
        self.assignment = ""
        self.questions: dict[str, Question | Written] = {}
        self.self_checks: dict[str, Question] = {}  # as above, without a function's unseen inputs
        self.methods: dict[str, FollowThrough] = {}
        self.arguments: dict[str, Any] = {}  # the right answers, as `follows` receives them
        self.lines: dict[str, int | None] = {}  # of each declaration in key.py
        self._known_mistakes: dict[str, list[KnownMistake]] = {}
        self._dropped: list[str] = []

    @property
    def automatic_questions(self) -> dict[str, Question]:
        return {name: q for name, q in self.questions.items() if isinstance(q, Question)}

    def add_question(self, question: Question | Written) -> None:
        if not question.name.isidentifier() or keyword.iskeyword(question.name):
            raise InvalidKeyError(
                f"`{question.name}` cannot be a variable's name. Choose one that can."
            )
        if question.name in self.questions:
            raise InvalidKeyError(
                f"`{question.name}` is declared twice. Rename one of the questions."
            )
        if not isinstance(question.section, str | None):
            raise InvalidKeyError(f'Give the section of `{question.name}` as text, such as "9.3".')
        self.questions[question.name] = question

    def add_automatic(
        self,
        name: str,
        kind: Kind,
        value: Any,
        section: str | None,
        encoder: Encoder = encode_value,
        self_check: tuple[Kind, Encoder] | None = None,
        *,
        partial_credit: bool = False,
        **options: Unpack[Options],
    ) -> None:
        if unknown := sorted(set(options) - set(Options.__annotations__)):
            known = ", ".join(Options.__annotations__)
            raise InvalidKeyError(
                f"`{name}` has no option `{unknown[0]}`. Every kind takes {known}."
            )
        also = options.get("also", ())
        values = [value, *(also if isinstance(also, list | tuple) else [also])]
        mistakes = flatten_mistakes(name, options.get("mistakes", ()))
        blank = Question(
            name, kind, section, options.get("open", False), partial_credit=partial_credit
        )
        question, known_mistakes, dropped = attach_values(blank, encoder, values, mistakes)
        if "follows" in options:
            question = self._attach_follow_through(question, options["follows"])
        self.add_question(question)
        self._dropped += dropped
        self._known_mistakes[name] = known_mistakes
        self.arguments[name] = kind.to_argument(
            kind.read_answer(encoder(value)), question.expected_values[0]
        )
        if self_check:
            blank = replace(blank, kind=self_check[0])
            question = attach_values(blank, self_check[1], values, mistakes)[0]
        self.self_checks[name] = question

    def _attach_follow_through(self, question: Question, function: Callable[..., Any]) -> Question:
        name, kind, earlier = question.name, question.kind, get_parameter_names(function)
        for parameter in earlier:
            if self.arguments.get(parameter) is None:
                raise InvalidKeyError(
                    f"`{name}` follows `{parameter}`, which must be an earlier number, interval, "
                    "array or model, or a function declared with `applied_to`."
                )
        if len(earlier) > MAX_DEPENDENCIES:
            raise InvalidKeyError(
                f"`{name}` may follow at most {MAX_DEPENDENCIES} answers. Name fewer."
            )
        method = FollowThrough(
            function, {parameter: self.arguments[parameter] for parameter in earlier}
        )
        try:
            agrees = question.matches_any(
                kind.read_answer(method.compute_result(kind, {})), question.expected_values
            )
        except MalformedAnswerError:
            agrees = False
        if not agrees:
            raise InvalidKeyError(
                f"On the right earlier answers, `follows` does not give the answer to `{name}`. "
                "Correct one or the other."
            )
        self.methods[name] = method
        carried: list[Encoded] = []
        for encoded in map(round_for_publication, method.iterate_rounded_results(kind)):
            mistaken = any(
                question.matches_any(wrong, [kind.read_answer(encoded)])
                for wrong in question.mistake_values
            )
            if not mistaken and encoded not in carried and encoded not in question.references:
                carried.append(encoded)
        return replace(question, carried=carried)

    def get_requests(self) -> dict[str, Any]:
        """Return, by question name, the request with which the kernel captures each answer."""
        return {name: question.get_request() for name, question in self.automatic_questions.items()}

    def read_student_id(self, answers: Mapping[str, Any]) -> str | None:
        return None

    def score_answers(self, answers: Mapping[str, Any]) -> dict[str, Verdict]:
        """Return a verdict for each automatic question. `answers` holds untrusted JSON by name."""
        verdicts: dict[str, Verdict] = {}
        earlier: dict[str, EarlierAnswer] = {}
        for name, question in self.automatic_questions.items():
            value = question.read_answer(answers.get(name), self.questions)
            if isinstance(value, Verdict):
                verdicts[name] = value
                continue
            verdict = question.score_value(value)
            if verdict.status != "correct" and name in self.methods:
                verdict = self.methods[name].score_value(question, value, earlier) or verdict
            if verdict.credit == 1 and (
                remark := question.kind.find_remark(answers[name], question.expected_values)
            ):
                verdict = replace(verdict, message=f"{verdict.message} {remark}")
            verdicts[name] = verdict
            earlier[name] = EarlierAnswer(
                question.kind.to_argument(value, question.expected_values[0]),
                correct=verdict.status == "correct",
                copyable=isinstance(question.kind, Number),
            )
        return verdicts

    def build_checks(self) -> Checks:
        """Return the key's part of checks.json, which holds no closed value."""
        closed_values = secrecy.collect_closed_values(self.automatic_questions.values())
        questions = [
            secrecy.remove_revealing_mistakes(self.self_checks[name], closed_values).to_entry()
            if name in self.self_checks
            else {"name": name, "form": None, "section": question.section}
            for name, question in self.questions.items()
        ]
        return round_for_publication({"assignment": self.assignment, "questions": questions})

    def find_problems(self) -> list[KeyProblem]:
        """Return the errors that prevent release."""
        problems = secrecy.find_leaks(list(self.automatic_questions.values()))
        for name, automatic in self.automatic_questions.items():
            problems += find_accepted_mistakes(automatic, self._known_mistakes[name])
        for name, method in self.methods.items():
            closed = [other for other in method.expected_values if not self.questions[other].open]
            if self.questions[name].open and closed:
                message = (
                    f"`{name}` is open but follows `{closed[0]}`, which is closed and could be "
                    "worked back from it. Open both, or close both."
                )
                problems.append(KeyProblem(name, message))
        for name, question in self.questions.items():
            if question.rubric == "":
                message = f"`{name}` has an empty rubric. Say what earns its points."
                problems.append(KeyProblem(name, message))
        return problems

    def list_dropped_mistakes(self) -> list[str]:
        """Return a message for each known mistake that cannot be diagnosed."""
        return self._dropped

    def build_sample_mistakes(self) -> dict[str, str]:
        """Return Python source for a known wrong answer, for each question where a literal
        suffices.
        """
        return {
            name: f"{name} = {np.asarray(question.mistake_values[0]).tolist()!r}"
            for name, question in self.automatic_questions.items()
            if question.mistake_values and isinstance(question.kind, Number | Interval | Choice)
        }
