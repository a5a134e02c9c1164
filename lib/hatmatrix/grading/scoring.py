"""The score stage: turning what a kernel sent into marks, in the grader's own process."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import takewhile

import msgspec

from hatmatrix.checking.verdict import Verdict, sanitize_line
from hatmatrix.gradebook.outcome import Assessment, Mark
from hatmatrix.grading.keyed_tests import score_keyed_tests
from hatmatrix.grading.plain_tests import score_plain_test
from hatmatrix.grading.preparation import RepairedSubmission
from hatmatrix.grading.reason_codes import GradingCode
from hatmatrix.grading.review_reasons import find_review_reason
from hatmatrix.notebook import cells as nb
from hatmatrix.notebook.portability import explain_failure, get_error_output, iterate_cell_locations
from hatmatrix.notebook.repair.rebuild import RepairResult
from hatmatrix.reasons import Reason
from hatmatrix.sandbox.job import CellResult
lazy from hatmatrix.checking.key import Key

MAX_CELL_NOTES = 10


def score_submission(
    submission: RepairedSubmission,
    results: list[list[CellResult]],
    key: Key | None,
    solutions: Mapping[str, nb.Notebook],
) -> Assessment:
    """Return the marks for `submission`, whose code cells gave `results`."""
    notebooks = {name: each.notebook for name, each in submission.notebooks.items()}
    cell_notes = [
        note
        for notebook, cell_results in zip(notebooks.values(), results, strict=True)
        for note in _insert_outputs(notebook, cell_results)
    ]
    notes = submission.notes + cell_notes[:MAX_CELL_NOTES]

    cells = (cell for notebook in notebooks.values() for cell in notebook["cells"])
    tests = {nb.get_grade_id(cell): cell for cell in cells if nb.is_test(cell)}
    verdicts, identity = score_keyed_tests(key, tests) if key else ({}, None)
    if key and key.personal and identity is None:
        if any(map(_is_attempted, submission.notebooks.values())):
            return Assessment(GradingCode.IDENTITY_MISSING(), notes=notes)
        notes.append(GradingCode.NOTHING_ANSWERED())

    is_final = not any(result.external for cell_results in results for result in cell_results)
    marks, hold_reason = [], None
    for name, repaired in submission.notebooks.items():
        for index, cell in enumerate(repaired.notebook["cells"]):
            if not nb.is_graded(cell):
                continue
            verdict = verdicts.get(nb.get_grade_id(cell))
            mark = _score_cell(name, index, repaired, verdict, solutions[name])
            if not mark.written and mark.points < mark.max_points:
                if not is_final:
                    mark = replace(mark, review_reason=GradingCode.EXTERNAL_FAILURE())
                if repaired.ambiguity:
                    hold_reason = GradingCode.REPAIR_UNCERTAIN(guess=repaired.ambiguity)
            marks.append(mark)
    blank_answers = {name: each.blank for name, each in submission.notebooks.items()}
    return Assessment(hold_reason, marks, notes, notebooks, blank_answers, identity, is_final)


def _is_attempted(repaired: RepairResult) -> bool:
    """Whether the student wrote anything, in an answer cell or in a cell of their own."""
    cells = repaired.notebook["cells"]
    answer_ids = set(map(nb.get_grade_id, filter(nb.is_answer, cells)))
    released = {source.strip() for source in repaired.released_sources.values()}
    unnamed = {cell["source"].strip() for cell in cells if not nb.get_grade_id(cell)}
    return bool(answer_ids - repaired.blank or unnamed - released - {""})


def _insert_outputs(notebook: nb.Notebook, results: list[CellResult]) -> Iterator[Reason]:
    """Fill in `notebook`, and yield a note for each cell that met a limit or is not portable."""
    located = [pair for pair in iterate_cell_locations(notebook["cells"]) if nb.is_code(pair[0])]
    for count, ((cell, location), result) in enumerate(zip(located, results, strict=True), start=1):
        cell["outputs"], cell["execution_count"] = result.outputs, count
        if result.stop_reason:
            cell["metadata"]["hatmatrix"] = {"trouble": msgspec.to_builtins(result.stop_reason)}
        if cause := result.stop_reason or (not nb.is_test(cell) and explain_failure(cell)):
            yield GradingCode.CELL_FAILED(location=location, cause=cause)


def _score_cell(
    notebook_name: str,
    index: int,
    repaired: RepairResult,
    verdict: Verdict | None,
    solution: nb.Notebook,
) -> Mark:
    cells = repaired.notebook["cells"]
    name, max_points = nb.get_grade_id(cells[index]), nb.get_points(cells[index])
    is_written, reason = not nb.is_test(cells[index]), repaired.review_reasons.get(name)
    points: float | None
    if is_written:
        points, verdict = (0.0 if name in repaired.blank else None), None
    elif verdict:
        points = max_points * verdict.credit
        if verdict.status == "unanswered" and (error := _find_preceding_error(cells, index)):
            verdict = replace(verdict, message=f"Your answer's cell stopped with {error}.")
    elif (points := score_plain_test(cells[index]["outputs"], max_points)) is None:
        reason = GradingCode.SCORE_OUT_OF_RANGE(max_points=max_points)

    if points == max_points:
        reason = None
    elif not is_written:
        is_keyed = verdict is not None
        reason = (
            reason or repaired.ambiguity or find_review_reason(repaired, solution, index, is_keyed)
        )
    return Mark(
        notebook_name, name, max_points, is_written, points, review_reason=reason, verdict=verdict
    )


def _find_preceding_error(cells: list[nb.Cell], index: int) -> str | None:
    """Return the first error that the student's code raised since the previous test."""
    preceding = takewhile(lambda cell: not nb.is_test(cell), reversed(cells[:index]))
    errors = [error for c in preceding if nb.is_code(c) and (error := get_error_output(c))]
    return sanitize_line(f"{errors[-1]['ename']}: {errors[-1]['evalue']}") if errors else None
