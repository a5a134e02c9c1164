"""The protocol of an LMS. To add one, subclass `Lms` and list it in `registry`."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from pathlib import Path
from typing import Protocol

from hatmatrix.course.roster import People, Person
from hatmatrix.course.student_ids import IdScheme, normalize_name
from hatmatrix.course.tables import Row, Table
from hatmatrix.lms.archive import ArchiveEntry
from hatmatrix.lms.attempt import Attempt, AttemptMetadata
from hatmatrix.lms.columns import Column, match_columns
from hatmatrix.reasons import Reason


@dataclass(frozen=True)
class DownloadContext:
    """What the course knows that helps to read a download."""

    assignment_id: str
    notebook_names: Sequence[str]
    roster_lists: Sequence[People]


class Worksheet(Protocol):
    """A gradebook file that also has each submission's time, status and group."""

    def find_members(self, metadata: AttemptMetadata) -> list[Row]:
        """Return the rows of the group that submitted `metadata`, if a group did."""

    def find_rows(self, metadata: AttemptMetadata) -> list[Row]:
        """Return the rows of the authors of `metadata`."""

    def is_draft(self, metadata: AttemptMetadata) -> bool:
        """Return whether the work of `metadata` is listed as not submitted."""

    def add_times(self, metadata: AttemptMetadata) -> AttemptMetadata | None:
        """Return `metadata` with the listed time and due date, or None if no time is listed."""

    def is_resubmitted(self, metadata: AttemptMetadata) -> bool:
        """Return whether a later submission than `metadata` is listed."""


class Lms(Protocol):
    """Only `name`, `path_pattern` and `list_attempts` have no default."""

    name: str  # stored in each ledger, so it must never change
    path_pattern: re.Pattern[str]  # matches the path of a submitted file in a download
    index_file: str | None = None  # a file of the download that is no student's
    id_scheme: IdScheme | None = None  # None if the download has the school's ids
    has_worksheet: bool = False  # whether times come from a worksheet instead of the download
    is_matched_by_name: bool = False  # whether its download and its gradebook share no id

    column_pattern: re.Pattern[str] | None = None  # matches an assignment's gradebook heading
    identity_headings: frozenset[str] = frozenset()  # normalized; the importer needs or ignores
    requires_max_points: bool = True
    has_single_column: bool = False
    test_student_names: tuple[str, ...] = ()

    # Downloads

    def list_attempts(self, entries: list[ArchiveEntry], context: DownloadContext) -> list[Attempt]:
        """Return the attempts that the download's `entries` make up."""

    def assign_directories(
        self, attempts: list[Attempt], collected: list[tuple[str, AttemptMetadata]]
    ) -> None:
        """Change the ids of `attempts` so that no two authors share a directory.

        `collected` pairs each existing directory's stored id with its derived metadata.
        """
        names = defaultdict(set)
        for attempt in attempts:
            names[attempt.metadata.ids].add(attempt.metadata.name)
        for attempt in attempts:
            metadata = attempt.metadata
            if len(names[metadata.ids]) > 1:
                attempt.metadata = replace(metadata, ids=(f"{metadata.ids[0]}-{metadata.name}",))

    def get_feedback_prefix(self, metadata: AttemptMetadata, student: str) -> str:
        """Return the prefix of `student`'s paths in the zip for the LMS's feedback upload."""
        return metadata.feedback_prefix or f"{student}/"

    # Authors

    def derive_metadata(self, stored: AttemptMetadata, directory: Path) -> AttemptMetadata:
        """Return the metadata of the `stored` attempt whose original files are in `directory`."""
        return stored

    def resolve_author(self, metadata: AttemptMetadata, lists: Sequence[People]) -> AttemptMetadata:
        """Return `metadata` with its one author, if it is ambiguous and `lists` determine one."""
        return metadata

    def is_author(self, metadata: AttemptMetadata, person: Person) -> bool:
        """Return whether `person`, who has an id of `metadata`, can be its author."""
        return True

    def is_probable_group(self, metadata: AttemptMetadata, person: Person) -> bool:
        """Return whether `metadata` seems to be a group's, filed under its member `person`."""
        return False

    def list_id_flags(
        self, metadata: AttemptMetadata, student: str, lists: Sequence[People]
    ) -> list[Reason]:
        """Return the reasons that the directory name `student` may not be the author's id."""
        return []

    def explain_unknown_author(self, metadata: AttemptMetadata) -> Reason:
        """Return why the id of `metadata` identifies nobody.

        Required only if metadata can be ambiguous, or `is_author` can be false.
        """
        raise TypeError(f"{self.name} ids always identify their author")

    # Gradebooks

    def is_gradebook_header(self, headings: list[str]) -> bool:
        """Return whether the lower-case `headings` are those of this LMS's gradebook."""
        return False

    def list_columns(self, table: Table) -> list[Column]:
        """Return the assignment columns of the gradebook `table`."""
        return match_columns(table, self.column_pattern) if self.column_pattern else []

    def validate_column(self, table: Table, column: Column) -> None:
        """Raise CourseError if `column` of `table` cannot take points."""
        return

    def is_student_row(self, row: Row) -> bool:
        """Return whether the gradebook's `row` can be a student's."""
        return True

    def create_worksheet(self, table: Table) -> Worksheet | None:
        """Return the gradebook `table` as a worksheet, if `has_worksheet`."""
        return None

    def find_row_rejection(self, table: Table, row: Row) -> Reason | None:
        """Return why the importer would ignore any mark in `row`, or None."""
        return None

    def find_mark_rejection(self, mark: Decimal, max_points: float | None) -> Reason | None:
        """Return why the importer would ignore `mark` in a column of `max_points`, or None."""
        return None

    def encode_import_file(self, table: Table, index: int, cells: list[tuple[Row, str]]) -> bytes:
        """Return the file to import: `table` with `cells` in the column at `index`.

        Other assignments' columns are dropped, so that an import cannot revert their marks.
        Every row that is not then empty is kept.
        """
        table = table.replace_cells(index, cells)
        columns = [
            other_index
            for other_index, heading in enumerate(table.header.get_texts())
            if other_index == index or normalize_name(heading) in self.identity_headings
        ]
        rows = [row for row in table.rows if any(row[column] for column in columns)]
        return table.select_cells(columns, rows)
