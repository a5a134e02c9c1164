"""One running kernel. The grader, `hatmatrix check` and the book all execute cells through it."""

import errno
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from hatmatrix.sandbox import launcher
from hatmatrix.sandbox.client import KernelClient, open_channels
from hatmatrix.sandbox.job import MB, CellRequest, CellResult, ExecutionError, Job
from hatmatrix.sandbox.outputs import OutputRecorder
from hatmatrix.sandbox.reason_codes import CellCode, JobCode
from hatmatrix.sandbox.resource_monitor import Cause, CellStoppedError, Clock, ResourceMonitor

STARTUP_TIMEOUT_SECONDS = 120
SYSTEM_ERRNOS = (errno.EIO, errno.ENOMEM, errno.ENFILE, errno.ENOSPC, errno.EDQUOT)
SYSTEM_ERROR = re.compile(rf"\[Errno ({'|'.join(map(str, SYSTEM_ERRNOS))})\]")


class KernelStartError(ExecutionError):
    """The kernel died or timed out before it answered its first request."""


class KernelSession:
    def __init__(self, client: KernelClient, max_output_bytes: float) -> None:
        self.client, self.recorder = client, OutputRecorder(max_output_bytes)

    def execute_cell(self, cell: CellRequest) -> tuple[CellResult, CellStoppedError | None]:
        """Return the result of `cell`, and what interrupted it if the kernel survived that.

        Raises `CellStoppedError` if the kernel has died or must be killed.
        """
        result, monitor = CellResult(), self.client.monitor
        self.recorder.start_cell(result, cell.test)
        monitor.start_cell()
        self.client.execute_cell(cell, self.recorder)
        monitor.check_disk([])  # now, so that the excess is not attributed to the next cell
        return result, monitor.interruption or _find_external_error(result)


@contextmanager
def open_session(job: Job, scratch_directory: Path, clock: Clock) -> Iterator[KernelSession]:
    """Start a kernel in `scratch_directory`/work with the limits and confinement of `job`.

    The parent of `scratch_directory` must be a temporary directory: it receives the sockets.
    """
    socket_directory = Path(tempfile.mkdtemp(dir=scratch_directory.parent))
    paths = launcher.KernelPaths(
        scratch_directory,
        working_directory=scratch_directory / "work",
        socket_directory=socket_directory,
        connection_file=scratch_directory / f"{socket_directory.name}.json",
        log_file=socket_directory / "log",
    )
    paths.working_directory.mkdir(parents=True, exist_ok=True)
    start = launcher.start_forked_kernel if job.confined else launcher.start_unconfined_kernel
    # Start-up does not count against the first cell's limits.
    startup_limits = replace(
        job.limits, cpu_seconds=STARTUP_TIMEOUT_SECONDS, wall_seconds=STARTUP_TIMEOUT_SECONDS
    )
    try:
        with open_channels(paths) as channels, start(job, paths) as processes:
            monitor = ResourceMonitor(processes, scratch_directory, startup_limits, clock)
            client = KernelClient(*channels, monitor)
            client.wait_until_ready()
            monitor.limits = job.limits
            yield KernelSession(client, job.limits.output_mb * MB)
    except (CellStoppedError, launcher.ForkServerError) as error:
        log = paths.log_file.read_text(errors="replace") if paths.log_file.exists() else ""
        detail = log.strip().rpartition("\n")[2] or error.reason
        raise KernelStartError(JobCode.KERNEL_START_FAILED(detail=detail)) from None


def _find_external_error(result: CellResult) -> CellStoppedError | None:
    """Recognise an exception that the system, or an external signal, can raise in any code."""
    for output in result.outputs:
        if output.get("ename") == "KeyboardInterrupt":
            return CellStoppedError(CellCode.INTERRUPTED(), Cause.CELL)
        if output.get("ename") == "OSError" and SYSTEM_ERROR.match(output["evalue"]):
            return CellStoppedError(CellCode.SYSTEM_ERROR(), Cause.EXTERNAL)
    return None
