"""Ordinary nbgrader courses go from release to feedback with the points of stock nbgrader."""

import os
import shutil
import sysconfig

import pytest
from nbgrader.api import Gradebook
from tests import course_builder

from hatmatrix.notebook.cells import get_grade_id, is_answer, parse_notebook

INSTALL = """
from hatmatrix.course import install
install(c)
c.CourseDirectory.source_directory = "source"
c.CourseDirectory.release_directory = "release"
"""


def write_quickstart(root, *options):
    course_builder.run_nbgrader(root.parent, "quickstart", root.name, *options)
    return {"squares": "def squares(n):\n    return [1]"}


def write_autotest_quickstart(root):
    return write_quickstart(root, "--autotest")


def write_old_course(root):
    """A helper package, a data subdirectory, and schemas 1 and 2."""
    hidden = "### BEGIN HIDDEN TESTS\nassert mean(lab.load('test')) == 20\n### END HIDDEN TESTS"
    cells = [
        course_builder.create_prompt(
            "# Means\n\nWrite a function that averages the training data."
        ),
        course_builder.create_locked_cell("setup", "import lab\nvalues = lab.load('train')"),
        course_builder.create_answer_cell(
            "mean", "    return sum(x) / len(x)", given="def mean(x):"
        ),
        course_builder.create_test_cell("visible", "assert mean(values) == 2", 1),
        course_builder.create_test_cell("hidden", hidden, 2),
    ]
    for cell, version in zip(cells[1:], [1, 2, 1, 2], strict=True):
        cell["metadata"]["nbgrader"]["schema_version"] = version
    course_builder.write_file(
        root / "source/ps1/problem1.ipynb", course_builder.create_notebook(*cells)
    )
    for name, text in {
        "lab/__init__.py": "from .reader import load",
        "lab/reader.py": "def load(name):\n    return list(map(int, open(f'data/{name}.txt')))",
        "data/train.txt": "1\n2\n3\n",
        "data/test.txt": "10\n30\n",
    }.items():
        course_builder.write_file(root / "source/ps1" / name, text.encode())
    course_builder.write_file(root / "nbgrader_config.py", b"c = get_config()\n")
    return {"mean": "def mean(x):\n    return 2"}


def submit_class(root, wrong_answers):
    for student, changes in {"right": {}, "wrong": wrong_answers}.items():
        directory = shutil.copytree(root / "release/ps1", root / "submitted" / student / "ps1")
        for path in directory.glob("*.ipynb"):
            source = parse_notebook((root / "source/ps1" / path.name).read_bytes())
            answers = {get_grade_id(cell): cell["source"] for cell in source["cells"]} | changes
            notebook = parse_notebook(path.read_bytes())
            for cell in filter(is_answer, notebook["cells"]):
                cell["source"] = answers[get_grade_id(cell)]
            course_builder.write_file(path, notebook)


def read_points(root):
    with Gradebook(f"sqlite:///{root}/gradebook.db") as gradebook:
        return {
            (submission.student_id, notebook.name, grade.name): grade.auto_score or 0
            for submission in gradebook.assignment_submissions("ps1")
            for notebook in submission.notebooks
            for grade in notebook.grades
        }


@pytest.mark.parametrize(
    ("write_course", "expected_files"),
    [
        (write_quickstart, "jupyter.png problem1.ipynb problem2.ipynb"),
        (write_autotest_quickstart, "jupyter.png problem1.ipynb problem2.ipynb"),
        (write_old_course, "data/train.txt lab/__init__.py lab/reader.py problem1.ipynb"),
    ],
)
def test_points_equal_those_of_stock_nbgrader(tmp_path, monkeypatch, write_course, expected_files):
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    stock = tmp_path / "stock"
    wrong_answers = write_course(stock)
    root = shutil.copytree(stock, tmp_path / "ours")

    if write_course is write_old_course:
        course_builder.run_nbgrader(stock, "update", "source")
    course_builder.run_nbgrader(stock, "generate_assignment", "ps1")
    submit_class(stock, wrong_answers)
    course_builder.run_nbgrader(stock, "autograde", "ps1")
    expected = read_points(stock)
    assert any(0 < p > expected["wrong", *key[1:]] for key, p in expected.items())

    course_builder.append_config(root, INSTALL)
    assert course_builder.run_hatmatrix(root, "release") == 0
    released = root / "release/ps1"
    files = sorted(path.relative_to(released).as_posix() for path in released.rglob("*.*"))
    assert files == expected_files.split()
    submit_class(root, wrong_answers)
    course_builder.run_grade(root, "ps1")
    assert read_points(root) == expected
    for student in ("right", "wrong"):
        assert (
            "Question by question" in (root / f"feedback/{student}/ps1/problem1.html").read_text()
        )
