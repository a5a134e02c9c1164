"""Listing and mirroring the files of a build."""

import filecmp
import shutil
from collections.abc import Mapping
from pathlib import Path

from hatmatrix.storage import compute_digest, replace_atomically


def list_files(directory: Path) -> list[Path]:
    """Return the files under `directory`, except symbolic links, hidden files and bytecode."""
    paths: list[Path] = []
    for parent, subdirectories, names in directory.walk():
        subdirectories[:] = [n for n in subdirectories if not n.startswith((".", "__pycache__"))]
        paths += (parent / name for name in names if not name.startswith("."))
    return sorted(path for path in paths if not path.is_symlink())


def index_files(directory: Path, root: Path) -> dict[str, Path]:
    """Return the files under `directory`, keyed by their paths relative to `root`."""
    return {path.relative_to(root).as_posix(): path for path in list_files(directory)}


def digest_files(paths: Mapping[str, Path]) -> str:
    return compute_digest({name: path.read_bytes() for name, path in sorted(paths.items())})


def mirror_files(sources: Mapping[str, Path], target_directory: Path) -> None:
    """Make `target_directory` hold exactly `sources`. Unchanged files keep their times."""
    for name, path in index_files(target_directory, target_directory).items():
        if name not in sources:
            path.unlink()
    filecmp.clear_cache()
    for name, source in sources.items():
        target = target_directory / name
        if not (target.is_file() and filecmp.cmp(source, target, shallow=False)):
            with replace_atomically(target) as draft:
                shutil.copyfile(source, draft)
