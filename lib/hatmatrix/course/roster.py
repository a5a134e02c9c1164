"""The optional roster, which links one kind of id to another, and students to groups."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from hatmatrix.course import student_ids
from hatmatrix.course.layout import Course
from hatmatrix.course.student_ids import SCHOOL_SCOPE, IdKey, IdScheme
from hatmatrix.course.tables import Row, Table, read_table
from hatmatrix.errors import CourseError

CONFIRMED_FILE = "roster.confirmed.csv"  # matches by name that the instructor has checked
TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".xls")
WORKBOOK_SUFFIXES = (".xlsx", ".ods", ".numbers")  # matched so that `read_table` refuses them

OTHER_HEADING = re.compile(r"\(\d+\)|[\[<]|grade|score|point|section|course|group|team|\bname")
ID_HEADING = re.compile(r"\b(\w*id|user(name)?|login|e-?mail|sis|lms|number|student|identifier)\b")
HEADER_HELP = "A roster needs a column of ids, headed for example id, username or email."


@dataclass(frozen=True)
class Person:
    """One row of a roster or of an LMS's gradebook."""

    row: Row
    name: str
    ids: list[str]
    keys: set[IdKey]
    group: str


class People:
    """The rows of `table` that have an id, indexed by id key and by group."""

    def __init__(self, table: Table, schemes: Sequence[IdScheme]) -> None:
        self.table = table
        full_name = table.find_column("name", "full name", "student name")
        if full_name is None:
            student = table.find_column("student")  # holds either names or ids
            full_name = student if any(" " in row[student] for row in table.rows) else None
        first_name = table.find_column("first name", "firstname", "given name")
        last_name = table.find_column("last name", "lastname", "surname", "family name")
        group = table.find_column("group", "group name", "team")
        id_columns = {
            index: scopes
            for index, heading in enumerate(table.header.get_headings())
            if index != full_name and (scopes := _list_scopes(heading, schemes))
        }

        self.all: list[Person] = []
        self._by_key = defaultdict(list)
        self._by_group = defaultdict(list)
        for row in table.rows:
            ids = {index: text for index in id_columns if (text := row[index])}
            keys = {
                key
                for index, text in ids.items()
                for key in student_ids.build_id_keys(text, id_columns[index], schemes)
            }
            if not keys:
                continue
            name = row[full_name] or f"{row[first_name]} {row[last_name]}".strip()
            person = Person(row, name, list(ids.values()), keys, row[group])
            self.all.append(person)
            for key in keys:
                self._by_key[key].append(person)
            if person.group:
                self._by_group[student_ids.normalize_group_name(person.group)].append(person)

    def find_by_keys(self, keys: set[IdKey]) -> list[Person]:
        """Return the people who have any of `keys`, in file order."""
        by_line = {person.row.line: person for key in keys for person in self._by_key.get(key, [])}
        return [by_line[line] for line in sorted(by_line)]

    def find_group(self, name: str) -> list[Person]:
        """Return the members of the group `name`, which may have lost spaces and punctuation."""
        similar = self._by_group.get(student_ids.normalize_group_name(name), [])
        members = [person for person in similar if person.group == name] or similar
        if other := next((person for person in members if person.group != members[0].group), None):
            raise self.table.create_error(
                other.row,
                f"the download's {name!r} could be the group {other.group!r} or "
                f"{members[0].group!r}. Spell them alike if they are one; otherwise rename one.",
            )
        return members


class Roster:
    """The course's confirmed matches and its roster file, either of which may be absent."""

    def __init__(self, course: Course, schemes: Sequence[IdScheme]) -> None:
        def is_header(headings: list[str]) -> bool:
            has_ids = any(_list_scopes(heading, schemes) for heading in headings)
            return has_ids and sum(map(bool, headings)) > 1

        paths = [course.root / CONFIRMED_FILE, find_table_path(course, "roster")]
        self.lists = [
            People(read_table(path, is_header, HEADER_HELP), schemes)
            for path in paths
            if path and path.exists()
        ]

    def find_student(self, keys: set[IdKey]) -> list[Person]:
        """Return the row in each list for the one student who has `keys`."""
        matches: list[Person] = []
        for people in self.lists:
            rows = people.find_by_keys(keys.union(*(person.keys for person in matches)))
            if other := next((person for person in rows if person.keys != rows[0].keys), None):
                raise people.table.create_error(
                    other.row,
                    f"this row and line {rows[0].row.line} both have the id of a student who "
                    f"submitted work ({min(keys)[1]}). Correct one of them.",
                )
            matches += rows[:1]
        return matches


def find_table_path(course: Course, stem: str) -> Path | None:
    """Return the table in the course's root that is named `stem`, with any table suffix."""
    suffixes = "|".join(map(re.escape, TEXT_SUFFIXES + WORKBOOK_SUFFIXES))
    pattern = re.compile(f"{stem}({suffixes})+", re.IGNORECASE)
    paths = sorted(path for path in course.root.iterdir() if pattern.fullmatch(path.name))
    texts = [path for path in paths if path.suffix.lower() in TEXT_SUFFIXES]
    if len(texts) > 1:
        raise CourseError(f"The course has both {texts[0].name} and {texts[1].name}. Keep one.")
    return next(iter(texts or paths), None)


def _list_scopes(heading: str, schemes: Sequence[IdScheme]) -> list[str]:
    """Return the scopes of the ids under `heading`; none if the column holds something else."""
    if OTHER_HEADING.search(heading.replace("user name", "username")):
        return []
    if scopes := [scheme.scope for scheme in schemes if re.search(scheme.heading_pattern, heading)]:
        return [SCHOOL_SCOPE] if re.search("login|username|mail", heading) else scopes
    if heading in ("id", "user id", "student"):
        return student_ids.list_default_scopes(schemes)
    if heading in ("lms", "lms id"):
        return [SCHOOL_SCOPE, *(scheme.scope for scheme in schemes)]
    return [SCHOOL_SCOPE] if ID_HEADING.search(heading) else []
