"""Filling the gradebook file from constructed outcomes."""

import pytest
from tests.lms.downloads import (
    BLACKBOARD,
    BRIGHTSPACE,
    CANVAS,
    MOODLE,
    build_download,
    build_notebook,
    collect_zip,
    fill_gradebook,
    read_marks,
)

from hatmatrix.commands.export_summary import format_export_report
from hatmatrix.errors import CourseError
from hatmatrix.export.fill import fill_grade_sheet
from hatmatrix.export.reason_codes import ExportCode
from hatmatrix.export.report import ReportItem
from hatmatrix.lms.grade_sheet import read_grade_sheet
from hatmatrix.lms.reason_codes import LmsCode
from hatmatrix.submissions.index import (
    SubmissionIndex,
)

A, B = build_notebook("a"), build_notebook("b")


def test_canvas_is_scaled_and_everyone_is_accounted_for(course):
    collect_zip(course, build_download("Canvas", A, B) | {"valeeli_106_9006_hw1.ipynb": A})
    text, report = fill_gradebook(course, CANVAS, {"101": 6.25, "102": None, "106": 8})
    assert text == (
        "Student,ID,SIS User ID,SIS Login ID,Section,hw1 (4410)\n"
        ",,,,,Manual Posting\n"
        "    Points Possible,,,,,20.00\n"
        '"Quill, Ada",101,S0001,aquill,Section A,15.63\n'
        '"Marsh, Bo",102,S0002,bmarsh,Section A,\n'
        '"Núñez, Dí",103,S0003,dnunez,Section B,\n'
        '"Student, Test",999,,abc123,Section A,\n'
    )
    assert format_export_report(report)[1:] == [
        "Not filled in (1):",
        "  Marsh, Bo (102): held.",
        "Handed in, but not in the gradebook; a roster can link their ids (1):",
        "  106",
        "In the gradebook, but with no work found (1):",
        "  Núñez, Dí (103)",
    ]


def test_other_marks_and_excusals_stay_unless_asked(course):
    totals = {"aquill": 8, "bmarsh": 0, "S0003": None}
    text, report = fill_gradebook(course, CANVAS, totals, "quiz")
    assert (read_marks(text, "Quiz"), len(report.kept)) == ({"101": "4.00", "102": "EX"}, 2)
    text, report = fill_gradebook(course, CANVAS, totals, "4411", overwrite=["S0001"])
    assert read_marks(text, "Quiz") == {"101": "5.00", "102": "EX"}
    text, report = fill_gradebook(course, CANVAS, totals, "4411", overwrite=["101", "BMarsh"])
    assert read_marks(text, "Quiz") == {"101": "5.00", "102": "0.00"}
    again, report = fill_gradebook(course, text, totals, "Quiz (4411)")
    assert (again, report.kept, report.filled_count) == (text, [], 2)


def test_overwrite_refuses_an_unknown_student(course):
    with pytest.raises(CourseError, match="--overwrite 110 matches no row"):
        fill_gradebook(course, CANVAS, {"101": 8}, overwrite=["110"])
    assert not (course.root / "filled.csv").exists()


def export_ada(course, entry, total):
    """Ada's cell in the filled file, given her gradebook entry."""
    gradebook = CANVAS.replace("aquill,Section A,,", f"aquill,Section A,{entry},")
    return read_marks(fill_gradebook(course, gradebook, {"101": total})[0]).get("101")


@pytest.mark.parametrize(
    "steps",
    [
        [("", 4, "10.00"), ("10", 6, "15.00"), ("15.00", 8, "20.00")],
        [("", 4, "10.00"), ("10", 6, "15.00"), ("10", 8, "20.00")],
        [("", 4, "10.00"), ("EX", 6, "EX"), ("0", 6, "0")],
        [("", 0, "0.00"), ("0", 4, "10.00"), ("10", 4, "10"), ("0", 6, "0")],
        [("0", 0, "0"), ("0", 4, "0")],
    ],
    ids=["regrade", "not imported", "manual entry", "superseded mark", "equal manual entry"],
)
def test_only_exported_marks_are_updated(course, steps):
    assert [export_ada(course, entry, total) for entry, total, _ in steps] == [s[2] for s in steps]


def test_export_history_is_per_column(course):
    fill_gradebook(course, CANVAS, {"101": 1.6})  # 4.00, which is also Ada's mark for the quiz
    assert read_marks(fill_gradebook(course, CANVAS, {"101": 8}, "quiz")[0], "Quiz") == {
        "101": "4.00",
        "102": "EX",
    }


@pytest.mark.parametrize(
    ("data", "message"), [('{"version": 2, "marks": 1}', "Upgrade"), ('{"marks": 1}', "corrupt")]
)
def test_unreadable_export_history_is_refused(course, data, message):
    fill_gradebook(course, CANVAS, {"101": 8})
    (course.root / "submitted/.hatmatrix/hw1.export.json").write_text(data)
    with pytest.raises(CourseError, match=message):
        fill_gradebook(course, CANVAS, {"101": 8})


def test_brightspace_file_has_only_ids_and_one_column(course):
    gradebook = BRIGHTSPACE.replace("Last Name", "Quiz Points Grade")
    assert fill_gradebook(course, gradebook, {"bmarsh": 4})[0] == (
        "OrgDefinedId,Username,hw1 Points Grade <Numeric MaxPoints:20 Weight:10>,"
        "End-of-Line Indicator\r\n#0001,#aquill,,#\r\n#0002,#bmarsh,10.00,#\r\n"
        "#0003,#dnunez,,#\r\n"
    )


def test_decimal_comma_is_followed(course):
    german = CANVAS.replace(",", ";").replace(".", ",")
    text, _ = fill_gradebook(course, german, {"101": 1}, encoding="cp1252")
    assert text.splitlines()[3] == '"Quill; Ada";101;S0001;aquill;Section A;2,50'


def test_blackboard_tab_separated_utf_16(course):
    source_text = BLACKBOARD.replace('","', '"\t"')
    text, _ = fill_gradebook(course, source_text, {"aquill": 4}, encoding="utf-16-le")
    assert text == (
        '\ufeff"Last Name"\t"First Name"\t"Username"\t"Student ID"\t'
        '"hw1 [Total Pts: 20 Score] |445566"\r\n"Quill"\t"Ada"\t"aquill"\t"0001"\t"10.00"\r\n'
        '"Marsh"\t"Bo"\t"bmarsh"\t"0002"\t"Needs Grading"\r\n'
        '"Núñez"\t"Dí"\t"dnunez"\t"0003"\t""\r\n'
    )


def test_row_that_moodle_would_ignore_is_listed(course):
    collect_zip(course, build_download("Moodle", A, B))
    source_text = MOODLE.replace("Yes", "No", 1)
    text, report = fill_gradebook(course, source_text, {"501": 4, "502": 9})
    assert text == source_text
    assert report.unfilled[0].reasons == [LmsCode.GRADE_LOCKED(lms="Moodle")]
    assert report.unfilled[1].reasons == [
        LmsCode.GRADE_OUT_OF_RANGE(lms="Moodle", mark="22.50", max_points=20)
    ]


def test_work_resubmitted_since_the_download_is_not_marked(course, tmp_path):
    (tmp_path / "sheet.csv").write_text(MOODLE)
    collect_zip(course, build_download("Moodle", A, B), worksheet=tmp_path / "sheet.csv")
    text, report = fill_gradebook(course, later := MOODLE.replace("5:45 PM", "9:45 PM"), {"501": 4})
    assert text == later
    assert report.unfilled[0].reasons == [ExportCode.RESUBMITTED()]


def test_moodle_group_number_is_not_a_participant_s(course):
    sheet = "Identifier,Group,Grade,Maximum grade\n" + "Participant {},Team {},{},8\n" * 3
    collect_zip(course, {"Team 3_77_assignsubmission_file/hw1.ipynb": A})
    text, _ = fill_gradebook(course, sheet.format(77, 4, "", 1, 3, "", 2, 3, ""), {"77": 5})
    assert text == sheet.format(77, 4, "", 1, 3, "5.00", 2, 3, "5.00")


def test_canvas_group_needs_the_roster(course):
    collect_zip(course, {"team3_101_9001_hw1.ipynb": A})
    _, report = fill_gradebook(course, CANVAS, {"101": 8})
    assert report.filled_count == 1
    assert report.advice == [ExportCode.PROBABLE_GROUPS(lms="Canvas", names=["team3"])]
    members = "login,group\naquill,Team 3\nbmarsh,Team 3\ndnunez,Team 4\ngone,Team 3\n"
    (course.root / "roster.csv").write_text(members)
    text, report = fill_gradebook(course, CANVAS, {"101": 8})
    assert read_marks(text) == {"101": "20.00", "102": "20.00"}
    assert (report.only_graded, report.advice) == ([ReportItem("", "101", member="gone")], [])


def test_groups_whose_names_a_download_cannot_tell_apart_are_an_error(course):
    collect_zip(course, {"team11_101_9001_hw1.ipynb": A})
    (course.root / "roster.csv").write_text("login,group\naquill,Team 1.1\nbmarsh,Team 11\n")
    with pytest.raises(CourseError, match="'Team 11' or 'Team 1.1'"):
        fill_gradebook(course, CANVAS, {"101": 8})


def test_points_are_found_when_the_columns_have_been_moved(course):
    source_text = "hw1 (4410),Section,ID,Student\n20,,,Points Possible\n{},A,101,Ada Quill\n"
    assert fill_gradebook(course, source_text.format(""), {"101": 4})[0] == source_text.format(
        "10.00"
    )


def test_one_lms_number_is_nobody_in_another(course):
    collect_zip(course, {"marshbo_1_9001_hw1.ipynb": B})  # Ada's student number is 0001
    assert read_marks(fill_gradebook(course, BLACKBOARD, {"1": 8})[0]) == {}
    (course.root / "roster.csv").write_text("Canvas ID;E-mail;Username\n1;bo@example.edu;BMarsh\n")
    assert read_marks(fill_gradebook(course, BLACKBOARD, {"1": 8})[0]) == {"bmarsh": "20.00"}


def test_ambiguous_match_fills_nothing(course):
    text, report = fill_gradebook(course, CANVAS, {"101": 8, "aquill": 4})
    assert read_marks(text) == {}
    assert report.unfilled[0].reasons == [ExportCode.CONFLICTING_TOTALS(students=["101", "aquill"])]
    text, report = fill_gradebook(course, CANVAS.replace("S0002", "101"), {"101": 8})
    assert read_marks(text) == {}
    assert report.unfilled[0].reasons == [ExportCode.DUPLICATE_ROWS(lines=[4, 5])]


def test_brightspace_names_count_only_once_confirmed(course):
    directory = "{}-88001 - {} - Jan 3, 2027 545 PM/hw1.ipynb"
    names = {"1": "Di Nunez", "2": "Bo Marsh", "3": "Bo Marsh", "4": "=Nobody"}
    collect_zip(course, {directory.format(*pair): A for pair in names.items()})
    proposed, totals = course.root / "roster.proposed.csv", dict.fromkeys(names, 8)
    for _ in range(2):
        text, report = fill_gradebook(course, BRIGHTSPACE, totals)
        assert read_marks(text) == {}
    assert "proposes 1 of 4" in format_export_report(report)[-3]
    rows = ["2,Bo Marsh,,", "3,Bo Marsh,,", "4,'=Nobody,,", "1,Di Nunez,Dí Núñez,dnunez"]
    assert proposed.read_text().splitlines()[1:] == rows

    proposed.write_text(proposed.read_text().replace("2,Bo Marsh,,", "2,Bo Marsh,,#0002"))
    for _ in range(2):  # the second proposal carries over what was confirmed
        proposed.replace(course.root / "roster.confirmed.csv")
        text, report = fill_gradebook(course, BRIGHTSPACE, totals)
        assert read_marks(text) == {"#bmarsh": "20.00", "#dnunez": "20.00"}
        assert "proposes 0 of 2" in format_export_report(report)[-3]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CANVAS.replace("hw1 (", "Homework 1 ("), "no column called 'hw1'.*\n  Homework 1"),
        (CANVAS.replace("Quiz", "HW 1"), "several columns"),
        (CANVAS.replace("20.00", "0.00"), "cannot be scaled"),
        (BLACKBOARD.replace("20 Score", "20 Percentage"), "shown as Percentage"),
        (MOODLE.replace("Maximum Grade", "Scale"), "Maximum grade"),
        (CANVAS.replace("    Points Possible,,,,,20.00,5.00,(read only)\n", ""), "out of"),
        (BRIGHTSPACE.replace("MaxPoints:20 ", ""), "cannot be scaled"),
        ("name,mark\nAda,3\n", "exported from Canvas"),
    ],
    ids=range(8),
)
def test_column_in_doubt_is_an_error(course, text, message):
    with pytest.raises(CourseError, match=message):
        fill_gradebook(course, text, {"101": 8})
    assert not (course.root / "filled.csv").exists()


def test_original_is_never_written_over(course):
    (path := course.root / "gradebook.csv").write_text(CANVAS)
    with pytest.raises(CourseError, match="the gradebook itself"):
        fill_grade_sheet(
            SubmissionIndex(course, "hw1"), [], read_grade_sheet(path, "hw1", None), path
        )
