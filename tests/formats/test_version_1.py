"""A course stored by format version 1 opens with the same totals, comments and notes."""

import shutil
from pathlib import Path

import pytest
from tests import course_builder

FIXTURE = Path(__file__).with_name("version_1")

# The tests of `hw` are worth 1, 2 and 4 points, and its written answer 2.
EXPECTED_TOTALS = {
    "101": ("graded", 1 + 2 + 4 + 2),
    "102": ("graded", 0 + 2 + 1 + 0.5),  # follow-through, an override, and a written answer
    "103": ("graded", 0),
    "104": ("needs_marking", None),
    "105": ("graded", 9 * 0.8),  # two days late
    "106": ("held", None),
    "107": ("needs_marking", None),
    "108": ("held", None),
    "109": ("graded", 6.5),  # from decisions.csv
}
EXPECTED_COMMENTS = {
    "101": "Clear and complete.",
    "102": "Name the <em>outlier</em>.",
    "107": "Half of the argument.",
}


@pytest.fixture
def root(tmp_path):
    return shutil.copytree(FIXTURE, tmp_path / "course")


def read_totals(root, assignment_id):
    return {
        student: (row["status"], float(row["total"]) if row["total"] else None)
        for student, row in course_builder.read_grades(root, assignment_id).items()
    }


@pytest.mark.parametrize("command", ["feedback", "grade"])
def test_totals_and_comments_are_unchanged(root, command):
    shutil.rmtree(root / "results")
    assert course_builder.run_hatmatrix(root, command, "hw") == 0
    assert course_builder.run_hatmatrix(root, command, "plain") == 0
    assert read_totals(root, "hw") == EXPECTED_TOTALS
    assert read_totals(root, "plain") == {"ada": ("graded", 7), "bo": ("graded", 5)}
    for student, comment in EXPECTED_COMMENTS.items():
        assert comment in (root / "feedback" / student / "hw" / "hw.html").read_text()


def test_stored_sentences_still_display(root):
    assert course_builder.run_hatmatrix(root, "feedback", "hw") == 0
    assert course_builder.read_grades(root) == course_builder.read_grades(FIXTURE)


def test_earlier_attempts_survive_a_regrade(root):
    course_builder.run_grade(root)
    attempts = "submitted/101/hw/.attempts/*/*.ipynb"
    expected = sorted(path.read_bytes() for path in FIXTURE.glob(attempts))
    assert len(expected) == 2
    assert sorted(path.read_bytes() for path in root.glob(attempts)) == expected


def test_student_copy_passes_the_self_check(root, capsys):
    path = course_builder.write_file(
        root / "assignments/hw/hw.ipynb", course_builder.build_solved(root)
    )
    assert course_builder.run_hatmatrix(root, "check", path) == 0
    assert "Ready to hand in." in capsys.readouterr().out
