"""Canvas: `<name>[_LATE]_<user id>_<file id>_<file name>`, with no time."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from hatmatrix.course.roster import People, Person
from hatmatrix.course.student_ids import normalize_name, split_name
from hatmatrix.course.tables import Row, Table, parse_number
from hatmatrix.lms.archive import ArchiveEntry
from hatmatrix.lms.attempt import Attempt, AttemptMetadata
from hatmatrix.lms.canvas import file_names
from hatmatrix.lms.canvas.attempts import assign_directories, group_attempts
from hatmatrix.lms.canvas.file_names import AmbiguousAttemptMetadata, select_parse
from hatmatrix.lms.columns import Column
from hatmatrix.lms.protocol import DownloadContext, Lms
from hatmatrix.lms.reason_codes import LmsCode
from hatmatrix.reasons import Reason


class Canvas(Lms):
    name = "Canvas"
    path_pattern = file_names.PATH_PATTERN
    id_scheme = file_names.ID_SCHEME
    column_pattern = re.compile(r"(?P<title>.+?) ?\((?P<id>\d+)\)")
    identity_headings = frozenset(
        {"student", "lastname", "firstname", "id", "section"}
        | {"sisuserid", "sisloginid", "integrationid", "rootaccount"}
    )
    test_student_names = ("Student, Test", "Test Student")

    def list_attempts(self, entries: list[ArchiveEntry], context: DownloadContext) -> list[Attempt]:
        return group_attempts(entries, context.notebook_names, context.roster_lists)

    def assign_directories(
        self, attempts: list[Attempt], collected: list[tuple[str, AttemptMetadata]]
    ) -> None:
        assign_directories(attempts, collected)

    def derive_metadata(self, stored: AttemptMetadata, directory: Path) -> AttemptMetadata:
        return file_names.reparse_metadata(stored, sorted(p.name for p in directory.glob("*")))

    def resolve_author(self, metadata: AttemptMetadata, lists: Sequence[People]) -> AttemptMetadata:
        if isinstance(metadata, AmbiguousAttemptMetadata) and (
            parse := select_parse(metadata.parses, lists)
        ):
            late, prefix = metadata.late, metadata.feedback_prefix
            return AttemptMetadata(
                self.name, (parse.user,), parse.name, late=late, feedback_prefix=prefix
            )
        return metadata

    def is_probable_group(self, metadata: AttemptMetadata, person: Person) -> bool:
        """Canvas files a group's work under the group's name, with one member's id."""
        name = normalize_name(metadata.name)
        has_name_match = any(word in name for word in split_name(person.name))
        return bool(metadata.name and person.name) and not has_name_match

    def list_id_flags(
        self, metadata: AttemptMetadata, student: str, lists: Sequence[People]
    ) -> list[Reason]:
        if not isinstance(metadata, AmbiguousAttemptMetadata):
            return []
        if parse := select_parse(metadata.parses, lists):
            flag = LmsCode.AUTHOR_ID_DIFFERS(lms=self.name, user_id=parse.user)
            return [] if parse.user == student else [flag]
        user_ids = " or ".join(parse.user for parse in metadata.parses)
        return [LmsCode.AUTHOR_ID_AMBIGUOUS(lms=self.name, user_ids=user_ids)]

    def explain_unknown_author(self, metadata: AttemptMetadata) -> Reason:
        assert isinstance(metadata, AmbiguousAttemptMetadata)
        authors = [f"{parse.name!r} (user {parse.user})" for parse in metadata.parses]
        return LmsCode.AUTHOR_AMBIGUOUS(authors=" or ".join(authors))

    def is_gradebook_header(self, headings: list[str]) -> bool:
        return {"id", "section"} <= set(headings)

    def list_columns(self, table: Table) -> list[Column]:
        columns = {column.index: column for column in super().list_columns(table)}
        points_row = next((row for row in table.rows if not self.is_student_row(row)), None)
        if points_row is None:
            return list(columns.values())
        for index, heading in enumerate(table.header.get_texts()):
            if parse_number(points_row[index]) is not None:  # the instructor may have added it
                columns.setdefault(index, Column(index, heading, heading))
        return [replace(columns[index], points=points_row[index]) for index in sorted(columns)]

    def is_student_row(self, row: Row) -> bool:
        return "points possible" not in row.get_headings()
