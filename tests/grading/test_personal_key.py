"""An exam's key that raises for one ID, and an exam's ID on Gradescope."""

import json

import pytest
from tests import course_builder
from tests.integrations.test_gradescope import (
    index_tests,
    read_results,
    submit_notebook,
    unpack_autograder,
)

from hatmatrix.integrations.gradescope import autograder
from hatmatrix.integrations.gradescope.identity import match_identity

KEY = """
from hatmatrix.checking.personal import PersonalKey

@PersonalKey
def key(key, student_id):
    if student_id == "unlucky":
        raise ValueError("SECRET")
    key.number("size", len(student_id) + 0.5, "1.1")
"""
ADA = {"email": "ada@example.com", "id": 1234, "name": "Ada Quill"}


@pytest.fixture(scope="module")
def exam(tmp_path_factory):
    root = tmp_path_factory.mktemp("exam")
    source = course_builder.create_notebook(
        course_builder.create_locked_cell(
            "setup", 'import hatmatrix as hm\nhm.check.start("exam")'
        ),
        course_builder.create_answer_cell("id_answer", 'student_id = "example00"'),
        course_builder.create_test_cell("student_id", 'hm.check("student_id")', 0),
        course_builder.create_answer_cell("size_answer", "size = len(student_id) + 0.5"),
        course_builder.create_test_cell("size", 'hm.check("size")', 2),
    )
    course_builder.write_file(root / "solutions/exam/exam.ipynb", source)
    (root / "solutions/exam/key.py").write_text(KEY)
    (root / "nbgrader_config.py").write_text(course_builder.CONFIG)
    assert course_builder.run_hatmatrix(root, "release") == 0
    return root


def solve_exam(root, student_id):
    return course_builder.build_solved(root, "exam", id_answer=f"student_id = {student_id!r}")


def test_a_key_that_raises_for_one_id_holds_that_student_alone(exam):
    for student in ("unlucky", "zoe"):
        course_builder.submit_work(exam, student, solve_exam(exam, student), "exam")
    rows = course_builder.run_grade(exam, "exam")
    assert (rows["zoe"]["status"], rows["zoe"]["total"]) == ("graded", "2.0")
    assert rows["unlucky"]["status"] == "held"
    assert "raised ValueError for the ID unlucky" in rows["unlucky"]["notes"]
    assert "SECRET" not in rows["unlucky"]["notes"]


@pytest.mark.parametrize(
    ("typed_id", "users", "expected"),
    [
        ("s100", [ADA | {"sid": "S100"}], "match"),
        ("123", [ADA | {"sid": "00123"}], "match"),
        ("ada", [ADA], "match"),
        ("ada@example.com", [ADA | {"sid": None}], "match"),
        ("s200", [ADA | {"sid": "S100"}], "mismatch"),
        ("1234", [ADA | {"sid": "S100"}], "mismatch"),
        ("s200", [ADA], "unknown"),
        ("s200", [], "unknown"),
    ],
)
def test_match_identity(tmp_path, typed_id, users, expected):
    assert (
        match_identity(typed_id, course_builder.write_file(tmp_path / "m.json", {"users": users}))
        == expected
    )


def test_gradescope_awards_points_only_for_the_submitters_own_sample(exam, tmp_path):
    unpack_autograder(exam, "exam", tmp_path)
    metadata = json.dumps({"users": [ADA | {"sid": "S100"}]})
    (tmp_path / "submission_metadata.json").write_text(metadata)
    for student_id, expected in [("S100", 2), ("S200", 0)]:
        submit_notebook(tmp_path, {"exam.ipynb": solve_exam(exam, student_id)})
        autograder.write_results(tmp_path)
        assert read_results(tmp_path)["score"] == expected
    assert read_results(tmp_path)["output"].startswith("NOT GRADED. The ID s200 is not yours")
    assert index_tests(tmp_path)["Needs review"]["visibility"] == "hidden"
