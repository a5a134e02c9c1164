"""Detecting that the gradebook and the course's directories have diverged."""

from collections.abc import Iterator

from hatmatrix.course.layout import Course
from hatmatrix.gradebook.reason_codes import GradebookCode
from hatmatrix.gradebook.record import read_records
from hatmatrix.reasons import Reason


def list_consistency_warnings(course: Course, assignment_id: str) -> Iterator[Reason]:
    with course.open_gradebook() as gradebook:
        records = read_records(gradebook, assignment_id)
    students = course.list_students(assignment_id)
    if removed := sorted(set(records) - set(students)):
        yield GradebookCode.SUBMISSIONS_REMOVED(students=removed)
    directories = (course.get_autograded_directory(each, assignment_id) for each in students)
    if not records and any(directory.is_dir() for directory in directories):
        yield GradebookCode.RECORDS_MISSING(assignment_id=assignment_id)
