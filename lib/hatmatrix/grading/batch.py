"""Grading a class: each submission that has changed is assessed and saved."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import partial
from pathlib import Path

from nbgrader import api
from sqlalchemy import select
lazy from tqdm import tqdm

from hatmatrix.course.assignment import Assignment
from hatmatrix.errors import CourseError
from hatmatrix.gradebook.outcome import Assessment
from hatmatrix.gradebook.record import invalidate_record, read_records, write_record
from hatmatrix.gradebook.registration import register_assignment
from hatmatrix.gradebook.schema import acquire_write_lock
from hatmatrix.gradebook.writer import GradebookWriter
from hatmatrix.grading import graded_notebooks
from hatmatrix.grading.executors import map_unordered, open_executor, require_confinement
from hatmatrix.grading.fingerprint import Fingerprinter
from hatmatrix.grading.keyed_tests import UngradableSubmissionError
from hatmatrix.grading.pipeline import Executor, assess_submission
from hatmatrix.grading.reason_codes import GradingCode
from hatmatrix.sandbox.job import CellResult, Job
from hatmatrix.submissions.index import get_renamed_notebooks
from hatmatrix.submissions.selection_codes import SelectionCode

PROVISIONAL_SUFFIX = "?"  # on a fingerprint, so that the next run does not match it


class Action(StrEnum):
    RUN = "run"
    RESCORED = "re-scored"
    HELD = "held"
    UNCHANGED = "unchanged"


@dataclass(frozen=True)
class GradingOptions:
    confined: bool = True
    jobs: int | None = None
    scheduler: str | None = None
    force: bool = False  # run even the submissions that have not changed
    show_progress: bool = True

    def check_confinement(self) -> None:
        if self.confined and not self.scheduler:
            require_confinement()


def grade_students(
    assignment: Assignment,
    names: Mapping[str, str],
    options: GradingOptions,
    verify: Callable[[Assignment, bool], None],
) -> Counter[str]:
    """Update the marks of the students in `names`, and count them by action.

    `verify(assignment, confined)` is called before anything runs, and raises to prevent it.
    """
    options.check_confinement()
    batch = _Batch(assignment, options, Fingerprinter(assignment))
    with assignment.course.open_gradebook() as gradebook:
        register_assignment(gradebook, assignment.id, assignment.masters)
        students = batch.invalidate_changed(gradebook, list(names))
        counts: Counter[str] = Counter({Action.UNCHANGED: len(names) - len(students)})
        if students:
            verify(assignment, options.confined)
            writer = GradebookWriter(gradebook, assignment.id)
            with open_executor(options.scheduler) as (execute, thread_count):
                assess = partial(batch.assess_student, execute)
                results = map_unordered(assess, students, options.jobs or thread_count)
                disable = None if options.show_progress else True  # None: unless on a terminal
                progress = tqdm(results, "", len(students), False, unit="student", disable=disable)
                for student, fingerprint, assessment, action in progress:
                    writer.save_assessment(student, names[student], assessment, fingerprint)
                    counts[action] += 1
    return +counts


@dataclass(frozen=True)
class _Batch:
    assignment: Assignment
    options: GradingOptions
    fingerprinter: Fingerprinter

    def invalidate_changed(self, gradebook: api.Gradebook, students: list[str]) -> list[str]:
        """Return the students to grade. Until they are, their old marks are not exported."""
        assignment_id = self.assignment.id
        records = read_records(gradebook, assignment_id)
        query = select(api.SubmittedAssignment.student_id).join(api.Assignment)
        entered = set(gradebook.db.scalars(query.where(api.Assignment.name == assignment_id)))
        changed = []
        for student in students:
            record = records.get(student)
            is_saved = record and record.is_scored and student in entered and not self.options.force
            if not (record and is_saved and self._is_current(student, record.digest)):
                changed.append(student)
        acquire_write_lock(gradebook)
        records = (
            read_records(gradebook, assignment_id) if changed else {}
        )  # a marker may have saved
        for student in records.keys() & changed:
            write_record(gradebook, assignment_id, student, invalidate_record(records[student]))
        gradebook.db.commit()
        return changed

    def assess_student(
        self, execute: Executor, student: str
    ) -> tuple[str, str, Assessment, Action]:
        """A fault in one submission holds that student. Only a CourseError stops the class."""
        fingerprint, action = "", Action.HELD
        try:
            files = self.fingerprinter.read_files(student)
            fingerprint = self.fingerprinter.compute_fingerprint(files, self.options.confined)
            assessment, action = self._assess_files(student, files, execute)
        except CourseError:
            raise
        except UngradableSubmissionError as error:
            assessment = Assessment(error.reason)
        except Exception as error:
            details = {"error_type": type(error).__name__, "message": str(error)[:200]}
            assessment = Assessment(GradingCode.INTERNAL_ERROR(**details))
        renamed = get_renamed_notebooks(self.assignment.course, self.assignment.id, student)
        notes = [
            SelectionCode.NOTEBOOK_RENAMED(file_name=file_name, expected_name=expected_name)
            for expected_name, file_name in renamed.items()
            if file_name != expected_name
        ]
        fingerprint += "" if assessment.is_final else PROVISIONAL_SUFFIX
        return student, fingerprint, replace(assessment, notes=notes + assessment.notes), action

    def _assess_files(
        self, student: str, files: dict[str, bytes], execute: Executor
    ) -> tuple[Assessment, Action]:
        jobs, action = [], Action.HELD

        def execute_cached(job: Job) -> list[list[CellResult]]:
            nonlocal action
            jobs.append(job)
            cached = graded_notebooks.read_cached_results(self._get_paths(student), job)
            if cached is None or self.options.force:
                action = Action.RUN
                return execute(job)
            action = Action.RESCORED
            return cached

        result = assess_submission(self.assignment, files, self.options.confined, execute_cached)
        if result.notebooks:
            directory = self.assignment.course.get_autograded_directory(student, self.assignment.id)
            graded_notebooks.write_graded_notebooks(
                directory, jobs[0], result.notebooks, result.is_final
            )
        return result, action

    def _get_paths(self, student: str) -> list[Path]:
        directory = self.assignment.course.get_autograded_directory(student, self.assignment.id)
        return list(graded_notebooks.get_graded_paths(directory, self.assignment.released).values())

    def _is_current(self, student: str, fingerprint: str) -> bool:
        try:
            files = self.fingerprinter.read_files(student)
        except UngradableSubmissionError, OSError:
            return False
        current = self.fingerprinter.compute_fingerprint(files, self.options.confined)
        return current == fingerprint and all(map(Path.is_file, self._get_paths(student)))
