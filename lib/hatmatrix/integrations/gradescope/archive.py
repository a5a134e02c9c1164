"""What goes into the autograder's zip: two scripts, the wheel, and a course of one assignment."""

import sys
import tempfile
from importlib.metadata import distributions, version
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from hatmatrix.course.assignment import Assignment
from hatmatrix.course.layout import CONFIG_FILE
from hatmatrix.course.settings import KEY_FILE
from hatmatrix.errors import CourseError
from hatmatrix.notebook.cells import is_test
from hatmatrix.release.staleness import require_current
from hatmatrix.storage import replace_atomically
from hatmatrix.wheel_builder import write_wheel

SCRIPTS = ("setup.sh", "run_autograder")
DIRECTORY_SETTINGS = """
# The autograder's own directories, wherever the course keeps them.
c.CourseDirectory.root = ""
c.CourseDirectory.source_directory = "solutions"
c.CourseDirectory.release_directory = "assignments"
c.CourseDirectory.directory_structure = "{nbgrader_step}/{student_id}/{assignment_id}"
"""


def write_archive(assignment: Assignment, path: Path) -> None:
    members = {name: Path(__file__).with_name(name).read_bytes() for name in SCRIPTS}
    members |= _collect_course_files(assignment) | _collect_environment_files()
    try:
        with replace_atomically(path) as temporary_path, ZipFile(temporary_path, "w") as archive:
            for name, data in members.items():
                entry = ZipInfo(name)
                entry.external_attr = (0o100700 if name in SCRIPTS else 0o100600) << 16
                archive.writestr(entry, data, ZIP_DEFLATED)
    except OSError as error:
        raise CourseError(f"{path} cannot be written ({error.strerror}). Name another.") from error


def _collect_course_files(assignment: Assignment) -> dict[str, bytes]:
    course, name = assignment.course, assignment.id
    if not any(is_test(cell) for master in assignment.masters.values() for cell in master["cells"]):
        raise CourseError(f"{name} has no test cell, so an autograder would have nothing to score.")
    require_current(assignment)
    source = course.list_files(assignment.source_directory)
    requirements = source.get("requirements.txt")
    source = {file: path for file, path in source.items() if file not in assignment.unused_files}
    if assignment.key:
        source[KEY_FILE] = assignment.source_directory / KEY_FILE
    directories = {
        "solutions": source,
        "assignments": course.list_files(course.get_release_directory(name)),
    }
    members = {
        f"course/{directory}/{name}/{file}": path.read_bytes()
        for directory, files in directories.items()
        for file, path in files.items()
    }
    members[f"course/{CONFIG_FILE}"] = (
        course.root / CONFIG_FILE
    ).read_bytes() + DIRECTORY_SETTINGS.encode()
    members["requirements.txt"] = requirements.read_bytes() if requirements else b""
    return members


def _collect_environment_files() -> dict[str, bytes]:
    """This hatmatrix, and the versions of Python and the libraries that the course uses here."""
    names = {each.name.lower() for each in distributions()} - {"hatmatrix", "pip", "setuptools"}
    pins = [f"{name}=={version(name).partition('+')[0]}\n" for name in names]
    with tempfile.TemporaryDirectory() as directory:
        write_wheel(Path(directory))
        (wheel,) = Path(directory).iterdir()
        return {
            wheel.name: wheel.read_bytes(),
            "constraints.txt": "".join(sorted(pins)).encode(),
            "python-version": f"{sys.version_info.major}.{sys.version_info.minor}".encode(),
        }
