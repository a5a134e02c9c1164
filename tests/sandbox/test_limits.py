"""A cell that meets a limit is stopped, and the cells after it still run."""

import pytest

from hatmatrix.errors import CourseError
from hatmatrix.sandbox.execution import execute_job
from hatmatrix.sandbox.job import CellRequest, ExecutionError, Job, Limits
from hatmatrix.sandbox.launcher import find_confinement_obstacle
from hatmatrix.sandbox.reason_codes import CellCode, JobCode

pytestmark = pytest.mark.slow

CONFINED = find_confinement_obstacle() is None
confined_only = pytest.mark.skipif(not CONFINED, reason="this system cannot confine a kernel")

IGNORES_SIGINT = "import signal\nsignal.signal(signal.SIGINT, signal.SIG_IGN)\nwhile True: pass"
FORKS = "import os, time\nfor _ in range(20):\n    if not os.fork(): break\ntime.sleep(60)"
SHARED_MEMORY = (
    "import mmap, time\nm = mmap.mmap(-1, 2**30)\nm[::4096] = b'x' * 2**18\ntime.sleep(60)"
)
UNLINKED_FILES = """
import tempfile, time
held = [tempfile.TemporaryFile() for _ in range(30)]
for file in held: file.write(bytes(2**20))
time.sleep(60)
"""


def run_cells(*cells, confined=CONFINED, **limits):
    return execute_job(
        Job([[CellRequest(code) for code in cells]], {}, Limits(**limits), confined)
    )[0]


def get_stream_text(result):
    return "".join(output.get("text", "") for output in result.outputs)


@pytest.mark.parametrize(
    ("code", "limits", "expected_reason"),
    [
        ("while True: pass", {"cpu_seconds": 0.5}, CellCode.CPU_LIMIT(seconds=0.5)),
        (IGNORES_SIGINT, {"cpu_seconds": 0.5}, CellCode.CPU_LIMIT(seconds=0.5)),
        ("import time; time.sleep(60)", {"wall_seconds": 3}, CellCode.WALL_TIME_LIMIT(seconds=3)),
        ("import os; os._exit(1)", {}, CellCode.KERNEL_CRASHED()),
        ("import ctypes; ctypes.string_at(0)", {}, CellCode.KERNEL_CRASHED()),
        (
            "for i in range(30): open(f'f{i}', 'wb').write(bytes(2**20))",
            {"disk_mb": 20},
            CellCode.DISK_LIMIT(megabytes=20),
        ),
        pytest.param(
            UNLINKED_FILES, {"disk_mb": 20}, CellCode.DISK_LIMIT(megabytes=20), marks=confined_only
        ),
        pytest.param(FORKS, {"processes": 8}, CellCode.PROCESS_LIMIT(count=8), marks=confined_only),
        pytest.param(
            SHARED_MEMORY,
            {"memory_mb": 800},
            CellCode.MEMORY_LIMIT(megabytes=800),
            marks=confined_only,
        ),
    ],
)
def test_only_the_cell_at_fault_is_lost(code, limits, expected_reason):
    before, failing, after = run_cells("x = 41", code, "print(x + 1)", **limits)
    assert failing.stop_reason == expected_reason
    assert failing.outputs[-1]["ename"] == "CellStopped"
    assert (before.stop_reason, after.stop_reason, get_stream_text(after)) == (None, None, "42\n")


@confined_only
@pytest.mark.parametrize(
    ("code", "limits", "error"),
    [
        ("bytearray(2**32)", {}, "MemoryError"),
        ("open('f', 'wb').write(bytes(2**22))", {"file_mb": 1}, "OSError"),
        ("exit()", {}, "SystemExit"),
        ("input()", {}, "StdinNotImplementedError"),
    ],
)
def test_some_limits_are_plain_errors(code, limits, error):
    failing, after = run_cells(code, "print(1)", **limits)
    assert (failing.outputs[0]["ename"], get_stream_text(after)) == (error, "1\n")


@pytest.mark.parametrize(
    "flood", ["print('x' * 10**6)", "print('x' * 2 * 10**7)", "for i in range(600): display(i)"]
)
def test_output_is_truncated_and_the_cells_work_is_kept(flood):
    noisy, after = run_cells(f"{flood}\ny = 3", "print(y)")
    assert noisy.stop_reason == CellCode.OUTPUT_LIMIT()
    assert len(get_stream_text(noisy)) <= 100_000 and len(noisy.outputs) <= 500
    assert get_stream_text(after) == "3\n"


def test_a_test_cell_keeps_its_output_after_the_output_limit():
    cells = [
        CellRequest("display('x' * 900)"),
        CellRequest("display('x' * 900)"),
        CellRequest("2.5", test=True),
    ]
    (result,) = execute_job(Job([cells], limits=Limits(output_mb=0.001), confined=CONFINED))
    assert result[1].outputs == []
    assert result[2].outputs[0]["data"] == {"text/plain": "2.5"}


def test_waiting_is_not_processor_time():
    assert run_cells("import time; time.sleep(1.5)", cpu_seconds=0.5)[0].stop_reason is None


def test_a_submission_that_never_ends_fails_as_a_whole():
    with pytest.raises(ExecutionError) as failure:
        run_cells("import time; time.sleep(60)", total_seconds=1)
    assert failure.value.reason == JobCode.TOTAL_TIME_LIMIT(seconds=1)


@pytest.mark.parametrize("confined", {CONFINED, False})
def test_it_is_a_real_kernel(confined):
    plot, waited, updated, crashed, after = run_cells(
        "import matplotlib.pyplot as plt; plt.plot([1, 2]);",
        "import asyncio; await asyncio.sleep(0); print('awaited')",
        "handle = display('old', display_id=True); handle.update('new')",
        "import os; os._exit(1)",
        "print(plt.__name__)",
        confined=confined,
    )
    assert "image/png" in plot.outputs[0]["data"]
    assert get_stream_text(waited) == "awaited\n"
    assert [output["data"]["text/plain"] for output in updated.outputs] == ["'new'"]
    assert (crashed.stop_reason, get_stream_text(after)) == (
        CellCode.KERNEL_CRASHED(),
        "matplotlib.pyplot\n",
    )


def test_each_kernel_draws_its_own_random_numbers():
    code = "import random, numpy; print(random.random(), numpy.random.rand())"
    first, second = (get_stream_text(run_cells(code)[0]).split() for _ in range(2))
    assert not set(first) & set(second)


@pytest.mark.parametrize("settings", [{"cpu": 5}, {"cpu_seconds": "5"}, {"memory_mb": 0}])
def test_a_bad_limit_is_named(settings):
    with pytest.raises(CourseError, match=f"c.Limits.{next(iter(settings))}"):
        Limits.of(settings)
