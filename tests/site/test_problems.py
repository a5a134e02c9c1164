"""The problems' solutions run, cover every problem, and are not an assignment."""

import re
from pathlib import Path

import nbformat
import pytest
from tests.site.outline import CHAPTERS, ROOT, read_source

from hatmatrix.course.layout import Course
from hatmatrix.site.solutions import write_solutions


@pytest.mark.parametrize("name", CHAPTERS)
def test_each_problem_has_a_solution(name):
    path, chapter_number = ROOT / f"solutions/book/{Path(name).name}.md", CHAPTERS.index(name) + 1
    text = path.read_text("utf-8") if path.exists() else ""
    count = read_source(name).count("{problem}")
    expected = [f"{chapter_number}.{number + 1}" for number in range(count)]
    assert re.findall(r"^## Problem (\d+\.\d+)", text, re.MULTILINE) == expected


@pytest.mark.slow
def test_every_solution_executes(tmp_path):
    paths = write_solutions(ROOT, tmp_path)
    assert len(paths) == len(list(ROOT.glob("solutions/book/*.md"))) > 0
    for path in paths:
        assert not any("{eval}" in cell.source for cell in nbformat.read(path, as_version=4).cells)


def test_the_solutions_are_not_an_assignment():
    assert "book" not in Course.load(ROOT).list_assignments()
