"""Listing the files of an untrusted zip or directory."""

import os
import re
import stat
import unicodedata
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import BinaryIO
from zipfile import BadZipFile, ZipFile, ZipInfo

from hatmatrix.lms.reason_codes import LmsCode
from hatmatrix.reasons import Reason

MB = 10**6
MAX_FILE_BYTES = 100 * MB
MAX_ATTEMPT_BYTES = 250 * MB
MAX_ATTEMPT_FILES = 2_000
MAX_DOWNLOAD_BYTES = 20_000 * MB
MAX_DOWNLOAD_FILES = 200_000

IGNORED_NAMES = {"__macosx", "__pycache__", "thumbs.db", "desktop.ini"}
LINK = LmsCode.NOT_A_REGULAR_FILE()
PATH_TRAVERSAL = LmsCode.PATH_TRAVERSAL()
UTF8_FLAG = 0x800


@dataclass(frozen=True)
class ArchiveEntry:
    path: str  # relative, with forward slashes
    size: int
    modified: float
    read: Callable[[], bytes]
    crc: int | None = None  # a zip has it without reading
    fault: Reason | None = None
    location: Path | None = None  # on disk, where its name may be spelt another way

    @property
    def rejection(self) -> Reason | None:
        """The reason that this entry must not be read, or None."""
        if self.fault is None and self.size > MAX_FILE_BYTES:
            return LmsCode.FILE_TOO_LARGE(max_megabytes=MAX_FILE_BYTES // MB)
        return self.fault

    def compute_checksum(self) -> int:
        return zlib.crc32(self.read()) if self.crc is None else self.crc


def is_ignored(part: str) -> bool:
    """Return whether the path component `part` is hidden, a cache or system metadata."""
    return part.startswith(".") or part.casefold() in IGNORED_NAMES


def list_zip_entries(file: BinaryIO) -> Iterator[ArchiveEntry]:
    """Yield the entries of `file` that are not ignored. Listing or reading may raise BadZipFile."""
    try:
        archive = ZipFile(file)
    except Exception as error:  # zipfile has no common base class for corrupt input
        raise BadZipFile(error) from error
    for info in archive.infolist():
        name = _decode_name(info)
        parts = [part for part in name.split("/") if part not in ("", ".")]
        if ".." in parts or re.match(r"/|[A-Za-z]:/", name):
            yield ArchiveEntry(name, 0, 0, bytes, fault=PATH_TRAVERSAL)
        elif parts and not name.endswith("/") and not any(map(is_ignored, parts)):
            fault = LINK if stat.S_ISLNK(info.external_attr >> 16) else None
            read = partial(_decompress_entry, archive, info)
            yield ArchiveEntry(
                "/".join(parts), info.file_size, _get_modified_time(info), read, info.CRC, fault
            )


def _decode_name(info: ZipInfo) -> str:
    name = info.filename
    if not info.flag_bits & UTF8_FLAG:  # macOS and Java write UTF-8 without the flag
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return unicodedata.normalize("NFC", name).replace("\\", "/")


def _get_modified_time(info: ZipInfo) -> float:
    try:
        return datetime(*info.date_time).timestamp()
    except ValueError:
        return 0


def _decompress_entry(archive: ZipFile, info: ZipInfo) -> bytes:
    try:
        with archive.open(info) as file:
            return file.read(info.file_size + 1)  # bounded, in case the stated size is false
    except Exception as error:  # each decompressor raises its own type, such as ZstdError
        raise BadZipFile(error) from error


def list_directory_entries(directory: Path, prefix: str = "") -> Iterator[ArchiveEntry]:
    """Yield the files under `directory` that are not ignored, with `prefix` before each path."""
    for name in sorted(os.listdir(directory)):  # noqa: PTH208 (names sort faster than paths)
        if is_ignored(name):
            continue
        if (directory / name).is_dir() and not (directory / name).is_symlink():
            yield from list_directory_entries(
                directory / name, f"{prefix}{unicodedata.normalize('NFC', name)}/"
            )
        else:
            yield create_file_entry(directory / name, prefix)


def create_file_entry(path: Path, prefix: str = "") -> ArchiveEntry:
    """Return the entry for `path`, named `prefix` and its file name. Links are not followed."""
    status = path.lstat()
    fault = None if stat.S_ISREG(status.st_mode) else LINK
    name = prefix + unicodedata.normalize("NFC", path.name)
    return ArchiveEntry(name, status.st_size, status.st_mtime, path.read_bytes, None, fault, path)


def find_common_prefix(names: Iterable[str], separator: str) -> str:
    """Return the longest prefix of all `names` that ends in `separator`."""
    parts = zip(*(name.split(separator)[:-1] for name in names), strict=False)
    return "".join(part[0] + separator for part in takewhile(lambda p: len(set(p)) == 1, parts))
