"""The manifest: which files beside the source notebooks go to students and to grading kernels.

`release` determines it, and stores it in the source directory for `grade` to read.
"""

import re
from collections.abc import Collection, Mapping
from pathlib import Path

from msgspec import field

from hatmatrix.errors import CourseError
from hatmatrix.storage import Versioned, read_state, write_state

MANIFEST_FILE = "release-manifest.json"
SECRET = re.compile(
    rb"BEGIN (SOLUTION|HIDDEN TESTS)|hatmatrix\.checking\.(key|personal)|```\{answer\}"
)


class Manifest(Versioned):
    student_files: list[str] = field(name="student_files", default_factory=list)
    # Copied to grading kernels only.
    grader_files: list[str] = field(name="grader_files", default_factory=list)
    # Written by the solution, so never copied.
    output_files: list[str] = field(name="output_files", default_factory=list)
    # Expanded tests, by cell digest.
    autotests: dict[str, str] = field(name="autotests", default_factory=dict)


def read_manifest(source_directory: Path) -> Manifest | None:
    path = source_directory / MANIFEST_FILE
    return read_state(path, Manifest) if path.exists() else None


def write_manifest(source_directory: Path, manifest: Manifest) -> None:
    path = source_directory / MANIFEST_FILE
    if manifest != Manifest() or path.exists():
        write_state(path, manifest)


def read_materials(paths: Mapping[str, Path], names: Collection[str]) -> dict[str, bytes]:
    """Return the contents of the `paths` that are in `names`, unless one has a solution or key."""
    files = {name: paths[name].read_bytes() for name in sorted(paths) if name in names}
    for name, data in files.items():
        if SECRET.search(data):
            raise CourseError(
                f"{paths[name]} holds a solution or a key, and the notebook refers to it, so "
                "students would get it. Move it out of that directory."
            )
    return files
