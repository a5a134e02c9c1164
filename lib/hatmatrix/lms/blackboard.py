"""Blackboard: `<assignment>_<username>_attempt_<time>_<file name>`, and a receipt in `.txt`."""

import re
from collections import defaultdict

from hatmatrix.course.tables import Table
from hatmatrix.course.times import parse_time
from hatmatrix.lms.archive import ArchiveEntry, find_common_prefix
from hatmatrix.lms.attempt import Attempt, AttemptMetadata
from hatmatrix.lms.columns import Column
from hatmatrix.lms.protocol import DownloadContext, Lms

PATH_PATTERN = re.compile(
    r"(?P<head>[^/]+?)_attempt_(?P<day>\d{4}-\d\d-\d\d)-(?P<hour>\d\d-\d\d-\d\d)"
    r"(?:\.txt|_(?P<file>[^/]+))$"
)
# The receipt's labels are translated, so it is read by its structure.
PERSON_PATTERN = re.compile(r"[^:\n]*:[ \t]*(?P<name>.*?) ?\((?P<username>[^()\n]+)\)\s*$")
FILE_PATTERN = re.compile(r"^\t[^:\n]*: (?P<original>.+?)\r?\n\t[^:\n]*: (?P<stored>.+?)\r?$", re.M)
MAX_RECEIPT_BYTES = 1_000_000
COLUMN_PATTERN = re.compile(
    r"(?P<title>.+?) ?(?:\[[^\[:]*:\D*(?P<points>\d[\d.,]*) ?(?P<display>[^\[]*)\] ?)?\|(?P<id>\d+)"
)
NON_POINT_DISPLAYS = ("percentage", "letter", "text", "complete/incomplete")


class Blackboard(Lms):
    name = "Blackboard"
    path_pattern = PATH_PATTERN
    column_pattern = COLUMN_PATTERN
    identity_headings = frozenset({"lastname", "firstname", "username", "studentid"})

    def list_attempts(self, entries: list[ArchiveEntry], context: DownloadContext) -> list[Attempt]:
        grouped = defaultdict(list)
        unmatched = {}
        for entry in entries:
            if match := PATH_PATTERN.match(entry.path):
                timestamp = f"{match['day']} {match['hour'].replace('-', ':')}"
                grouped[match["head"], timestamp].append((match["file"], entry))
            else:
                unmatched[entry.path] = entry

        texts = {key: _read_receipt(files) for key, files in grouped.items()}
        people = {
            head: person
            for (head, _), text in texts.items()
            if (person := PERSON_PATTERN.match(text.partition("\n")[0][:500]))
        }
        title = _find_title([head for head, _ in grouped], people)
        attempts = []
        for (head, timestamp), files in grouped.items():
            originals = {
                m["stored"]: m["original"] for m in FILE_PATTERN.finditer(texts[head, timestamp])
            }
            named_files = [(originals.get(entry.path, name), entry) for name, entry in files]
            named_files += [
                (name, unmatched[path]) for path, name in originals.items() if path in unmatched
            ]
            name = people[head]["name"] if head in people else ""
            metadata = AttemptMetadata(
                self.name, (head.removeprefix(title),), name, parse_time(timestamp)
            )
            submitted_files = [(name or ".receipt.txt", entry) for name, entry in named_files]
            attempts.append(Attempt(metadata, int(re.sub(r"\D", "", timestamp)), submitted_files))
        return attempts

    def is_gradebook_header(self, headings: list[str]) -> bool:
        return "username" in headings and any(map(COLUMN_PATTERN.fullmatch, headings))

    def validate_column(self, table: Table, column: Column) -> None:
        if column.display.casefold() in NON_POINT_DISPLAYS:
            raise table.create_error(
                table.header,
                f"{column.title!r} is shown as {column.display}, not as points. "
                "Set its display to Score in Blackboard, and download the gradebook again.",
            )


def _read_receipt(files: list[tuple[str | None, ArchiveEntry]]) -> str:
    for name, entry in files:
        if name is None and not entry.rejection and entry.size < MAX_RECEIPT_BYTES:
            return entry.read().decode("utf-8", "replace")
    return ""


def _find_title(heads: list[str], people: dict[str, re.Match[str]]) -> str:
    """Return the prefix before every username. Both may hold underscores: a receipt decides."""
    for head, person in people.items():
        if head.endswith(f"_{person['username']}"):
            return head.removesuffix(person["username"])
    return find_common_prefix(heads, "_")
