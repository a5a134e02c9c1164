"""The student's self-check, `hm.check`. It reads checks.json, which holds no closed value."""

import os
import sys
from collections.abc import Collection, Mapping
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from IPython.display import display

from hatmatrix.checking import notices
from hatmatrix.checking.capture import capture_answer
from hatmatrix.checking.checks_file import NewerChecksError, QuestionEntry, read_checks
from hatmatrix.checking.kinds.function import Function
from hatmatrix.checking.kinds.interval import Interval
from hatmatrix.checking.kinds.numeric import Count, Number
from hatmatrix.checking.notices import VERDICT_MIME, Notice
from hatmatrix.checking.question import Question
from hatmatrix.checking.sample import normalise_id, own_sample
from hatmatrix.checking.tolerance import MIN_DIGITS, count_significant_digits
from hatmatrix.checking.verdict import Verdict
from hatmatrix.notebook.cells import CHECKS_FILE
from hatmatrix.notebook.titles import get_question_titles
from hatmatrix.packaged import PACKAGED_COURSE

CLOSED_MESSAGE = "Only the form was checked here: the value is marked after you hand in."
FUNCTION_MESSAGE = (
    "It is right on the examples. Marking also calls it on inputs that you have not seen."
)
VALIDATE_CAVEAT = (
    "NOTE: some questions are closed. For those, success means only that the answer has the right "
    "form. It may still be wrong: its value is marked after you hand in.\n"
)


class SelfCheck:
    """Check an answer with `hm.check("slope")`, or see where you stand with `hm.check()`."""

    def __init__(self) -> None:
        self._assignment: str | None = None
        self._entries: dict[str, QuestionEntry] = {}
        self._titles: dict[str, str] = {}
        self._has_qualified_success = False
        self._version_error: str | None = None
        self._notices: dict[str, Notice] = {}

    def start(self, assignment: str) -> None:
        """Name the assignment, as its set-up cell does."""
        if assignment != self._assignment:
            self._notices = {}
        self._assignment = assignment
        self._entries = {}
        if not _is_grading():
            self._load_entries(assignment)

    def sample(self, data: pd.DataFrame, student_id: object, rows: int) -> pd.DataFrame:
        """Your own sample of the data, which depends only on your student ID."""
        if normalise_id(student_id) is None:
            print("Your sample is empty. Type your student ID above, then run both cells again.")
        return own_sample(data, student_id, rows)

    def __call__(self, name: str | None = None) -> None:
        if _is_grading():
            return
        if os.environ.get("NBGRADER_EXECUTION") == "autograde":
            raise RuntimeError(
                "This notebook is marked against its key, but nbgrader is running without "
                "hatmatrix's steps. Use `hatmatrix grade`, or restore nbgrader_config.py."
            )
        if self._assignment and not self._entries:
            self._load_entries(self._assignment)
        if name is None and self._entries:
            display(notices.render_summary(self._entries, self._notices, self._titles), raw=True)
            return
        notice = self._create_notice(name, sys._getframe(1).f_globals)
        self._notices[notice.name] = notice
        display(notices.render_notice(notice) | {VERDICT_MIME: vars(notice)}, raw=True)
        if os.environ.get("NBGRADER_EXECUTION") == "validate":
            self._report_to_validate(notice)

    def _load_entries(self, assignment: str) -> None:
        """Read checks.json from the working directory, or else from the installed course."""
        self._version_error = None
        for directory in (Path(), PACKAGED_COURSE / "assignments" / assignment):
            try:
                checks = read_checks(directory / CHECKS_FILE)
            except NewerChecksError as error:
                if error.assignment != assignment:
                    continue
                self._version_error = str(error)
                return
            if checks and checks["assignment"] == assignment:
                self._entries = {entry["name"]: entry for entry in checks["questions"]}
                notebooks = checks.get("notebooks", {}).values()
                self._titles = get_question_titles([c for each in notebooks for c in each["cells"]])
                return

    def _create_notice(self, name: object, namespace: Mapping[str, Any]) -> Notice:
        label = name if isinstance(name, str) else "hm.check"
        if self._assignment is None:
            return Notice(label, "unchecked", "Run the set-up cell at the top of the notebook.")
        if not self._entries:
            advice = (
                f"Put the {CHECKS_FILE} that came with {self._assignment} beside this notebook."
            )
            return Notice(label, "unchecked", self._version_error or advice)
        names = [other for other, entry in self._entries.items() if entry["form"]]
        if label not in names:
            advice = (
                "Give a question's name, in quotes: " + ", ".join(f'"{n}"' for n in names) + "."
            )
            for similar in (
                get_close_matches(label, names, n=1) if label not in self._entries else ()
            ):
                advice = f'There is no such question. Did you mean "{similar}"?'
            return Notice(label, "unchecked", advice)
        question = Question.from_entry(self._entries[label])
        answer = capture_answer(question.get_request(), namespace)
        return check_answer(question, answer, self._entries)

    def _report_to_validate(self, notice: Notice) -> None:
        """`nbgrader validate` fails a cell that writes to stderr, and else prints "Success"."""
        if not notice.passed:
            print(notices.format_notice(notice), file=sys.stderr)
        elif notice.status == "form_ok" and not self._has_qualified_success:
            # Only the kernel's original stdout reaches the terminal without failing the cell.
            descriptor = getattr(sys.stdout, "_original_stdstream_copy", 1)
            with suppress(OSError):
                os.write(descriptor, VALIDATE_CAVEAT.encode())
            self._has_qualified_success = True


def check_answer(question: Question, answer: Any, question_names: Collection[str] = ()) -> Notice:
    """Return the self-check's notice for the captured `answer` to `question`."""
    value = question.read_answer(answer, question_names)
    if isinstance(value, Verdict):
        return Notice(question.name, value.status, value.message)
    is_function = isinstance(question.kind, Function)
    remark = question.kind.find_remark(answer, question.expected_values)
    if not question.open:
        status, message = "form_ok", CLOSED_MESSAGE
        message += " It will be called on inputs that you have not seen." if is_function else ""
        remark = f"{remark} {_warn_of_rounding(question, value)}".strip()
    elif (verdict := question.score_value(value)).status == "correct":
        status, message = (
            "correct",
            FUNCTION_MESSAGE if is_function else f"Your answer: {verdict.given}.",
        )
    else:
        status, message, remark = "wrong", verdict.message + _refer_to(question.section), ""
    return Notice(question.name, status, f"{message} {remark}".strip(), remark)


def _refer_to(section: str | None) -> str:
    if not section:
        return ""
    return f" See section {section}." if section[0].isdigit() else f" See: {section}"


def _warn_of_rounding(question: Question, value: Any) -> str:
    kind = question.kind
    if not isinstance(kind, Number | Interval) or isinstance(kind, Count):
        return ""
    fractions = [number for number in np.ravel(value) if not number.is_integer()]
    if all(count_significant_digits(number) >= kind.digits for number in fractions):
        return ""
    digits = "three" if kind.digits == MIN_DIGITS else kind.digits
    return f"If you rounded it, keep at least {digits} significant digits."


def _is_grading() -> bool:
    return os.environ.get("HATMATRIX_RUN") == "1"


check = SelfCheck()
