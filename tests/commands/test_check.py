"""`hatmatrix check`, with real runs."""

import json
import shutil
import subprocess
import sys

import pytest
from tests import course_builder

from hatmatrix.commands.main import main
from hatmatrix.grading import dry_run
from hatmatrix.sandbox.job import Limits

pytestmark = pytest.mark.slow


def run_check(root, notebook, capsys):
    status = main(
        ["check", str(course_builder.write_file(root / "assignments/hw/mine.ipynb", notebook))]
    )
    return status, capsys.readouterr().out


def test_a_finished_notebook_is_ready_and_is_not_changed(root, capsys):
    notebook = course_builder.build_solved(
        root, total_answer="total = 11.5"
    )  # closed, so it must not be given away
    status, output = run_check(root, notebook, capsys)
    assert status == 0 and output.endswith("Ready to hand in.\n")
    assert "Right:\n  - largest\n" in output
    assert "marked after you hand in:\n  - total\n  - mean\n" in output
    assert "Written answers found:\n  - why: " in output
    assert json.loads((root / "assignments/hw/mine.ipynb").read_bytes()) == notebook


def test_it_reports_what_is_unanswered_what_raises_and_what_would_fail_elsewhere(root, capsys):
    (root / "assignments/hw/mine.csv").write_text("1")
    notebook = course_builder.build_solved(
        root,
        total_answer="import yaml\nfolder = 'C:/Users/ada'\ntotal = sum(values)",
        mean_answer="mean = float(open('mine.csv').read())",
        largest_answer="largest = 3",
        why=course_builder.find_cell(course_builder.read_blank(root), "why")["source"],
    )
    course_builder.insert_after(
        notebook, "largest", course_builder.create_code_cell("name = input()")
    )
    notebook["cells"].remove(course_builder.find_cell(notebook, "total"))
    status, output = run_check(root, notebook, capsys)
    assert status == 1
    for expected in [
        "Unanswered:\n  - why\n\n",
        "Not right yet:\n  - largest: ",
        "mean: the cell raises FileNotFoundError",
        "The cell below largest calls input()",
        "total: the cell has a path on line 2",
        "total: the cell imports yaml",
        "Missing, and restored: total.",
    ]:
        assert expected in output


def test_an_endless_loop_and_a_crash_are_named(root, capsys, monkeypatch):
    monkeypatch.setattr(dry_run, "LIMITS", Limits(cpu_seconds=3))
    notebook = course_builder.build_solved(
        root, mean_answer="while True: pass", largest_answer="import os; os._exit(1)"
    )
    status, output = run_check(root, notebook, capsys)
    assert status == 1
    assert "mean: the cell used more than 3 seconds of processor time" in output
    assert "largest: the cell crashed the kernel" in output


def test_a_file_that_is_not_an_assignment(root, capsys):
    assert "It is empty." in run_check(root, b"", capsys)[1]
    status, output = run_check(
        root, course_builder.create_notebook(course_builder.create_code_cell("print(1)")), capsys
    )
    assert status == 1 and "Not recognised" in output


def test_an_exam_with_no_id_says_so_and_not_what_follows_from_it(tmp_path, capsys):
    shutil.copy(course_builder.ROOT / "assignments/exam/checks.json", tmp_path)
    notebook = course_builder.build_solved(
        course_builder.ROOT, "exam", student_id_answer="student_id = ..."
    )
    assert main(["check", str(course_builder.write_file(tmp_path / "exam.ipynb", notebook))]) == 1
    output = capsys.readouterr().out
    assert "No student ID" in output and "Error" not in output


def test_a_directory_is_checked_with_questions_named_by_title(tmp_path, capsys):
    shutil.copy(course_builder.ROOT / "assignments/hw0-warmup/checks.json", tmp_path)
    notebook = course_builder.build_solved(
        course_builder.ROOT,
        "hw0-warmup",
        mean_mass_answer="mean_mas = humans['mass'].mean()",
        n_characters_answer="n_characters = 9.0 ^ 2",
        passenger_mass_answer="%matplotlib inline\npassenger_mass = 80.5\npassenger_mass = ...",
    )
    course_builder.write_file(tmp_path / "mine.ipynb", notebook)
    course_builder.write_file(tmp_path / "Untitled.ipynb", course_builder.create_notebook())
    blank = course_builder.read_blank(course_builder.ROOT, "hw0-warmup")
    course_builder.write_file(tmp_path / "Untitled1.ipynb", blank)
    assert main(["check", str(tmp_path)]) == 1
    output = capsys.readouterr().out
    review = output.split("A person would have to look")[1].split("\n\n")[0]
    assert "3. A first guess: `mean_mass` has no answer, but you defined `mean_mas`" in review
    assert "9. Predict: a stub left below the answer" in review
    assert "In Python, it is **" in output and "10. Advise the pilot: " in output
    assert [output.count(title) for title in ("1. Count", "3. A first", "9. Predict")] == [1, 1, 1]
    assert "Untitled" not in output


def test_a_newer_checks_file_is_refused(root, capsys):
    (root / "assignments/hw/checks.json").write_text('{"assignment": "hw", "version": 99}')
    status, output = run_check(root, course_builder.build_solved(root), capsys)
    assert status == 1 and "format version 99" in output


def test_parsing_the_arguments_imports_no_heavy_library():
    code = "import sys, hatmatrix.commands.main as m; m.build_parser(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert "argparse" in loaded and not {"nbgrader", "numpy", "sqlalchemy"} & set(loaded.split())
