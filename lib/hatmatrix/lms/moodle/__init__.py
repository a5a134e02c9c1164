"""Moodle: `<name>_<participant or group id>_assignsubmission_<plugin>`, a directory or prefix."""

import re
from decimal import Decimal

from hatmatrix.course.roster import Person
from hatmatrix.course.tables import Row, Table, parse_number
from hatmatrix.errors import CourseError
from hatmatrix.lms.archive import ArchiveEntry
from hatmatrix.lms.attempt import Attempt, AttemptMetadata
from hatmatrix.lms.columns import Column
from hatmatrix.lms.moodle import worksheet
from hatmatrix.lms.protocol import DownloadContext, Lms, Worksheet
from hatmatrix.lms.reason_codes import LmsCode
from hatmatrix.reasons import Reason


class Moodle(Lms):
    name = "Moodle"
    path_pattern = re.compile(
        r"(?P<author>(?P<name>[^/]*?)_(?:(?P<id>\d*)_)?)assignsubmission_[a-z]+(?:_?/|_)(?P<file>.+)"
    )
    id_scheme = worksheet.ID_SCHEME
    has_worksheet = True
    has_single_column = True

    def list_attempts(self, entries: list[ArchiveEntry], context: DownloadContext) -> list[Attempt]:
        attempts: dict[str, Attempt] = {}
        for entry in entries:
            if match := self.path_pattern.match(entry.path):
                ids = (match["id"] or match["name"],)  # the default group has no number
                prefix = f"{match['author']}assignsubmission_file_/"  # every release reads this
                metadata = AttemptMetadata(self.name, ids, match["name"], feedback_prefix=prefix)
                attempt = attempts.setdefault(match["author"], Attempt(metadata, 0))
                attempt.order = max(attempt.order, entry.modified)
                attempt.files.append((match["file"], entry))
        return list(attempts.values())

    def is_author(self, metadata: AttemptMetadata, person: Person) -> bool:
        return worksheet.is_participant(metadata.name, person.name, has_group=False)

    def explain_unknown_author(self, metadata: AttemptMetadata) -> Reason:
        return LmsCode.AUTHOR_NOT_PARTICIPANT(name=metadata.name, participant_id=metadata.ids[0])

    def is_gradebook_header(self, headings: list[str]) -> bool:
        return worksheet.is_header(headings)

    def list_columns(self, table: Table) -> list[Column]:
        index, maximum = table.find_column("grade") or 0, table.find_column("maximum grade")
        identifier = table.find_column("identifier")
        texts = [row[maximum] for row in table.rows if re.search(r"\d", row[identifier])]
        maxima = {parse_number(text): text for text in texts if text}
        if len(maxima) != 1:
            raise CourseError(
                f"{table.path} does not give one Maximum grade for everyone. Set the assignment's "
                "grade type to Point in Moodle, and download the worksheet again."
            )
        return [Column(index, table.header[index], table.header[index], points=maxima.popitem()[1])]

    def create_worksheet(self, table: Table) -> Worksheet:
        return worksheet.MoodleWorksheet(table)

    def find_row_rejection(self, table: Table, row: Row) -> Reason | None:
        is_locked = row[table.find_column("grade can be changed")] == "No"
        return LmsCode.GRADE_LOCKED(lms=self.name) if is_locked else None

    def find_mark_rejection(self, mark: Decimal, max_points: float | None) -> Reason | None:
        if 0 <= float(mark) <= (max_points or 0):
            return None
        return LmsCode.GRADE_OUT_OF_RANGE(lms=self.name, mark=str(mark), max_points=max_points)

    def encode_import_file(self, table: Table, index: int, cells: list[tuple[Row, str]]) -> bytes:
        """The file stays whole: Moodle skips a grade that has changed since the download."""
        return table.encode_with_cells(index, cells)
