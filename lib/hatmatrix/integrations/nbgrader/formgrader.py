"""What formgrader's page for one submission shows: safe cells, rubrics, and what awaits a look."""

from typing import Any

from markupsafe import Markup, escape
from nbconvert.preprocessors import Preprocessor
from nbformat import NotebookNode

from hatmatrix.course.assignment import Assignment
from hatmatrix.course.layout import Course
from hatmatrix.gradebook.marks import UNMARKED
from hatmatrix.gradebook.totals import read_outcomes
from hatmatrix.notebook.cells import get_grade_id
from hatmatrix.reports import cell_html
from hatmatrix.reports.markdown import render_markdown
from hatmatrix.reports.messages import format_reason

# What formgrader's templates, which escape nothing, take from students.
FROM_STUDENTS = ("student", "first_name", "last_name", "notebook_path")


class FormgraderPreprocessor(Preprocessor):
    """Puts `views` into the resources, one a cell, for formgrader.html.j2 to lay out."""

    def preprocess(
        self, nb: NotebookNode, resources: dict[str, Any]
    ) -> tuple[NotebookNode, dict[str, Any]]:
        student = resources["student"]
        assignment = Assignment(Course(self.config), resources["assignment_id"])
        questions = assignment.key.questions if assignment.key else {}
        outcomes = read_outcomes(assignment.course, assignment.id, student)
        notebook = resources["notebook_id"]
        marks = {m.name: m for outcome in outcomes for m in outcome.marks if m.notebook == notebook}
        directory = assignment.course.get_autograded_directory(student, assignment.id)
        images = cell_html.ImageResolver(lambda: assignment.course.list_submission_files(directory))
        source_images = cell_html.ImageResolver(lambda: assignment.source_files)
        sources = {get_grade_id(cell): cell for cell in assignment.sources[notebook]["cells"]}

        resources["views"] = []
        for cell in nb.cells:
            name = get_grade_id(cell)
            mark = marks.get(name)
            rubric = questions[name].rubric if name in questions else None
            model = sources.get(name) if mark and mark.written else None
            resources["views"].append(
                {
                    "source": cell_html.render_source(cell, images),
                    "outputs": Markup().join(map(cell_html.render_output, cell.get("outputs", []))),
                    "rubric": rubric and render_markdown(rubric),
                    "model": model and cell_html.render_source(model, source_images),
                    "pending": bool(mark and mark.review_reason),
                    "waiting": format_reason(mark.review_reason)
                    if mark and mark.review_reason and mark.review_reason != UNMARKED
                    else None,
                }
            )
        resources["outcome"] = outcomes[0] if outcomes else None
        resources["format_reason"] = format_reason
        for name in FROM_STUDENTS:
            resources[name] = escape(resources[name] or "")
        return nb, resources
