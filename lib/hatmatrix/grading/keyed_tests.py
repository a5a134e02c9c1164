"""Scoring the answers that keyed test cells emitted, against the key."""

import threading
from collections.abc import Mapping
from typing import Any

from hatmatrix.checking.verdict import Verdict
from hatmatrix.errors import CourseError
from hatmatrix.grading.reason_codes import GradingCode
from hatmatrix.notebook.cells import Cell
from hatmatrix.reasons import Reason
lazy from hatmatrix.checking.capture import ANSWER_MIME
lazy from hatmatrix.checking.key import Key

# A key is the instructor's code, and may use global state such as a seeded random generator.
_KEY_LOCK = threading.Lock()


class UngradableSubmissionError(Exception):
    """One submission must be held, for `reason`. The rest of the class is unaffected."""

    def __init__(self, reason: Reason) -> None:
        super().__init__(reason)
        self.reason = reason


def score_keyed_tests(key: Key, tests: Mapping[str, Cell]) -> tuple[dict[str, Verdict], str | None]:
    """Return the verdicts by grade id, and the exam ID. Each test's output becomes its verdict."""
    answers: dict[str, Any] = {
        name: output["data"][ANSWER_MIME]
        for name, cell in tests.items()
        for output in cell["outputs"]
        if ANSWER_MIME in output.get("data", {})
    }
    identity = key.read_student_id(answers)
    try:
        with _KEY_LOCK:
            verdicts = key.score_answers(answers)
    except Exception as error:
        if identity is None:
            raise CourseError(
                f"The key of {key.assignment} failed with {error!r}. Correct it and grade again."
            ) from error
        # The student sees this reason, so it quotes no value from the key.
        reason = GradingCode.PERSONAL_KEY_FAILED(
            assignment_id=key.assignment, error_type=type(error).__name__, identity=identity
        )
        raise UngradableSubmissionError(reason) from error
    for name in answers.keys() & verdicts.keys():
        verdict = verdicts[name]
        text = f"Given: {verdict.given}\nExpected: {verdict.expected}\n{verdict.message}"
        data = {ANSWER_MIME: answers[name], "text/plain": text}
        tests[name]["outputs"] = [{"output_type": "display_data", "data": data, "metadata": {}}]
    return verdicts, identity
