"""The real assignments, through the real commands."""

import pytest
from tests import course_builder

from hatmatrix.course.layout import Course
from hatmatrix.notebook import cells as nb
from hatmatrix.release.workflow import build_draft, build_released_files

COURSE = Course.load(course_builder.ROOT)
IDS = COURSE.list_assignments()


def sum_automatic_points(id):
    return sum(
        map(
            nb.get_points,
            filter(nb.is_test, course_builder.read_blank(course_builder.ROOT, id)["cells"]),
        )
    )


def course_with_class(directory):
    root = course_builder.copy_project(directory)
    for id in IDS:
        course_builder.submit_work(root, "ada", course_builder.build_solved(root, id), id)
        course_builder.submit_work(root, "cy", course_builder.read_blank(root, id), id)
    return root


def test_every_assignment_is_there():
    homework = ["warmup", "least-squares", "matrix", "mtcars", "sparrows", "diagnostics"]
    assert {"exam", *(f"hw{n}-{name}" for n, name in enumerate(homework))} <= set(IDS)
    assert sorted(path.name for path in course_builder.ROOT.glob("assignments/[!.]*")) == IDS


@pytest.mark.parametrize("id", IDS)
def test_the_students_copy_is_up_to_date(id):
    on_disk = {
        name: path.read_bytes()
        for name, path in COURSE.list_files(COURSE.get_release_directory(id)).items()
    }
    assert on_disk == build_released_files(build_draft(COURSE, id)), (
        f"Run `hatmatrix release {id}`."
    )


@pytest.mark.parametrize("id", IDS)
def test_the_students_copy_holds_no_solution_and_no_key(id):
    handed_out = {
        path.name: path.read_text("utf-8") for path in COURSE.get_release_directory(id).glob("*.*")
    }
    assert "key.py" not in handed_out
    assert not [name for name, text in handed_out.items() if "SOLUTION" in text]
    solved, blank = (
        course_builder.build_solved(course_builder.ROOT, id),
        course_builder.read_blank(course_builder.ROOT, id),
    )
    everything = "\n".join(cell["source"] for cell in blank["cells"])
    for cell in filter(nb.is_answer, solved["cells"]):
        assert cell["source"] not in everything


def test_grading_a_clone_with_no_gradebook(tmp_path):
    root = course_with_class(tmp_path)
    for id in IDS:
        rows = course_builder.run_grade(root, id)
        assert float(rows["ada"]["auto_points"]) == sum_automatic_points(id) > 0, id
        assert (rows["ada"]["status"], rows["ada"]["notes"]) == ("needs_marking", ""), id
        assert (rows["cy"]["status"], float(rows["cy"]["total"])) == ("graded", 0), id


def test_nbgrader_autograde_after_release(tmp_path):
    root = course_with_class(tmp_path)
    assert course_builder.run_hatmatrix(root, "release") == 0
    course_builder.run_nbgrader(root, "autograde", "*")
    with Course.load(root).open_gradebook() as gradebook:
        for id in IDS:
            scores = [gradebook.find_submission(id, student).score for student in ("ada", "cy")]
            assert scores == [sum_automatic_points(id), 0], id
