"""Finding every error in a key, and every difference between its questions and the source's."""

import math
import re
from collections.abc import Iterator
from difflib import get_close_matches

from hatmatrix.checking.key import Key
from hatmatrix.checking.key_errors import KeyProblem
from hatmatrix.checking.key_loading import load_partial_key
from hatmatrix.checking.question import Written
from hatmatrix.course.assignment import SELF_CHECK, Assignment
from hatmatrix.course.book_sections import read_book_sections
from hatmatrix.course.settings import KEY_FILE
from hatmatrix.notebook.cells import get_grade_id, get_points, is_graded, is_test

SECTION_NUMBER = re.compile(r"\d+(\.\d+)*")


def review_key(assignment: Assignment) -> Key | None:
    """Return the valid part of the key, if there is one, and report its problems."""
    path = assignment.source_directory / KEY_FILE
    key, errors = load_partial_key(path) if path.is_file() else (None, [])
    if key is None and assignment.text_source:
        location = assignment.format_location(KEY_FILE)
        assignment.report_problems([f"{location} is missing. Declare each question in it."])
        return Key()
    problems = list(errors)
    if key and not (key.personal and errors):  # each sample would repeat the errors
        problems += key.find_problems()
    if key:
        problems += _find_unknown_sections(assignment, key)
    assignment.report_problems(
        [
            f"{assignment.format_location(KEY_FILE, each.line or _get_line(key, each.name))}: "
            f"{each.message}"
            for each in problems
        ]
    )
    assignment.report_problems(list(_find_mismatches(assignment, key, errors)))
    return key


def list_rubric_notices(assignment: Assignment) -> list[str]:
    """Return a notice for each itemised rubric whose points differ from its question's."""
    questions, notices = assignment.key.questions if assignment.key else {}, []
    for cell in (cell for source in assignment.sources.values() for cell in source["cells"]):
        question = questions.get(get_grade_id(cell))
        if isinstance(question, Written):
            total = sum(max(points or 0, 0) for points, _ in question.rubric_items)
            if total and not math.isclose(total, get_points(cell)):
                notices.append(
                    f"The rubric of `{question.name}` adds up to {total:g}, and the question is "
                    f"worth {get_points(cell):g}."
                )
    return notices


def _get_line(key: Key | None, name: str | None) -> int | None:
    return key.lines.get(name) if key and name else None


def _find_unknown_sections(assignment: Assignment, key: Key) -> Iterator[KeyProblem]:
    root = assignment.course.root
    sections = read_book_sections(root) if (root / "book").is_dir() else {}
    for name, question in key.questions.items():
        section = question.section or ""
        if sections and SECTION_NUMBER.fullmatch(section) and section not in sections:
            yield KeyProblem(
                name,
                f"The book has no section {section}, which the key gives for {name}. "
                'Give the number of a heading, such as "9.3" for the one labelled (sec-9-3)=.',
            )


def _find_mismatches(
    assignment: Assignment, key: Key | None, errors: list[KeyProblem]
) -> Iterator[str]:
    cells = {
        get_grade_id(cell): (cell, assignment.format_cell_location(name, cell))
        for name, source in assignment.sources.items()
        for cell in filter(is_graded, source["cells"])
    }
    questions, automatic = (key.questions, key.automatic_questions) if key else ({}, {})
    invalid_names = {error.name for error in errors}
    unused_names = [name for name in questions if name not in cells]
    for name, (cell, location) in cells.items():
        is_keyed = SELF_CHECK.search(cell["source"]) if is_test(cell) else key is not None
        if name in questions and is_test(cell) != (name in automatic):
            written = "an ```{answer} block" if assignment.text_source else "a manually graded cell"
            yield (
                f"{location}: `{name}` must either have {written} and key.written(), or neither."
            )
        elif is_keyed and name not in questions and not invalid_names & {name, None}:
            advice = f'Declare it, as in key.number("{name}", ...).'
            if not is_test(cell):
                advice = f'Add key.written("{name}", rubric="...").'
            for similar in get_close_matches(name, unused_names, n=1):
                unused_names.remove(similar)
                advice = f"It has `{similar}`, on line {_get_line(key, similar)}. Rename one."
            yield f"{location}: The key lacks {name}. {advice}"
    for name in unused_names:
        remedy = "a graded cell with that grade id"
        if assignment.text_source:
            remedy = f"a heading that ends in {{{name}: 1}}"
        location = assignment.format_location(KEY_FILE, _get_line(key, name))
        yield f"{location}: The key has {name}, unlike the source. Add {remedy}, or remove it."
