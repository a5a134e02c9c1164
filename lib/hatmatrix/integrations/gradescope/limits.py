"""Limits that keep a submission within the container's memory, CPU share and timeout."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import psutil

from hatmatrix.grading.pipeline import Executor
from hatmatrix.sandbox.job import MB, CellResult, ExecutionError, Job, Limits

CGROUP_ROOT = Path("/sys/fs/cgroup")
# Gradescope's defaults, for what the container does not state.
DEFAULT_MEMORY_MB = 768
DEFAULT_CPU_SHARE = 0.5
DEFAULT_TIMEOUT_SECONDS = 600

UNLIMITED_BYTES = 2**60  # cgroup v1 writes "no limit" as a number above this
KERNEL_PARENT_MB = 200  # the process that starts the kernels, and a margin
MIN_KERNEL_MB = 128
RUN_SHARE = 0.85  # of the timeout; the rest is for start-up and scoring
FIRST_RUN_SHARE = 0.6  # of that; the rest is for a second run with a shorter cell timeout
CELL_SHARE = 0.25  # of the first run


def _read_numbers(cgroup_root: Path, *patterns: str) -> Iterator[float]:
    for pattern in patterns:
        with suppress(OSError, ValueError):  # no such controller, or "max"
            yield from map(float, (cgroup_root / pattern).read_text().split())


def read_memory_mb(cgroup_root: Path) -> float | None:
    sizes = _read_numbers(cgroup_root, "memory.max", "memory/memory.limit_in_bytes")
    return next((size / MB for size in sizes if size < UNLIMITED_BYTES), None)


def read_cpu_share(cgroup_root: Path) -> float:
    files = ("cpu.max", "cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us")
    match list(_read_numbers(cgroup_root, *files)):
        case [quota, period] if quota > 0:
            return min(quota / period, 1.0)
    return DEFAULT_CPU_SHARE


def fit_limits(settings: Mapping[str, float], cgroup_root: Path = CGROUP_ROOT) -> Limits:
    """The limits of `settings`, which is `c.Limits`, lowered to fit the container."""
    limits = Limits.of(settings)
    memory_mb, container_mb = limits.memory_mb, read_memory_mb(cgroup_root)
    if container_mb or "memory_mb" not in settings:
        overhead_mb = psutil.Process().memory_info().rss // MB + KERNEL_PARENT_MB
        available_mb = (container_mb or DEFAULT_MEMORY_MB) - overhead_mb
        memory_mb = min(memory_mb, max(available_mb, MIN_KERNEL_MB))
    total_seconds = RUN_SHARE * settings.get("total_seconds", DEFAULT_TIMEOUT_SECONDS)
    cell_seconds = total_seconds * FIRST_RUN_SHARE * CELL_SHARE
    limits = replace(limits, memory_mb=memory_mb, total_seconds=total_seconds)
    return _cap_cell_time(limits, cell_seconds, read_cpu_share(cgroup_root))


def _cap_cell_time(limits: Limits, seconds: float, cpu_share: float) -> Limits:
    """A busy loop reaches `cpu_seconds` before `wall_seconds`, even on a share of one CPU."""
    return replace(
        limits,
        wall_seconds=min(limits.wall_seconds, round(seconds, 1)),
        cpu_seconds=min(limits.cpu_seconds, round(0.8 * seconds * cpu_share, 1)),
    )


def run_within_timeout(
    run: Executor, job: Job, clock: Callable[[], float] = time.monotonic
) -> list[list[CellResult]]:
    """If slow cells use up the first run's time, run again with an equal share for each cell."""
    start, total_seconds = clock(), job.limits.total_seconds
    first_seconds = total_seconds * FIRST_RUN_SHARE
    try:
        return run(replace(job, limits=replace(job.limits, total_seconds=first_seconds)))
    except ExecutionError:
        remaining_seconds = total_seconds - (clock() - start)
        if remaining_seconds > total_seconds - first_seconds:
            raise  # not a timeout
    cell_seconds = remaining_seconds / (sum(map(len, job.notebooks)) + 1)
    limits = replace(job.limits, total_seconds=remaining_seconds)
    limits = _cap_cell_time(limits, cell_seconds, read_cpu_share(CGROUP_ROOT))
    return run(replace(job, limits=limits))
