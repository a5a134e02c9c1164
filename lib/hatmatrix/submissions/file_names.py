"""Portable, distinct names for submitted files."""

from collections.abc import Iterable
from pathlib import PurePosixPath

from pathvalidate import FileNameSanitizer
from pathvalidate.handler import ReservedNameHandler

MAX_NAME_BYTES = 200
MAX_DIRECTORY_DEPTH = 12
# A name such as aux.csv is kept, since the student's code opens the file by it.
SANITIZER = FileNameSanitizer(platform="universal", reserved_name_handler=ReservedNameHandler.as_is)


def sanitize_file_names[T](files: Iterable[tuple[str, T]]) -> dict[str, T]:
    """Return the contents in `files` by sanitized path. No two collide, even ignoring case."""
    by_path: dict[str, T] = {}
    used_paths: set[str] = set()
    directories: set[str] = set()
    for name, content in files:
        path = ""
        *parents, file_name = map(_sanitize_part, name.split("/"))
        for part in parents[-MAX_DIRECTORY_DEPTH:]:
            while (path + part).casefold() in used_paths:
                part += "_"
            directories.add((path + part).casefold())
            path += f"{part}/"
        stem, suffix, copy_number = (
            PurePosixPath(file_name).stem,
            PurePosixPath(file_name).suffix,
            1,
        )
        while (key := (path + file_name).casefold()) in used_paths or key in directories:
            copy_number += 1
            file_name = f"{stem} ({copy_number}){suffix}"
        used_paths.add(key)
        by_path[path + file_name] = content
    return by_path


def _sanitize_part(part: str) -> str:
    tail = part.encode(errors="replace")[-MAX_NAME_BYTES:].decode(errors="ignore")  # has the suffix
    sanitized = str(SANITIZER.sanitize(tail, replacement_text="_"))
    return sanitized if sanitized.strip(".") else "_"
