"""Skipping a release whose inputs and outputs are unchanged. It imports no heavy library."""

import hashlib
import os
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from msgspec import field

from hatmatrix.errors import CourseError
from hatmatrix.packaged import PACKAGE, compute_software_digest
from hatmatrix.storage import Versioned, compute_digest, read_state, write_state

_recordings: list[set[str]] = []


class Stamp(Versioned):
    """The last successful release of one assignment. It is a cache, and may be deleted."""

    paths: list[str] = field(name="paths", default_factory=list)  # files and directories
    digest: str = field(name="digest", default="")
    report: list[str] = field(name="report", default_factory=list)  # the notices that it gave


@cache
def _install_audit_hook() -> None:
    def record_open(event: str, args: tuple[object, ...]) -> None:
        if _recordings and event == "open" and isinstance(args[0], str | os.PathLike):
            _recordings[-1].add(os.path.abspath(args[0]))  # noqa: PTH100

    sys.addaudithook(record_open)


@contextmanager
def record_inputs(root: Path) -> Iterator[set[Path]]:
    """Yield a set that, after the block, holds the course files and modules that it read.

    A key or the settings may read any file, so the inputs are observed rather than assumed.
    """
    _install_audit_hook()
    inputs: set[Path] = set()
    _recordings.append(opened := set[str]())
    try:
        yield inputs
    finally:
        _recordings.pop()
    modules = (vars(module).get("__file__") for module in list(sys.modules.values()) if module)
    installed = tuple(map(str, (sys.prefix, sys.base_prefix, PACKAGE)))
    transient = (tempfile.gettempdir(), "/proc/", "/sys/", "/dev/")
    for name in opened.union(filter(None, modules)):
        is_ignored = name.startswith(installed) or name.endswith((".pyc", ".lock"))
        is_ignored = is_ignored or not Path(name).is_file()
        if not is_ignored and (name.startswith(str(root)) or not name.startswith(transient)):
            inputs.add(Path(name))


def _compute_paths_digest(root: Path, paths: Iterable[str]) -> str:
    contents = {}
    for path in map(Path, paths):
        for file in sorted(path.rglob("*", recurse_symlinks=True)) if path.is_dir() else [path]:
            if "__pycache__" not in file.parts and file.is_file():
                with suppress(OSError), file.open("rb") as stream:
                    contents[str(file)] = hashlib.file_digest(stream, "sha256").hexdigest()
    has_gradebook = (root / "gradebook.db").exists()  # release registers the assignment in it
    return compute_digest(str(root), contents, has_gradebook, compute_software_digest())


def _get_stamp_path(root: Path, assignment_id: str) -> Path:
    return root / "_build" / "release" / f"{assignment_id}.json"


def read_current_report(root: Path, assignment_id: str) -> list[str] | None:
    """Return the notices of the last release, or None if anything has changed since."""
    with suppress(CourseError):
        stamp = read_state(_get_stamp_path(root, assignment_id), Stamp)
        if stamp.paths and stamp.digest == _compute_paths_digest(root, stamp.paths):
            return stamp.report
    return None


def write_stamp(root: Path, assignment_id: str, paths: Iterable[Path], report: list[str]) -> None:
    names = sorted(map(str, paths))
    stamp = Stamp(names, _compute_paths_digest(root, names), report)
    write_state(_get_stamp_path(root, assignment_id), stamp)
