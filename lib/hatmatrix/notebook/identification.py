"""Identifying by content which released notebook a submitted file is a copy of."""

from collections.abc import Mapping

from hatmatrix.notebook.cells import (
    Notebook,
    get_grade_id,
    get_normalized_source,
    is_answer,
    is_given,
)

MIN_SIMILARITY = 0.2


def compute_similarity(submitted: Notebook, released: Notebook) -> float:
    """Return a score from 0 to 1. Text outweighs grade ids, which assignments often share."""

    def compute_overlap(expected: set[str], found: set[str]) -> float:
        return len((expected - {""}) & found) / max(1, len(expected - {""}))

    cells, originals = submitted["cells"], released["cells"]
    by_text = compute_overlap(
        {get_normalized_source(c) for c in originals if is_given(c)},
        set(map(get_normalized_source, cells)),
    )
    by_name = compute_overlap(set(map(get_grade_id, originals)), set(map(get_grade_id, cells)))
    by_answer = compute_overlap(
        {get_grade_id(c) for c in originals if is_answer(c)}, set(map(get_grade_id, cells))
    )
    return 0.6 * by_text + 0.15 * by_name + 0.25 * by_answer


def find_best_matches[Name](submitted: Notebook, released: Mapping[Name, Notebook]) -> list[Name]:
    """Return the keys of `released` that are most similar to `submitted`: none, one or a tie."""
    scores = {name: compute_similarity(submitted, notebook) for name, notebook in released.items()}
    best = max(scores.values(), default=0)
    return [name for name, score in scores.items() if score == best >= MIN_SIMILARITY]


def is_attempted(submitted: Notebook, released: Notebook) -> bool:
    """Return whether `submitted` has any source that `released` lacks."""
    return bool(
        set(map(get_normalized_source, submitted["cells"]))
        - set(map(get_normalized_source, released["cells"]))
        - {""}
    )
