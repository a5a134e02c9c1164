"""Detecting which files a cell read or wrote, from their access and modification times.

Timestamps also cover subprocesses and native libraries, which an audit hook would miss. A file
system mounted with `noatime` reports no reads.
"""

import os
from contextlib import suppress
from pathlib import Path

BASELINE_NS = 10**18  # in 2001; zip archives cannot store a time before 1980


class FileAccessTracer:
    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.written: set[str] = set()
        self.collect_accesses()
        self.written.clear()

    def collect_accesses(self) -> tuple[list[str], list[str]]:
        """Return the relative paths (read, written) since the last call.

        Once a file has been written it no longer counts as read: its content is the run's output.
        """
        read, written = [], []
        for parent, _, names in self.directory.walk():
            for path in (parent / name for name in names if parent.name != "__pycache__"):
                relative_path = path.relative_to(self.directory).as_posix()
                with suppress(FileNotFoundError):
                    status = path.lstat()
                    if status.st_mtime_ns != BASELINE_NS:
                        written.append(relative_path)
                    elif status.st_atime_ns != BASELINE_NS and relative_path not in self.written:
                        read.append(relative_path)
                    if not path.is_symlink():
                        os.utime(path, ns=(BASELINE_NS, BASELINE_NS))
        self.written.update(written)
        return sorted(read), sorted(written)
