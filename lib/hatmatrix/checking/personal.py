"""The key of an exam in which every student works on a sample of their own.

@PersonalKey
def key(key, student_id):
    birds = own_sample(hm.load("penguins"), student_id, rows=100)
    key.number("mean_mass", birds["body_mass_g"].mean(), "8.1")
"""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

from hatmatrix.checking.key import InvalidKeyError, Key
from hatmatrix.checking.key_errors import KeyProblem, describe_exception, find_error_line
from hatmatrix.checking.kinds.text import Identity
from hatmatrix.checking.sample import ID_QUESTION, own_sample
from hatmatrix.checking.verdict import Verdict

__all__ = ["ID_QUESTION", "SAMPLE_IDS", "PersonalKey", "own_sample"]

SAMPLE_IDS = [f"example{number:02}" for number in range(50)]


class PersonalKey(Key):
    """Wraps a function that declares the questions for one ID. The ID is itself a question."""

    personal = True

    def __init__(self, declare: Callable[[Key, str], None]) -> None:
        super().__init__()
        self._declare = declare
        self._example = self.build_student_key(SAMPLE_IDS[0])
        self.questions, self.self_checks = self._example.questions, self._example.self_checks
        self.lines = self._example.lines
        if opened := [name for name, question in self.questions.items() if question.open]:
            raise InvalidKeyError(
                f"`{opened[0]}` cannot be open, as its answer differs between students."
            )

    def build_student_key(self, student_id: str) -> Key:
        key = Key()
        key.add_automatic(ID_QUESTION, Identity(), student_id, section=None)
        self._declare(key, student_id)
        return key

    def read_student_id(self, answers: Mapping[str, Any]) -> str | None:
        typed = self.automatic_questions[ID_QUESTION].read_answer(answers.get(ID_QUESTION))
        return None if isinstance(typed, Verdict) else typed

    def score_answers(self, answers: Mapping[str, Any]) -> dict[str, Verdict]:
        if student_id := self.read_student_id(answers):
            return self.build_student_key(student_id).score_answers(answers)
        message = f"Without a usable `{ID_QUESTION}` there is no sample to mark this against."
        return {
            name: Verdict(0.0, "unanswered", message, section=question.section)
            for name, question in self.automatic_questions.items()
        }

    @cached_property
    def _sample_results(self) -> tuple[list[KeyProblem], Counter[str]]:
        """The problems and the dropped mistakes, over all of SAMPLE_IDS."""
        problems, dropped, checks = [], Counter[str](), self._example.build_checks()
        failed_ids: dict[KeyProblem, list[str]] = {}
        for student_id in SAMPLE_IDS:
            try:
                key = self.build_student_key(student_id)
            except Exception as error:
                line = find_error_line(error, self._declare.__code__.co_filename)
                problem = KeyProblem(None, describe_exception(error), line)
                failed_ids.setdefault(problem, []).append(student_id)
                continue
            problems += key.find_problems()
            dropped.update(key.list_dropped_mistakes())
            if key.build_checks() != checks or key.get_requests() != self.get_requests():
                message = (
                    "The questions, their forms or a function's inputs differ between samples. "
                    "Let only the answers depend on the sample."
                )
                problems.append(KeyProblem(None, message))
        for problem, ids in failed_ids.items():
            message = f"The key fails on the sample of `{ids[0]}`: {problem.message}"
            problems.append(replace(problem, message=message))
        # Samples may need different numbers of digits, and the greatest serves them all.
        by_cause = {
            re.sub(r"digits=\d", "", problem.message): problem
            for problem in sorted(problems, key=lambda problem: problem.message)
        }
        return list(by_cause.values()), dropped

    def find_problems(self) -> list[KeyProblem]:
        return self._sample_results[0]

    def list_dropped_mistakes(self) -> list[str]:
        return [
            f"{line.removesuffix('.')} in {count} of {len(SAMPLE_IDS)} samples."
            for line, count in self._sample_results[1].items()
        ]

    def build_sample_mistakes(self) -> dict[str, str]:
        """The mistakes belong to one sample, so they come with its ID."""
        return {
            ID_QUESTION: f"{ID_QUESTION} = {SAMPLE_IDS[0]!r}"
        } | self._example.build_sample_mistakes()
