"""The schema of checks.json: the released file that the self-check reads."""

import json
from pathlib import Path
from typing import Any, NotRequired, TypedDict

import msgspec

VERSION = 2  # version 1 has no "version" field


class QuestionEntry(TypedDict):
    """One question. Only an open question has the optional fields."""

    name: str
    form: dict[str, Any] | None  # the kind and its fields; None for a written question
    section: str | None
    references: NotRequired[list[Any]]
    carried: NotRequired[list[Any]]
    mistakes: NotRequired[list[tuple[Any, str | None, str]]]  # value, label, hint
    partial_credit: NotRequired[bool]


class Checks(TypedDict):
    version: NotRequired[int]
    assignment: str
    questions: list[QuestionEntry]
    files: NotRequired[list[str]]  # the released support files
    notebooks: NotRequired[dict[str, dict[str, Any]]]  # the released notebooks, by name


class Header(TypedDict):
    """The fields that every version has."""

    version: NotRequired[int]
    assignment: str


class NewerChecksError(Exception):
    """The file's version is above VERSION. The message is for the student."""

    def __init__(self, assignment: str, version: int) -> None:
        super().__init__(
            f"The checks.json of {assignment} has format version {version}, and this hatmatrix "
            f"reads up to {VERSION}. Install the latest hatmatrix from your course."
        )
        self.assignment = assignment


def encode_checks(checks: Checks) -> bytes:
    """Return the deterministic contents of the file, with the current version."""
    text = json.dumps(checks | {"version": VERSION}, sort_keys=True, separators=(",", ":"))
    return (text + "\n").encode()


def read_checks(path: Path) -> Checks | None:
    """Decode `path`. Return None if it is missing or invalid; raise NewerChecksError if newer."""
    try:
        data = path.read_bytes()
        header = msgspec.json.decode(data, type=Header)
        if header.get("version", 1) > VERSION:
            raise NewerChecksError(header["assignment"], header["version"])
        return msgspec.json.decode(data, type=Checks)
    except OSError, msgspec.DecodeError:
        return None
