"""Grading on a real Dask cluster, and without a sandbox."""

import shutil
import subprocess
import sys
import threading
import time

import pytest
from tests import course_builder

from hatmatrix.grading import executors


def start_dask(*arguments, cwd):
    command = [sys.executable, "-m", "dask", *map(str, arguments), "--no-dashboard"]
    return subprocess.Popen([*command, "--host", "127.0.0.1"], cwd=cwd, stderr=subprocess.DEVNULL)


def test_two_workers_one_killed_midway_give_the_local_marks(root, tmp_path):
    from distributed import Client

    for number in range(12):
        largest = f"import time; time.sleep(0.3)\nlargest = {6.5 if number % 3 else number}"
        course_builder.submit_work(
            root, f"s{number}", course_builder.build_solved(root, largest_answer=largest)
        )
    local = course_builder.run_grade(shutil.copytree(root, tmp_path / "local"))
    assert {float(row["auto_points"]) for row in local.values()} == {3, 7}

    file = ["--scheduler-file", tmp_path / "scheduler.json"]
    processes = [
        start_dask(
            "scheduler", "--port", 0, "--dashboard-address", "127.0.0.1:0", *file, cwd=tmp_path
        )
    ]
    processes += [
        start_dask("worker", *file, "--nthreads", 1, "--no-nanny", cwd=tmp_path) for _ in "ab"
    ]
    done_at_the_kill = []

    def kill_one():
        while not (done := list(root.glob("autograded/*"))) and processes[0].poll() is None:
            time.sleep(0.05)
        processes[1].kill()
        done_at_the_kill.append(len(done))

    try:
        with Client(scheduler_file=str(file[1]), set_as_default=False) as client:
            client.wait_for_workers(2, timeout=90)
            address = client.scheduler.address
        threading.Thread(target=kill_one, daemon=True).start()
        assert course_builder.run_grade(root, "hw", "--scheduler", address) == local
        assert 0 < done_at_the_kill[0] < len(local)
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_job_carries_no_key(root):
    import pickle

    from hatmatrix.course.assignment import Assignment
    from hatmatrix.course.layout import Course
    from hatmatrix.grading.pipeline import assess_submission
    from hatmatrix.sandbox.job import CellResult

    def record_job(job):
        jobs.append(job)
        return [[CellResult() for _ in requests] for requests in job.notebooks]

    jobs, files = [], {"hw.ipynb": (root / "assignments/hw/hw.ipynb").read_bytes()}
    assess_submission(Assignment(Course.load(root), "hw"), files, execute=record_job)
    (job,) = jobs
    assert job.files == {}
    assert b"emit" in pickle.dumps(job)
    assert not any(secret in repr(job) for secret in ("12.5", "3.125", "RUBRIC", "addends"))


def test_a_system_that_cannot_confine_is_refused_until_the_instructor_chooses(
    root, monkeypatch, capsys
):
    monkeypatch.setattr(executors, "find_confinement_obstacle", lambda: "it is not Linux")
    course_builder.submit_work(root, "ada", course_builder.build_solved(root))
    assert course_builder.run_hatmatrix(root, "grade", "hw") == 1
    refusal = capsys.readouterr().err
    assert all(words in refusal for words in ("not Linux", "WSL", "--no-sandbox"))
    assert not (root / "autograded").exists()
    assert float(
        course_builder.run_grade(root, "hw", "--no-sandbox")["ada"]["auto_points"]
    ) == pytest.approx(7)
