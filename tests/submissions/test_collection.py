"""Attempts, second downloads, interruptions and archives that cannot be trusted."""

import io
import itertools
import shutil
import stat
import zipfile
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tests.lms.downloads import (
    STUDENTS,
    build_download,
    build_notebook,
    build_zip,
    collect_zip,
    map_notebooks,
    read_submitted_files,
)

from hatmatrix.course import student_ids
from hatmatrix.errors import CourseError
from hatmatrix.lms import archive
from hatmatrix.lms.reason_codes import LmsCode
from hatmatrix.submissions import collection
from hatmatrix.submissions.file_names import sanitize_file_names
from hatmatrix.submissions.index import (
    SubmissionIndex,
)
from hatmatrix.submissions.reason_codes import SubmissionCode

A, B, C = build_notebook("a"), build_notebook("b"), build_notebook("c")
ADA = "quillada_101_9001_"


def snapshot_files(course):
    paths = (course.root / "submitted").rglob("*")
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in paths if path.is_file()}


def collect_in_place(course):
    return collection.collect_submissions(course, "hw1", course.root / "submitted", map_notebooks)


@pytest.mark.parametrize("kind", STUDENTS)
def test_collecting_again_changes_nothing(course, kind):
    files = build_download(kind, A, B)
    first, before = collect_zip(course, files), snapshot_files(course)
    assert collect_zip(course, files) == first
    assert collect_in_place(course).students == first.students
    assert snapshot_files(course) == before


@pytest.mark.parametrize("order", [(0, 1), (1, 0), (0, 1, 0)])
@pytest.mark.parametrize(
    "names",
    [
        ("q_101_9001_hw1.ipynb", "q_LATE_101_10002_hw1-1.ipynb"),
        ("Q_101_assignsubmission_file/hw1.ipynb",) * 2,
        [f"hw1_101_attempt_2027-01-0{day}-17-45-12_hw1.ipynb" for day in (3, 4)],
        [f"101-8 - Q - Jan 3, 2027 {time}/hw1.ipynb" for time in ("945 AM", "105 PM")],
        ("101.ipynb",) * 2,
    ],
)
def test_later_attempt_counts_whichever_download_comes_first(course, names, order):
    for index in order:
        result = collect_zip(course, {names[index]: [A, B][index]}, day=4 + index)
    assert read_submitted_files(course) == {"101": {"hw1.ipynb": B}}
    assert {A, B} <= {data for data, _ in snapshot_files(course).values()}
    assert [reason.code == SubmissionCode.SUPERSEDED for _, reason in result.unplaced] == [True] * (
        order[-1] == 0
    )


def test_student_may_go_back_to_an_earlier_version(course):
    for day, data in enumerate([A, B, A], 4):
        collect_zip(course, {"Q_501_assignsubmission_file/hw1.ipynb": data}, day)
    assert read_submitted_files(course) == {"501": {"hw1.ipynb": A}}


def test_late_arrivals_join_the_class_and_old_files_go(course):
    collect_zip(
        course, {f"{ADA}hw1.ipynb": A, "quillada_101_9002_x.csv": b"x", "b_102_9003_hw1.ipynb": B}
    )
    collect_zip(course, {"quillada_101_9005_hw1.pdf": b"%PDF", "c_LATE_103_9004_hw1.ipynb": C})
    assert read_submitted_files(course) == {
        "101": {"hw1.pdf": b"%PDF"},
        "102": {"hw1.ipynb": B},
        "103": {"hw1.ipynb": C},
    }


def test_notebook_that_only_an_earlier_attempt_has_is_pointed_out(course):
    directory = "3101-8 - Ada - Jan 3, 2027 {} PM/"
    files = {directory.format(545) + "hw1.ipynb": A, directory.format(546) + "x.csv": b"x"}
    [(path, reason)] = collect_zip(course, files).unplaced
    assert (Path(path) / "hw1.ipynb").read_bytes() == A
    assert reason == SubmissionCode.NOTEBOOK_IN_EARLIER_ATTEMPT(notebooks=["hw1.ipynb"])


def test_course_itself_is_not_a_download(course):
    with pytest.raises(CourseError, match="inside or around"):
        collection.collect_submissions(course, "hw1", course.root, map_notebooks)


def test_instructor_replacement_stands_until_the_student_resubmits(course):
    moodle = "Q_501_assignsubmission_file/hw1.ipynb"
    collect_zip(course, {moodle: b"broken"})
    collect_zip(course, {"501.ipynb": A})
    collect_zip(course, {moodle: b"broken"}, day=9)
    assert read_submitted_files(course) == {"501": {"hw1.ipynb": A}}
    assert SubmissionIndex(course, "hw1").get_metadata("501").kind == "Moodle"
    (course.get_submission_directory("501", "hw1") / "hw1.ipynb").write_bytes(B)
    collect_zip(course, {moodle: C}, day=10)
    assert read_submitted_files(course) == {"501": {"hw1.ipynb": C}}
    assert B in {data for data, _ in snapshot_files(course).values()}


def test_course_own_directory_is_normalized(course):
    (directory := course.get_submission_directory("ada", "hw1")).mkdir(parents=True)
    (directory / "work.zip").write_bytes(
        original := build_zip({"w/mine.ipynb": A, "w/d/x.csv": b"x"})
    )
    assert collect_in_place(course).students == ["ada"]
    assert read_submitted_files(course) == {"ada": {"hw1.ipynb": A, "d/x.csv": b"x"}}
    assert original in {data for data, _ in snapshot_files(course).values()}


def test_student_zip_is_opened_and_its_metadata_dropped(course):
    inner = {
        "HW\\Übung.ipynb": A,
        "HW/.ipynb_checkpoints/Übung-checkpoint.ipynb": B,
        "__MACOSX/HW/._Übung.ipynb": B,
        "HW/data.zip": build_zip({"x.csv": b"x"}),
        "HW/timestamp.txt": "2020-01-01",
    }
    assert collect_zip(course, {f"{ADA}hw.zip": build_zip(inner)}).unplaced == []
    assert read_submitted_files(course) == {"101": {"hw1.ipynb": A, "x.csv": b"x"}}


def test_two_versions_are_not_chosen_between(course):
    collect_zip(course, {f"{ADA}hw.zip": build_zip({"old/hw1.ipynb": A, "new/hw1.ipynb": B})})
    assert read_submitted_files(course) == {"101": {"old/hw1.ipynb": A, "new/hw1.ipynb": B}}


def test_utf_8_names_without_the_flag_and_in_pieces(course, tmp_path):
    name = "nu\u0301n\u0303ez".encode()
    source = tmp_path / "mac.zip"
    source.write_bytes(build_zip({"X" * len(name) + ".ipynb": A}).replace(b"X" * len(name), name))
    assert collection.collect_submissions(course, "hw1", source, map_notebooks).students == [
        "núñez"
    ]


def build_nested_zip(depth):
    return build_zip({"deeper.zip": build_nested_zip(depth - 1)} if depth else {"hw1.ipynb": A})


@pytest.mark.parametrize(
    ("build_archive", "reason"),
    [
        (lambda: b"not a zip", SubmissionCode.CORRUPT_ZIP),
        (
            lambda: build_zip({"hw1.ipynb": A * 50}).replace(b"PK\3\4", b"PK\0\0"),
            SubmissionCode.CORRUPT_ZIP,
        ),
        (lambda: build_nested_zip(5), SubmissionCode.ATTEMPT_TOO_LARGE),
        (lambda: build_zip({"../../hw1.ipynb": A}), LmsCode.PATH_TRAVERSAL),
        (lambda: build_zip({"big": bytes(20_000)}), LmsCode.FILE_TOO_LARGE),
        (lambda: build_zip({str(n): b"" for n in range(2001)}), SubmissionCode.ATTEMPT_TOO_LARGE),
    ],
)
def test_one_bad_archive_costs_only_its_owner(course, monkeypatch, build_archive, reason):
    if reason == LmsCode.FILE_TOO_LARGE:
        monkeypatch.setattr(archive, "MAX_FILE_BYTES", 10_000)
    files = {f"{ADA}hw.zip": build_archive(), "b_102_9003_hw1.ipynb": B}
    for _ in range(2):
        [(name, actual)] = collect_zip(course, files).unplaced
        assert name.startswith("101/")
        assert actual.code == reason
    assert all(name.endswith(".zip") for name in read_submitted_files(course)["101"])
    assert read_submitted_files(course)["102"] == {"hw1.ipynb": B}


def test_links_and_paths_that_leave_are_refused(course, tmp_path):
    link = zipfile.ZipInfo("bo/hw1.ipynb")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    escapes = ["../out.ipynb", f"{tmp_path}/out.ipynb", "C:\\out.ipynb", "ada/../../out.ipynb"]
    result = collect_zip(course, {"ada/hw1.ipynb": A, link: "../../x"} | dict.fromkeys(escapes, B))
    assert len(result.unplaced) == 5
    assert not list(tmp_path.rglob("out.ipynb"))
    (source := tmp_path / "in").mkdir()
    (source / "cy.ipynb").symlink_to(course.get_source_directory("hw1") / "hw1.ipynb")
    assert collection.collect_submissions(course, "hw1", source, map_notebooks).unplaced == [
        ("cy.ipynb", archive.LINK)
    ]
    assert read_submitted_files(course) == {"ada": {"hw1.ipynb": A}, "bo": {}, "cy": {}}


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (None, "does not exist"),
        (build_zip({"ada.ipynb": A})[:-30], "Download it again"),
        (build_zip({"ada.ipynb": A}).replace(b"PK\3\4", b"PK\0\0"), "Download it again"),
        (build_zip({"README.md": b""}), "nobody's work"),
        (build_zip({f"q_{n}_9{n}_hw2.ipynb": b"{HW2}" for n in range(5)}), "another assignment"),
        (build_zip({f"{n}.ipynb": A for n in range(11)}), "more than 10 files"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unusable_download_is_refused_whole(course, tmp_path, monkeypatch, data, message):
    monkeypatch.setattr(archive, "MAX_DOWNLOAD_FILES", 10)
    if data:
        (tmp_path / "in.zip").write_bytes(data)
    with pytest.raises(CourseError, match=message):
        collection.collect_submissions(course, "hw1", tmp_path / "in.zip", map_notebooks)
    assert course.list_students("hw1") == []


def test_two_students_never_share_a_directory(course):
    collect_zip(course, {"ada.ipynb": A, "a b.ipynb": A, "a~20b.ipynb": B, "q.ipynb": A})
    collect_zip(course, {"Ada.ipynb": B})
    result = {
        student_ids.unescape_id(student): files
        for student, files in read_submitted_files(course).items()
    }
    assert (result["ada"], result["Ada"]) == (result["a b"], result["a~20b"])
    assert len({student.casefold() for student in course.list_students("hw1")}) == 5

    collect_zip(course, {f"{ADA}hw1.ipynb": A})
    [(_, reason)] = collect_zip(course, {"Bo_101_assignsubmission_file/hw1.ipynb": B}).unplaced
    assert reason.code == SubmissionCode.ID_COLLISION
    assert read_submitted_files(course)["101"] == {"hw1.ipynb": A}


@pytest.mark.parametrize("resume", ["the download", "submitted/"])
def test_stopping_at_any_write_loses_nothing(course, monkeypatch, resume):
    old = {"ada/hw1.ipynb": A, "ada/old.csv": b"old"}
    new = {"ada/mine.ipynb": B, "ada/d/new.csv": b"new"}
    edited, after = {"hw1.ipynb": C, "old.csv": b"old"}, {"hw1.ipynb": B, "d/new.csv": b"new"}
    for stop_at in itertools.count():
        shutil.rmtree(course.root / "submitted", ignore_errors=True)
        collect_zip(course, old)
        (course.get_submission_directory("ada", "hw1") / "hw1.ipynb").write_bytes(C)
        steps = itertools.count()

        def wrap_with_interrupt(original_method, steps=steps, stop_at=stop_at):
            def step(path, *args):
                if "submitted" in path.parts and next(steps) == stop_at:
                    if original_method.__name__ == "write_bytes":
                        original_method(path, args[0][:2])
                    raise KeyboardInterrupt
                return original_method(path, *args)

            return step

        with monkeypatch.context() as patch, suppress(KeyboardInterrupt):
            for name in ("write_bytes", "unlink", "rename", "replace"):
                patch.setattr(Path, name, wrap_with_interrupt(getattr(Path, name)))
            collect_zip(course, new, day=5)
            break
        if resume == "submitted/":
            collect_in_place(course)
            assert read_submitted_files(course)["ada"] in (edited, after)
        collect_zip(course, new, day=5)
        assert read_submitted_files(course) == {"ada": after}
        assert {A, B, C, b"old"} <= {data for data, _ in snapshot_files(course).values()}
    assert stop_at > 10


@given(st.text(min_size=1), st.booleans())
def test_any_id_maps_reversibly_to_a_safe_one(identifier, escape_letters):
    student = student_ids.escape_id(identifier, escape_letters=escape_letters)
    assert student_ids.unescape_id(student) == identifier
    assert not set(student) & set("/\\*?[]+%#&'\"<> \n\0")
    assert student[0] != "."


@given(st.lists(st.text("aA./:", max_size=5), max_size=8))
def test_any_names_can_all_be_written(names):
    safe = [name.casefold() for name in sanitize_file_names((name, b"") for name in names)]
    assert len(set(safe)) == len(names)
    assert not any(part in ("", ".", "..") for name in safe for part in name.split("/"))
    assert not any(other.startswith(f"{name}/") for name in safe for other in safe)


@given(st.integers(0, 300), st.integers(0, 255))
def test_zip_damaged_anywhere_is_read_correctly_or_refused(at, byte):
    data = bytearray(build_zip({"a.ipynb": A * 9, "b.ipynb": A * 9}))
    data[at % len(data)] = byte
    with suppress(zipfile.BadZipFile):
        entries = archive.list_zip_entries(io.BytesIO(data))
        assert {entry.read() for entry in entries if not entry.rejection} <= {A * 9}
