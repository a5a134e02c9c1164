"""The state of a running marking server."""

from functools import lru_cache
from pathlib import Path

from nbgrader import api
from sqlalchemy import select

from hatmatrix.course.assignment import Assignment
from hatmatrix.course.layout import Course
from hatmatrix.errors import CourseError
from hatmatrix.gradebook.manual.rubrics import seed_rubric
from hatmatrix.gradebook.manual.store import MarkStore
from hatmatrix.gradebook.record import read_records
from hatmatrix.gradebook.rows import select_cell_rows
from hatmatrix.gradebook.schema import acquire_write_lock
from hatmatrix.marking.access import Access
from hatmatrix.marking.ordering import AnswerOrder, Leases
from hatmatrix.marking.publisher import Publisher
from hatmatrix.marking.question import Question, load_question
from hatmatrix.submissions.index import SubmissionIndex

type QuestionKey = tuple[str, str, str]  # an assignment's id, a notebook's name and a grade id


class Session:
    def __init__(self, course_directory: Path, course: Course, access: Access) -> None:
        self.course, self.access = course, access
        self.gradebook = course.open_gradebook()
        self.publisher, self.leases = Publisher(course_directory), Leases()
        self._questions: dict[QuestionKey, Question] = {}
        self._orders: dict[QuestionKey, AnswerOrder] = {}
        self.submissions: dict[str, SubmissionIndex] = {}  # by assignment id, for names
        self._students: dict[str, str] = {}  # by handle

    def load_assignment(self, assignment_id: str) -> Assignment:
        """Return the assignment, which is read again if one of its files has changed."""
        directories = self.course.get_source_directory, self.course.get_release_directory
        paths = (path for get in directories for path in get(assignment_id).glob("*.*"))
        return _load_assignment(
            self.course, assignment_id, tuple(p.stat().st_mtime_ns for p in paths)
        )

    def begin_transaction(self, assignment_id: str) -> MarkStore:
        """The request handler commits or rolls back."""
        acquire_write_lock(self.gradebook)
        return MarkStore(self.gradebook, assignment_id)

    def open_question(self, key: QuestionKey) -> Question:
        """Read the question and its answers again, and log what the key or formgrader changed."""
        assignment_id, notebook, name = key
        question = load_question(self.load_assignment(assignment_id), notebook, name)
        store = self.begin_transaction(assignment_id)
        store.import_external_changes()
        if seed_rubric(store, notebook, name, question.seeds):
            self.publisher.schedule(assignment_id)
        self.gradebook.db.commit()
        records = read_records(self.gradebook, assignment_id)
        cells = {
            student: cell
            for student in sorted(self.course.list_students(assignment_id), key=self.get_handle)
            if student in records and records[student].is_scored
            for cell in records[student].cells
            if (cell.notebook, cell.name) == (notebook, name)
        }
        if not cells:
            raise CourseError(f"No answer is graded yet. Run `hatmatrix grade {assignment_id}`.")
        self._questions[key], self._orders[key] = question, AnswerOrder(cells)
        self.submissions[assignment_id] = SubmissionIndex(self.course, assignment_id)
        return question

    def get_question(self, key: QuestionKey) -> tuple[Question, AnswerOrder]:
        if key not in self._questions:
            self.open_question(key)
        return self._questions[key], self._orders[key]

    def list_pending(self, key: QuestionKey) -> set[str]:
        """Return the students whose answer to the question is unmarked or needs review."""
        rows = select_cell_rows(api.Grade, key[0]).subquery()
        query = select(rows.c.student_id).filter_by(notebook=key[1], cell=key[2])
        return set(self.gradebook.db.scalars(query.where(rows.c.needs_manual_grade)))

    def get_handle(self, student: str) -> str:
        handle = self.access.get_handle(student)
        self._students[handle] = student
        return handle

    def find_student(self, assignment_id: str, handle: str) -> str:
        if handle not in self._students:
            for student in self.course.list_students(assignment_id):
                self.get_handle(student)
        if handle not in self._students:
            raise CourseError(f"That submission to {assignment_id} is no longer in submitted/.")
        return self._students[handle]


@lru_cache(maxsize=32)
def _load_assignment(course: Course, assignment_id: str, mtimes: tuple[int, ...]) -> Assignment:
    return Assignment(course, assignment_id)
