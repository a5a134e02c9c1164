"""A failure with a cause outside the notebook is retried, and is never the student's loss."""

import os
import signal

import pytest
from tests import course_builder

from hatmatrix.sandbox import launcher, resource_monitor
from hatmatrix.sandbox.execution import execute_job
from hatmatrix.sandbox.job import CellRequest, Job, Limits

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(bool(launcher.find_confinement_obstacle()), reason="needs the fork server"),
]

WAITING_CELL = """
import os, time
open("waiting", "w").close()
while not os.path.exists("resume"): time.sleep(0.01)
print("done")
"""


def patch_monitor(monkeypatch, action, repetition_count):
    """Call `action(kernel)` at WAITING_CELL in the first runs. Later runs are resumed."""
    original_method, kernel_pids = resource_monitor.ResourceMonitor.enforce_limits, set()

    def enforce_limits(self):
        kernel = self.processes.kernel
        if kernel.pid not in kernel_pids and (self.scratch_directory / "work/waiting").exists():
            if len(kernel_pids) < repetition_count:
                kernel_pids.add(kernel.pid)
                action(kernel)
            else:
                (self.scratch_directory / "work/resume").touch()
        original_method(self)

    monkeypatch.setattr(resource_monitor.ResourceMonitor, "enforce_limits", enforce_limits)
    return kernel_pids


@pytest.mark.parametrize(
    "action",
    [
        lambda kernel: kernel.kill(),
        lambda kernel: kernel.terminate(),
        lambda kernel: kernel.send_signal(signal.SIGINT),
        lambda kernel: kernel.suspend(),
        lambda kernel: os.kill(kernel.ppid(), signal.SIGKILL),
    ],
    ids=["killed", "terminated", "interrupted", "suspended", "fork server killed"],
)
def test_one_outside_failure_leaves_no_trace(monkeypatch, action):
    monkeypatch.setattr(resource_monitor, "INTERRUPT_GRACE_SECONDS", 0.1)
    kernel_pids = patch_monitor(monkeypatch, action, 1)
    append = "print(open('log', 'a').write('x'), len(open('log').read()))"
    ((first, second),) = execute_job(
        Job([[CellRequest(append), CellRequest(WAITING_CELL)]], limits=Limits(wall_seconds=4))
    )
    assert len(kernel_pids) == 1
    assert (first.outputs[0]["text"], second.outputs[0]["text"]) == ("1 1\n", "done\n")
    assert (second.stop_reason, second.external) == (None, False)


def test_a_pause_of_the_machine_is_not_counted(monkeypatch):
    readings = iter([0.0, 0.5, 3600.5, 3601.0])
    monkeypatch.setattr(
        resource_monitor, "time", type("Time", (), {"monotonic": lambda: next(readings)})
    )
    clock = resource_monitor.Clock()
    assert [clock.read_seconds() for _ in range(3)][-1] == 1 + resource_monitor.MAX_CLOCK_STEP


def test_a_recurring_kill_goes_to_a_person_and_is_not_cached(root, monkeypatch):
    notebook = course_builder.build_solved(root, largest_answer=f"{WAITING_CELL}\nlargest = 6.5")
    course_builder.submit_work(root, "ada", notebook)
    with monkeypatch.context() as patch:
        patch_monitor(patch, lambda kernel: kernel.kill(), 2)
        course_builder.run_grade(root)
    course_builder.enter_mark(root, "ada", "why", 2)
    assert course_builder.run_hatmatrix(root, "feedback", "hw") == 0
    row = course_builder.read_grades(root)["ada"]
    assert (row["status"], float(row["auto_points"])) == ("needs_marking", 1 + 2)
    patch_monitor(monkeypatch, None, 0)
    row = course_builder.run_grade(root)["ada"]
    assert (row["status"], float(row["total"])) == ("graded", 9)


def test_a_full_disk_is_an_outside_cause():
    ((result,),) = execute_job(Job([[CellRequest("raise OSError(28, 'No space left on device')")]]))
    assert result.external
