"""The result of scoring one answer."""

from dataclasses import dataclass
from typing import Literal

Status = Literal["correct", "followed_through", "wrong", "malformed", "unanswered"]


@dataclass(frozen=True)
class Verdict:
    credit: float  # the share of the question's points, from 0 to 1
    status: Status
    message: str  # for the student: at most one hint, and never a closed value
    mistake: str | None = None  # a known mistake's label, for the class report
    section: str | None = None  # where the book teaches it
    given: str = ""
    expected: str = ""  # for students' eyes only once the instructor publishes the answers


def sanitize_line(text: str, limit: int = 200) -> str:
    """Return `text` as one line of at most `limit` printable characters."""
    line = "".join(letter if letter.isprintable() else " " for letter in text[:limit])
    return line + "…" if len(text) > limit else line
