"""The pages: home, question, review queue, and the published report and feedback."""

import asyncio
import mimetypes
from pathlib import Path

from tornado import web

from hatmatrix.errors import CourseError
from hatmatrix.gradebook.totals import read_outcomes
from hatmatrix.marking.handlers import Handler
from hatmatrix.marking.overview import AssignmentProgress, compute_progress
from hatmatrix.marking.publisher import publish_assignment
from hatmatrix.marking.review_queue import build_queue
from hatmatrix.marking.templating import DIRECTORY
from hatmatrix.notebook.titles import get_question_titles
from hatmatrix.reports.messages import format_error
from hatmatrix.reports.templating import TEMPLATES

STATIC_FILES = {path.name: path for path in [*DIRECTORY.glob("static/*"), TEMPLATES / "cells.css"]}


class HomePage(Handler):
    async def get(self) -> None:
        course = self.session.course
        progress: dict[str, AssignmentProgress | str] = {}
        for assignment_id in filter(course.list_students, course.list_assignments()):
            try:
                assignment = self.session.load_assignment(assignment_id)
                progress[assignment_id] = await asyncio.to_thread(compute_progress, assignment)
            except CourseError as error:
                progress[assignment_id] = format_error(error)
        self.write_page("home.html.j2", progress=progress)


class QuestionPage(Handler):
    def get(self) -> None:
        assignment_id, notebook, name = map(
            self.get_argument, ("assignment", "notebook", "question")
        )
        question = self.session.open_question((assignment_id, notebook, name))
        self.write_page("question.html.j2", question=question, assignment_id=assignment_id)


class QueuePage(Handler):
    def get(self) -> None:
        assignment = self.session.load_assignment(self.get_argument("assignment"))
        with self.edit_marks(assignment.id) as editor:
            editor.store.import_external_changes()
        with self.edit_marks(assignment.id) as editor:
            # Under the lock, so that each version is that of the evidence beside it.
            outcomes = read_outcomes(assignment.course, assignment.id)
            queue = build_queue(editor, outcomes)
        self.write_page(
            "queue.html.j2",
            assignment_id=assignment.id,
            titles={n: get_question_titles(nb["cells"]) for n, nb in assignment.released.items()},
            get_handle=self.session.get_handle,
            **queue,
        )


class PublishedPage(Handler):
    """results/<id>/report.html and feedback/<student>/<id>/<notebook>.html, published on demand."""

    async def get(self, assignment_id: str, name: str, student: str | None = None) -> None:
        course = self.session.course
        assignment = self.session.load_assignment(assignment_id)
        if student is None:
            path = course.get_results_directory(assignment_id) / "report.html"
        elif student in course.list_students(assignment_id) and name in assignment.released:
            path = course.get_feedback_directory(student, assignment_id) / f"{name}.html"
        else:
            raise web.HTTPError(404)
        await asyncio.to_thread(publish_assignment, course, assignment_id)
        self.write(path.read_bytes())


class StaticFile(Handler):
    def get(self, name: str) -> None:
        path: Path | None = STATIC_FILES.get(name)
        if path is None:
            raise web.HTTPError(404)
        self.set_header("Content-Type", f"{mimetypes.guess_type(name)[0]}; charset=utf-8")
        self.write(path.read_bytes())
