"""Canvas file names that have more than one parse.

A name may end in `_<digits>` and a file name may start with `<digits>_`, so the user id of
`team_103_101_9001_hw1.ipynb` is either 103 or 101.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from hatmatrix.course.roster import People
from hatmatrix.course.student_ids import IdScheme, build_id_keys, normalize_name
from hatmatrix.lms.attempt import AttemptMetadata

ID_SCHEME = IdScheme("Canvas", "canvas", is_default=True)
PATH_PATTERN = re.compile(
    r"(?P<prefix>(?:(?P<name>[^/]*?)_)??(?P<late>LATE_|(?<=_)late_)?"
    r"(?P<user>anon_[A-Za-z0-9]{5}|(?<=_)\d+)_(?:(?P<upload>\d+)_|(?=(?:text|link)\.html$)))"
    r"(?P<file>[^/]+)$"
)
NEXT_NUMBER = re.compile(r"(?:(?P<upload>\d+)_|(?=(?:text|link)\.html$))(?P<file>.+)")


@dataclass(frozen=True)
class Parse:
    name: str
    user: str
    upload: str  # the file id; empty for a text entry
    late: bool
    prefix: str
    file: str

    @property
    def author(self) -> tuple[str, str]:
        return self.name, self.user

    @property
    def is_plausible(self) -> bool:
        """Canvas has more files than users, so a new file's id is normally the greater."""
        return not (self.upload and self.user.isdigit()) or int(self.upload) > int(self.user)


@dataclass(frozen=True)
class AmbiguousAttemptMetadata(AttemptMetadata):
    """Its `ids` only name a directory, and match nobody. It is derived, never stored."""

    parses: tuple[Parse, ...] = ()

    @property
    def is_ambiguous(self) -> bool:
        return True


def parse_file_name(path: str) -> list[Parse]:
    """Return every parse of `path`, shortest name first.

    Canvas removes `_<digits>_` from inside a name.
    """
    if not (match := PATH_PATTERN.match(path)):
        return []
    name, upload, late = match["name"] or "", match["upload"] or "", bool(match["late"])
    parses = [last := Parse(name, match["user"], upload, late, match["prefix"], match["file"])]
    if late or not last.user.isdigit():
        return parses
    while last.upload and (rest := NEXT_NUMBER.fullmatch(last.file)):
        name, prefix = f"{last.name}_{last.user}", path.removesuffix(rest["file"])
        last = Parse(name, last.upload, rest["upload"] or "", False, prefix, rest["file"])
        parses.append(last)
    return parses


def reparse_metadata(metadata: AttemptMetadata, file_names: Iterable[str]) -> AttemptMetadata:
    """Derive the author from `file_names`, whichever parse `metadata` was stored with."""
    prefix = metadata.feedback_prefix or f"{metadata.name}_{metadata.ids[0]}_"
    by_file = [parse_file_name(prefix + name) for name in file_names] or [[]]
    parses = [
        parse
        for parse in by_file[0]
        if all(parse.author in {other.author for other in others} for others in by_file)
    ]
    if len(parses) > 1:
        return AmbiguousAttemptMetadata(**vars(metadata), parses=tuple(parses))
    return replace(metadata, ids=(parses[0].user,), name=parses[0].name) if parses else metadata


def get_authors(metadata: AttemptMetadata) -> set[tuple[str, str]]:
    """Return the name and user id of each possible author of `metadata`."""
    if isinstance(metadata, AmbiguousAttemptMetadata):
        return {parse.author for parse in metadata.parses}
    return {(metadata.name, metadata.ids[0])}


def select_parse(parses: Sequence[Parse], lists: Sequence[People]) -> Parse | None:
    """Return the only one of `parses` that the rosters or gradebooks in `lists` support."""
    scores = {parse: _score_parse(parse, lists) for parse in parses}
    best = [parse for parse in parses if scores[parse] == max(scores.values())]
    if len(best) > 1:
        return None
    has_name_match, _ = scores[best[0]]
    return best[0] if has_name_match or best[0].is_plausible else None


def _score_parse(parse: Parse, lists: Sequence[People]) -> tuple[bool, bool]:
    """Return whether its name is a listed group's or its user's, and whether its user is listed."""
    keys = build_id_keys(parse.user, [ID_SCHEME.scope])
    users = [user for people in lists for user in people.find_by_keys(keys)]
    letters = sorted(normalize_name(parse.name))  # Canvas puts the surname first
    is_user_name = any(user.name and sorted(normalize_name(user.name)) == letters for user in users)
    return is_user_name or any(people.find_group(parse.name) for people in lists), bool(users)
