"""One student's directory in submitted/: the files to grade, and every attempt.

The write order makes any interruption safe. An attempt's files are stored first. Then the ledger
lists it as the current attempt, with `extracted_digest` empty. Only then do the files to grade
change, and `extracted_digest` is set last.
"""

import shutil
from contextlib import suppress
from datetime import UTC
from pathlib import Path

from hatmatrix import storage
from hatmatrix.course.times import parse_time
from hatmatrix.lms import archive
from hatmatrix.lms.archive import ArchiveEntry
from hatmatrix.lms.attempt import DIRECTORY_KIND, Attempt, AttemptMetadata
from hatmatrix.lms.protocol import Worksheet
from hatmatrix.lms.registry import get_lms
from hatmatrix.submissions import extraction
from hatmatrix.submissions.extraction import TIMESTAMP_FILE, NotebookMapper, UnplacedFiles
from hatmatrix.submissions.file_names import sanitize_file_names
from hatmatrix.submissions.ledger import StoredAttempt, encode_ledger, read_ledger
from hatmatrix.submissions.reason_codes import SubmissionCode

ATTEMPTS_DIRECTORY = ".attempts"


class AttemptStore:
    def __init__(self, directory: Path, student: str) -> None:
        self.directory, self.student = directory, student
        self._attempts_directory = directory / ATTEMPTS_DIRECTORY
        self._ledger_path = self._attempts_directory / "ledger.json"
        self.ledger = read_ledger(self._ledger_path)
        self._saved_data = encode_ledger(self.ledger)

    def find_lms_attempt(self) -> StoredAttempt | None:
        """Return the latest attempt that came from an LMS."""
        attempts = reversed(self.ledger.attempts)
        return next((a for a in attempts if a.stored_metadata.kind != DIRECTORY_KIND), None)

    def read_metadata(self) -> AttemptMetadata:
        """Return the current metadata. The instructor's replacement inherits the LMS's."""
        if attempt := self.find_lms_attempt():
            stored, directory = attempt.metadata, self._attempts_directory / attempt.digest
            return get_lms(stored).derive_metadata(stored, directory)
        try:
            time = parse_time((self.directory / TIMESTAMP_FILE).read_text().strip())
        except OSError, ValueError:
            time = None
        if time:
            time = time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
        return AttemptMetadata.from_directory(self.student, time)

    def add_attempt(self, attempt: Attempt) -> StoredAttempt:
        """Store `attempt`. It becomes current unless a later one of the same kind is stored."""
        files, metadata = partition_files(attempt.files)[0], attempt.metadata
        new = StoredAttempt.create(metadata, attempt.order, _compute_digest(files))
        same_kind = [a for a in self.ledger.attempts if a.metadata.kind == metadata.kind]
        latest = max(reversed(same_kind), key=lambda stored: stored.order, default=None)
        for stored in same_kind:
            # A download's own dates change each time, so they alone do not make a new attempt.
            is_undated = metadata.time is None and stored is latest
            if stored.digest == new.digest and (stored.order == new.order or is_undated):
                if new.order >= stored.order and not get_lms(metadata).has_worksheet:
                    stored.set_metadata(metadata)
                stored.order = max(stored.order, new.order)
                return stored
        self._store_files(files, new.digest)
        if latest and new.order < latest.order:
            self.ledger.attempts.insert(0, new)
        else:
            self.add_manual_changes()
            self.ledger.attempts.append(new)
            self.ledger.extracted_digest = ""
        return new

    def add_manual_changes(self) -> None:
        """Store the files to grade as the current attempt, if they were changed by hand."""
        ledger = self.ledger
        if (ledger.attempts and not ledger.extracted_digest) or not self.directory.is_dir():
            return  # any files are an interrupted extraction of an attempt that is stored
        files = self._list_files()
        if files and (digest := _compute_digest(files)) != ledger.extracted_digest:
            self._store_files(sanitize_file_names(files.items()), digest)
            metadata = AttemptMetadata.from_directory(self.student)
            ledger.attempts.append(StoredAttempt.create(metadata, 0, digest))
            ledger.extracted_digest = ""

    def extract_current_attempt(self, map_notebooks: NotebookMapper) -> None:
        """Replace the files to grade with the current attempt's, unless that is already done."""
        ledger = self.ledger
        if ledger.extracted_digest and not any(archive.list_directory_entries(self.directory)):
            ledger.extracted_digest = ""
        self._save_ledger()
        if ledger.extracted_digest or not ledger.attempts:
            return
        source = self._attempts_directory / ledger.attempts[-1].digest
        submitted = {entry.path: entry.read() for entry in archive.list_directory_entries(source)}
        files, ledger.renamed, ledger.unplaced = extraction.extract_files(submitted, map_notebooks)
        if self.find_lms_attempt():
            files.pop(TIMESTAMP_FILE, None)  # the time is the LMS's to state, not the student's
        for entry in list(archive.list_directory_entries(self.directory)):
            if entry.fault or not entry.rejection:  # an oversized file has no stored copy
                (entry.location or self.directory / entry.path).unlink()
        for directory in sorted(self.directory.glob("[!.]*/**"), reverse=True):
            with suppress(OSError):
                directory.rmdir()
        _write_files(self.directory, files)
        ledger.extracted_digest = self.compute_digest()
        self._save_ledger()

    def record_times(self, worksheet: Worksheet) -> None:
        """Record the time of the latest attempt from `worksheet`, unless that is out of date."""
        attempt = self.find_lms_attempt()
        if not attempt or not (dated := worksheet.add_times(attempt.metadata)) or not dated.time:
            return
        other_times = [a.metadata.time for a in self.ledger.attempts if a is not attempt]
        is_latest = all(dated.time > time for time in other_times if time)
        if is_latest and dated.time >= (attempt.metadata.time or dated.time):
            attempt.set_metadata(dated)
            self._save_ledger()

    def list_earlier_attempts(self, notebook_names: list[str]) -> UnplacedFiles:
        """Return the earlier attempts' directories, if the current one lacks a notebook."""
        missing = [name for name in notebook_names if not (self.directory / name).is_file()]
        attempts = self.ledger.attempts
        digests = {attempt.digest for attempt in attempts} - {attempts[-1].digest}
        reason = SubmissionCode.NOTEBOOK_IN_EARLIER_ATTEMPT(notebooks=missing)
        return [(str(self._attempts_directory / d), reason) for d in sorted(digests) if missing]

    def compute_digest(self) -> str:
        """Return the digest of the files to grade, as they are on disk now."""
        return _compute_digest(self._list_files())

    def _save_ledger(self) -> None:
        data = encode_ledger(self.ledger)
        if self.ledger.attempts and data != self._saved_data:
            storage.write_atomically(self._ledger_path, data)
            self._saved_data = data

    def _list_files(self) -> dict[str, ArchiveEntry]:
        entries = archive.list_directory_entries(self.directory)
        return {entry.path: entry for entry in entries if not entry.rejection}

    def _store_files(self, files: dict[str, ArchiveEntry], digest: str) -> None:
        directory = self._attempts_directory / digest
        if not directory.is_dir():
            contents = {name: entry.read() for name, entry in files.items()}
            partial = directory.with_suffix(".part")
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir(parents=True)
            _write_files(partial, contents)
            partial.rename(directory)


def partition_files(
    files: list[tuple[str, ArchiveEntry]],
) -> tuple[dict[str, ArchiveEntry], UnplacedFiles]:
    """Return the `files` that are within the limits, notebooks first, and the rejected ones."""
    accepted: list[tuple[str, ArchiveEntry]] = []
    rejected, size = [], 0
    for name, entry in sorted(files, key=lambda file: (not file[0].endswith(".ipynb"), file[0])):
        if entry.rejection or not extraction.is_within_limits(len(accepted) + 1, size + entry.size):
            rejected.append((entry.path, entry.rejection or extraction.ATTEMPT_TOO_LARGE))
        else:
            accepted.append((name, entry))
            size += entry.size
    return sanitize_file_names(accepted), rejected


def _compute_digest(files: dict[str, ArchiveEntry]) -> str:
    fields = sorted((name, entry.size, entry.compute_checksum()) for name, entry in files.items())
    return storage.compute_digest(fields)[:12]


def _write_files(directory: Path, files: dict[str, bytes]) -> None:
    for name, data in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(data)
