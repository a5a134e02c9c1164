"""What is the same for every answer to one question: its prompt, model answer and rubric seeds."""

from dataclasses import dataclass

from markupsafe import Markup

from hatmatrix.course.assignment import Assignment
from hatmatrix.errors import CourseError
from hatmatrix.gradebook.manual.values import RubricItem
from hatmatrix.notebook import cells as nb
from hatmatrix.notebook.questions import map_comment_cells, select_question_cells
from hatmatrix.notebook.titles import get_question_titles
from hatmatrix.reports.cell_html import ImageResolver, render_source
from hatmatrix.reports.markdown import render_markdown


@dataclass(frozen=True)
class Question:
    assignment: Assignment
    notebook: str
    name: str
    titles: dict[str, str]  # of every question in the notebook, by grade id
    max_points: float
    is_written: bool
    comment_cell: str | None  # the grade id under which nbgrader stores its comment
    prompt: Markup
    model_answer: Markup
    guidance: Markup  # a rubric that is plain text
    seeds: list[RubricItem]


def load_question(assignment: Assignment, notebook: str, name: str) -> Question:
    master = assignment.masters.get(notebook, {"cells": []})["cells"]
    titles = get_question_titles(master)
    if name not in titles:
        raise CourseError(f"{assignment.id} has no question {name!r} in {notebook!r}.")
    cells = select_question_cells(master, name)
    graded = next(cell for cell in cells if nb.get_grade_id(cell) == name)
    max_points, is_written = nb.get_points(graded), not nb.is_test(graded)
    images = ImageResolver(lambda: assignment.source_files)
    prompts = [cell for cell in cells if not nb.is_code(cell) and not nb.is_answer(cell)]
    models = filter(
        nb.is_answer, select_question_cells(assignment.sources[notebook]["cells"], name)
    )

    declared = assignment.key.questions.get(name) if assignment.key else None
    items = getattr(declared, "rubric_items", [])
    seeds = [RubricItem(points, text) for points, text in items if points is not None]
    if not seeds:
        seeds = [RubricItem(max_points, "Correct"), RubricItem(max_points / 2, "Partly correct")]
    return Question(
        assignment,
        notebook,
        name,
        titles,
        max_points,
        is_written,
        map_comment_cells(master).get(name),
        Markup().join(render_source(cell, images) for cell in prompts),
        Markup().join(render_source(_strip_markers(cell), images) for cell in models),
        Markup().join(render_markdown(text) for points, text in items if points is None),
        seeds,
    )


def _strip_markers(cell: nb.Cell) -> nb.Cell:
    lines = cell["source"].splitlines()
    kept = [line for line in lines if "BEGIN SOLUTION" not in line and "END SOLUTION" not in line]
    return cell | {"source": "\n".join(kept)}
