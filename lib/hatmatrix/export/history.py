"""The marks that earlier exports wrote, which a later export may replace."""

from msgspec import field

from hatmatrix.course.layout import Course
from hatmatrix.course.roster import Person
from hatmatrix.course.state import get_state_path
from hatmatrix.course.student_ids import normalize_id, normalize_name
from hatmatrix.lms.grade_sheet import GradeSheet
from hatmatrix.storage import Versioned, read_state, write_state

MARK_TOLERANCE = 0.0051  # half of the last decimal place that an LMS shows


class ExportState(Versioned):
    # By column, then by the row's first id, oldest first. Any of them may have been imported.
    marks: dict[str, dict[str, list[float]]] = field(name="marks", default_factory=dict)


class ExportHistory:
    """The history of one gradebook column."""

    def __init__(self, course: Course, assignment_id: str, sheet: GradeSheet) -> None:
        self._path = get_state_path(course, assignment_id, "export")
        self._state = read_state(self._path, ExportState)
        column_key = f"{sheet.lms.name}:{sheet.column.id or normalize_name(sheet.column.title)}"
        self._marks = self._state.marks.setdefault(column_key, {})

    def reconcile_entry(self, person: Person, value: float | None) -> bool:
        """Return whether an export wrote the entry of `person`. `value` is None for text.

        The marks that the entry supersedes are dropped, so one that is later entered by hand
        is not attributed to an export.
        """
        marks = self._marks.get(normalize_id(person.ids[0]), [])
        while marks and not is_same_mark(value, marks[0]):
            del marks[0]
        return bool(marks)

    def record_mark(self, person: Person, mark: float) -> None:
        marks = self._marks.setdefault(normalize_id(person.ids[0]), [])
        if marks[-1:] != [mark]:
            marks.append(mark)

    def save_state(self) -> None:
        write_state(self._path, self._state)


def is_same_mark(value: float | None, mark: float) -> bool:
    return value is not None and abs(value - mark) < MARK_TOLERANCE
