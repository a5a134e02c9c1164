"""The site's downloads: the library's wheel, and a zip of each homework."""

from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

lazy from wheel.wheelfile import WheelFile

from hatmatrix.packaged import PACKAGE, PUBLISHED
from hatmatrix.site.files import list_files
from hatmatrix.wheel_builder import WHEEL, add_archive_member, write_wheel

DIRECTORY = "downloads"
COURSE_PREFIX = f"{PACKAGE.name}/_course/"


def list_homework(root: Path) -> list[Path]:
    """Return the directories of the students' copies that may be published."""
    directories = (root / "assignments").glob(PUBLISHED)
    return sorted(f for f in directories if not f.is_symlink() and any(f.glob("*.ipynb")))


def write_downloads(root: Path, target_directory: Path) -> None:
    target_directory.mkdir(exist_ok=True)
    write_site_wheel(root, target_directory)
    for assignment in list_homework(root):
        with ZipFile(target_directory / f"{assignment.name}.zip", "w") as archive:
            for path in list_files(assignment):
                add_archive_member(archive, path, path.relative_to(assignment.parent).as_posix())


def write_site_wheel(root: Path, target_directory: Path) -> None:
    """Write the library's wheel, with the homework of `root` and no other course file."""
    with TemporaryDirectory() as directory, WheelFile(target_directory / WHEEL, "w") as wheel:
        write_wheel(Path(directory))
        with ZipFile(Path(directory, WHEEL)) as complete:
            for entry in complete.infolist():
                name = entry.filename
                if not name.startswith(COURSE_PREFIX) and not name.endswith(".dist-info/RECORD"):
                    wheel.writestr(entry, complete.read(entry))
        for path in (path for assignment in list_homework(root) for path in list_files(assignment)):
            add_archive_member(wheel, path, COURSE_PREFIX + path.relative_to(root).as_posix())
