"""Digests of everything that can change a mark, which decide who must be graded again."""

from collections.abc import Iterator, Mapping
from contextlib import suppress

from hatmatrix.course.assignment import Assignment
from hatmatrix.course.layout import Course
from hatmatrix.course.settings import KEY_FILE
from hatmatrix.errors import CourseError
from hatmatrix.gradebook.record import read_records
from hatmatrix.grading.keyed_tests import UngradableSubmissionError
from hatmatrix.grading.pipeline import check_size
from hatmatrix.packaged import compute_software_digest
from hatmatrix.sandbox.job import Limits
from hatmatrix.storage import compute_digest


class Fingerprinter:
    def __init__(self, assignment: Assignment) -> None:
        self.course, self.assignment_id = assignment.course, assignment.id
        self.limits = Limits.of(self.course.config.Limits)
        self.assignment_digest = compute_digest(
            assignment.masters,
            list(assignment.support_files),
            # Every source file counts, since the key may read one that is not released.
            {name: path.read_bytes() for name, path in assignment.source_files.items()},
            [path.read_bytes() for path in assignment.source_directory.glob(KEY_FILE)],
            self.limits,
            self.course.config.Autograde.get("exclude_overwriting", {}),
        )

    def read_files(self, student: str) -> dict[str, bytes]:
        """Return the files of `student`, or raise UngradableSubmissionError if too large."""
        directory = self.course.get_submission_directory(student, self.assignment_id)
        paths = self.course.list_submission_files(directory)
        check_size(sum(path.stat().st_size for path in paths.values()), self.limits)
        return {name: path.read_bytes() for name, path in paths.items()}

    def compute_inputs_digest(self, files: Mapping[str, bytes]) -> str:
        return compute_digest(self.assignment_digest, files)

    def compute_fingerprint(self, files: Mapping[str, bytes], confined: bool) -> str:
        """Return the digest of the inputs, followed by that of the software that runs them."""
        software_digest = compute_digest(compute_software_digest(), confined)
        return self.compute_inputs_digest(files) + software_digest


def require_graded(assignment: Assignment) -> None:
    """Raise CourseError if a change to the work or the assignment has made any mark stale."""
    for student in _find_stale_students(assignment.course, Fingerprinter(assignment)):
        raise CourseError(
            f"{assignment.id}, or the work of {student}, has changed since it was graded. "
            f"Run `hatmatrix grade {assignment.id}` first."
        )


def _find_stale_students(course: Course, fingerprinter: Fingerprinter) -> Iterator[str]:
    with course.open_gradebook() as gradebook:
        records = read_records(gradebook, fingerprinter.assignment_id)
    for student in course.list_students(fingerprinter.assignment_id):
        if student in records and records[student].is_scored:
            with suppress(UngradableSubmissionError):
                digest = fingerprinter.compute_inputs_digest(fingerprinter.read_files(student))
                if records[student].digest.startswith(digest):
                    continue
            yield student
