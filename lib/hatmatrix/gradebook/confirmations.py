"""Conditions that withhold a total until the `confirmed` column of decisions.csv clears them."""

from msgspec import Struct, field

from hatmatrix.course.state import get_state_path
from hatmatrix.gradebook.decisions import Decision
from hatmatrix.gradebook.lateness_codes import ConfirmationCode
from hatmatrix.gradebook.outcome import Mark
from hatmatrix.lms.protocol import Worksheet
from hatmatrix.reasons import Reason
from hatmatrix.storage import Versioned, read_state, write_state
from hatmatrix.submissions.index import SubmissionIndex
from hatmatrix.submissions.reason_codes import SubmissionCode
from hatmatrix.submissions.store import AttemptStore

EXTRACTION_FAILURES = (SubmissionCode.CORRUPT_ZIP, SubmissionCode.ATTEMPT_TOO_LARGE)


class Binding(Struct):
    """The submission that one column of decisions.csv was last evaluated against."""

    digest: str = field(name="digest")
    # The column's value when `digest` last changed.
    stale_value: float | None = field(name="stale_value", default=None)


class ReviewState(Versioned):
    # By student, then by column.
    bindings: dict[str, dict[str, Binding]] = field(name="bindings", default_factory=dict)
    drafts: set[str] = field(name="drafts", default_factory=set)  # students, by the worksheet


class Review:
    """The review state of the submissions in `index`."""

    def __init__(self, index: SubmissionIndex) -> None:
        self._index = index
        self._path = get_state_path(index.course, index.assignment_id, "review")
        self._state = read_state(self._path, ReviewState)

    def find_reasons(self, student: str, decision: Decision, marks: list[Mark]) -> list[Reason]:
        """Return the reasons to withhold the total of `student`, who has `decision` and `marks`."""
        store = self._index.get_store(student)
        reasons = [
            ConfirmationCode.STALE_DECISION(column=column, value=value)
            for column, value in self._find_stale_values(store, decision).items()
        ]
        if student in self._state.drafts:
            lms = self._index.get_metadata(student).kind
            reasons.append(ConfirmationCode.DRAFT_SUBMISSION(lms=lms))
        if any(not mark.written and mark.points < mark.max_points for mark in marks):
            reasons += [
                ConfirmationCode.UNEXTRACTED_FILE(file=name)
                for name, reason in store.ledger.unplaced
                if reason.code in EXTRACTION_FAILURES
            ]
        return reasons

    def compute_confirmation_code(self, student: str) -> str:
        """Identify the files of `student`. The prefix stops a spreadsheet parsing a number."""
        return f"v{self._index.get_store(student).compute_digest()[:7]}"

    def bind_collected(self) -> None:
        """Bind the collected submissions that have no binding, before collection replaces them."""
        for student in self._index.students:
            store = self._index.get_store(student)
            if store.ledger.extracted_digest and student not in self._state.bindings:
                self._state.bindings[student] = _create_bindings(store)
        if self._state.bindings:
            write_state(self._path, self._state)

    def update_bindings(self, decisions: dict[str, Decision]) -> None:
        """Bind the current submissions, and record the values of `decisions` that become stale."""
        for student in self._index.students:
            current = _create_bindings(self._index.get_store(student))
            bindings = self._state.bindings.setdefault(student, current)
            values = _get_values(decisions.get(student, Decision()))
            for column, binding in bindings.items():
                if binding.digest != current[column].digest:
                    bindings[column] = Binding(current[column].digest, stale_value=values[column])
                elif binding.stale_value != values[column]:
                    binding.stale_value = None
        write_state(self._path, self._state)

    def update_drafts(self, worksheet: Worksheet) -> None:
        """Record which submissions `worksheet` lists as not submitted."""
        for student in self._index.students:
            metadata = self._index.get_metadata(student)
            if worksheet.is_draft(metadata):
                self._state.drafts.add(student)
            elif worksheet.find_rows(metadata):
                self._state.drafts.discard(student)
        write_state(self._path, self._state)

    def _find_stale_values(self, store: AttemptStore, decision: Decision) -> dict[str, float]:
        """Return the values of `decision`, by column, that were set for an earlier submission."""
        values = {name: v for name, v in _get_values(decision).items() if v is not None}
        if not values:
            return {}
        bindings = self._state.bindings.get(store.student) or _create_bindings(store)
        digests = _get_digests(store, store.compute_digest())
        return {
            column: value
            for column, value in values.items()
            if bindings[column].digest != digests[column] or bindings[column].stale_value == value
        }


def _get_values(decision: Decision) -> dict[str, float | None]:
    return {"total": decision.total, "days_late": decision.days_late}


def _get_digests(store: AttemptStore, files_digest: str) -> dict[str, str]:
    """`total` depends on the files; `days_late` on the attempt, which a manual edit keeps."""
    attempt = store.find_lms_attempt()
    attempt_digest = attempt.digest if attempt else str(store.read_metadata().time)
    return {"total": files_digest, "days_late": attempt_digest}


def _create_bindings(store: AttemptStore) -> dict[str, Binding]:
    digests = _get_digests(store, store.ledger.extracted_digest or store.compute_digest())
    return {column: Binding(digest) for column, digest in digests.items()}
