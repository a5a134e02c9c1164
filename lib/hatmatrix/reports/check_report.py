"""What `hatmatrix check` tells a student about the run of their notebook."""

import re
import sys
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from hatmatrix.checking.notices import VERDICT_MIME
from hatmatrix.checking.sample import ID_QUESTION
from hatmatrix.checking.verdict import sanitize_line
from hatmatrix.grading import dry_run
from hatmatrix.grading.review_codes import ReviewCode
from hatmatrix.grading.review_reasons import find_review_reason
from hatmatrix.notebook import cells as nb
from hatmatrix.notebook.portability import (
    explain_failure,
    find_hazards,
    find_imported_packages,
    get_error_output,
    iterate_cell_locations,
)
from hatmatrix.notebook.reason_codes import AnswerCode
from hatmatrix.notebook.repair.rebuild import RepairResult
from hatmatrix.notebook.titles import get_question_titles
from hatmatrix.reasons import Reason
from hatmatrix.reports.messages import format_reason

GRADER_LIBRARIES = {
    *("hatmatrix", "numpy", "scipy", "pandas", "matplotlib", "IPython"),
    *("seaborn", "statsmodels", "formulaic", "sklearn"),
}
XOR_ERROR = re.compile(r"for \^|bitwise_xor|'r?xor")
PROBLEM_HEADINGS = UNANSWERED, WRONG, ERRORS, HAZARDS, REVIEW = (
    "Unanswered",
    "Not right yet",
    "Errors",
    "May fail on another machine",
    "A person would have to look at your work, because",
)
REMARK_HEADINGS = REPAIRS, CORRECT, FORM_OK, WRITTEN = (
    "Repairs that the grader will make",
    "Right",
    "Of the right form, and marked after you hand in",
    "Written answers found",
)
EXCEPTION_CODES = {
    ReviewCode.ENVIRONMENT_ERROR,
    ReviewCode.MISSING_MODULE,
    ReviewCode.RAN_FOR_STUDENT,
}
HEADING_BY_STATUS = {"correct": CORRECT, "form_ok": FORM_OK, "unanswered": UNANSWERED}


@dataclass
class CheckReport:
    title: str
    problems: dict[str, list[str]]  # by heading
    remarks: dict[str, list[str]] = field(default_factory=dict)
    is_candidate: bool = True  # False if the grader would pass over this file

    @property
    def is_ready(self) -> bool:
        return not any(self.problems.values())

    def format_lines(self) -> Iterator[str]:
        yield self.title
        for heading, items in (self.problems | self.remarks).items():
            if items:
                yield from ["", f"{heading}:", *(f"  - {item}" for item in dict.fromkeys(items))]
        yield ""
        yield "Ready to hand in." if self.is_ready else "Not ready: see the points above."


def build_check_report(
    title: str,
    repaired: RepairResult,
    released: dry_run.ReleasedNotebook,
    stop_reasons: dict[int, Reason],
) -> CheckReport:
    """Describe the executed `repaired` notebook. A question's problem is listed once, under it."""
    cells, titles = repaired.notebook["cells"], get_question_titles(released.notebook["cells"])
    items: dict[str, list[str]] = {heading: [] for heading in PROBLEM_HEADINGS + REMARK_HEADINGS}
    items[REPAIRS] += map(format_reason, repaired.repairs)
    has_error = False  # since the previous test
    for index, (cell, location) in enumerate(iterate_cell_locations(cells)):
        name = nb.get_grade_id(cell)
        question = titles.get(name.removesuffix("_answer"))
        subject = f"{question}: the cell" if question else f"The cell {format_reason(location)}"
        if nb.is_code(cell) and (error := _describe_error(cell, stop_reasons.get(index))):
            items[ERRORS].append(f"{subject} {error}")
            has_error = True
        elif nb.is_code(cell):
            items[HAZARDS] += [f"{subject} {each}." for each in _list_hazards(cell, released.files)]
        if not nb.is_graded(cell):
            continue
        heading, message = _classify_answer(cell, repaired.blank)
        if name == ID_QUESTION and heading in PROBLEM_HEADINGS:
            advice = f"Set `{ID_QUESTION}` to your ID, in quotes. Without it nothing can be marked."
            return CheckReport(title, {"No student ID": [advice]})
        if explanation := _explain_review(repaired, released, index, heading):
            heading, message = REVIEW, explanation
        if heading and not (heading == UNANSWERED and has_error and nb.is_test(cell)):
            items[heading].append(f"{titles[name]}: {message}" if message else titles[name])
        has_error = False
    if repaired.ambiguity:
        items[REVIEW].append(
            f"The grader would have to guess: {format_reason(repaired.ambiguity)}. "
            "To be safe, copy your answers into a new copy of the assignment."
        )
    problems = {heading: items[heading] for heading in PROBLEM_HEADINGS}
    remarks = {heading: items[heading] for heading in REMARK_HEADINGS}
    return CheckReport(title, problems, remarks)


def _classify_answer(cell: nb.Cell, blank_ids: Collection[str]) -> tuple[str | None, str]:
    """Return the heading and the message for a graded cell, or None for a plain test."""
    if not nb.is_test(cell):
        if nb.get_grade_id(cell) in blank_ids:
            return UNANSWERED, ""
        count = len(cell["source"].split())
        return WRITTEN if nb.is_answer(cell) else None, f"{count} word{'s' * (count != 1)}"
    for output in cell["outputs"]:
        if notice := output.get("data", {}).get(VERDICT_MIME):
            heading = HEADING_BY_STATUS.get(notice["status"], WRONG)
            return heading, notice["message"] if heading == WRONG else notice["remark"]
    return None, ""


def _explain_review(
    repaired: RepairResult, released: dry_run.ReleasedNotebook, index: int, heading: str | None
) -> str | None:
    """Return why the grader would send the graded cell at `index` to a person."""
    cell = repaired.notebook["cells"][index]
    reason = repaired.review_reasons.get(nb.get_grade_id(cell))
    if heading == CORRECT or (heading == WRITTEN and reason != AnswerCode.PROMPT_CHANGED()):
        return None
    if reason is None and heading and nb.is_test(cell):
        reason = find_review_reason(repaired, released.notebook, index, keyed=True)
        if reason and reason.code in EXCEPTION_CODES:
            return None  # the exception is listed under ERRORS
    if reason is None:
        return None
    text = format_reason(reason).replace("the student's", "your").replace("the student", "you")
    return f"{text}."


def _describe_error(cell: nb.Cell, stop_reason: Reason | None) -> str | None:
    error = get_error_output(cell)
    if error is None:
        return None
    if cause := stop_reason or explain_failure(cell):
        return f"{format_reason(cause)}."
    advice = ". Did you write ^ for a power? In Python, it is **."
    message = sanitize_line(error["evalue"]) + advice * bool(XOR_ERROR.search(error["evalue"]))
    return f"raises {error['ename']}: {message}"


def _list_hazards(cell: nb.Cell, file_names: Collection[str]) -> Iterator[str]:
    yield from map(format_reason, find_hazards(cell))
    local_modules = {Path(Path(name).parts[0]).stem for name in file_names}
    available = {*GRADER_LIBRARIES, *sys.stdlib_module_names, *local_modules}
    for module in sorted(find_imported_packages(cell) - available):
        yield f"imports {module}, which the grader may not have"
