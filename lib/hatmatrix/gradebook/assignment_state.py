"""Everything outside the database that an assignment's outcomes depend on, read once."""

from functools import cached_property

from hatmatrix.course.layout import Course
from hatmatrix.gradebook.confirmations import Review
from hatmatrix.gradebook.decisions import Decision, Decisions, read_decisions
from hatmatrix.gradebook.lateness import Ruling, load_policy
from hatmatrix.gradebook.lateness_codes import LatenessCode
from hatmatrix.lms.registry import get_lms
from hatmatrix.reasons import Reason
from hatmatrix.submissions.index import SubmissionIndex


class AssignmentState:
    """A snapshot of submissions, roster, decisions and review state, each loaded on first use.

    With `student`, it answers for that student alone, and normally reads no other ledger.
    """

    def __init__(self, course: Course, assignment_id: str, student: str | None = None) -> None:
        self.submissions = SubmissionIndex(course, assignment_id)
        self.policy = load_policy(course, assignment_id)
        self.student = student

    @cached_property
    def students(self) -> list[str]:
        if self.student is None:
            return self.submissions.students
        return [self.student] if self.submissions.has_student(self.student) else []

    @cached_property
    def decisions(self) -> Decisions:
        return read_decisions(self.submissions, self.student)

    @cached_property
    def review(self) -> Review:
        return Review(self.submissions)

    def get_decision(self, student: str) -> Decision:
        return self.decisions.by_student.get(student, Decision())

    def compute_ruling(self, student: str) -> Ruling:
        """Return the late penalty of `student`, with any total that the instructor has set."""
        metadata = self.submissions.get_metadata(student)
        return self.policy.compute_ruling(metadata, self.get_decision(student))

    def compute_rulings(self) -> dict[str, Ruling]:
        return {student: self.compute_ruling(student) for student in self.students}

    def update_bindings(self) -> None:
        """Bind the current submissions, and record the decisions that they make stale."""
        self.review.update_bindings(self.decisions.by_student)

    def list_lateness_warnings(self) -> list[Reason]:
        """Return what the instructor must do, or should know, for the penalties to be correct."""
        assignment_id, get_metadata = self.submissions.assignment_id, self.submissions.get_metadata
        policy, warnings = self.policy, list(self.decisions.warnings)
        has_times = any(get_metadata(student).time for student in self.students)
        if policy.percent_per_day and policy.due is None and has_times:
            warnings.append(LatenessCode.NO_DUE_DATE(assignment_id=assignment_id))
        if undecided := [s for s, ruling in self.compute_rulings().items() if ruling.undecided]:
            warnings.append(
                LatenessCode.DAYS_LATE_REQUIRED(
                    assignment_id=assignment_id,
                    students=undecided,
                    example_student=undecided[0],
                    has_worksheet=any(get_lms(get_metadata(s)).has_worksheet for s in undecided),
                )
            )
        return warnings
