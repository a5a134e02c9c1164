"""Grouping the files of a Canvas download into attempts, and attempts into directories."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from hatmatrix.course.roster import People
from hatmatrix.lms.archive import ArchiveEntry
from hatmatrix.lms.attempt import Attempt, AttemptMetadata
from hatmatrix.lms.canvas.file_names import (
    AmbiguousAttemptMetadata,
    Parse,
    get_authors,
    parse_file_name,
    reparse_metadata,
    select_parse,
)

COPY_SUFFIX = re.compile(r"(-\d|-[0-9a-f]{8}-[0-9a-f-]{27})(?=\.\w+$)")


def group_attempts(
    entries: list[ArchiveEntry], notebooks: Sequence[str], lists: Sequence[People]
) -> list[Attempt]:
    """Return the attempts in `entries`. An author whom `lists` do not resolve is provisional."""
    parsed = [(parses, entry) for entry in entries if (parses := parse_file_name(entry.path))]
    known_authors = {parses[0].author for parses, _ in parsed if len(parses) == 1}
    uploads = defaultdict(list)
    for parses, entry in parsed:
        provisional = max(parses, key=lambda p: (p.author in known_authors, p.is_plausible))
        parse = (select_parse(parses, lists) if len(parses) > 1 else None) or provisional
        uploads[parse.author].append((int(parse.upload or 0), parse, entry))

    attempts = []
    for files in uploads.values():
        files.sort(key=lambda file: file[0])
        names = set(notebooks)
        if len(notebooks) == 1:  # so the student's own file name is unambiguous
            names |= {p.file for _, p, _ in files if p.file.endswith((".ipynb", ".zip"))}
        current: dict[str, tuple[str, ArchiveEntry]] = {}
        attempt = None
        for order, parse, entry in files:
            # Canvas numbers a file that is resubmitted: hw1-1.ipynb replaces hw1.ipynb.
            original = COPY_SUFFIX.sub("", parse.file)
            slot = original if original in names and parse.file not in notebooks else parse.file
            if slot == parse.file and slot in current and current[slot][0] != slot:
                # hw1.ipynb after hw1-1.ipynb is not that numbering, so both are kept.
                current[current[slot][0]] = current[slot]
            elif attempt and slot in current:
                attempts.append(attempt)
            current[slot] = (parse.file, entry)
            attempt = Attempt(_create_metadata(parse), order, list(current.values()))
        attempts += [attempt] if attempt else []
    return attempts


def assign_directories(
    attempts: list[Attempt], collected: list[tuple[str, AttemptMetadata]]
) -> None:
    """Set `ids` so that an ambiguous attempt shares a directory with no other author.

    `collected` pairs each existing directory's stored id with its derived metadata.
    """
    owners = list(collected)
    # Between downloads, an unambiguous id with a new name is a renamed student.
    collected_metadata = {metadata for _, metadata in collected}
    owners_by_author = {author: id for id, owner in owners for author in get_authors(owner)}
    derived = [(a, reparse_metadata(a.metadata, [name for name, _ in a.files])) for a in attempts]
    for attempt, metadata in sorted(
        derived, key=lambda pair: isinstance(pair[1], AmbiguousAttemptMetadata)
    ):
        authors, identifier = get_authors(metadata), attempt.metadata.ids[0]
        same_author = [owners_by_author[a] for a in sorted(authors) if a in owners_by_author]
        occupants = [owner for id, owner in owners if id == identifier]
        if same_author:
            identifier = same_author[0]
        elif any(
            owner not in collected_metadata
            or AmbiguousAttemptMetadata in (type(owner), type(metadata))
            for owner in occupants
        ):
            identifier = f"{identifier}-{metadata.name}"
        attempt.metadata = replace(attempt.metadata, ids=(identifier,))
        if not same_author:
            owners.append((identifier, metadata))
            owners_by_author |= dict.fromkeys(authors, identifier)


def _create_metadata(parse: Parse) -> AttemptMetadata:
    feedback = parse.prefix if parse.upload else ""
    return AttemptMetadata(
        "Canvas", (parse.user,), parse.name, late=parse.late, feedback_prefix=feedback
    )
