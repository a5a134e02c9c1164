"""Reading any LMS's gradebook file, and selecting the assignment's column."""

from dataclasses import dataclass, replace
from pathlib import Path

from hatmatrix.course.student_ids import normalize_name
from hatmatrix.course.tables import Table, parse_number, read_table
from hatmatrix.errors import CourseError
from hatmatrix.lms.columns import Column
from hatmatrix.lms.moodle import worksheet
from hatmatrix.lms.protocol import Lms, Worksheet
from hatmatrix.lms.registry import detect_gradebook_lms

HEADER_HELP = (
    "It should be a gradebook exported from Canvas, Blackboard or Brightspace with the "
    "assignment's column in it, or Moodle's grading worksheet in English."
)


@dataclass(frozen=True)
class GradeSheet:
    lms: Lms
    table: Table  # with only the students' rows
    column: Column
    max_points: float | None
    worksheet: Worksheet | None


def read_grade_sheet(path: Path, assignment_id: str, column_name: str | None = None) -> GradeSheet:
    """Read the gradebook at `path`. Select `column_name`, or else the column of `assignment_id`."""
    table = _read_table(path)
    lms = detect_gradebook_lms(table.header.get_headings())
    assert lms is not None
    columns = lms.list_columns(table)
    if lms.has_single_column and column_name is None:
        column = columns[0]
    else:
        column = _select_column(path, columns, assignment_id, column_name)
    lms.validate_column(table, column)
    max_points = parse_number(column.points or "")
    if column.points is None and lms.requires_max_points:
        raise CourseError(
            f"{path} does not say what {column.title!r} is out of, so the marks cannot be scaled "
            f"to it. Use the file as {lms.name} exports it."
        )
    if column.points is not None and (max_points is None or max_points <= 0):
        raise CourseError(
            f"{path} says that {column.title!r} is out of {column.points!r}, so the marks cannot "
            f"be scaled to it. Give the assignment its points in {lms.name}, and download it again."
        )
    table = replace(table, rows=[row for row in table.rows if lms.is_student_row(row)])
    return GradeSheet(lms, table, column, max_points, lms.create_worksheet(table))


def read_worksheet(path: Path) -> Worksheet:
    """Read the file at `path` for its submission times and statuses alone."""
    return worksheet.MoodleWorksheet(read_table(path, worksheet.is_header, worksheet.HEADER_HELP))


def is_replaceable(path: Path) -> bool:
    """Return whether `path` is empty or a gradebook, so overwriting loses at most an export."""
    try:
        return not path.stat().st_size or bool(_read_table(path))
    except CourseError:
        return False


def _read_table(path: Path) -> Table:
    return read_table(path, lambda headings: bool(detect_gradebook_lms(headings)), HEADER_HELP)


def _select_column(
    path: Path, columns: list[Column], assignment_id: str, column_name: str | None
) -> Column:
    name = " ".join((column_name or assignment_id).split())
    exact_matches = [c for c in columns if column_name and name in (c.heading, c.title, c.id)]
    matches = exact_matches or [
        c for c in columns if normalize_name(name) in map(normalize_name, (c.title, c.heading))
    ]
    if len(matches) == 1:
        return matches[0]
    if not columns:
        raise CourseError(f"{path} has no column for points. {HEADER_HELP}")
    choices = "".join(f"\n  {column.heading}" for column in matches or columns)
    raise CourseError(
        f"{path} has {'several columns' if matches else 'no column'} called {name!r}. "
        f"Name one of these with --column:{choices}"
    )
