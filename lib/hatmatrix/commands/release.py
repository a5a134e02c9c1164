"""Verify solutions against keys, and write the students' copies."""

import subprocess
import sys
import time
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from importlib import import_module
from pathlib import Path

lazy from watchfiles import watch

from hatmatrix.commands.arguments import add_assignment_argument, add_flag
from hatmatrix.commands.output import format_relative_path
from hatmatrix.errors import CourseError
lazy from hatmatrix.course.layout import CONFIG_FILE, Course
lazy from hatmatrix.course.manifest import MANIFEST_FILE
lazy from hatmatrix.release.stamps import read_current_report, record_inputs, write_stamp
lazy from hatmatrix.release.workflow import release_assignment
lazy from hatmatrix.reports.messages import format_error
lazy from hatmatrix.sandbox.launcher import start_fork_server


def add_arguments(parser: ArgumentParser) -> None:
    add_assignment_argument(parser, required=False)
    add_flag(parser, "--watch", "release again whenever a source file is saved")
    add_flag(parser, "--force", "verify even if nothing has changed")


def run_command(args: Namespace) -> int:
    root = args.course.resolve()
    if args.watch:
        return _watch_sources(root, args.assignment_id)
    ids = [args.assignment_id] if args.assignment_id else _load_course(root).list_assignments()
    if not ids:
        raise CourseError("This course has no assignment yet. Start one with `hatmatrix new ID`.")
    status = 0
    for assignment_id in ids:
        try:
            report = None if args.force else read_current_report(root, assignment_id)
            print("\n".join(report or _release_and_stamp(root, assignment_id)), flush=True)
        except CourseError as error:
            print(f"hatmatrix: {format_error(error)}", file=sys.stderr)
            status = 1
    return status


def _load_course(root: Path) -> Course:
    """Importing nbgrader loads all its server extensions, so its own imports are made lazy."""
    sys.set_lazy_imports_filter(lambda importer, *_: importer == "nbgrader")
    sys.set_lazy_imports("all")
    try:
        import_module("nbgrader")
    finally:
        sys.set_lazy_imports("normal")
        sys.set_lazy_imports_filter(None)
    return Course.load(root)


def _release_and_stamp(root: Path, assignment_id: str) -> list[str]:
    """Return the lines to print."""
    start_fork_server(single_use=True)
    start_time = time.time()
    with record_inputs(root) as inputs:
        course = _load_course(root)
        with course.lock():
            result = release_assignment(course, assignment_id)
    source_directory = course.get_source_directory(assignment_id)
    release_directory = course.get_release_directory(assignment_id)
    report = [f"{format_relative_path(release_directory)}: {', '.join(result.file_names)}"]
    if result.unused_files:
        report.append(f"  Left out, as no cell names them: {', '.join(result.unused_files)}")
    report += [f"  {notice}" for notice in result.notices]
    report += [f"  No hint for {mistake}" for mistake in result.dropped_mistakes]

    sources = (path for path in source_directory.rglob("*") if path.name != MANIFEST_FILE)
    if not any(path.is_file() and path.stat().st_mtime > start_time for path in sources):
        # Otherwise a file was saved during the release, and the saved version is unverified.
        write_stamp(root, assignment_id, {*inputs, source_directory, release_directory}, report)
    return report


def _watch_sources(root: Path, assignment_id: str | None) -> int:
    """Each release runs in a new process, so that no module of the course stays imported."""
    course = _load_course(root)
    directory = course.get_source_directory(assignment_id or "")
    command = [sys.executable, "-m", "hatmatrix", "release", "--course", str(root)]

    def release_sources() -> None:
        subprocess.run([*command, assignment_id] if assignment_id else command, check=False)
        print(f"Watching {format_relative_path(directory)}. Press Ctrl-C to stop.", flush=True)

    has_released = False
    with suppress(KeyboardInterrupt):
        # The first timeout comes once the watcher has started, so no later save is missed.
        for changes in watch(
            directory, root / CONFIG_FILE, rust_timeout=200, yield_on_timeout=True
        ):
            names = {Path(path).name for _, path in changes}
            if not has_released or any(n[0] != "." and n != MANIFEST_FILE for n in names):
                release_sources()
                has_released = True
    return 0
