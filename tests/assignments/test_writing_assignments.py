"""Follows docs/writing-assignments.md from an empty directory, with the files that it prints."""

import csv
import re
import shlex

import pytest
from tests import course_builder

from hatmatrix.checking import mistakes
from hatmatrix.checking.key import Key
from hatmatrix.commands.main import main

GUIDE = (course_builder.ROOT / "docs/writing-assignments.md").read_text(encoding="utf-8")
FILE_BLOCK = re.compile(r"his is `(solutions/.*?)`:\n\n(`{3,})\w+\n(.*?\n)\2\n\n", re.DOTALL)
FILES = {path: text for path, _, text in FILE_BLOCK.findall(GUIDE)}
MAX_EXAMPLE_LINES = 40


def write_example(root, assignment_id):
    for path, text in FILES.items():
        if f"/{assignment_id}/" in path:
            course_builder.write_file(root / path, text.encode())


def test_the_example_has_five_kinds_in_forty_lines():
    source, key = FILES["solutions/hw1/hw1.md"], FILES["solutions/hw1/key.py"]
    assert len((source + key).splitlines()) <= MAX_EXAMPLE_LINES
    assert len(set(re.findall(r"^key\.(\w+)", key, re.MULTILINE))) == 5


@pytest.mark.slow
def test_from_an_empty_directory_to_feedback(tmp_path, monkeypatch, capsys):
    init, new, release, grade = map(shlex.split, re.findall(r"^\$ hatmatrix (.*)", GUIDE, re.M))
    monkeypatch.chdir(tmp_path)
    assert main(init) == 0
    monkeypatch.chdir(root := tmp_path / init[1])
    assert (main(new), main(release)) == (0, 0)
    assert (main(init[:1] + ["."]), main(new)) == (1, 1)  # neither overwrites
    write_example(root, "hw1")
    assert main(release) == 0
    released = (root / "assignments/hw1/hw1.ipynb").read_text()
    assert "def tally(items)" in released and "4. Counting (3 points)" in released
    assert not any(secret in released for secret in ("min(", '\\"ac', ".count(", "keeps each"))

    answers = {
        "mean_length_answer": "mean_length = 30",
        "first_answer": "first = ' Cat'",
        "mutable_answer": "mutable = ['a']",
        "tally_answer": "def tally(items):\n    return dict.fromkeys(items, 1)",
    }
    for student, changes in {"ada": {}, "bo": answers}.items():
        notebook = course_builder.build_solved(root, "hw1", **changes)
        course_builder.write_file(root / f"submissions/{student}.ipynb", notebook)
    assert main(["check", "submissions/ada.ipynb"]) == 1  # checks.json is not beside it
    assert main(grade) == 0
    with (root / "results/hw1/grades.csv").open(encoding="utf-8-sig") as file:
        points = {row["student"]: float(row["auto_points"]) for row in csv.DictReader(file)}
    assert points == {"ada": 7, "bo": 0 + 1 + 2 * 3 / 4 + 3 * 2 / 4}
    page = (root / "feedback/bo/hw1/hw1.html").read_text()
    for hint in ("decimal point", "3 of the 4 options", "right on 2 of 4 inputs"):
        assert hint in page
    assert not re.search(r"\bbook\b", page + "".join(capsys.readouterr()))


@pytest.mark.slow
def test_the_exam_example_releases(tmp_path):
    assert main(["init", str(tmp_path)]) == 0
    write_example(tmp_path, "quiz")
    assert course_builder.run_hatmatrix(tmp_path, "release", "quiz") == 0
    assert "example00" not in (tmp_path / "assignments/quiz/quiz.ipynb").read_text()


def test_every_kind_and_every_function_of_mistakes_is_listed():
    for name, value in vars(mistakes).items():
        if getattr(value, "__module__", "") == mistakes.__name__ and name[0].islower():
            assert f"`{name}(" in GUIDE
    for name in vars(Key):
        assert name.startswith("_") or f"| `{name}` |" in GUIDE
