"""Moodle's grading worksheet, its only source of submission times."""

from collections import defaultdict
from dataclasses import replace

from hatmatrix.course import student_ids
from hatmatrix.course.student_ids import IdKey, IdScheme
from hatmatrix.course.tables import Row, Table
from hatmatrix.course.times import parse_time
from hatmatrix.lms.attempt import AttemptMetadata
from hatmatrix.lms.protocol import Worksheet

ID_SCHEME = IdScheme("Moodle", "moodle|participant", id_prefix="participant ")
EXTENSION_LABEL = "Extension granted until:"
UNSUBMITTED_STATUSES = ("draft", "reopened")
HEADER_HELP = (
    "Moodle's grading worksheet has the columns Identifier and Grade. "
    "Download it with Moodle's language set to English."
)


def is_header(headings: list[str]) -> bool:
    return {"identifier", "grade"} <= set(headings)


def is_participant(directory_name: str, full_name: str, *, has_group: bool) -> bool:
    """Return whether the number after `directory_name` can be `full_name`'s, and not a group's."""
    directory_words = set(student_ids.split_name(directory_name))
    name_words = set(student_ids.split_name(full_name))
    if directory_words == {"participant"}:  # anonymous marking
        return True
    if has_group:
        return bool(name_words) and name_words == directory_words
    return not name_words or bool(name_words & directory_words)


class MoodleWorksheet(Worksheet):
    def __init__(self, table: Table) -> None:
        self._name, self._group = table.find_column("full name"), table.find_column("group")
        self._status, self._due = table.find_column("status"), table.find_column("due date")
        self._submitted = table.find_column("last modified (submission)")
        self._participants: dict[IdKey, list[Row]] = defaultdict(list)
        self._groups: dict[str, list[Row]] = defaultdict(list)
        identifier = table.find_column("identifier")
        for row in table.rows:
            for key in student_ids.build_id_keys(row[identifier], [ID_SCHEME.scope], [ID_SCHEME]):
                self._participants[key].append(row)
            if group := row[self._group]:
                self._groups[student_ids.normalize_group_name(group)].append(row)

    def find_members(self, metadata: AttemptMetadata) -> list[Row]:
        if metadata.kind != "Moodle":
            return []
        return self._groups.get(student_ids.normalize_group_name(metadata.name), [])

    def find_rows(self, metadata: AttemptMetadata) -> list[Row]:
        """Return the group's rows, or else the participant's whose number and name both match."""
        scopes = [ID_SCHEME.scope] if metadata.kind == "Moodle" else []
        return self.find_members(metadata) or [
            row
            for key in student_ids.build_id_keys(metadata.ids[0], scopes, [ID_SCHEME])
            for row in self._participants.get(key, [])
            if is_participant(metadata.name, row[self._name], has_group=bool(row[self._group]))
        ]

    def is_draft(self, metadata: AttemptMetadata) -> bool:
        statuses = (row[self._status].casefold() for row in self.find_rows(metadata))
        return any(status.startswith(UNSUBMITTED_STATUSES) for status in statuses)

    def add_times(self, metadata: AttemptMetadata) -> AttemptMetadata | None:
        rows = self.find_rows(metadata)
        times = [parse_time(row[self._submitted]) for row in rows]
        if not (time := max(filter(None, times), default=None)):
            return None
        texts = [row[self._status].partition(EXTENSION_LABEL)[2].split(" - ")[0] for row in rows]
        texts += [row[self._due] for row in rows]
        due_dates = [parse_time(text.strip()) for text in texts if text.strip()]
        return replace(metadata, time=time, due=max(filter(None, due_dates), default=None))

    def is_resubmitted(self, metadata: AttemptMetadata) -> bool:
        listed = self.add_times(metadata) if metadata.kind == "Moodle" else None
        return bool(listed and listed.time and metadata.time and listed.time > metadata.time)
