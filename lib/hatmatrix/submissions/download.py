"""Opening a download, and splitting it into attempts."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from io import BytesIO
from itertools import islice
from pathlib import Path
from zipfile import BadZipFile

from hatmatrix.errors import CourseError
from hatmatrix.lms import archive, directory
from hatmatrix.lms.archive import ArchiveEntry
from hatmatrix.lms.attempt import Attempt
from hatmatrix.lms.protocol import DownloadContext, Lms
from hatmatrix.lms.registry import PLAIN_DIRECTORY, detect_download_lms
from hatmatrix.submissions.extraction import UnplacedFiles
from hatmatrix.submissions.reason_codes import SubmissionCode


@dataclass(frozen=True)
class Download:
    lms: Lms
    attempts: list[Attempt]
    unplaced: UnplacedFiles


@contextmanager
def open_entries(source: Path) -> Iterator[list[ArchiveEntry]]:
    """Yield the files of the directory, zip or notebook `source`, readable within the block."""
    with ExitStack() as stack:
        if source.is_dir():
            entries = _enforce_limits(source, archive.list_directory_entries(source))
        elif not source.exists():
            raise CourseError(f"{source} does not exist. Name the LMS's zip, or a directory.")
        elif source.suffix.lower() == ".ipynb":
            entries = [archive.create_file_entry(source)]
        else:
            file = stack.enter_context(source.open("rb"))
            entries = _enforce_limits(source, archive.list_zip_entries(file))
        if len(entries) == 1 and not entries[0].rejection and entries[0].path.endswith(".zip"):
            entries = _list_nested_download(source, entries[0]) or entries
        yield entries


def read_download(
    entries: list[ArchiveEntry], source: Path, context: DownloadContext, other_ids: set[str]
) -> Download:
    """Group the `entries` of `source` into attempts. `other_ids` name the other assignments."""
    unplaced = [(e.path, archive.PATH_TRAVERSAL) for e in entries if _is_outside(e)]
    entries = [entry for entry in entries if not _is_outside(entry)]
    if (lms := detect_download_lms(inner := _strip_wrappers(entries))) is not PLAIN_DIRECTORY:
        entries = inner
    else:
        names = {context.assignment_id, *context.notebook_names, *other_ids}
        while (root := _find_single_root(entries)) and directory.is_wrapper(
            [entry.path for entry in _strip_root(entries)], names, root == source.stem
        ):
            entries = _strip_root(entries)
        entries = [e for e in entries if not other_ids & set(e.path.split("/")[1:-1][:1])]

    attempts = lms.list_attempts(entries, context)
    used_paths = {lms.index_file, *(entry.path for a in attempts for _, entry in a.files)}
    no_author = SubmissionCode.NO_AUTHOR()
    unplaced += [(e.path, e.rejection or no_author) for e in entries if e.path not in used_paths]
    return Download(lms, attempts, unplaced)


def _enforce_limits(source: Path, iterator: Iterator[ArchiveEntry]) -> list[ArchiveEntry]:
    entries = list(islice(iterator, archive.MAX_DOWNLOAD_FILES + 1))
    size = sum(entry.size for entry in entries)
    if len(entries) > archive.MAX_DOWNLOAD_FILES or size > archive.MAX_DOWNLOAD_BYTES:
        raise CourseError(
            f"{source} holds more than {archive.MAX_DOWNLOAD_FILES:,} files or "
            f"{archive.MAX_DOWNLOAD_BYTES // archive.MB:,} MB. Download the class in parts."
        )
    return entries


def _list_nested_download(source: Path, entry: ArchiveEntry) -> list[ArchiveEntry]:
    """Return the files of the zip `entry`, if it is an LMS's download and not a submission."""
    try:
        inner = _enforce_limits(source, archive.list_zip_entries(BytesIO(entry.read())))
    except BadZipFile:
        return []
    return inner if _is_plain([entry]) and not _is_plain(_strip_wrappers(inner)) else []


def _is_outside(entry: ArchiveEntry) -> bool:
    return entry.fault == archive.PATH_TRAVERSAL


def _is_plain(entries: list[ArchiveEntry]) -> bool:
    return detect_download_lms(entries) is PLAIN_DIRECTORY


def _find_single_root(entries: list[ArchiveEntry]) -> str:
    """Return the directory that contains all `entries`; empty if there is none."""
    roots = {entry.path.partition("/")[0] if "/" in entry.path else "" for entry in entries}
    return roots.pop() if len(roots) == 1 else ""


def _strip_root(entries: list[ArchiveEntry]) -> list[ArchiveEntry]:
    return [replace(entry, path=entry.path.partition("/")[2]) for entry in entries]


def _strip_wrappers(entries: list[ArchiveEntry]) -> list[ArchiveEntry]:
    while _is_plain(entries) and _find_single_root(entries):
        entries = _strip_root(entries)
    return entries
