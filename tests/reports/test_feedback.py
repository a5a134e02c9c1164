"""Feedback and the report, from a class that was really graded."""

import shutil
import zipfile

import pytest
from bs4 import BeautifulSoup
from tests import course_builder

from hatmatrix.course.assignment import Assignment
from hatmatrix.course.layout import Course
from hatmatrix.gradebook.totals import read_outcomes
from hatmatrix.reports.class_report import write_report
from hatmatrix.reports.feedback_files import write_feedback
from hatmatrix.reports.messages import format_reason
from hatmatrix.reports.messages.student import build_student_templates

WRONG = "total = 11.0"  # the closed values are 12.5 and 3.125


@pytest.fixture(scope="module")
def graded(released_course, tmp_path_factory):
    root = shutil.copytree(released_course, tmp_path_factory.mktemp("graded") / "course")
    course_builder.submit_work(root, "ada", course_builder.build_solved(root))
    course_builder.submit_work(
        root,
        "bo",
        course_builder.build_solved(root, total_answer=WRONG, why="Because $x_4$ is *large*."),
    )
    course_builder.submit_work(root, "cy", b"not a notebook")
    course_builder.run_grade(root)

    one = course_builder.build_solved(
        root, "plain", "one", square="def square(x):\n    return 4", result="result = 5"
    )
    for quoting in ("print(sys.last_value)", "traceback.print_tb(sys.last_traceback)"):
        course_builder.insert_after(
            one, "square_test", course_builder.create_code_cell(f"import sys, traceback\n{quoting}")
        )
    course_builder.submit_work(root, "ada", one, "plain", "one.ipynb")
    course_builder.submit_work(
        root, "ada", course_builder.build_solved(root, "plain", "two"), "plain", "two.ipynb"
    )
    course_builder.run_grade(root, "plain")
    return root


@pytest.fixture
def root(graded, tmp_path):
    return shutil.copytree(graded, tmp_path / "course")


def get_page_path(root, student, id="hw", notebook=None):
    return root / "feedback" / student / id / f"{notebook or id}.html"


def parse_page(path):
    return BeautifulSoup(path.read_bytes(), "html.parser")


def get_text(element):
    return " ".join(element.get_text().split())


def publish_pages(root, id="hw", publish_answers=False, unplaced=()):
    assignment = Assignment(Course.load(root), id)
    found = read_outcomes(assignment.course, id)
    write_feedback(assignment, found, publish_answers)
    return write_report(assignment, found, unplaced)


def test_a_page_has_the_points_the_answer_the_hint_the_section_and_the_comment(root):
    course_builder.enter_mark(root, "bo", "why", 1.5, "Name the **median** too.")
    publish_pages(root)
    page = parse_page(get_page_path(root, "bo"))
    assert get_text(page.select_one("#total")) == "7.5 / 9"
    points = [get_text(span) for span in page.select("#marks .points")]
    assert points == ["0 / 1", "2 / 2", "4 / 4", "1.5 / 2"]
    verdict = read_outcomes(Course.load(root), "hw", "bo")[0].marks[0].verdict
    lost = get_text(page.select_one("#q-total"))
    assert verdict.message.replace("`", "") in lost
    assert "section 1.1" in lost
    assert WRONG in get_text(page)
    assert page.select_one("#q-why math msub")
    assert get_text(page.select_one(".comment strong")) == "median"


def test_unmarked_work_has_no_total(root):
    page = parse_page(get_page_path(root, "ada"))
    assert page.select_one("#unfinished")
    assert not page.select_one("#total")
    assert get_text(page.select("#marks .points")[-1]) == "not marked yet"


def test_work_that_is_now_held_shows_no_old_mark(root):
    course_builder.enter_mark(root, "ada", "why", 2)
    course_builder.submit_work(root, "ada", b"")
    course_builder.run_grade(root)
    page = parse_page(get_page_path(root, "ada"))
    assert page.select_one("#held")
    assert "empty" in get_text(page.select_one("#notes"))
    assert not page.select("#total, .points, .answer")


def test_the_key_is_shown_only_while_the_answers_are_published(root):
    def shown():
        text = get_text(parse_page(get_page_path(root, "bo")).body)
        return [secret for secret in ("12.5", "3.125", "RUBRIC", "MODEL ANSWER") if secret in text]

    assert shown() == []
    publish_pages(root, publish_answers=True)
    assert shown() == ["12.5", "3.125"]
    publish_pages(root)
    assert shown() == []


def test_hidden_tests_are_shown_only_when_published(root):
    path = get_page_path(root, "ada", "plain", "one")
    text = get_text(parse_page(path))
    assert [secret for secret in ("SECRET", "square(-7)", "HIDDEN") if secret in text] == []
    assert text.count("may reveal a hidden test") == 3
    assert "assert square(2) == 4" in text
    assert "AssertionError" in get_text(parse_page(path).select_one("#q-result_test"))
    publish_pages(root, "plain", publish_answers=True)
    assert "assert square(-7) == 49, 'SECRET'" in get_text(parse_page(path))


def test_what_is_meant_for_the_instructor_is_only_in_the_report(root):
    course_builder.enter_mark(root, "bo", "why", 1.75)
    course_builder.submit_work(
        root, "bo", course_builder.build_solved(root, why="A second thought.")
    )
    course_builder.run_grade(root)
    assert "1.75" in get_text(parse_page(root / "results/hw/report.html").select_one("#unmarked"))
    text = get_text(parse_page(get_page_path(root, "bo")).body)
    assert "1.75" not in text
    assert "by hand" not in text


def test_only_what_has_changed_is_written_again(root):
    paths = [
        get_page_path(root, "ada"),
        get_page_path(root, "bo"),
        root / "results/hw/feedback.zip",
    ]

    def rewritten():
        before = [path.stat().st_ino for path in paths]
        publish_pages(root)
        return [path.stat().st_ino != old for path, old in zip(paths, before, strict=True)]

    publish_pages(root)
    assert rewritten() == [False, False, False]
    course_builder.enter_mark(root, "bo", "why", 1)
    assert rewritten() == [False, True, True]
    with zipfile.ZipFile(paths[-1]) as archive:
        assert archive.namelist() == ["ada/hw.html", "bo/hw.html", "cy/hw.html"]
        assert archive.read("bo/hw.html") == paths[1].read_bytes()


def test_a_page_made_without_its_notebook_is_mended_by_the_next_run(root):
    shutil.rmtree(root / "autograded/bo")
    course_builder.enter_mark(root, "bo", "why", 1)
    publish_pages(root)
    assert get_text(parse_page(get_page_path(root, "bo")).select_one("#total")) == "7 / 9"
    course_builder.run_grade(root)
    with zipfile.ZipFile(root / "results/hw/feedback.zip") as archive:
        assert WRONG in get_text(BeautifulSoup(archive.read("bo/hw.html"), "html.parser"))


def test_lateness_and_repairs_are_explained(root):
    book = course_builder.build_solved(root)
    del book["cells"][course_builder.find_cell_index(book, "mean")]
    course_builder.submit_work(root, "ada", book)
    course_builder.append_config(root, 'c.Lateness.due = {"hw": "2027-01-31 23:59"}')
    course_builder.append_config(
        root, 'c.Lateness.timezone = "UTC"\nc.Lateness.percent_per_day = 10'
    )
    (root / "decisions.csv").write_text("assignment,student,days_late\nhw,ada,2\n")
    course_builder.enter_mark(root, "ada", "why", 2)
    course_builder.run_grade(root)
    header = get_text(parse_page(get_page_path(root, "ada")).header)
    assert "7.2 / 9 That is after 1.8 off for lateness." in header
    notes = read_outcomes(Course.load(root), "hw", "ada")[0].notes
    assert len(notes) > 1
    templates = build_student_templates(str)
    assert all(format_reason(note, templates).replace("`", "") in header for note in notes)


@pytest.mark.parametrize(("id", "notebook"), [("hw", "hw"), ("plain", "one")])
def test_nbgrader_writes_the_same_page_and_copies_no_secret(root, id, notebook):
    publish_pages(root, id)
    expected = get_page_path(root, "ada", id, notebook).read_bytes()
    shutil.rmtree(root / "feedback")
    course_builder.run_nbgrader(root, "generate_feedback", id)
    assert get_page_path(root, "ada", id, notebook).read_bytes() == expected
    for path in (root / "feedback").rglob("*.*"):
        assert path.suffix not in (".py", ".ipynb")
        assert not any(secret in path.read_bytes() for secret in (b"SECRET", b"RUBRIC"))


def test_the_report_begins_with_what_needs_the_instructor(root):
    course_builder.enter_mark(root, "ada", "why", 2)
    path = publish_pages(root, unplaced=[("<stray>.docx", "names no student")])
    report = parse_page(path)
    assert get_text(report.h2) == "What needs you"
    assert [get_text(a) for a in report.select("#held a")] == ["cy"]
    assert [get_text(a) for a in report.select("#unmarked a")] == ["bo"]
    assert "<stray>.docx" in get_text(report.select_one("#unplaced"))
    assert "tests alone, out of 7, for 2 students: median 6.5" in get_text(report)
    shares = [get_text(row.select("td")[3]) for row in report.select("#questions tbody tr")]
    assert shares == ["50%", "100%", "100%", "100%"]
    links = [path.parent / a["href"] for a in report.select("#students a")]
    assert [link.resolve() for link in links] == [
        get_page_path(root, s) for s in ("ada", "bo", "cy")
    ]

    course_builder.enter_mark(root, "bo", "why", 0)
    assert "Totals, out of 9, for 2 students: median 7.5" in get_text(
        parse_page(publish_pages(root))
    )


def test_a_report_on_nobody_says_so(root):
    report = write_report(Assignment(Course.load(root), "hw"), [])
    assert "No work has been handed in." in get_text(parse_page(report))
