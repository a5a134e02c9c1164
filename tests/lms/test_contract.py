"""The behaviour that every LMS in the registry must have."""

import ast
import re
from pathlib import Path

import pytest
from tests.lms.downloads import (
    GRADEBOOKS,
    STUDENTS,
    build_download,
    build_notebook,
    collect_zip,
    fill_gradebook,
    read_marks,
    read_submitted_files,
)

import hatmatrix
from hatmatrix.lms.grade_sheet import read_grade_sheet
from hatmatrix.lms.registry import SYSTEMS
from hatmatrix.submissions.index import get_feedback_prefixes

A, B = build_notebook("a"), build_notebook("b")


@pytest.mark.parametrize("lms", SYSTEMS, ids=lambda lms: lms.name)
def test_download_to_filled_gradebook(course, lms):
    students = STUDENTS[lms.name]
    result = collect_zip(course, build_download(lms.name, A, B))
    assert (result.kind, result.students, result.unplaced) == (lms.name, students, [])
    assert list(read_submitted_files(course).values()) == [{"hw1.ipynb": A}, {"hw1.ipynb": B}]
    assert len(set(get_feedback_prefixes(course, "hw1").values())) == 2

    gradebook, totals = GRADEBOOKS[lms.name], dict(zip(students, [8, 2], strict=True))
    text, report = fill_gradebook(course, gradebook, totals)
    if lms.is_matched_by_name:
        (course.root / "roster.proposed.csv").rename(course.root / "roster.confirmed.csv")
        text, report = fill_gradebook(course, gradebook, totals)
    assert list(read_marks(text).values()) == ["20.00", "5.00"]
    assert [item.name.count("Núñez") for item in report.only_in_gradebook] == [1]
    assert read_grade_sheet(course.root / "filled.csv", "hw1").lms.name == report.lms_name
    assert fill_gradebook(course, text, totals)[0] == text


def test_no_lms_name_in_the_packages_that_use_the_protocol():
    pattern = re.compile("|".join(lms.name for lms in SYSTEMS), re.IGNORECASE)
    root = Path(hatmatrix.__file__).parent
    packages = ("submissions", "export", "gradebook")
    paths = [path for package in packages for path in (root / package).rglob("*.py")]
    paths += [root / "course/roster.py", root / "course/student_ids.py"]
    assert [p.name for p in paths if pattern.search(ast.unparse(ast.parse(p.read_text())))] == []
