"""Directories of `<student>.ipynb`, of `<student>/`, or of nbgrader's `<student>/<assignment>/`."""

import re

from hatmatrix.lms.archive import ArchiveEntry
from hatmatrix.lms.attempt import DIRECTORY_KIND, Attempt, AttemptMetadata
from hatmatrix.lms.protocol import DownloadContext, Lms

# What students submit. Any other top-level file, such as a README or a data set, is nobody's.
SUBMISSION_PATTERN = re.compile(
    r"(?P<id>.+?)\.(ipynb(\.\w+)?|zip|pdf|html|docx|py)$", re.IGNORECASE
)


class PlainDirectory(Lms):
    """The fallback for a source that no LMS produced."""

    name = DIRECTORY_KIND
    path_pattern = SUBMISSION_PATTERN

    def list_attempts(self, entries: list[ArchiveEntry], context: DownloadContext) -> list[Attempt]:
        attempts: dict[str, Attempt] = {}
        for entry in entries:
            student, _, name = entry.path.partition("/")
            if not name:
                if not (match := SUBMISSION_PATTERN.match(entry.path)):
                    continue
                student, name = match["id"], entry.path
            attempt = attempts.setdefault(
                student, Attempt(AttemptMetadata(DIRECTORY_KIND, (student,)), 0)
            )
            attempt.order = max(attempt.order, entry.modified)
            attempt.files.append((name.removeprefix(f"{context.assignment_id}/"), entry))
        return list(attempts.values())


def is_wrapper(paths: list[str], course_names: set[str], has_source_name: bool) -> bool:
    """Return whether a single directory containing `paths` holds a class, not one submission.

    `course_names` are the assignments' ids and the notebooks' names.
    """
    top_names = {
        path.partition("/")[0] for path in paths if path.lower().endswith((".ipynb", ".zip"))
    }
    if top_names & course_names:
        return False
    is_nested = any(set(path.split("/")[1:2]) & course_names for path in paths)
    return len(top_names) > 1 or has_source_name or is_nested
