"""From each LMS's download, through real grading and marking by hand, to its gradebook."""

import json

import pytest
from tests import course_builder
from tests.lms.downloads import (
    GRADEBOOKS,
    LATE_POLICY,
    STUDENTS,
    build_download,
    build_zip,
    read_marks,
)


def marks(path):
    return list(read_marks(path.read_text()).values())


@pytest.mark.parametrize("kind", STUDENTS)
@pytest.mark.slow
def test_download_to_import_file(root, tmp_path, capsys, kind):
    ada, bo = STUDENTS[kind]
    course_builder.append_config(root, LATE_POLICY.replace("hw1", "hw"))
    right, wrong = (
        course_builder.build_solved(root),
        course_builder.build_solved(root, largest_answer="largest = 3"),
    )
    source, gradebook_path, output_path = (
        tmp_path / name for name in ("download.zip", "book.csv", "filled.csv")
    )
    source.write_bytes(build_zip(build_download(kind, json.dumps(right), json.dumps(wrong))))
    gradebook_path.write_bytes(GRADEBOOKS[kind].replace("hw1", "hw").encode())

    def export():
        capsys.readouterr()
        assert (
            course_builder.run_hatmatrix(root, "export", "hw", gradebook_path, "-o", output_path)
            == 0
        )
        return capsys.readouterr().out

    rows = course_builder.run_grade(root, "hw", source)
    assert [float(rows[student]["auto_points"]) for student in (ada, bo)] == [7, 3]
    if kind == "Brightspace":
        assert "proposes 2 of 2" in export()
        (root / "roster.proposed.csv").rename(root / "roster.confirmed.csv")
    assert export().count("needs marking") == 2
    assert marks(output_path) == []

    course_builder.enter_mark(root, ada, "why", 2)
    course_builder.enter_mark(root, bo, "why", 1.5)
    if kind == "Canvas":  # which says that Bo was late, but not how late
        assert "hw,102,1" in export()
        assert read_marks(output_path.read_text()) == {"101": "20.00"}
        (root / "decisions.csv").write_text("assignment,student,days_late\nhw,102,1\n")
    assert "Núñez" in export()
    # Bo has 4.5 of 9, less 10% for one day, in a column that is out of 20.
    assert marks(output_path) == ["20.00", "9.00"]
    assert float(course_builder.run_grade(root, "hw", source)[bo]["total"]) == 4.05


@pytest.mark.slow
def test_held_work_stays_blank_until_it_is_given_a_total(root, tmp_path):
    source, gradebook_path, output_path = (
        tmp_path / name for name in ("download.zip", "book.csv", "filled.csv")
    )
    source.write_bytes(
        build_zip({"quillada_101_9001_hw.pdf": "%PDF", "marshbo_102_9002_hw.zip": "?"})
    )
    gradebook_path.write_bytes(GRADEBOOKS["Canvas"].replace("hw1", "hw").encode())
    assert [row["status"] for row in course_builder.run_grade(root, "hw", source).values()] == [
        "held",
        "held",
    ]
    (root / "decisions.csv").write_text("assignment,student,total\nhw,101,4.5\n")
    assert (
        course_builder.run_hatmatrix(root, "export", "hw", gradebook_path, "-o", output_path) == 0
    )
    assert read_marks(output_path.read_text()) == {"101": "10.00"}
