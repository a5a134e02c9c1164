"""Merging copies of the frozen course, with marks entered in any order."""

import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st
from tests import course_builder

from hatmatrix.course.layout import Course
from hatmatrix.gradebook.manual.merge import merge_events, read_other_events
from hatmatrix.gradebook.manual.store import MarkStore
from hatmatrix.gradebook.reason_codes import GradebookCode
from hatmatrix.gradebook.totals import read_outcomes

FIXTURE = course_builder.ROOT / "tests/formats/version_1"
MARKS = st.dictionaries(st.sampled_from(["101", "102", "104"]), st.sampled_from([0.25, 1, 1.75]))


def merge_copy(root, other):
    with Course.load(root).open_gradebook() as gradebook:
        events = read_other_events(other, gradebook.course_id)["hw"]
        result = merge_events(MarkStore(gradebook, "hw"), events)
        gradebook.db.commit()
    return result


def log_existing_marks(root):
    with Course.load(root).open_gradebook() as gradebook:
        MarkStore(gradebook, "hw").import_external_changes()
        gradebook.db.commit()


def test_copies_with_no_common_event_conflict_on_a_changed_mark(tmp_path):
    own, other = (shutil.copytree(FIXTURE, tmp_path / name) for name in "ab")
    course_builder.enter_formgrader_mark(other, "101", "why", 0.25)
    assert [target.student for target in merge_copy(own, other).conflicts] == ["101"]


def read_written_marks(root):
    return {
        each.student: each.marks[-1]
        for each in read_outcomes(Course.load(root), "hw")
        if each.marks
    }


@settings(max_examples=8)
@given(MARKS, MARKS)
def test_no_mark_is_lost_and_repeating_changes_nothing(own_marks, other_marks):
    with tempfile.TemporaryDirectory() as directory:
        own = shutil.copytree(FIXTURE, Path(directory, "own"))
        log_existing_marks(own)
        other = shutil.copytree(own, Path(directory, "other"))
        for student, points in own_marks.items():
            course_builder.enter_mark(own, student, "why", points)
        for student, points in other_marks.items():
            course_builder.enter_formgrader_mark(other, student, "why", points)
        disputed = {s for s in own_marks.keys() & other_marks if own_marks[s] != other_marks[s]}
        assert {target.student for target in merge_copy(own, other).conflicts} == disputed
        assert merge_copy(own, other).change_count == 0
        marks = read_written_marks(own)
        for student, points in ({"105": 2} | other_marks | own_marks).items():
            assert marks[student].manual == points
            expected = GradebookCode.MERGE_CONFLICT() if student in disputed else None
            assert marks[student].review_reason == expected


def test_a_newer_format_is_refused(tmp_path, capsys):
    root = shutil.copytree(FIXTURE, tmp_path / "course")
    with closing(sqlite3.connect(root / "gradebook.db")) as database, database:
        database.execute("UPDATE hatmatrix_record SET format = 99")
    assert course_builder.run_hatmatrix(root, "feedback", "hw") == 1
    assert "format version 99" in capsys.readouterr().err


def test_a_directory_without_a_gradebook_is_named(tmp_path, capsys):
    root = shutil.copytree(FIXTURE, tmp_path / "course")
    assert course_builder.run_hatmatrix(root, "merge", tmp_path) == 1
    assert "cannot be read as a gradebook" in capsys.readouterr().err
