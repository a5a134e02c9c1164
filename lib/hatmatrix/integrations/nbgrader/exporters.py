"""What nbgrader's `generate_assignment`, `autograde` and `generate_feedback` run.

Each is an exporter, since a preprocessor sees a file only after nbformat has accepted it. It does
the work through the same code as hatmatrix's own command, and returns the file for nbgrader to
write.
"""

import os
from contextlib import suppress
from glob import glob
from pathlib import Path
from typing import Any

from nbconvert.exporters import Exporter
from nbgrader.converters import BaseConverter, GenerateAssignment, NbGraderException

from hatmatrix.course.assignment import Assignment
from hatmatrix.course.layout import Course
from hatmatrix.course.text_sources import find_text_source
from hatmatrix.errors import CourseError
from hatmatrix.gradebook.totals import read_outcomes
from hatmatrix.reports.exchange_files import write_exchange_files
from hatmatrix.reports.feedback_files import render_stamped_page
from hatmatrix.reports.messages import format_error, format_reason
from hatmatrix.submissions.index import get_student_names
lazy from hatmatrix.grading.batch import GradingOptions, grade_students
lazy from hatmatrix.release.verification import require_gradable
lazy from hatmatrix.release.workflow import release_assignment
lazy from hatmatrix.reports.feedback_page import FeedbackRenderer


class _CourseExporter(Exporter):
    extension = ".ipynb"

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(file_extension=self.extension, **kwargs)
        self.converter: Any = self.parent
        self._assignments: dict[str, Assignment] = {}
        self._prepared: set[tuple[str, str]] = set()

    def load_assignment(self, assignment_id: str) -> Assignment:
        if assignment_id not in self._assignments:
            self._assignments[assignment_id] = Assignment(Course(self.config), assignment_id)
        return self._assignments[assignment_id]

    def from_filename(
        self, filename: str, resources: dict[str, Any] | None = None, **kwargs: Any
    ) -> tuple[Any, dict[str, Any]]:
        resources = self._init_resources(resources)
        context = resources["nbgrader"]
        assignment, student = self.load_assignment(context["assignment"]), context["student"]
        try:
            if (assignment.id, student) not in self._prepared:
                self.prepare_outputs(assignment, student)
                self._prepared.add((assignment.id, student))
            return self.read_output(assignment, student, context["notebook"]), resources
        except CourseError as error:
            raise CourseError(format_error(error)) from None

    def prepare_outputs(self, assignment: Assignment, student: str) -> None:
        """Called once for all the notebooks of `student`."""
        raise NotImplementedError

    def read_output(self, assignment: Assignment, student: str, notebook: str) -> str | bytes:
        raise NotImplementedError


class ReleaseExporter(_CourseExporter):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.converter.init_assignment = self._list_notebooks

    def _list_notebooks(self, assignment_id: str, student: str) -> None:
        """Replaces nbgrader's `init_assignment`, which copies every source file to the release."""
        names = self.load_assignment(assignment_id).sources
        self.converter.notebooks = [p for p in self.converter.notebooks if Path(p).stem in names]

    def prepare_outputs(self, assignment: Assignment, student: str) -> None:
        with assignment.course.lock():
            for notice in release_assignment(assignment.course, assignment.id).notices:
                self.log.warning(format_reason(notice))

    def read_output(self, assignment: Assignment, student: str, notebook: str) -> str:
        return (assignment.release_directory / f"{notebook}.ipynb").read_text(encoding="utf-8")


def _find_source_notebooks(converter: Any) -> None:
    """nbgrader's `init_notebooks`, with a text source listed as the notebook that it becomes."""
    pattern = converter._format_source(converter.coursedir.assignment_id, ".")
    text_sources = {
        directory: [f"{directory}{os.sep}{path.stem}.ipynb"]
        for directory in glob(pattern)  # noqa: PTH207
        if converter.exporter_class is ReleaseExporter
        if (path := find_text_source(Path(directory)))
    }
    converter.assignments, converter.notebooks = {}, []
    if not text_sources:
        BaseConverter.init_notebooks(converter)
    elif len(text_sources) < len(glob(pattern)):  # noqa: PTH207
        with suppress(NbGraderException):
            BaseConverter.init_notebooks(converter)
    converter.assignments |= text_sources


# nbgrader imports this module to load its settings, and has no hook before it lists notebooks.
GenerateAssignment.init_notebooks = _find_source_notebooks


class AutogradeExporter(_CourseExporter):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.converter.init_assignment = self._list_notebooks

    def _list_notebooks(self, assignment_id: str, student: str) -> None:
        """Replaces nbgrader's, which zeroes `hw (1).ipynb` and copies stray source files."""
        assignment = self.load_assignment(assignment_id)
        directory = assignment.course.get_submission_directory(student, assignment_id)
        self.converter.notebooks = [str(directory / f"{n}.ipynb") for n in assignment.released]

    def prepare_outputs(self, assignment: Assignment, student: str) -> None:
        course = assignment.course
        names = {student: get_student_names(course, assignment.id).get(student, "")}
        with course.lock():
            grade_students(assignment, names, GradingOptions(show_progress=False), require_gradable)
            (outcome,) = read_outcomes(course, assignment.id, student)
        if outcome.status == "held" and not outcome.marks:
            raise CourseError(f"The work of {student} is held. {format_reason(outcome.notes[0])}")

    def read_output(self, assignment: Assignment, student: str, notebook: str) -> str:
        directory = assignment.course.get_autograded_directory(student, assignment.id)
        return (directory / f"{notebook}.ipynb").read_text(encoding="utf-8")


class FeedbackExporter(_CourseExporter):
    extension = ".html"

    def prepare_outputs(self, assignment: Assignment, student: str) -> None:
        # nbgrader has copied the files of autograded/ here, including those for grading only.
        directory = assignment.course.get_feedback_directory(student, assignment.id)
        for name in assignment.source_files.keys() - assignment.student_files.keys():
            (directory / name).unlink(missing_ok=True)

    def read_output(self, assignment: Assignment, student: str, notebook: str) -> bytes:
        outcomes = read_outcomes(assignment.course, assignment.id, student)
        if not outcomes:
            raise CourseError(
                f"{student} has no marks for {assignment.id}. "
                f"Run `hatmatrix grade {assignment.id}`."
            )
        write_exchange_files(assignment.course, assignment.id, [student], assignment.released)
        renderer = FeedbackRenderer.create(assignment, publish_answers=False)
        return render_stamped_page(renderer, outcomes[0], notebook, {})
