"""Gradescope: `submission_<id>/` directories, and a YAML file of their authors."""

import re
from collections import defaultdict
from typing import Any

lazy import yaml

from hatmatrix.course.times import parse_time
from hatmatrix.errors import CourseError
from hatmatrix.lms.archive import ArchiveEntry
from hatmatrix.lms.attempt import Attempt, AttemptMetadata
from hatmatrix.lms.protocol import DownloadContext, Lms

METADATA_FILE = "submission_metadata.yml"
PATH_PATTERN = re.compile(r"(?P<directory>submission_(?P<number>\d+))(?:/(?P<file>.+)|\.pdf)$")


class Gradescope(Lms):
    name = "Gradescope"
    path_pattern = PATH_PATTERN
    index_file = METADATA_FILE

    def list_attempts(self, entries: list[ArchiveEntry], context: DownloadContext) -> list[Attempt]:
        """Return an attempt for each member of each submission, so each gets the mark."""
        submissions = _read_metadata(entries)
        emails = defaultdict(set)
        for people, _ in submissions.values():
            for _, sid, email in people:
                emails[sid].add(email)

        files = defaultdict(list)
        for entry in entries:
            if match := PATH_PATTERN.match(entry.path):
                files[match["directory"]].append((match["file"] or entry.path, entry))
        attempts = []
        for directory, submitted_files in files.items():
            people, created = submissions.get(directory, ([], ""))
            for name, sid, email in people:
                # Students type their own SID, so one that two of them claim identifies neither.
                if ids := tuple(filter(None, [sid if len(emails[sid]) == 1 else "", email])):
                    metadata = AttemptMetadata(self.name, ids, name, parse_time(created))
                    attempts.append(
                        Attempt(metadata, int(directory.partition("_")[2]), submitted_files)
                    )
        return attempts


def _read_metadata(entries: list[ArchiveEntry]) -> dict[str, tuple[list[tuple[str, ...]], str]]:
    """Return each submission's people (name, SID, email) and time."""
    remedy = "Export the submissions from Gradescope again."
    entry = next((e for e in entries if e.path == METADATA_FILE and not e.rejection), None)
    if entry is None:
        raise CourseError(
            f"The download has no usable {METADATA_FILE} to name the students. {remedy}"
        )
    try:
        # The base loader builds only strings, lists and dicts: an SID keeps its leading zeros.
        loaded = yaml.load(entry.read(), getattr(yaml, "CBaseLoader", yaml.BaseLoader))
        return {
            directory.removesuffix(".pdf"): (
                [_parse_person(person) for person in fields[":submitters"]],
                str(fields.get(":created_at", "")),
            )
            for directory, fields in loaded.items()
        }
    except (yaml.YAMLError, AttributeError, KeyError, TypeError) as error:
        raise CourseError(f"{METADATA_FILE} is damaged ({error}). {remedy}") from error


def _parse_person(fields: dict[str, Any]) -> tuple[str, ...]:
    values = (fields.get(key, "").strip() for key in (":name", ":sid", ":email"))
    return tuple("" if value in ("~", "null") else value for value in values)
