"""Beside nbgrader's own commands, with hatmatrix's steps and with the stock ones."""

import json
import shutil

import pytest
from tests import course_builder
from tests.course_builder import build_solved, submit_work

from hatmatrix.course.layout import Course
from hatmatrix.grading.plain_tests import score_plain_test as points_for

STOCK = """
c = get_config()
c.CourseDirectory.source_directory = "solutions"
c.CourseDirectory.release_directory = "assignments"
"""
PLAIN = {
    "right": ({}, {}),
    "hidden": ({"square": "def square(x):\n    return 4"}, {"result": "result = [0, 1, 2]"}),
    "loud": (
        {"square": "import sys\ndef square(x):\n    print(x, file=sys.stderr)\n    return x * x"},
        {"result": "1 / 0"},
    ),
}


def read_scores(gradebook, id):
    with gradebook:
        return {
            (submission.student_id, book.name, grade.name): grade.auto_score
            for submission in gradebook.find_assignment(id).submissions
            for book in submission.notebooks
            for grade in book.grades
        }


def submit_plain(root, student, first, second):
    for name, changes in [("one", first), ("two", second)]:
        submit_work(
            root, student, build_solved(root, "plain", name, **changes), "plain", f"{name}.ipynb"
        )


@pytest.fixture
def stock(root, tmp_path, monkeypatch):
    import os
    import sysconfig

    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    directory = tmp_path / "stock"
    shutil.copytree(root / "solutions", directory / "solutions")
    (directory / "nbgrader_config.py").write_text(STOCK)
    return directory


def test_an_ordinary_assignment_scores_as_under_stock_nbgrader(root, stock):
    from nbgrader.api import Gradebook

    course_builder.run_nbgrader(stock, "generate_assignment", "plain")
    for student, changes in PLAIN.items():
        submit_plain(stock, student, *changes)
    shutil.copytree(stock / "submitted", root / "submitted")
    course_builder.run_nbgrader(stock, "autograde", "plain")
    rows = course_builder.run_grade(root, "plain")
    assert {s: float(row["auto_points"]) for s, row in rows.items()} == {
        "right": 7,
        "hidden": 4,
        "loud": 2,
    }
    stock_scores = read_scores(Gradebook(f"sqlite:///{stock}/gradebook.db"), "plain")
    assert read_scores(Course.load(root).open_gradebook(), "plain") == stock_scores


def test_the_stock_steps_never_award_a_keyed_question(stock):
    from nbgrader.api import Gradebook

    course_builder.run_nbgrader(stock, "generate_assignment", "hw")
    submit_work(stock, "ada", build_solved(stock, why="YOUR ANSWER HERE"))
    course_builder.run_nbgrader(stock, "autograde", "hw")
    assert set(read_scores(Gradebook(f"sqlite:///{stock}/gradebook.db"), "hw").values()) == {0}


def test_a_warning_is_no_failure(root):
    warns = "import warnings\ndef square(x):\n    warnings.warn('careful')\n    return x * x"
    submit_plain(root, "ada", {"square": warns}, {})
    assert float(course_builder.run_grade(root, "plain")["ada"]["total"]) == 7


def test_hiding_the_traceback_does_not_pass_a_test(root):
    quiet = "get_ipython().showtraceback = lambda *a, **k: None\ndef square(x): return 0"
    submit_plain(root, "ada", {"square": quiet}, {})
    assert float(course_builder.run_grade(root, "plain")["ada"]["total"]) == 6


@pytest.mark.parametrize(
    ("shown", "points"),
    [
        ("1.25", 1.25),
        ("np.float64(1.25)", 1.25),
        ("np.int64(0)", 0),
        ("array(0.5)", 0.5),
        ("2.0000000000000004", 2),
        ("False", 0),
        ("np.False_", 0),
        ("-1", 0),
        ("True", 2),
        ("'done'", 2),
        ("3", None),
        ("np.float64(nan)", None),
    ],
)
def test_the_value_that_a_test_ends_in(shown, points):
    result = {"output_type": "execute_result", "execution_count": 1, "data": {"text/plain": shown}}
    assert points_for([result], 2) == points


def test_nbgraders_commands_use_our_steps(root):
    released = (root / "assignments/hw/hw.ipynb").read_bytes()
    course_builder.run_nbgrader(root, "generate_assignment", "hw", "--force")
    assert (root / "assignments/hw/hw.ipynb").read_bytes() == released
    assert sorted(path.name for path in (root / "assignments/hw").iterdir()) == [
        "checks.json",
        "hw.ipynb",
    ]

    twice = course_builder.insert_after(
        build_solved(root), "total", course_builder.find_cell(build_solved(root), "total")
    )
    submit_work(root, "ada", json.dumps(twice).encode("utf-8-sig"), name="hw (1).ipynb")
    submit_work(root, "bo", b"")
    submit_work(root, "cy", build_solved(root, total_answer="total = 11.5"))
    done = course_builder.run_nbgrader(root, "autograde", "hw", check=False)
    assert done.returncode and "bo is held. hw.ipynb is empty." in done.stderr
    course_builder.enter_mark(root, "ada", "why", 2)
    course_builder.run_nbgrader(root, "autograde", "hw", "--force", "--student", "ada")
    with Course.load(root).open_gradebook() as gradebook:
        assert [gradebook.find_submission("hw", s).score for s in ("ada", "cy")] == [9, 6]
    rows = course_builder.run_grade(root)
    assert (float(rows["ada"]["total"]), float(rows["cy"]["auto_points"])) == (9, 6)


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ("largest = 6.5", "Success!"),
        ("largest = 2.5", "VALIDATION FAILED ON 1 CELL"),
        ("largest = input()", "VALIDATION FAILED ON 1 CELL"),
    ],
)
def test_validate_agrees_with_the_self_check(root, answer, message):
    book = build_solved(root, largest_answer=answer)
    book["metadata"]["kernelspec"]["name"] = "conda-env-ada-py"
    path = course_builder.write_file(root / "assignments/hw/mine.ipynb", book)
    assert message in course_builder.run_nbgrader(root, "validate", path).stdout
