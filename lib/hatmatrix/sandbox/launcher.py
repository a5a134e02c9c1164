"""Starting and stopping a kernel's processes: forked and confined, or unconfined."""

import json
import os
import signal
import site
import subprocess
import sys
import sysconfig
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Any

import psutil
from platformdirs import user_cache_dir
lazy from jupyter_client.launcher import launch_kernel

from hatmatrix.packaged import PACKAGE, PACKAGED_COURSE
from hatmatrix.sandbox import landlock
from hatmatrix.sandbox.job import ExecutionError, Job
from hatmatrix.sandbox.reason_codes import JobCode

# Libraries that are safe to fork, which the fork server imports once a notebook names them.
ON_DEMAND_MODULES = {
    "seaborn": ["seaborn"],
    "statsmodels": ["statsmodels.api", "statsmodels.formula.api"],
    "sklearn": ["sklearn.linear_model"],
}
THREAD_COUNT_VARIABLES = [
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "POLARS_MAX_THREADS",
]
INHERITED_VARIABLES = ["LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "SYSTEMROOT"]  # needed to start


@dataclass(frozen=True)
class KernelPaths:
    """One kernel's paths. It can write only in `scratch_directory`, its working one's parent."""

    scratch_directory: Path
    working_directory: Path
    socket_directory: Path
    connection_file: Path
    log_file: Path


@dataclass(frozen=True)
class KernelProcesses:
    kernel: psutil.Process
    list_members: Callable[[], list[psutil.Process]]
    get_exit_code: Callable[[], int | None]  # of a dead kernel; negative for a signal


class ForkServerError(Exception):
    """The fork server has died."""

    reason = JobCode.FORK_SERVER_DIED()


def find_confinement_obstacle() -> str | None:
    """Return what this system lacks to confine a kernel, or None."""
    if sys.platform != "linux":
        return "it is not Linux"
    if not landlock.get_abi_version():
        return "its kernel does not offer Landlock (Linux 5.13 or later)"
    try:
        import pyseccomp  # noqa: F401
    except ImportError, RuntimeError, OSError:
        return "it has no libseccomp (the package libseccomp2)"
    return None


def _build_base_environment() -> dict[str, str]:
    """Return the environment variables common to all kernels. No others are inherited."""
    libraries = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    return {
        **{name: os.environ[name] for name in INHERITED_VARIABLES if name in os.environ},
        **dict.fromkeys(THREAD_COUNT_VARIABLES, "1"),
        "PATH": os.pathsep.join([sysconfig.get_path("scripts"), os.defpath]),
        "PYTHONPATH": os.pathsep.join(str(Path(directory).resolve()) for directory in libraries),
        "PYTHONUSERBASE": site.getuserbase(),
        "PYTHONUTF8": "1",
        "USER": "student",  # for `getpass.getuser`, which cannot read /etc/passwd
        "LANG": "C.UTF-8",
        "MPLCONFIGDIR": user_cache_dir("hatmatrix"),
    }


def _build_job_environment(job: Job, paths: KernelPaths) -> dict[str, str]:
    names = ["HOME", "USERPROFILE", "TMPDIR", "TEMP", "IPYTHONDIR"]
    grading = {"NBGRADER_EXECUTION": "autograde", "HATMATRIX_RUN": "1"} if job.grading else {}
    return dict.fromkeys(names, str(paths.scratch_directory)) | grading


def _list_private_paths(job: Job, paths: KernelPaths) -> list[str]:
    """Return the directories that stay unreadable even if they are on `sys.path`."""
    temporary_root = paths.scratch_directory.parents[1]
    checkout = [] if PACKAGED_COURSE.is_relative_to(PACKAGE) else [PACKAGED_COURSE]
    return [*job.private, *map(str, [Path.home(), temporary_root, *checkout])]


def _build_python_command(module: str, *arguments: str) -> list[str]:
    return [sys.executable, "-P", "-m", f"{__package__}.{module}", *arguments]


class _ForkServerClient:
    """The connection to this process's fork server, which is started on first use."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._process: subprocess.Popen[bytes] | None = None

    def ensure_running(self, single_use: bool = False) -> subprocess.Popen[bytes]:
        with self._lock:
            if self._process is None or self._process.poll() is not None:
                self._process = subprocess.Popen(
                    _build_python_command("fork_server", *["--single-use"] * single_use),
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.DEVNULL,
                    bufsize=0,
                    env=_build_base_environment(),
                    cwd="/",
                    start_new_session=True,  # so that it outlives a killed grader, and cleans up
                )
            return self._process

    def send_request(self, request: dict[str, Any]) -> int:
        with self._lock:
            process = self.ensure_running()
            assert process.stdin and process.stdout
            try:
                process.stdin.write(json.dumps(request).encode() + b"\n")
                return int(process.stdout.readline())
            except (OSError, ValueError) as error:
                process.kill()
                process.wait()
                raise ForkServerError from error


FORK_SERVER = _ForkServerClient()


def start_fork_server(single_use: bool = False) -> None:
    """Start the fork server early, so that its imports overlap with the caller's.

    With `single_use` it skips the preparation that pays off only over many kernels.
    """
    if find_confinement_obstacle() is None:
        FORK_SERVER.ensure_running(single_use)


def _list_process_group(group_id: int) -> list[psutil.Process]:
    members = []
    for pid in psutil.pids():
        with suppress(OSError, psutil.Error):
            if os.getpgid(pid) == group_id:
                members.append(psutil.Process(pid))
    return members


@contextmanager
def start_forked_kernel(job: Job, paths: KernelPaths) -> Iterator[KernelProcesses]:
    if obstacle := find_confinement_obstacle():
        raise ExecutionError(JobCode.CONFINEMENT_UNAVAILABLE(obstacle=obstacle))
    code = "\n".join(cell.code for cells in job.notebooks for cell in cells)
    pid = FORK_SERVER.send_request(
        {
            **{name: str(path) for name, path in vars(paths).items()},
            "environment": _build_job_environment(job, paths),
            "limits": asdict(job.limits),
            "private": _list_private_paths(job, paths),
            "import": [
                m for name, modules in ON_DEMAND_MODULES.items() if name in code for m in modules
            ],
        }
    )

    @cache
    def stop_kernel() -> int:
        with suppress(ForkServerError):  # its kernels die with it
            return FORK_SERVER.send_request({"stop": pid})
        return -signal.SIGKILL

    try:
        yield KernelProcesses(psutil.Process(pid), lambda: _list_process_group(pid), stop_kernel)
    finally:
        stop_kernel()


@contextmanager
def start_unconfined_kernel(job: Job, paths: KernelPaths) -> Iterator[KernelProcesses]:
    with paths.log_file.open("wb") as stream:
        process = launch_kernel(
            _build_python_command("kernel", str(paths.connection_file)),
            stdout=stream.fileno(),
            stderr=stream.fileno(),
            env=_build_base_environment() | _build_job_environment(job, paths),
            cwd=str(paths.working_directory),
        )
    kernel = psutil.Process(process.pid)

    def list_members() -> list[psutil.Process]:
        return [kernel, *kernel.children(recursive=True)]

    try:
        yield KernelProcesses(kernel, list_members, process.poll)
    finally:
        with suppress(psutil.Error):
            for member in reversed(list_members()):
                member.kill()
        process.kill()
        process.wait()
