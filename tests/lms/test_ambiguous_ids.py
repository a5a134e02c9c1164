"""An id with two parses is resolved against the roster or the gradebook, or refused."""

import pytest
from tests.lms.downloads import (
    CANVAS,
    build_notebook,
    collect_zip,
    fill_gradebook,
    read_marks,
    read_submitted_files,
)

from hatmatrix.lms.archive import ArchiveEntry
from hatmatrix.lms.attempt import Attempt, AttemptMetadata
from hatmatrix.lms.reason_codes import LmsCode
from hatmatrix.submissions.store import AttemptStore

A, B = build_notebook("a"), build_notebook("b")
TEAM_FILE = "team_103_101_9001_hw1.ipynb"
ROSTER = "login,group\naquill,Team_103\nbmarsh,Team_103\ndnunez,Other\n"
GROUP_MARKS = {"101": "20.00", "102": "20.00"}


def export_all(course, gradebook=CANVAS):
    text, report = fill_gradebook(course, gradebook, dict.fromkeys(course.list_students("hw1"), 8))
    return read_marks(text), report


def test_canvas_group_is_refused_until_the_roster_names_it(course):
    collect_zip(course, {TEAM_FILE: A})
    marks, report = export_all(course)
    assert marks == {}
    assert report.unfilled[0].reasons == [
        LmsCode.AUTHOR_AMBIGUOUS(authors="'team' (user 103) or 'team_103' (user 101)")
    ]
    (course.root / "roster.csv").write_text(ROSTER)
    assert export_all(course)[0] == GROUP_MARKS


def test_unlisted_author_does_not_give_the_mark_to_the_other_id(course):
    collect_zip(course, {TEAM_FILE: A})
    assert export_all(course, CANVAS.replace(",101,", ",111,"))[0] == {}


def test_work_collected_under_the_wrong_id_is_resolved(course):
    store = AttemptStore(course.get_submission_directory("103", "hw1"), "103")
    metadata = AttemptMetadata(
        "Canvas", ("103",), "team", late=False, feedback_prefix="team_103_101_"
    )
    store.add_attempt(
        Attempt(metadata, 101, [("9001_hw1.ipynb", ArchiveEntry(TEAM_FILE, len(A), 0, lambda: A))])
    )
    store.extract_current_attempt(lambda files: {})
    assert export_all(course)[0] == {}
    (course.root / "roster.csv").write_text(ROSTER)
    assert export_all(course)[0] == GROUP_MARKS
    collect_zip(course, {TEAM_FILE: A, "núñezdí_103_9003_hw1.ipynb": B})
    assert read_submitted_files(course) == {
        "103": {"hw1.ipynb": A},
        "103-núñezdí": {"hw1.ipynb": B},
    }
    text, _ = fill_gradebook(course, CANVAS, {"103": 8, "103-núñezdí": 4})
    assert read_marks(text) == GROUP_MARKS | {"103": "10.00"}


@pytest.mark.parametrize(
    "file_name",
    [
        "quillada_101_9001_103_hw1.ipynb",
        "quillada_101_102_20271234_hw1.ipynb",
        "team_3_101_9001_hw1.ipynb",
        "team_3_101_text.html",
        "team_103_LATE_101_9001_hw1.ipynb",
    ],
)
def test_gradebook_resolves_a_canvas_name(course, file_name):
    collect_zip(course, {file_name: A})
    assert export_all(course)[0] == {"101": "20.00"}


def test_ambiguous_file_never_displaces_another_student(course):
    collect_zip(course, {"núñezdí_103_9003_hw1.ipynb": B})
    collect_zip(course, {"team_103_9100_9500_hw1.ipynb": A})
    assert read_submitted_files(course) == {"103": {"hw1.ipynb": B}, "103-team": {"hw1.ipynb": A}}


WORKSHEET = (
    "Identifier,Full name,Group,Grade,Maximum grade\n"
    "Participant 1,Ada Quill,{0},,8\nParticipant 2,Bo Marsh,{0},,8\nParticipant 7,Ada Fern,Z,,8\n"
)


@pytest.mark.parametrize(
    ("group", "directory_name"),
    [
        ("Ada & Bo", "Ada amp; Bo"),
        ("Ada &amp; Bo", "Ada amp; Bo"),
        ("p < 0.05", "p lt; 0.05"),
        ("Ada's", "Ada#039;s"),
    ],
)
def test_moodle_group_with_escaped_characters(course, group, directory_name):
    collect_zip(course, {f"{directory_name}_7_assignsubmission_file/hw1.ipynb": A})
    marks, _ = export_all(course, WORKSHEET.format(group))
    assert marks == {"Participant 1": "8.00", "Participant 2": "8.00"}


def test_unknown_moodle_group_is_not_a_participant(course):
    collect_zip(course, {"Ada et Bo_7_assignsubmission_file/hw1.ipynb": A})
    marks, report = export_all(course, WORKSHEET.format("Renamed"))
    assert marks == {}
    assert report.unfilled[0].reasons == [
        LmsCode.AUTHOR_NOT_PARTICIPANT(name="Ada et Bo", participant_id="7")
    ]
