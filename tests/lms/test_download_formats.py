"""Each LMS's download is recognised, and each file reaches its student."""

import zipfile
from datetime import datetime

import pytest
from tests.lms import downloads
from tests.lms.downloads import (
    STUDENTS,
    build_download,
    build_notebook,
    build_zip,
    collect_zip,
    map_notebooks,
    read_submitted_files,
)

from hatmatrix.errors import CourseError
from hatmatrix.submissions import collection
from hatmatrix.submissions.index import (
    SubmissionIndex,
    get_feedback_prefixes,
    get_renamed_notebooks,
)

A, B, C = build_notebook("a"), build_notebook("b"), build_notebook("c")


@pytest.mark.parametrize("form", ["zip", "unzipped", "zipped again on a Mac", "zip in a zip"])
@pytest.mark.parametrize("kind", STUDENTS)
def test_download_in_any_wrapping(course, tmp_path, kind, form):
    files = build_download(kind, A, B)
    if form == "zipped again on a Mac":
        files = {f"all/{name}": data for name, data in files.items()}
        files |= {f"__MACOSX/{name}": b"x" for name in files} | {"all/.DS_Store": b"x"}
    if form == "zip in a zip":
        files = {"submissions.zip": build_zip(files)}
    source = tmp_path / "in.zip"
    source.write_bytes(build_zip(files))
    if form == "unzipped":
        zipfile.ZipFile(source).extractall(source := tmp_path / "in")
    result = collection.collect_submissions(course, "hw1", source, map_notebooks)
    assert result == collection.CollectionResult(kind, STUDENTS[kind], [])
    assert list(read_submitted_files(course).values()) == [{"hw1.ipynb": A}, {"hw1.ipynb": B}]


@pytest.mark.parametrize(
    ("file", "student", "name", "late"),
    [
        ("núñezdi_104_9004_hw1 (2).ipynb", "104", "núñezdi", False),
        ("van_dyke_bo_LATE_102_9002_hw_1_2_3.ipynb", "102", "van_dyke_bo", True),
        ("marshbo_late_102_9002_hw1.ipynb", "102", "marshbo", True),
        ("platejo_105_9002_LATE_hw1.ipynb", "105", "platejo", False),
        ("late_105_9002_hw1.ipynb", "105", "late", False),
        ("LATE_anon_Xy7Qa_9005_hw1.ipynb", "anon_Xy7Qa", "", True),
        ("anon_12345_9005_hw1.ipynb", "anon_12345", "", False),
        ("_106_9005_hw1.ipynb", "106", "", False),
        ("valeeli_106_text.html", "106", "valeeli", False),
    ],
)
def test_canvas_names(course, file, student, name, late):
    assert collect_zip(course, {file: A}).students == [student]
    metadata = SubmissionIndex(course, "hw1").get_metadata(student)
    assert (metadata.name, metadata.late) == (name, late)


def test_canvas_numbers_files_that_are_resubmitted(course):
    code = build_notebook("read_csv('birds.csv'); read_csv('part-1.csv')")
    names = ["hw1-1.ipynb", "hw1-2.ipynb", "birds-2.csv", "part-1.csv"]
    files = zip(names, [A, code, b"birds", b"part"], strict=True)
    collect_zip(course, {f"q_101_{9 + i}_{name}": data for i, (name, data) in enumerate(files)})
    assert read_submitted_files(course) == {
        "101": {"hw1.ipynb": code, "birds.csv": b"birds", "part-1.csv": b"part"}
    }
    assert get_renamed_notebooks(course, "hw1", "101") == {"hw1.ipynb": "hw1-2.ipynb"}


def test_canvas_keeps_numbered_data_files_beside_each_other(course):
    collect_zip(course, {"q_1_7_hw1.ipynb": A, "q_1_8_x.csv": b"0", "q_1_9_x-1.csv": b"1"})
    assert read_submitted_files(course) == {"1": {"hw1.ipynb": A, "x.csv": b"0", "x-1.csv": b"1"}}


def test_moodle_layouts(course):
    result = collect_zip(
        course,
        {
            "Dí Núñez_502_assignsubmission_file_/hw1.ipynb": A,
            "Dí Núñez_502_assignsubmission_file_/data/x.csv": b"x",
            "Bo Marsh_503_assignsubmission_file_hw1.ipynb": B,
            "Participant_504_assignsubmission_onlinetext/onlinetext.html": b"sorry",
            "Default group_assignsubmission_file/hw1.ipynb": C,
            "notes.txt": b"",
        },
    )
    assert [name for name, _ in result.unplaced] == ["notes.txt"]
    assert read_submitted_files(course) == {
        "502": {"hw1.ipynb": A, "data/x.csv": b"x"},
        "503": {"hw1.ipynb": B},
        "504": {"onlinetext.html": b"sorry"},
        "Default~20group": {"hw1.ipynb": C},
    }


def test_blackboard_trusts_the_receipt_and_takes_the_latest_attempt(course):
    first, second = (f"hw_1_a_quill_attempt_2027-01-0{day}-17-45-12" for day in (2, 3))
    other_file = "hw_1_a_vale_attempt_2027-01-03-10-00-00_hw1.ipynb"
    listed = [("hw1.ipynb", "mangled"), ("é.csv", f"{second}_e.csv"), ("forged", other_file)]
    result = collect_zip(
        course,
        {
            f"{second}.txt": downloads.build_blackboard_receipt(
                "Ada (A.) Quill", "a_quill", *listed
            ),
            "mangled": B,
            f"{second}_e.csv": b"x",
            f"{first}_hw1.ipynb": A,
            other_file: C,
            "hw_1_a_fern_attempt_2027-01-03-10-00-00.txt": "Name: Cy Fern (a_fern)\n",
        },
    )
    assert result.unplaced == []
    assert read_submitted_files(course) == {
        "a_fern": {},
        "a_quill": {"hw1.ipynb": B, "é.csv": b"x"},
        "a_vale": {"hw1.ipynb": C},
    }
    metadata = SubmissionIndex(course, "hw1").get_metadata("a_quill")
    assert (metadata.name, metadata.time) == ("Ada (A.) Quill", datetime(2027, 1, 3, 17, 45, 12))


@pytest.mark.parametrize(
    ("written", "time"),
    [
        ("Jan 3, 2027 111 AM/", datetime(2027, 1, 3, 1, 11)),
        ("Jan 3, 2027 1205 AM - ", datetime(2027, 1, 3, 0, 5)),
        ("Jan 3, 2027 1159\u202fPM/", datetime(2027, 1, 3, 23, 59)),
        ("03 January, 2027 1745/", datetime(2027, 1, 3, 17, 45)),
        ("3 janv. 2027 1745/", None),
    ],
)
def test_brightspace_times(course, written, time):
    collect_zip(course, {f"3101-88001 - Ada Quill-Fern - {written}hw1 - 2027 final.ipynb": A})
    metadata = SubmissionIndex(course, "hw1").get_metadata("3101")
    assert (metadata.name, metadata.time) == ("Ada Quill-Fern", time)


def test_one_number_with_two_names_is_two_students(course):
    directory = "88001-{} - {} - Jan 3, 2027 545 PM/hw1.ipynb"
    collect_zip(course, {directory.format(1, "Ada"): A, directory.format(2, "Bo"): B})
    assert read_submitted_files(course) == {
        "88001-Ada": {"hw1.ipynb": A},
        "88001-Bo": {"hw1.ipynb": B},
    }


def test_gradescope_gives_each_member_the_work_and_doubts_a_shared_sid(course):
    time = "2027-01-03 22:45:12 Z"
    group = [("Ada", "007", "ada@example.edu"), ("Bo", "", "bo@example.edu")]
    metadata = downloads.build_gradescope_metadata(
        (1, time, group),
        (2, time, [("Cy", "1", "cy@example.edu")]),
        (3, time, [("Dí", "1", "di@example.edu")]),
    )
    files = {f"submission_{n}/hw1.ipynb": build_notebook(n) for n in (1, 2, 3, 4)}
    result = collect_zip(course, files | {"submission_metadata.yml": metadata})
    assert {
        student: mine["hw1.ipynb"] for student, mine in read_submitted_files(course).items()
    } == {
        "007": build_notebook(1),
        "bo@example.edu": build_notebook(1),
        "cy@example.edu": build_notebook(2),
        "di@example.edu": build_notebook(3),
    }
    assert [name for name, _ in result.unplaced] == ["submission_4/hw1.ipynb"]
    with pytest.raises(CourseError, match="submission_metadata.yml"):
        collect_zip(course, files)


@pytest.mark.parametrize(
    ("files", "students"),
    [
        (["ada.ipynb", "bo.ipynb.json", "cy.pdf"], ["ada", "bo", "cy"]),
        (["class/ada.ipynb", "class/bo.ipynb"], ["ada", "bo"]),
        (["download/ada.ipynb"], ["ada"]),
        (["ada/mine.ipynb"], ["ada"]),
        (["ada/hw1.ipynb", "ada/scratch.ipynb"], ["ada"]),
        (["ada/hw1/hw1.ipynb", "ada/hw2/hw2.ipynb", "bo/hw2/hw2.ipynb"], ["ada"]),
        (["submitted/ada/hw1/hw1.ipynb"], ["ada"]),
        (["ada/quill_101_9001_hw1.ipynb", "bo/hw1.ipynb"], ["ada", "bo"]),
        (["Ada [1].ipynb", "Bo .ipynb"], ["Ada~20~5B1~5D", "Bo~20"]),
    ],
)
def test_plain_directories(course, files, students):
    assert collect_zip(course, dict.fromkeys(files, A)) == collection.CollectionResult(
        "Folder", students, []
    )


@pytest.mark.parametrize(
    ("kind", "prefix"),
    [
        ("Canvas", "marshbo_LATE_102_9002_"),
        ("Moodle", "Bo Marsh_502_assignsubmission_file_/"),
        ("Blackboard", "bmarsh/"),
        ("Brightspace", "3102-88001 - Bo Marsh - Jan 4, 2027 900 AM/"),
    ],
)
def test_feedback_goes_back_under_the_lms_names(course, kind, prefix):
    collect_zip(course, build_download(kind, A, B))
    assert get_feedback_prefixes(course, "hw1")[STUDENTS[kind][1]] == prefix
