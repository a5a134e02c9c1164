"""Students' ids: as directory names, and as they are compared between files."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import unquote

SCHOOL_SCOPE = "school"  # usernames, student numbers and email addresses

type IdKey = tuple[str, str]  # a scope, and a normalized id


@dataclass(frozen=True)
class IdScheme:
    """A system's own user numbers. The same number in another scope is a different person."""

    scope: str
    heading_pattern: str  # matches the heading of a roster column that holds these numbers
    is_default: bool = False  # whether an id of unspecified scope may be one of these
    id_prefix: str = ""  # lower-case text before the number that identifies the scope


def list_default_scopes(schemes: Iterable[IdScheme]) -> list[str]:
    """Return the scopes, among `schemes` and the school's, of an id of unspecified scope."""
    return [SCHOOL_SCOPE, *(scheme.scope for scheme in schemes if scheme.is_default)]


def escape_id(identifier: str, *, escape_letters: bool = False) -> str:
    """Return `identifier` with each character that is unsafe in a path, glob or URL as ~XX.

    `escape_letters` is for ids that differ only in case. The result names a stored directory,
    so the mapping must stay reversible and must never change.
    """
    unsafe = r"\D" if escape_letters else r"[^\w.@-]|^[.-]|\.\Z"
    return re.sub(unsafe, _escape_match, identifier)


def _escape_match(match: re.Match[str]) -> str:
    return "".join(f"~{byte:02X}" for byte in match[0].encode("utf-8", "surrogateescape"))


def unescape_id(student: str) -> str:
    """Return the id that `escape_id` maps to `student`."""
    return unquote(student.replace("~", "%"), errors="surrogateescape")


def normalize_id(identifier: str) -> str:
    """Return `identifier` casefolded, without a leading # or a spreadsheet's apostrophe."""
    return identifier.strip().lstrip("#'").casefold()


def build_id_keys(
    identifier: str, scopes: Iterable[str], schemes: Iterable[IdScheme] = ()
) -> set[IdKey]:
    """Return the key of `identifier` in each of `scopes`, or in the scheme whose prefix it has.

    Spreadsheets convert 00123 to 123 or 123.0, so those have equal keys.
    """
    text = normalize_id(identifier)
    for scheme in schemes:
        number = text.removeprefix(scheme.id_prefix)
        if number != text and number.isdecimal():
            text, scopes = number, [scheme.scope]
    if match := re.fullmatch(r"(\d+)([.,]0)?", text):
        text = match[1].lstrip("0") or "0"
    return {(scope, text) for scope in scopes} if text not in ("", "-", "n/a") else set()


def split_name(name: str) -> list[str]:
    """Return the words of `name`, without case, accents or punctuation."""
    letters = unicodedata.normalize("NFKD", name).casefold()
    return re.findall(r"[^\W_]+", re.sub(r"[\u0300-\u036f'’]", "", letters))


def normalize_group_name(name: str) -> str:
    """Normalize `name` without HTML entities, which a download may hold as in `A amp; B`."""
    return normalize_name(re.sub(r"(amp|lt|gt|quot|apos|#0?39|#x27);", "", name))


def normalize_name(name: str) -> str:
    """Return the letters and digits of `name`, without case or accents."""
    return "".join(split_name(name))
