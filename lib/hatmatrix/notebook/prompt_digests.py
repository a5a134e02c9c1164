"""Detecting questions that were added or reworded after a student's copy was released."""

import hashlib
from collections.abc import Iterator

from hatmatrix.notebook.cells import (
    Cell,
    Notebook,
    get_grade_id,
    get_normalized_source,
    is_answer,
    is_code,
    is_graded,
)


def iterate_questions(released: list[Cell]) -> Iterator[tuple[str, list[Cell]]]:
    """Yield each graded cell's id, with the prompts and stubs that precede it."""
    prompt_cells: list[Cell] = []
    previous: list[Cell] = []
    for cell in released:
        if is_answer(cell) or not is_code(cell):
            prompt_cells.append(cell)
        if is_graded(cell):
            previous = prompt_cells or previous  # a second test of one answer asks nothing new
            yield get_grade_id(cell), previous
            prompt_cells = []


def _compute_digest(prompt_cells: list[Cell]) -> str:
    return hashlib.sha256("\n".join(map(get_normalized_source, prompt_cells)).encode()).hexdigest()[
        :10
    ]


def compute_prompt_digests(released: list[Cell]) -> list[str]:
    """Return the digest of each question, which a released copy stores in its metadata."""
    return sorted(
        {_compute_digest(prompt_cells) for _, prompt_cells in iterate_questions(released)}
    )


def find_changed_questions(submitted: Notebook, released: list[Cell]) -> list[str]:
    """Return the grade ids whose prompts in `released` differ from those in `submitted`."""
    metadata = submitted["metadata"].get("hatmatrix")
    digests = metadata.get("questions") if isinstance(metadata, dict) else None
    if isinstance(digests, list):
        return [
            name
            for name, prompt_cells in iterate_questions(released)
            if _compute_digest(prompt_cells) not in digests
        ]
    # An editor removed the digests, so search for the text of the prompts.
    submitted_text = " ".join(map(get_normalized_source, submitted["cells"]))
    return [
        name
        for name, prompt_cells in iterate_questions(released)
        if any(
            get_normalized_source(cell) not in submitted_text
            for cell in prompt_cells
            if not is_answer(cell)
        )
    ]
