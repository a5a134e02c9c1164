"""Where per-assignment state that cannot be recomputed is stored."""

from pathlib import Path

from hatmatrix.course.layout import Course

# Outside results/, which is disposable, and outside each submission directory, which
# `nbgrader collect --update` deletes.
STATE_DIRECTORY = ".hatmatrix"


def get_state_path(course: Course, assignment_id: str, name: str) -> Path:
    directory = course.root / course.directory.submitted_directory / STATE_DIRECTORY
    return directory / f"{assignment_id}.{name}.json"
