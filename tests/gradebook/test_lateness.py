"""Penalties, the decisions file and the roster."""

import subprocess
import sys

import pytest
from tests.lms import downloads
from tests.lms.downloads import (
    LATE_POLICY,
    MOODLE,
    build_download,
    build_notebook,
    collect_zip,
    new_course,
)

from hatmatrix.errors import CourseError
from hatmatrix.gradebook.assignment_state import AssignmentState
from hatmatrix.gradebook.lateness import Ruling
from hatmatrix.gradebook.lateness_codes import LatenessCode
from hatmatrix.submissions.index import (
    SubmissionIndex,
    get_student_names,
)

A, B = build_notebook("a"), build_notebook("b")
ONE_DAY = Ruling(0.1, note=LatenessCode.DAYS_LATE(days=1, percent=10.0))


def apply_decisions(course, *rows):
    lines = ["assignment,student,extension,days_late,total,note", *rows]
    (course.root / "decisions.csv").write_text("\n".join(lines))
    return AssignmentState(course, "hw1").compute_rulings()


@pytest.mark.parametrize("kind", ["Blackboard", "Brightspace", "Gradescope"])
def test_time_comes_from_the_download(strict, kind):
    collect_zip(strict, build_download(kind, A, B))
    assert list(AssignmentState(strict, "hw1").compute_rulings().values()) == [Ruling(), ONE_DAY]


@pytest.mark.parametrize(
    ("time", "settings", "fraction"),
    [
        ("01-03-23-59-59", "", 0),
        ("01-04-00-00-00", "", 0.1),
        ("01-04-00-14-00", "c.Lateness.grace_minutes = 15", 0),
        ("01-04-00-15-00", "c.Lateness.grace_minutes = 15", 0.1),
        ("01-04-23-59-00", "", 0.1),
        ("01-05-00-00-00", "c.Lateness.grace_minutes = 15", 0.2),
        ("02-05-00-00-00", "", 1),
        ("01-05-00-00-00", "c.Lateness.percent_per_day = 0", 0),
        ("11-07-23-59-00", "c.Lateness.due = {'hw1': '2027-11-06'}", 0.1),  # a 25-hour day
    ],
)
def test_each_day_or_part_of_one_costs_the_percentage(tmp_path, time, settings, fraction):
    course = new_course(tmp_path, LATE_POLICY + settings)
    collect_zip(course, {f"hw1_bo_attempt_2027-{time}_hw1.ipynb": B})
    assert AssignmentState(course, "hw1").compute_rulings()["bo"].fraction == fraction


def test_with_no_settings_a_late_flag_costs_nothing(course):
    collect_zip(course, build_download("Canvas", A, B))
    assert AssignmentState(course, "hw1").compute_rulings()["102"] == Ruling(
        note=LatenessCode.FLAGGED_LATE()
    )


def test_late_flag_waits_for_the_instructor(strict):
    collect_zip(strict, build_download("Canvas", A, B))
    assert [r.undecided for r in AssignmentState(strict, "hw1").compute_rulings().values()] == [
        False,
        True,
    ]
    assert AssignmentState(strict, "hw1").list_lateness_warnings()[0].parameters["students"] == [
        "102"
    ]
    assert apply_decisions(strict, "hw2,102,,1,,")["102"].undecided
    assert apply_decisions(strict, "hw1,102,,0,,ill")["102"] == Ruling()
    assert apply_decisions(strict, "hw1,102,,1,,")["102"] == ONE_DAY
    assert AssignmentState(strict, "hw1").list_lateness_warnings() == []


def test_directory_time_is_nbgrader_timestamp(strict):
    stamp = {"ada/hw1/timestamp.txt": "2027-01-04 04:59:00.1 UTC"}
    collect_zip(strict, {"ada/hw1/hw1.ipynb": A, "bo/hw1/hw1.ipynb": B} | stamp)
    ada, bo = AssignmentState(strict, "hw1").compute_rulings().values()
    assert (ada, bo.undecided) == (Ruling(), True)


def test_moodle_times_and_extensions_come_from_its_worksheet(strict, tmp_path):
    files, sheet = build_download("Moodle", A, B), tmp_path / "sheet.csv"
    collect_zip(strict, files)
    assert all(
        ruling.undecided for ruling in AssignmentState(strict, "hw1").compute_rulings().values()
    )
    sheet.write_text(MOODLE)
    collect_zip(strict, files, worksheet=sheet)
    collect_zip(strict, files, day=6)
    assert list(AssignmentState(strict, "hw1").compute_rulings().values()) == [Ruling(), ONE_DAY]

    granted = "Extension granted until: Tuesday, 5 January 2027, 5:00 PM"
    sheet.write_text(MOODLE.replace("9 hours late", granted))
    collect_zip(strict, files, worksheet=sheet)
    assert AssignmentState(strict, "hw1").compute_rulings()["502"] == Ruling()

    collect_zip(
        strict, build_download("Moodle", build_notebook("again"), B), day=7, worksheet=sheet
    )
    assert (
        AssignmentState(strict, "hw1").compute_rulings()["501"].undecided
    )  # the worksheet is out of date


def test_extensions_and_totals(strict):
    collect_zip(strict, build_download("Blackboard", A, B))
    for extension, fraction in {"2027-01-04": 0, "2027-01-04 08:00": 0.1, "1": 0}.items():
        assert apply_decisions(strict, f"hw1,BMarsh,{extension},,,")["bmarsh"].fraction == fraction
    assert apply_decisions(strict, 'hw1,aquill,,,"6,5",')["aquill"] == Ruling(total=6.5)
    assert apply_decisions(strict, "hw1,bmarhs,2,,,")["bmarsh"] == ONE_DAY
    [warning] = AssignmentState(strict, "hw1").list_lateness_warnings()
    assert (warning.code, warning.parameters["student"]) == (
        LatenessCode.UNUSED_EXTENSION,
        "bmarhs",
    )


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (["hw9,101,,1,,"], "line 2: 'hw9' is not one of the assignments"),
        (["hw1,110,,1,,"], "no work has been collected from '110'"),
        (["hw1,101,1/5/2027,,,"], "not clear"),
        (["hw1,101,46392,,,"], "not clear"),
        (["hw1,101,,-1,,"], "Write a number"),
        (["hw1,101,,,half,"], "Write a number"),
        (["hw1,101,,1,,", "hw1,101,,2,,"], "line 3: an earlier line says otherwise"),
    ],
)
def test_ambiguous_decision_is_an_error(strict, rows, message):
    collect_zip(strict, build_download("Canvas", A, B))
    with pytest.raises(CourseError, match=message):
        apply_decisions(strict, *rows)


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("c.Lateness.percent_a_day = 5", "percent_a_day is not a setting"),
        ("c.Latenes.percent_per_day = 5", "Did you mean c.Lateness"),
        ("c.Lateness.percent_per_day = '10%'", "percent_per_day"),
        ("c.Lateness.percent_per_day = 0.1", "write 10"),
        ("c.Lateness.due = {'hw01': '2027-01-03'}", "'hw01', not one of hw1, hw2"),
        ("c.Lateness.due = {'hw1': '1/3/2027'}", "Write it like"),
        ("c.Lateness.timezone = ''", "Name a zone"),
        ("c.Lateness.timezone = 'Eastern'", "Name a zone"),
    ],
)
def test_wrong_setting_is_an_error(tmp_path, setting, message):
    with pytest.raises(CourseError, match=message):
        AssignmentState(new_course(tmp_path, LATE_POLICY + setting), "hw1").compute_rulings()


def test_gradebook_serves_as_the_roster(strict):
    collect_zip(strict, build_download("Canvas", A, B))
    assert get_student_names(strict, "hw1") == {"101": "quillada", "102": "marshbo"}
    assert SubmissionIndex(strict, "hw1").roster.lists == []
    (strict.root / "roster.csv").write_text(downloads.CANVAS)
    assert get_student_names(strict, "hw1") == {"101": "Quill, Ada", "102": "Marsh, Bo"}
    assert SubmissionIndex(strict, "hw1").get_linked_ids("102") == {"102", "s0002", "bmarsh"}
    assert apply_decisions(strict, "hw1,bmarsh,,1,,")["102"] == ONE_DAY


def test_roster_that_gives_one_id_to_two_people_is_an_error(course):
    collect_zip(course, build_download("Canvas", A, B))
    (course.root / "roster.csv").write_text("canvas_id,username\n101,aquill\n101,bmarsh\n")
    with pytest.raises(CourseError, match="line 3: this row and line 2"):
        get_student_names(course, "hw1")


def test_one_student_is_loaded_without_the_other_ledgers(strict):
    collect_zip(strict, build_download("Canvas", A, B))
    (strict.root / "roster.csv").write_text(downloads.CANVAS)
    apply_decisions(strict, "hw1,102,,1,,", "hw1,aquill,,2,,")
    assert AssignmentState(strict, "hw1", "101").get_decision("101").days_late == 2
    (strict.root / "submitted/101/hw1/.attempts/ledger.json").write_text("corrupt")
    assert AssignmentState(strict, "hw1", "102").compute_rulings() == {"102": ONE_DAY}


def test_nothing_slow_is_imported():
    code = "import sys, hatmatrix.gradebook.lateness; print({'pandas', 'scipy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
