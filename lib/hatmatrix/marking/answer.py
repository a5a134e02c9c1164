"""One student's answer as the question page needs it: their work, and its marks."""

from itertools import takewhile
from pathlib import Path
from typing import Any

from markupsafe import Markup

from hatmatrix.errors import CourseError
from hatmatrix.gradebook.manual import values
from hatmatrix.gradebook.manual.events import Target, has_conflict
from hatmatrix.gradebook.manual.rubrics import get_personal_texts
from hatmatrix.gradebook.manual.store import GradedCell
from hatmatrix.gradebook.marks import UNMARKED, build_mark
from hatmatrix.marking.history import describe_history
from hatmatrix.marking.question import Question
from hatmatrix.marking.saving import Editor
from hatmatrix.marking.templating import render_page
from hatmatrix.notebook import cells as nb
from hatmatrix.notebook.questions import select_question_cells
from hatmatrix.reports.cell_html import ImageResolver, render_output, render_source
from hatmatrix.reports.markdown import render_markdown
from hatmatrix.reports.messages import format_reason

MAX_FIGURES = 3


def render_work(question: Question, student: str, graded: GradedCell) -> dict[str, str]:
    """Return the HTML of the answer, and of the student's earlier values and figures."""
    cells, images = _read_notebook(question, student)
    index = next(i for i, cell in enumerate(cells) if nb.get_grade_id(cell) == question.name)
    released = question.assignment.released[question.notebook]["cells"]
    given = set(map(nb.get_normalized_source, released))

    def is_students(cell: nb.Cell) -> bool:
        return not nb.get_grade_id(cell) and nb.get_normalized_source(cell) not in given

    own = select_question_cells(cells, question.name)
    start = index + 1 - len(own)
    own = [c for c in own if nb.is_answer(c) or nb.is_test(c) or is_students(c)]
    if question.is_written:
        own += takewhile(is_students, cells[index + 1 :])
    outputs = (output for cell in cells[:start] for output in cell.get("outputs", []))
    figures = [output for output in outputs if "image/png" in output.get("data", {})]
    notebook_cells = [cell for cell in graded.record.cells if cell.notebook == question.notebook]
    earlier = list(takewhile(lambda cell: cell.name != question.name, notebook_cells))
    context = render_page(
        "context.html.j2",
        earlier=[cell for cell in reversed(earlier) if not cell.written],
        titles=question.titles,
        figures=[render_output(output) for output in reversed(figures[-MAX_FIGURES:])],
        notes=graded.record.notes,
    )
    return {"answer": _render_cells(own, images), "context": context}


def render_notebook(question: Question, student: str) -> str:
    return _render_cells(*_read_notebook(question, student))


def read_marks(
    question: Question, editor: Editor, student: str, graded: GradedCell
) -> dict[str, Any]:
    """Return the value and version of each field that the page can edit, with their history."""
    log, score_target = editor.store.log, Target(question.notebook, question.name, student, "score")
    score_heads = log.read_field(score_target)
    mark = build_mark(graded.cell, graded.grade, has_conflict(score_heads))

    def read_field(target: Target) -> dict[str, Any]:
        heads = log.read_field(target)
        return {
            "value": heads[0].value if heads else None,
            "version": editor.compute_version(target),
        }

    shared = log.read_events(student="", notebook=question.notebook, question=question.name)
    targets = [score_target, *dict.fromkeys(event.target for event in shared)]
    if question.comment_cell:
        targets.append(Target(question.notebook, question.comment_cell, student, values.COMMENT))
    fields = {target.field: read_field(target) for target in targets}
    personal_texts = get_personal_texts(
        question.assignment.key, question.name, graded.record.identity
    )
    for name, field in fields.items():
        if name.startswith(values.ITEM_PREFIX) and field["value"]:
            text = field["value"]["text"]
            field["html"] = render_markdown(personal_texts.get(text, text))
    events = [event for event in log.read_events(student=student) if event.target in targets]
    reason = None if mark.review_reason == UNMARKED else mark.review_reason
    return {
        "fields": fields,
        "auto": mark.auto,
        "extra": mark.extra,
        "max_points": mark.max_points,
        "reason": reason and format_reason(reason),
        "history": describe_history(editor.store, events),
    }


def _read_notebook(question: Question, student: str) -> tuple[list[nb.Cell], ImageResolver]:
    course, assignment_id = question.assignment.course, question.assignment.id
    directory: Path = course.get_autograded_directory(student, assignment_id)
    try:
        notebook = nb.parse_notebook((directory / f"{question.notebook}.ipynb").read_bytes())
    except FileNotFoundError:
        notebook = {"cells": []}
    if question.name not in map(nb.get_grade_id, notebook["cells"]):
        raise CourseError(f"This notebook must be graded. Run `hatmatrix grade {assignment_id}`.")
    return notebook["cells"], ImageResolver(lambda: course.list_submission_files(directory))


def _render_cells(cells: list[nb.Cell], images: ImageResolver) -> str:
    return Markup().join(
        Markup('<div class="cell{}">{}{}</div>').format(
            " answer" if nb.is_answer(cell) else "",
            render_source(cell, images),
            Markup().join(map(render_output, cell.get("outputs", []))),
        )
        for cell in cells
    )
