"""Whether students' copies still say what the source does."""

from hatmatrix.course.assignment import Assignment
from hatmatrix.notebook.cells import get_normalized_source, is_given, is_test
from hatmatrix.release.student_copy import build_student_copy


def require_current(assignment: Assignment) -> None:
    """Raise CourseError if the release is stale: a new key would mark old answers as wrong."""
    for name, master in assignment.masters.items():
        released = set(map(get_normalized_source, master["cells"]))
        given = filter(is_given, build_student_copy(assignment, name)["cells"])
        if any(get_normalized_source(cell) not in released for cell in given if not is_test(cell)):
            raise assignment.create_stale_release_error()
    released_paths = assignment.course.list_files(assignment.release_directory)
    for name, data in assignment.student_files.items():
        if name not in released_paths or released_paths[name].read_bytes() != data:
            raise assignment.create_stale_release_error()
