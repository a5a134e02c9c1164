"""The files that `nbgrader release_feedback` reads beside each feedback page."""

import secrets
from collections.abc import Iterable
from pathlib import Path

from hatmatrix.course.layout import Course
from hatmatrix.storage import write_atomically
from hatmatrix.submissions.extraction import SECRET_FILE, TIMESTAMP_FILE
from hatmatrix.submissions.index import get_renamed_notebooks


def write_exchange_files(
    course: Course, assignment_id: str, students: Iterable[str], notebooks: Iterable[str]
) -> None:
    """Write the files for `students`' pages of `notebooks`, if the exchange was used."""
    directories = (
        course.get_submission_directory(s, assignment_id)
        for s in course.list_students(assignment_id)
    )
    if not any((directory / SECRET_FILE).is_file() for directory in directories):
        return
    pages = {f"{notebook}.html" for notebook in notebooks}
    for student in students:
        source = course.get_submission_directory(student, assignment_id)
        destination = course.get_feedback_directory(student, assignment_id)
        # release_feedback aborts at the first missing secret. Nobody can fetch a random one.
        secret = _read_ascii(source / SECRET_FILE) or secrets.token_hex().encode()
        write_atomically(destination / SECRET_FILE, secret)
        write_atomically(destination / TIMESTAMP_FILE, _read_ascii(source / TIMESTAMP_FILE))

        # release_feedback releases every HTML file here, including stale and copied ones.
        for path in destination.glob("*.html"):
            if path.name not in pages:
                path.unlink()
        # fetch_feedback looks a page up by the notebook's name as it was submitted.
        for name, submitted_name in get_renamed_notebooks(course, assignment_id, student).items():
            page = destination / f"{Path(name).stem}.html"
            alias = destination / f"{Path(submitted_name).stem}.html"
            if alias.name not in pages and page.is_file():
                write_atomically(alias, page.read_bytes())


def _read_ascii(path: Path) -> bytes:
    """Empty unless `path` is a regular file of ASCII text."""
    data = path.read_bytes() if path.is_file() and not path.is_symlink() else b""
    return data if data.isascii() else b""
