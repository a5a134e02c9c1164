"""Digests of a student's answers, which detect a changed answer and identical ones."""

import re

from hatmatrix.notebook import cells as nb
from hatmatrix.storage import compute_digest

MAX_EXCERPT_LENGTH = 1000
IMAGE_LINK = re.compile(r"!\[|<img", re.IGNORECASE)


def compute_answer_digests(cells: list[nb.Cell]) -> dict[str, str]:
    """Return, by grade id, a digest of the student's text that each graded cell marks."""
    student_text = [
        (nb.get_normalized_source(cell), cell.get("attachments"))
        for cell in cells
        if nb.is_answer(cell) or not nb.get_nbgrader_metadata(cell)
    ]
    digests, answers, digest = {}, [], ""
    for cell in cells:
        if nb.is_answer(cell):
            # Whitespace is significant in code, but not in prose.
            text = cell["source"].strip() if nb.is_code(cell) else nb.get_normalized_source(cell)
            answers.append((text, cell.get("attachments")))
        if nb.is_graded(cell):
            if answers:
                digest = compute_digest(answers[-1:] if nb.is_answer(cell) else answers)
            is_task = nb.is_task(cell)
            digests[nb.get_grade_id(cell)] = compute_digest(student_text) if is_task else digest
            answers = []
    return digests


def summarize_written_answer(cell: nb.Cell, identity: str | None) -> tuple[str, str]:
    """Return an excerpt of `cell`, and a digest that is empty if it must be marked on its own.

    Answers are identical only if their outputs and their exam sample are too. Two links with the
    same text can show different images.
    """
    if not nb.is_answer(cell):
        return "", ""
    text = cell["source"].strip() if nb.is_code(cell) else nb.get_normalized_source(cell)
    digest = "" if IMAGE_LINK.search(text) else compute_digest(text, cell.get("outputs"), identity)
    return text[:MAX_EXCERPT_LENGTH], digest
