"""Enforcing the limits on a running kernel's time, memory, processes and disk."""

import os
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from enum import Enum, auto
from pathlib import Path

import psutil

from hatmatrix.reasons import Reason
from hatmatrix.sandbox.job import MB, ExecutionError, Limits
from hatmatrix.sandbox.launcher import KernelProcesses
from hatmatrix.sandbox.reason_codes import CellCode, JobCode

POLL_SECONDS = 0.1
INTERRUPT_GRACE_SECONDS = 3.0  # for an interrupted cell to stop
MIN_FILE_BYTES = 32 * 1024  # the minimum size charged for a file, which bounds their number
MAX_CLOCK_STEP = 2.0  # seconds; a longer gap between polls means that the machine was paused
EXTERNAL_SIGNALS = ("SIGKILL", "SIGTERM", "SIGHUP", "SIGQUIT")


class Cause(Enum):
    LIMIT = auto()  # the cell exceeded a limit that does not depend on the machine's state
    CELL = auto()  # caused by the cell, provided that it recurs
    EXTERNAL = auto()  # possibly caused by the machine, even if it recurs


class CellStoppedError(Exception):
    """The kernel died, or a cell must be stopped. `reason` has a `CellCode`."""

    def __init__(self, reason: Reason, cause: Cause = Cause.LIMIT) -> None:
        super().__init__(reason)
        self.reason, self.cause = reason, cause


class Clock:
    """Elapsed seconds, excluding the periods for which the grader itself was not running."""

    def __init__(self) -> None:
        self._elapsed, self._last_reading = 0.0, time.monotonic()

    def read_seconds(self) -> float:
        previous, self._last_reading = self._last_reading, time.monotonic()
        self._elapsed += min(self._last_reading - previous, MAX_CLOCK_STEP)
        return self._elapsed


class ResourceMonitor:
    def __init__(
        self, processes: KernelProcesses, scratch_directory: Path, limits: Limits, clock: Clock
    ) -> None:
        self.processes, self.scratch_directory, self.limits, self.clock = (
            processes,
            scratch_directory,
            limits,
            clock,
        )
        self.child_cpu_seconds = 0.0
        self.next_poll_time = clock.read_seconds() + POLL_SECONDS
        self.start_cell()

    def start_cell(self) -> None:
        self.start_time, self.start_cpu_seconds = (
            self.clock.read_seconds(),
            self._read_total_cpu_seconds(),
        )
        self.interruption: CellStoppedError | None = None
        self.interrupt_time = 0.0
        self.poll_count = self.sleeping_count = 0

    def enforce_limits(self) -> None:
        """Interrupt a cell that timed out; raise `CellStoppedError` to have the kernel killed."""
        now = self.clock.read_seconds()
        if now < self.next_poll_time:
            return
        self.next_poll_time = now + POLL_SECONDS
        if now > self.limits.total_seconds:
            raise ExecutionError(JobCode.TOTAL_TIME_LIMIT(seconds=self.limits.total_seconds))
        try:
            if self.processes.kernel.status() == psutil.STATUS_ZOMBIE:
                raise self._build_exit_error()
            members = self.processes.list_members()
            self._check_resources(members)
            self.poll_count += 1
            self.sleeping_count += all(map(_is_sleeping, members))
            self._check_time(now)
        except psutil.NoSuchProcess:
            raise self._build_exit_error() from None

    def _build_exit_error(self) -> CellStoppedError:
        exit_code = self.processes.get_exit_code()
        for name in EXTERNAL_SIGNALS:
            if hasattr(signal, name) and exit_code == -getattr(signal, name):
                return CellStoppedError(CellCode.KERNEL_KILLED(signal=name), Cause.EXTERNAL)
        return CellStoppedError(CellCode.KERNEL_CRASHED(), Cause.CELL)

    def check_disk(self, members: list[psutil.Process]) -> None:
        used_bytes = 0
        for size in _iterate_file_sizes(self.scratch_directory, members):
            used_bytes += max(size, MIN_FILE_BYTES)
            if used_bytes > self.limits.disk_mb * MB:
                raise CellStoppedError(CellCode.DISK_LIMIT(megabytes=self.limits.disk_mb))

    def _check_resources(self, members: list[psutil.Process]) -> None:
        if len(members) > self.limits.processes:
            raise CellStoppedError(CellCode.PROCESS_LIMIT(count=self.limits.processes))
        max_bytes = self.limits.memory_mb * MB
        memory, child_cpu_seconds = 0, 0.0
        for member in members:
            with suppress(psutil.Error):
                memory += member.memory_info().rss
                child_cpu_seconds += (
                    0 if member == self.processes.kernel else _read_cpu_seconds(member)
                )
        self.child_cpu_seconds = child_cpu_seconds
        if memory > max_bytes and sum(map(_read_proportional_memory, members)) > max_bytes:
            raise CellStoppedError(CellCode.MEMORY_LIMIT(megabytes=self.limits.memory_mb))
        self.check_disk(members)

    def _check_time(self, now: float) -> None:
        if self.interruption:
            if now > self.interrupt_time + INTERRUPT_GRACE_SECONDS:
                raise self.interruption
            return
        if self._read_total_cpu_seconds() - self.start_cpu_seconds > self.limits.cpu_seconds:
            self.interruption = CellStoppedError(
                CellCode.CPU_LIMIT(seconds=self.limits.cpu_seconds)
            )
        elif now - self.start_time > self.limits.wall_seconds:
            # Sleeping is the cell's choice. A runnable or suspended cell was starved of CPU.
            cause = Cause.CELL if 2 * self.sleeping_count > self.poll_count else Cause.EXTERNAL
            self.interruption = CellStoppedError(
                CellCode.WALL_TIME_LIMIT(seconds=self.limits.wall_seconds), cause
            )
        if self.interruption and sys.platform != "win32":
            self.interrupt_time = now
            self.processes.kernel.send_signal(signal.SIGINT)

    def _read_total_cpu_seconds(self) -> float:
        with suppress(psutil.Error):
            return _read_cpu_seconds(self.processes.kernel) + self.child_cpu_seconds
        return 0.0


def _is_sleeping(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return process.status() in (psutil.STATUS_SLEEPING, psutil.STATUS_ZOMBIE)
    return True


def _read_cpu_seconds(process: psutil.Process) -> float:
    return sum(process.cpu_times()[:4])  # its own, and that of the children it has waited for


def _read_proportional_memory(process: psutil.Process) -> int:
    """Return the PSS: slower to read than the RSS, but it counts shared pages once."""
    with suppress(psutil.Error):
        memory = process.memory_full_info()
        return getattr(memory, "pss", memory.uss)
    return 0


def _iterate_file_sizes(scratch_directory: Path, members: list[psutil.Process]) -> Iterator[int]:
    """Yield the sizes of the files under `scratch_directory`, and of unlinked open files."""
    directories = [str(scratch_directory)]
    while directories:
        try:
            for entry in os.scandir(directories.pop()):
                yield entry.stat(follow_symlinks=False).st_size
                if entry.is_dir(follow_symlinks=False):
                    directories.append(entry.path)
        except FileNotFoundError, NotADirectoryError:
            continue
        except OSError:
            yield sys.maxsize  # an unreadable directory could be of any size
    for member in members:
        with suppress(OSError):
            for entry in os.scandir(f"/proc/{member.pid}/fd"):
                if (status := entry.stat()).st_nlink == 0:
                    yield status.st_size
