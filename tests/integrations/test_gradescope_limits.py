"""Fitting the limits to a container's cgroup and to Gradescope's timeout."""

import psutil
import pytest
from tests import course_builder

from hatmatrix.integrations.gradescope.limits import fit_limits, read_cpu_share, run_within_timeout
from hatmatrix.sandbox.job import MB, CellRequest, ExecutionError, Job

CGROUP_V1 = {
    "memory/memory.limit_in_bytes": 1536 * MB,
    "cpu/cpu.cfs_quota_us": 25000,
    "cpu/cpu.cfs_period_us": 100000,
}
UNLIMITED_V1 = CGROUP_V1 | {"memory/memory.limit_in_bytes": 2**63, "cpu/cpu.cfs_quota_us": -1}


@pytest.mark.parametrize(
    ("files", "container_mb", "cpu_share"),
    [
        ({"memory.max": 1024 * MB, "cpu.max": "200000 100000"}, 1024, 1),
        ({"memory.max": "max", "cpu.max": "max 100000"}, 768, 0.5),
        (CGROUP_V1, 1536, 0.25),
        (UNLIMITED_V1, 768, 0.5),
        ({}, 768, 0.5),
    ],
)
def test_limits_fit_the_container(tmp_path, monkeypatch, files, container_mb, cpu_share):
    memory_info = psutil.Process().memory_info()._replace(rss=150 * MB)
    monkeypatch.setattr(psutil.Process, "memory_info", lambda _: memory_info)
    for name, value in files.items():
        course_builder.write_file(tmp_path / name, f"{value}\n".encode())
    limits = fit_limits({}, tmp_path)
    assert read_cpu_share(tmp_path) == cpu_share
    assert container_mb / 2 < limits.memory_mb < container_mb - 150
    assert limits.cpu_seconds / cpu_share < limits.wall_seconds < limits.total_seconds / 4
    assert limits.total_seconds < 600


def test_settings_stand_where_the_container_states_no_limit(tmp_path):
    limits = fit_limits({"memory_mb": 4096, "total_seconds": 2400}, tmp_path)
    assert limits.memory_mb == 4096 and 600 < limits.total_seconds < 2400


@pytest.mark.parametrize("slow_cell_count", [1, 8, 30])
def test_slow_cells_never_cost_the_whole_submission(tmp_path, slow_cell_count):
    durations = []

    def run(job):
        seconds = slow_cell_count * job.limits.wall_seconds
        durations.append(min(seconds, job.limits.total_seconds + 0.1))
        if seconds > job.limits.total_seconds:
            raise ExecutionError("timeout")
        return "finished"

    job = Job([[CellRequest("")] * 30], limits=fit_limits({}, tmp_path))
    assert run_within_timeout(run, job, lambda: sum(durations)) == "finished"
    assert sum(durations) < 600
