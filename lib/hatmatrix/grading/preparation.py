"""The repair stage for a whole submission, and the job that runs the repaired notebooks."""

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

from hatmatrix.checking.verdict import sanitize_line
from hatmatrix.grading.reason_codes import GradingCode
from hatmatrix.notebook import cells as nb
from hatmatrix.notebook.code_analysis import extract_prose
from hatmatrix.notebook.repair.rebuild import RepairResult, repair_notebook
from hatmatrix.reasons import Reason
from hatmatrix.sandbox.job import CellRequest
from hatmatrix.submissions.notebook_selection import MAX_LISTED, NotebookSelection

# Not `hm.check`: a student may have rebound either name.
EMIT = "__import__('hatmatrix.checking.capture').checking.capture.emit({request!r})"
BOOKKEEPING_FILES = {nb.CHECKS_FILE, "timestamp.txt", "submission_secret.txt"}


@dataclass(frozen=True)
class RepairedSubmission:
    notebooks: dict[str, RepairResult]  # with the hidden tests inserted
    notes: list[Reason]


def repair_submission(
    selection: NotebookSelection,
    released: Mapping[str, nb.Notebook],
    masters: Mapping[str, nb.Notebook],
    extra_file_names: Collection[str],
) -> RepairedSubmission:
    """Rebuild each `released` notebook with the student's answers and the tests of `masters`.

    `extra_file_names` are the submitted files that are neither notebooks nor the course's own.
    """
    notebooks, notes = {}, list(selection.notes)
    for name, original in released.items():
        submitted = selection.notebooks.get(name)
        submitted = submitted or nb.parse_untrusted_notebook(json.dumps(original).encode())
        repaired = notebooks[name] = repair_notebook(submitted, original)
        notes += [
            GradingCode.IN_NOTEBOOK(notebook=name, note=note) if len(released) > 1 else note
            for note in repaired.repairs
        ]
        _insert_tests(repaired.notebook["cells"], masters[name]["cells"])
    if attachments := _find_attachments(notebooks, extra_file_names):
        notes.append(GradingCode.FILES_ATTACHED(file_names=attachments))
        reason = GradingCode.ANSWER_MAY_BE_ATTACHED(file_names=attachments)
        for repaired in notebooks.values():
            graded_ids = map(nb.get_grade_id, filter(nb.is_graded, repaired.notebook["cells"]))
            blank_ids = repaired.blank.intersection(graded_ids)
            repaired.review_reasons.update(dict.fromkeys(blank_ids, reason))
    return RepairedSubmission(notebooks, notes)


def build_cell_requests(
    submission: RepairedSubmission, answer_requests: Mapping[str, Any]
) -> list[list[CellRequest]]:
    """Return the code to run for each notebook. A keyed test emits its answer instead."""

    def build_request(cell: nb.Cell, is_skipped: bool) -> CellRequest:
        if nb.is_test(cell):
            request = answer_requests.get(nb.get_grade_id(cell))
            code = EMIT.format(request=json.dumps(request)) if request else cell["source"]
            return CellRequest(code, True)
        is_skipped |= "skip-execution" in cell["metadata"].get("tags", [])
        return CellRequest("" if is_skipped else cell["source"])

    return [
        [
            build_request(cell, index in repaired.skip)
            for index, cell in enumerate(repaired.notebook["cells"])
            if nb.is_code(cell)
        ]
        for repaired in submission.notebooks.values()
    ]


def _insert_tests(cells: list[nb.Cell], master_cells: list[nb.Cell]) -> None:
    masters = {nb.get_grade_id(cell): cell for cell in master_cells if nb.is_graded(cell)}
    for cell in filter(nb.is_graded, cells):
        master = masters[nb.get_grade_id(cell)]
        cell["metadata"] = dict(master["metadata"])
        cell["source"] = master["source"] if nb.is_test(cell) else cell["source"]


def _find_attachments(notebooks: dict[str, RepairResult], file_names: Collection[str]) -> list[str]:
    """Return the files that may hold a written answer: not modules, and not what the code names."""
    cells = [cell for repaired in notebooks.values() for cell in repaired.notebook["cells"]]
    names = sorted(set(file_names) - BOOKKEEPING_FILES)
    if not names or not any(nb.is_graded(cell) and not nb.is_test(cell) for cell in cells):
        return []
    literals = {part for c in filter(nb.is_code, cells) for part in extract_prose(c["source"])}
    names = [name for name in names if name not in literals and PurePosixPath(name).suffix != ".py"]
    return list(map(sanitize_line, names[:MAX_LISTED]))
