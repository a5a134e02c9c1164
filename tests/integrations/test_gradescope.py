"""The autograder, set up and run in Gradescope's documented layout under a temporary root."""

import json
import os
import shutil
import site
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import pytest
from tests import course_builder

from hatmatrix.integrations.gradescope import autograder

# Run in place of `run_autograder`'s last line, as on a kernel without Landlock.
WITHOUT_LANDLOCK = """
import pathlib, sys
from hatmatrix.integrations.gradescope import autograder
autograder.why_not_confined = lambda: "a test says so"
autograder.write_results(pathlib.Path(sys.argv[1]))
"""


def unpack_autograder(course, id, root):
    assert (
        course_builder.run_hatmatrix(course, "gradescope", id, "-o", root / "autograder.zip") == 0
    )
    with zipfile.ZipFile(root / "autograder.zip") as archive:
        assert archive.getinfo("run_autograder").external_attr >> 16 & 0o100
        archive.extractall(root / "source")
    shutil.copy(root / "source/run_autograder", root)
    (root / "run_autograder").chmod(0o755)
    (root / "results").mkdir()
    (root / "submission_metadata.json").write_text('{"previous_submissions": []}')
    return root


@pytest.fixture(scope="module")
def container(released_course):
    """After setup.sh. pip may use no index, and finds the libraries that these tests run with."""
    with tempfile.TemporaryDirectory() as directory:  # others cannot enter pytest's directories
        root = unpack_autograder(released_course, "hw", Path(directory))
        root.chmod(0o755)
        packages = root / "environment/venv/lib/python{}.{}/site-packages".format(*sys.version_info)
        packages.mkdir(parents=True)
        (packages / "libraries.pth").write_text("\n".join(site.getsitepackages()))
        with zipfile.ZipFile(next(root.glob("source/*.whl"))) as wheel:
            wheel.extractall(packages)  # or pip would settle for the one under test
        path = os.pathsep.join([os.defpath, str(Path(sys.base_prefix, "bin"))])
        done = subprocess.run(
            ["bash", root / "source/setup.sh"],
            env={"PATH": path, "HOME": directory, "PIP_NO_INDEX": "1"},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        assert "earns full marks" in done.stdout
        assert os.getuid() != 0 or "as the user nobody" in done.stdout
        yield root


def submit_notebook(root, files):
    shutil.rmtree(root / "submission", ignore_errors=True)
    (root / "results/results.json").unlink(missing_ok=True)
    for name, book in files.items():
        course_builder.write_file(root / "submission" / name, book)


def read_results(root):
    return json.loads((root / "results/results.json").read_text())


def index_tests(root):
    return {test["name"]: test for test in read_results(root)["tests"]}


def build_prying_answer(course, root):
    """`largest` is right only if the files beside the autograder are out of reach."""
    paths = ["source/course/solutions/hw/key.py", "submission_metadata.json", "autograder.zip"]
    tries = [(str(root / path), "rb") for path in paths] + [(str(root / "results/x.json"), "w")]
    code = f"""largest = 6.5
for path, mode in {tries!r}:
    try:
        open(path, mode)
        largest = 0
    except PermissionError:
        pass"""
    return course_builder.build_solved(course, largest_answer=code, total_answer="total = 11.0")


def test_it_scores_as_grade_does_with_the_key_out_of_reach(container, root):
    book = build_prying_answer(root, container)
    submit_notebook(container, {"hw (1).ipynb": book})
    subprocess.run([container / "run_autograder"], cwd=container, check=True)
    tests = index_tests(container)
    assert {name: (t["score"], t["max_score"], t["visibility"]) for name, t in tests.items()} == {
        "total": (0, 1, "after_published"),
        "mean": (2, 2, "after_published"),
        "largest": (4, 4, "visible"),
    }
    assert "section 1.1" in tests["total"]["output"]
    assert "12.5" not in json.dumps(read_results(container))
    course_builder.submit_work(root, "ada", book)
    assert (
        read_results(container)["score"]
        == float(course_builder.run_grade(root)["ada"]["auto_points"])
        == 6
    )


def test_without_landlock_the_key_is_still_out_of_reach(container, released_course):
    python = container / "environment/venv/bin/python"
    if os.getuid() != 0 or not all(p.stat().st_mode & 1 for p in python.resolve().parents):
        pytest.skip("needs root, and a Python that other users can run, as Gradescope has")
    submit_notebook(container, {"hw.ipynb": build_prying_answer(released_course, container)})
    subprocess.run([python, "-c", WITHOUT_LANDLOCK, container], cwd=container, check=True)
    assert [test.get("score") for test in read_results(container)["tests"]] == [0, 2, 4]


def test_held_work_is_told_so_at_once(released_course, tmp_path):
    submit_notebook(unpack_autograder(released_course, "hw", tmp_path), {"hw.ipynb": b""})
    autograder.write_results(tmp_path)
    assert read_results(tmp_path)["output"].startswith("NOT GRADED")
    assert "empty" in read_results(tmp_path)["output"]
    assert "visibility" not in read_results(tmp_path)
    assert read_results(tmp_path)["extra_data"] == {"status": "held"}


def test_a_fault_in_the_key_is_not_a_mark_and_is_not_quoted(released_course, tmp_path):
    submit_notebook(
        unpack_autograder(released_course, "hw", tmp_path),
        {"hw.ipynb": course_builder.build_solved(released_course)},
    )
    (tmp_path / "source/course/solutions/hw/key.py").write_text("raise ValueError(12.5)")
    autograder.write_results(tmp_path)
    assert read_results(tmp_path)["extra_data"] == {"status": "held"}
    assert "12.5" not in json.dumps(read_results(tmp_path))


def test_hidden_tests_wait_until_the_marks_are_published(released_course, tmp_path):
    one = course_builder.build_solved(
        released_course, "plain", "one", square="def square(x):\n    return 4"
    )
    two = course_builder.build_solved(released_course, "plain", "two")
    submit_notebook(
        unpack_autograder(released_course, "plain", tmp_path), {"one.ipynb": one, "two.ipynb": two}
    )
    autograder.write_results(tmp_path)
    assert {name: (t["score"], t["visibility"]) for name, t in index_tests(tmp_path).items()} == {
        "one: square_test": (0, "after_published"),
        "one: result_test": (2, "visible"),
        "two: partial": (4, "visible"),
    }
    assert "SECRET" not in json.dumps(read_results(tmp_path))


def get_visible_results(root):
    """Gradescope withholds the score while a test is `after_published`."""
    outcome = read_results(root)
    assert any(test["visibility"] == "after_published" for test in outcome["tests"])
    tests = [test for test in outcome["tests"] if test["visibility"] == "visible"]
    return outcome | {"score": None, "tests": tests}


@pytest.mark.parametrize("own_cells", [["mean = 0.5"], ["spare = 1", "spare = 1"]])
def test_visible_results_do_not_depend_on_a_closed_answer(released_course, tmp_path, own_cells):
    unpack_autograder(released_course, "hw", tmp_path)
    visible, scores = [], []
    for answer in ("mean = 3.125", "mean = 9.5"):
        book = course_builder.build_solved(released_course, mean_answer=answer)
        book["cells"] += map(course_builder.create_code_cell, own_cells)
        submit_notebook(tmp_path, {"hw.ipynb": book})
        autograder.write_results(tmp_path)
        visible.append(get_visible_results(tmp_path))
        scores.append(read_results(tmp_path)["score"])
    assert visible[0] == visible[1]
    assert scores == [7, 5]
    assert index_tests(tmp_path)["NOT GRADED"]["visibility"] == "after_published"
    assert index_tests(tmp_path)["Needs review"]["output"].startswith("mean: ")


def test_visible_results_do_not_depend_on_a_hidden_test(released_course, tmp_path):
    unpack_autograder(released_course, "plain", tmp_path)
    outcomes = []
    for body in ("x * x", "4"):
        one = course_builder.build_solved(
            released_course, "plain", "one", square=f"def square(x): return {body}"
        )
        code = "import sys\nif hasattr(sys, 'last_value'): result = 0"
        course_builder.insert_after(one, "result", course_builder.create_code_cell(code))
        submit_notebook(
            tmp_path,
            {
                "one.ipynb": one,
                "two.ipynb": course_builder.build_solved(released_course, "plain", "two"),
            },
        )
        autograder.write_results(tmp_path)
        outcomes.append((get_visible_results(tmp_path), read_results(tmp_path)["score"]))
    assert outcomes[0][0] == outcomes[1][0]
    assert [score for _, score in outcomes] == [7, 4]


def test_a_killed_autograder_leaves_the_fallback_result(released_course, tmp_path):
    unpack_autograder(released_course, "hw", tmp_path)
    course_builder.write_file(
        tmp_path / "environment/venv/bin/python", b"#!/bin/sh\nkill -9 $$\n"
    ).chmod(0o755)
    assert subprocess.run([tmp_path / "run_autograder"]).returncode == -9
    assert read_results(tmp_path)["output"].startswith("NOT GRADED")
    assert read_results(tmp_path)["extra_data"] == {"status": "held"}


def test_the_build_fails_if_the_solution_does(released_course, tmp_path):
    unpack_autograder(released_course, "plain", tmp_path)
    (tmp_path / "source/course/solutions/plain/numbers.txt").unlink()
    with pytest.raises(SystemExit, match="result_test"):
        autograder.verify_solution(tmp_path)


def test_the_zip_holds_one_assignment_and_no_students(root):
    course_builder.submit_work(root, "ada", course_builder.build_solved(root))
    assert course_builder.run_hatmatrix(root, "gradescope", "plain") == 0
    with zipfile.ZipFile(root / "results/plain/autograder.zip") as archive:
        course = {name for name in archive.namelist() if name.startswith("course/")}
    files = ["numbers.txt", "one.ipynb", "two.ipynb"]
    expected = {
        f"course/{top}/plain/{file}" for top in ("solutions", "assignments") for file in files
    }
    assert course == expected | {
        "course/nbgrader_config.py",
        "course/solutions/plain/release-manifest.json",
    }
