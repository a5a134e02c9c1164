"""Building the library's complete wheel, for the site and for Gradescope."""

from importlib.metadata import distribution, version
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

lazy from hatchling.builders.wheel import WheelBuilder
lazy from wheel.wheelfile import WheelFile

from hatmatrix.packaged import PACKAGE, PACKAGED_COURSE

WHEEL = f"hatmatrix-{version('hatmatrix')}-py3-none-any.whl"


def write_wheel(target_directory: Path) -> None:
    """Build the wheel from the checkout or, where there is none, repack the installed one."""
    if (PACKAGED_COURSE / "pyproject.toml").is_file():
        builder = WheelBuilder(str(PACKAGED_COURSE))
        next(builder.build(directory=str(target_directory), versions=["standard"]))
        return
    # The installer's own files are left out: they hold paths on this machine.
    metadata_files = ("METADATA", "WHEEL", "entry_points.txt", "LICENSE")
    with WheelFile(target_directory / WHEEL, "w") as wheel:
        for path in distribution("hatmatrix").files or []:
            in_package = path.parts[0] == PACKAGE.name and path.suffix != ".pyc"
            if in_package or path.name in metadata_files:
                add_archive_member(wheel, Path(path.locate()), path.as_posix())


def add_archive_member(archive: ZipFile, path: Path, name: str) -> None:
    entry = ZipInfo(name)
    entry.external_attr = 0o100644 << 16
    archive.writestr(entry, path.read_bytes(), ZIP_DEFLATED)
