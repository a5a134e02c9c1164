"""Submissions that a person must decide on, through the real commands."""

import io
import json
import re
import shutil
import zipfile
from pathlib import Path

import pytest
from msgspec.structs import replace
from tests import course_builder
from tests.lms.downloads import (
    CANVAS,
    MOODLE,
    build_notebook,
    build_zip,
    collect_zip,
    read_marks,
    read_submitted_files,
)

from hatmatrix.course.layout import Course
from hatmatrix.gradebook import record, totals
from hatmatrix.submissions.reason_codes import SubmissionCode

FIXTURE = Path(__file__).parents[1] / "formats" / "version_1"


def grade_download(root, files, *arguments):
    (root / "download.zip").write_bytes(build_zip(files))
    return course_builder.run_grade(root, "hw", root / "download.zip", *arguments)


def write_decisions(root, *rows):
    lines = ["assignment,student,days_late,total,confirmed", *rows]
    (root / "decisions.csv").write_text("\n".join(lines))


def get_code(notes):
    return re.search(r"put (v\w{7}) in", notes)[1]


def export_marks(root, gradebook, *arguments):
    source, output = root / "book.csv", root / "filled.csv"
    source.write_text(gradebook.replace("hw1", "hw"))
    assert course_builder.run_hatmatrix(root, "export", "hw", source, "-o", output, *arguments) == 0
    return read_marks(output.read_text())


def create_corrupt_zip(compression):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", compression) as archive:
        archive.writestr("hw.ipynb", "notebook " * 200)
    data = bytearray(buffer.getvalue())
    data[38:50] = b"\xff" * 12  # the compressed stream follows the 30-byte header and the name
    return bytes(data)


@pytest.mark.parametrize("compression", ["ZSTANDARD", "BZIP2", "LZMA", "DEFLATED"])
def test_corrupt_zip_is_reported_and_collection_continues(course, compression):
    corrupt = create_corrupt_zip(getattr(zipfile, f"ZIP_{compression}"))
    collected = collect_zip(
        course, {"a_101_9001_hw.zip": corrupt, "b_102_9002_hw1.ipynb": build_notebook("b")}
    )
    assert collected.unplaced == [("101/hw.zip", SubmissionCode.CORRUPT_ZIP())]
    assert read_submitted_files(course)["102"] == {"hw1.ipynb": build_notebook("b")}


@pytest.mark.slow
def test_two_versions_and_corrupt_zips_are_not_graded_by_default(root):
    draft = json.dumps(course_builder.build_solved(root, largest_answer="largest = 3"))
    final, corrupt = (
        json.dumps(course_builder.build_solved(root)),
        create_corrupt_zip(zipfile.ZIP_ZSTANDARD),
    )
    files = {
        "a_101_9001_hw.ipynb": draft,
        "a_101_9002_hw_final.ipynb": final,
        "b_102_9003_all.zip": build_zip({"hw.ipynb": draft, "hw_final.ipynb": final}),
        "c_103_9004_hw (1).ipynb": final,
        "c_103_9005_hw.ipynb": draft,
        "d_104_9006_hw.zip": corrupt,
        "e_105_9007_hw.ipynb": draft,
        "e_105_9008_final.zip": corrupt,
    }
    rows = grade_download(root, files)
    assert [row["status"] for row in rows.values()][:4] == ["held"] * 4
    for student in ("101", "102", "103"):
        notebooks = (root / "submitted" / student / "hw").glob("*.ipynb")
        assert {path.read_text() for path in notebooks} == {draft, final}
    assert "final.zip could not be extracted" in rows["105"]["notes"]


@pytest.mark.slow
def test_total_does_not_carry_over_to_a_resubmission(root, capsys):
    grade_download(root, {"a_101_9001_hw.pdf": "1", "b_102_9002_hw.pdf": "1"})
    write_decisions(root, "hw,101,,4.5,", "hw,102,,4.5,")
    second = {"a_101_9003_hw.pdf": "2", "b_102_9002_hw.pdf": "1"}
    for _ in range(2):
        rows = grade_download(root, second)
        assert [(r["status"], r["total"]) for r in rows.values()] == [
            ("held", ""),
            ("graded", "4.5"),
        ]
    code = get_code(capsys.readouterr().out)
    assert export_marks(root, CANVAS) == {"102": "10.00"}
    write_decisions(root, f"hw,101,,4.5,{code}")
    assert export_marks(root, CANVAS) == {"101": "10.00"}
    assert grade_download(root, {"a_101_9004_hw.pdf": "3"})["101"]["total"] == ""
    write_decisions(root, "hw,101,,9,")
    assert export_marks(root, CANVAS) == {"101": "20.00"}

    excused = CANVAS.replace("aquill,Section A,,", "aquill,Section A,EX,")
    assert export_marks(root, excused, "--overwrite") == {"101": "EX"}
    assert "--overwrite without a STUDENT has no effect" in capsys.readouterr().out
    assert export_marks(root, excused, "--overwrite", "aquill") == {"101": "20.00"}


@pytest.mark.slow
def test_version_1_decisions_do_not_carry_over(tmp_path):
    root = shutil.copytree(FIXTURE, tmp_path / "course")
    (root / "submitted/109/hw/hw.ipynb").write_text("replaced")
    assert course_builder.run_hatmatrix(root, "feedback", "hw") == 0
    assert course_builder.read_grades(root)["109"]["total"] == ""
    resubmission = {"late_LATE_105_9900_hw.pdf": "2"}
    assert "gave it days_late 2" in grade_download(root, resubmission)["105"]["notes"]


@pytest.mark.slow
def test_moodle_draft_needs_confirmation(root):
    worksheet = MOODLE.replace("Submitted for grading", "Draft (not submitted)")
    blank = json.dumps(course_builder.read_blank(root))
    names = ("Ada Quill_501", "Bo Marsh_502")
    rows = grade_download(root, {f"{name}_assignsubmission_file/hw.ipynb": blank for name in names})
    assert rows["501"]["status"] == "graded"
    assert export_marks(root, worksheet) == {}
    row = course_builder.read_grades(root)["501"]
    assert row["status"] == "needs_marking"
    write_decisions(root, f"hw,501,,,{get_code(row['notes'])}")
    assert export_marks(root, worksheet) == {"Participant 501": "0.00"}
    assert len(export_marks(root, MOODLE)) == 2


def test_disputed_exam_id_withholds_the_total(tmp_path):
    root = shutil.copytree(FIXTURE, tmp_path / "course")
    course = Course.load(root)
    with course.open_gradebook() as gradebook:
        records = record.read_records(gradebook, "hw")
        for student, identity in {"101": "a1", "102": "a1", "103": "z9"}.items():
            record.write_record(
                gradebook, "hw", student, replace(records[student], identity=identity)
            )
        gradebook.db.commit()

    def get_totals():
        return [totals.read_outcomes(course, "hw", id)[0].total for id in ("101", "102", "103")]

    assert get_totals() == [None, None, 0]
    (root / "roster.csv").write_text("canvas_id,sid\n101,A1\n102,B2\n103,C3\n199,Z9\n")
    assert get_totals() == [9, None, None]
    write_decisions(
        root,
        f"hw,102,,,{totals.read_outcomes(course, 'hw', '102')[0].flags[-1].parameters['code']}",
    )
    assert get_totals() == [9, 3.5, None]
