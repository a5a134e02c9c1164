"""The collected submissions of one assignment, each read at most once and only on demand."""

from functools import cached_property

from hatmatrix.course.layout import Course
from hatmatrix.course.roster import Roster
from hatmatrix.course.student_ids import normalize_id
from hatmatrix.lms.attempt import AttemptMetadata
from hatmatrix.lms.protocol import Worksheet
from hatmatrix.lms.registry import ID_SCHEMES, get_lms
from hatmatrix.reasons import Reason
from hatmatrix.submissions import authors
from hatmatrix.submissions.store import AttemptStore


class SubmissionIndex:
    """A snapshot: create another after collecting, or after the roster changes."""

    def __init__(self, course: Course, assignment_id: str) -> None:
        self.course, self.assignment_id = course, assignment_id
        self._stores: dict[str, AttemptStore] = {}
        self._metadata: dict[str, AttemptMetadata] = {}

    @cached_property
    def students(self) -> list[str]:
        return self.course.list_students(self.assignment_id)

    @cached_property
    def roster(self) -> Roster:
        return Roster(self.course, ID_SCHEMES)

    @cached_property
    def directory_names(self) -> set[str]:
        """The names in submitted/, for every assignment."""
        submitted = self.course.root / self.course.directory.submitted_directory
        return {path.name for path in submitted.iterdir()} if submitted.is_dir() else set()

    def has_student(self, student: str) -> bool:
        """Return whether `student` is in `students`, without examining the other directories."""
        if student not in self.directory_names:
            return False
        return self.course.get_submission_directory(student, self.assignment_id).is_dir()

    def get_store(self, student: str) -> AttemptStore:
        if student not in self._stores:
            directory = self.course.get_submission_directory(student, self.assignment_id)
            self._stores[student] = AttemptStore(directory, student)
        return self._stores[student]

    def get_metadata(self, student: str) -> AttemptMetadata:
        if student not in self._metadata:
            self._metadata[student] = self.get_store(student).read_metadata()
        return self._metadata[student]

    def get_name(self, student: str) -> str:
        """Return the name of `student` from the roster, or else the download; it may be empty."""
        metadata, roster = self.get_metadata(student), self.roster
        is_group = authors.find_members(roster, metadata)
        rows = [] if is_group else authors.find_individual(roster, metadata)
        names = (person.name for person in reversed(rows) if person.name)
        return next(names, authors.resolve_author(roster, metadata).name)

    def get_linked_ids(self, student: str) -> set[str]:
        """Return every normalized id of `student` in the download and the roster."""
        metadata = self.get_metadata(student)
        roster_ids = [id for row in authors.find_authors(self.roster, metadata) for id in row.ids]
        return set(map(normalize_id, [*metadata.ids, *roster_ids]))

    def list_id_flags(self, student: str) -> list[Reason]:
        """Return the reasons that the directory name `student` may not be the author's id."""
        metadata = self.get_metadata(student)
        return get_lms(metadata).list_id_flags(metadata, student, self.roster.lists)

    def record_times(self, student: str, worksheet: Worksheet) -> None:
        """Store the submission time that `worksheet` lists for `student`."""
        self.get_store(student).record_times(worksheet)
        self._metadata.pop(student, None)


def get_student_names(course: Course, assignment_id: str) -> dict[str, str]:
    """Return the name, which may be empty, of each student who submitted `assignment_id`."""
    index = SubmissionIndex(course, assignment_id)
    return {student: index.get_name(student) for student in index.students}


def get_renamed_notebooks(course: Course, assignment_id: str, student: str) -> dict[str, str]:
    """Return {expected name: submitted name} for the notebooks of `student` that were renamed."""
    return SubmissionIndex(course, assignment_id).get_store(student).ledger.renamed


def get_feedback_prefixes(course: Course, assignment_id: str) -> dict[str, str]:
    """Return each student's path prefix in the zip for the LMS's feedback upload."""
    index = SubmissionIndex(course, assignment_id)
    by_student = {student: index.get_metadata(student) for student in index.students}
    return {s: get_lms(each).get_feedback_prefix(each, s) for s, each in by_student.items()}
