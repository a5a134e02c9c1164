"""Brightspace: `<user id>-<assignment id> - <name> - <time>`, as a directory or a prefix."""

import re

from hatmatrix.course.student_ids import IdScheme
from hatmatrix.course.times import parse_time
from hatmatrix.lms.archive import ArchiveEntry
from hatmatrix.lms.attempt import Attempt, AttemptMetadata
from hatmatrix.lms.protocol import DownloadContext, Lms

PATH_PATTERN = re.compile(
    r"(?P<prefix>(?P<user>\d+)-\d+ ?- (?P<name>[^/]+?) ?- "
    r"(?P<day>(?:(?! - )[^/]){0,20}?\d{4}(?:\W\d\d?\W\d\d?)?),? "
    r"(?P<hour>\d\d?)[:_]?(?P<minute>\d\d)(?P<meridiem>\s?[AaPp]\.?[Mm]\.?)?(?:/| - ))(?P<file>.+)"
)
COLUMN_PATTERN = re.compile(
    r"(?P<title>.+?) Points Grade(?: ?<(?:.*?Max ?Points: ?)?(?P<points>[^ >]*).*>)?", re.I
)


class Brightspace(Lms):
    name = "Brightspace"
    path_pattern = PATH_PATTERN
    index_file = "index.html"
    id_scheme = IdScheme(name, "brightspace|d2l")
    is_matched_by_name = True
    column_pattern = COLUMN_PATTERN
    identity_headings = frozenset({"orgdefinedid", "username", "endoflineindicator"})
    requires_max_points = False  # its own import template has no maximum

    def list_attempts(self, entries: list[ArchiveEntry], context: DownloadContext) -> list[Attempt]:
        attempts: dict[str, Attempt] = {}
        for entry in entries:
            if match := PATH_PATTERN.match(entry.path):
                if (prefix := match["prefix"]) not in attempts:
                    meridiem = (match["meridiem"] or "").replace(".", "").strip()
                    time = parse_time(
                        f"{match['day']} {match['hour']}:{match['minute']} {meridiem}"
                    )
                    metadata = AttemptMetadata(
                        self.name, (match["user"],), match["name"], time, feedback_prefix=prefix
                    )
                    attempts[prefix] = Attempt(
                        metadata, time.timestamp() if time else entry.modified
                    )
                attempts[prefix].files.append((match["file"], entry))
        return list(attempts.values())

    def is_gradebook_header(self, headings: list[str]) -> bool:
        return "end-of-line indicator" in headings or any(map(COLUMN_PATTERN.fullmatch, headings))
