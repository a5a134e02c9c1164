"""What a download says about one submission."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Self

from hatmatrix.course.student_ids import unescape_id
from hatmatrix.lms.archive import ArchiveEntry

DIRECTORY_KIND = "Folder"  # the stored `kind` of anything that is not an LMS's download


@dataclass(frozen=True)
class AttemptMetadata:
    kind: str  # the `name` of an Lms
    ids: tuple[str, ...]  # as the LMS writes them; the first names the student's directory
    name: str = ""
    time: datetime | None = None  # if naive, in the course's timezone
    late: bool | None = None  # the LMS's own flag, where it has one
    due: datetime | None = None  # the LMS's own due date for this student, where it gives one
    feedback_prefix: str = ""  # how a path in the LMS's feedback upload must begin

    @classmethod
    def from_directory(cls, student: str, time: datetime | None = None) -> Self:
        """Return the metadata of work that only its directory name, `student`, identifies."""
        return cls(DIRECTORY_KIND, (unescape_id(student),), time=time)

    @property
    def is_ambiguous(self) -> bool:
        """Whether there are several possible authors, so that `ids` must match nobody."""
        return False


@dataclass
class Attempt:
    metadata: AttemptMetadata
    order: float  # greater for a later attempt; comparable only within one kind of download
    files: list[tuple[str, ArchiveEntry]] = field(default_factory=list)  # by submitted name
