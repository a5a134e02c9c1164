"""The decisions file: the instructor's extensions, totals and confirmations for single students."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache
from typing import Any

from hatmatrix.course.roster import find_table_path
from hatmatrix.course.tables import Row, Table, parse_number, read_table
from hatmatrix.course.times import EXAMPLE_TIME, parse_time
from hatmatrix.gradebook.lateness_codes import LatenessCode
from hatmatrix.lms.registry import build_keys_in_all_scopes, get_id_keys
from hatmatrix.reasons import Reason
from hatmatrix.submissions import authors
from hatmatrix.submissions.index import SubmissionIndex

COLUMNS = ("assignment", "student", "extension", "days late", "total", "confirmed")
IGNORED = ("", "name", "note", "notes", "comment", "comments", "remark", "remarks", "reason")
HEADER_HELP = (
    "Its first line should be: assignment,student,extension,days_late,total,confirmed,note"
)
MAX_EXTENSION_DAYS = 366


@dataclass(frozen=True)
class Decision:
    extension: datetime | timedelta | None = None  # a new due date, or time added to the old
    days_late: float | None = None
    total: float | None = None
    confirmed: str | None = None  # the confirmation code of the submission that was reviewed


@dataclass(frozen=True)
class Decisions:
    by_student: dict[str, Decision]
    warnings: list[Reason]  # one for each extension of a student who has submitted nothing


def read_decisions(index: SubmissionIndex, student: str | None = None) -> Decisions:
    """Read the decisions about the submissions in `index`.

    With `student`, a row that cannot be theirs is not resolved, so other ledgers need not be read.
    """
    if (path := find_table_path(index.course, "decisions")) is None:
        return Decisions({}, [])
    table = read_table(path, lambda headings: set(COLUMNS[:2]) <= set(headings), HEADER_HELP)
    for heading in table.header.get_headings():
        if heading not in COLUMNS + IGNORED:
            raise table.create_error(table.header, f"there is no column {heading!r}. {HEADER_HELP}")
    get_owners = cache(lambda: _index_owners(index, index.students))
    student_owners = _index_owners(index, [student]) if student else {}
    student_column = table.find_column("student")

    fields: dict[str, dict[str, Any]] = defaultdict(dict)
    warnings = []
    for row in _select_rows(table, index):
        values, identifier = _parse_values(table, row), row[student_column]
        ids = {id for _, id in build_keys_in_all_scopes(identifier)}
        if index.has_student(identifier):
            owners = {identifier}
        elif student and ids.isdisjoint(student_owners):
            continue
        else:
            owners = {owner for id in ids for owner in get_owners().get(id, ())}
        if len(owners) > 1:
            choices = " or ".join(sorted(owners))
            raise table.create_error(row, f"{identifier!r} could be {choices}. Write which.")
        if not owners:
            if not identifier or set(values) - {"extension"}:
                raise table.create_error(
                    row,
                    f"no work has been collected from {identifier!r}. Use the id in grades.csv.",
                )
            warnings.append(
                LatenessCode.UNUSED_EXTENSION(path=str(path), line=row.line, student=identifier)
            )
        for owner in owners:
            if any(fields[owner].setdefault(name, v) != v for name, v in values.items()):
                raise table.create_error(
                    row, f"an earlier line says otherwise about {identifier}. Keep one."
                )
    return Decisions({owner: Decision(**values) for owner, values in fields.items()}, warnings)


def _select_rows(table: Table, index: SubmissionIndex) -> list[Row]:
    """Return the rows for the assignment of `index`. An unknown assignment is an error."""
    known_ids = {id.casefold() for id in [index.assignment_id, *index.course.list_assignments()]}
    column = table.find_column("assignment")
    allows_comments = table.find_column("student") != 0  # an id may begin with #
    rows = [row for row in table.rows if not (allows_comments and row[0].startswith("#"))]
    for row in rows:
        if row[column].casefold() not in known_ids:
            choices = ", ".join(sorted(known_ids))
            raise table.create_error(
                row, f"{row[column]!r} is not one of the assignments: {choices}."
            )
    return [row for row in rows if row[column].casefold() == index.assignment_id.casefold()]


def _index_owners(index: SubmissionIndex, students: list[str]) -> dict[str, set[str]]:
    """Map each normalized id, of any scope, to those of `students` who have it."""
    owners = defaultdict(set)
    for student in students:
        metadata = index.get_metadata(student)
        keys = get_id_keys(authors.resolve_author(index.roster, metadata))
        for _, id in keys.union(*(p.keys for p in authors.find_authors(index.roster, metadata))):
            owners[id].add(student)
    return owners


def _parse_values(table: Table, row: Row) -> dict[str, object]:
    values: dict[str, object] = {}
    for heading in ("days late", "total"):
        if text := row[table.find_column(heading)]:
            if (value := parse_number(text)) is None or value < 0:
                raise table.create_error(
                    row, f"{heading} is {text!r}. Write a number, such as 0 or 2.5."
                )
            values[heading.replace(" ", "_")] = value
    if text := row[table.find_column("confirmed")]:
        values["confirmed"] = text.casefold()
    if text := row[table.find_column("extension")]:
        days = parse_number(text)
        if days is not None and 0 <= days <= MAX_EXTENSION_DAYS:
            values["extension"] = timedelta(days=days)
        elif days is None and (time := parse_time(text)):
            values["extension"] = time
        else:
            raise table.create_error(
                row,
                f"the extension {text!r} is not clear. "
                f"Write a number of days, or a date like {EXAMPLE_TIME} or {EXAMPLE_TIME} UTC-5.",
            )
    return values
