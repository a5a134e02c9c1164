"""The stored format of `.attempts/ledger.json`, which lists one student's attempts."""

import json
from datetime import datetime
from pathlib import Path

import msgspec
from msgspec import Struct, field

from hatmatrix.errors import CourseError
from hatmatrix.lms.attempt import AttemptMetadata
from hatmatrix.reasons import Reason, StoredCode
from hatmatrix.submissions.extraction import ATTEMPT_TOO_LARGE
from hatmatrix.submissions.reason_codes import SubmissionCode

VERSION = 2  # version 1 has a sentence in place of each unplaced file's reason

# These two withhold a total, so they must keep their meaning.
VERSION_1_REASONS = {
    "the zip is damaged or needs a password": SubmissionCode.CORRUPT_ZIP(),
    "one attempt may hold 2,000 files and 250 MB, unpacked, in zips 3 deep": ATTEMPT_TOO_LARGE,
}


class StoredMetadata(Struct):
    kind: str = field(name="kind")
    ids: tuple[str, ...] = field(name="ids")
    name: str = field(name="name")
    time: datetime | None = field(name="time")
    late: bool | None = field(name="late")
    due: datetime | None = field(name="due")
    feedback_prefix: str = field(name="feedback")


class StoredAttempt(Struct):
    stored_metadata: StoredMetadata = field(name="receipt")
    order: int | float = field(name="order")
    digest: str = field(name="digest")  # of the files; it names their directory

    @classmethod
    def create(cls, metadata: AttemptMetadata, order: float, digest: str) -> StoredAttempt:
        return cls(StoredMetadata(**vars(metadata)), order, digest)

    @property
    def metadata(self) -> AttemptMetadata:
        return AttemptMetadata(**msgspec.structs.asdict(self.stored_metadata))

    def set_metadata(self, metadata: AttemptMetadata) -> None:
        self.stored_metadata = StoredMetadata(**vars(metadata))


class Ledger(Struct):
    version: int = field(name="version")
    attempts: list[StoredAttempt] = field(name="attempts")  # the last one is graded
    extracted_digest: str = field(name="placed")  # of the files to grade, when last written
    renamed: dict[str, str] = field(name="renamed")  # {expected notebook name: submitted name}
    unplaced: list[tuple[str, Reason]] = field(name="unplaced")


def read_ledger(path: Path) -> Ledger:
    """Decode `path`, migrating version 1. A missing file gives an empty ledger."""
    try:
        fields = json.loads(path.read_bytes())  # unlike msgspec, accepts surrogates in file names
        if fields["version"] > VERSION:
            raise CourseError(
                f"{path} has format version {fields['version']}, and this hatmatrix reads up to "
                f"{VERSION}. Upgrade hatmatrix."
            )
        if fields["version"] == 1:
            fields["unplaced"] = [
                (name, VERSION_1_REASONS.get(text) or StoredCode.SENTENCE(text=text))
                for name, text in fields["unplaced"]
            ]
        return msgspec.convert(fields | {"version": VERSION}, Ledger)
    except FileNotFoundError:
        return Ledger(VERSION, [], "", {}, [])
    except (ValueError, KeyError, TypeError, msgspec.ValidationError) as error:
        raise CourseError(
            f"{path} is damaged. Delete it, and collect the download again."
        ) from error


def encode_ledger(ledger: Ledger) -> bytes:
    return json.dumps(msgspec.to_builtins(ledger)).encode()
