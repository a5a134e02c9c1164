"""From the submitted files to the files to grade, as pure functions."""

import re
from collections import deque
from collections.abc import Callable
from io import BytesIO
from pathlib import PurePosixPath
from zipfile import BadZipFile

from hatmatrix.lms import archive
from hatmatrix.reasons import Reason
from hatmatrix.submissions.file_names import sanitize_file_names
from hatmatrix.submissions.reason_codes import SubmissionCode

type Files = dict[str, bytes]
type NotebookMapper = Callable[[Files], dict[str, str]]  # returns {expected name: submitted name}
type UnplacedFiles = list[tuple[str, Reason]]  # a path, and why it is not graded

TIMESTAMP_FILE = "timestamp.txt"  # nbgrader's record of the time, in UTC
SECRET_FILE = "submission_secret.txt"  # the exchange derives the feedback's file name from it
MAX_ZIP_DEPTH = 3
ATTEMPT_TOO_LARGE = SubmissionCode.ATTEMPT_TOO_LARGE(
    max_files=archive.MAX_ATTEMPT_FILES,
    max_megabytes=archive.MAX_ATTEMPT_BYTES // archive.MB,
    max_depth=MAX_ZIP_DEPTH,
)


def extract_files(
    submitted_files: Files, map_notebooks: NotebookMapper
) -> tuple[Files, dict[str, str], UnplacedFiles]:
    """Return the files to grade, the renamed notebooks and the unplaced `submitted_files`."""
    files, unplaced = _unpack_zips(submitted_files)
    notebook_names = map_notebooks(files)
    notebooks = {expected: files[name] for expected, name in notebook_names.items()}
    other_files = {
        name: data for name, data in files.items() if name not in notebook_names.values()
    }

    # The notebooks move to the top, and their data must stay where their code looks for it.
    anchors = notebook_names.values() or [n for n in files if n.lower().endswith(".ipynb")]
    base_directory = archive.find_common_prefix(anchors, "/")
    # The exchange's files keep their names even if the notebook's directory has files so named.
    ordered_names = sorted(
        other_files,
        key=lambda name: (
            name not in (TIMESTAMP_FILE, SECRET_FILE),
            not name.startswith(base_directory),
        ),
    )
    code = b"".join(notebooks.values())
    moved = [
        (_find_referenced_name(n.removeprefix(base_directory), code), other_files[n])
        for n in ordered_names
    ]
    renamed = {
        r: name for r, name in notebook_names.items() if name.removeprefix(base_directory) != r
    }
    return sanitize_file_names([*notebooks.items(), *moved]), renamed, unplaced


def _unpack_zips(submitted_files: Files) -> tuple[Files, UnplacedFiles]:
    """Replace each zip with its contents. A zip that cannot be opened is kept."""
    queue = deque(
        (name, data, 0) for name, data in submitted_files.items() if not archive.is_ignored(name)
    )
    count, size = len(queue), sum(map(len, submitted_files.values()))
    files, unplaced = [], []
    while queue:
        name, data, depth = queue.popleft()
        if name.lower().endswith(".zip"):
            try:
                entries = list(archive.list_zip_entries(BytesIO(data)))
                accepted = [entry for entry in entries if not entry.rejection]
                new_totals = count + len(accepted), size + sum(entry.size for entry in accepted)
                if depth < MAX_ZIP_DEPTH and is_within_limits(*new_totals):
                    count, size = new_totals
                    directory = name[: name.rfind("/") + 1]
                    queue += [(directory + e.path, e.read(), depth + 1) for e in accepted]
                    unplaced += [(f"{name}/{e.path}", e.rejection) for e in entries if e.rejection]
                    continue
                unplaced.append((name, ATTEMPT_TOO_LARGE))
            except BadZipFile:
                unplaced.append((name, SubmissionCode.CORRUPT_ZIP()))
        files.append((name, data))
    return sanitize_file_names(files), unplaced


def is_within_limits(count: int, size: int) -> bool:
    """Return whether one attempt may hold `count` files of `size` bytes in total."""
    return count <= archive.MAX_ATTEMPT_FILES and size <= archive.MAX_ATTEMPT_BYTES


def strip_copy_number(name: str) -> str:
    """Return `name` without the copy suffix of an LMS (`-1`, `-<uuid>`) or a browser (` (1)`)."""
    return re.sub(r"( \(\d+\)|-\d|-[0-9a-f]{8}-[0-9a-f-]{27})(?=\.\w+$)", "", name)


def _find_referenced_name(name: str, code: bytes) -> str:
    for original in (name, strip_copy_number(name)):
        if PurePosixPath(original).name.encode() in code and not name.endswith(".ipynb"):
            return original
    return name
