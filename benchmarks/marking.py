"""The time until the next answer appears, beside formgrader's next submission, in Chromium.

A few submissions are graded. A larger class repeats their rows and notebooks under other ids, each
with a written answer of its own.
"""

import dataclasses
import random
import shutil
import statistics
import tempfile
import time
from pathlib import Path

from benchmarks import classes
from benchmarks.timing import measure_command, print_row
from nbgrader.api import Grade
from playwright.sync_api import sync_playwright
from tests import course_builder
from tests.servers import serve_formgrader, serve_marking

from hatmatrix.course.layout import Course
from hatmatrix.gradebook.outcome import Assessment
from hatmatrix.gradebook.rows import read_cell_rows
from hatmatrix.gradebook.totals import read_outcomes
from hatmatrix.gradebook.writer import GradebookWriter
from hatmatrix.notebook.cells import parse_notebook

ASSIGNMENT_ID, QUESTION = "hw3-mtcars", "note_to_editor"
CLASS_SIZES = (300, 3000)
GRADED_COUNT, STEP_COUNT = 20, 9
WORDS = [
    "manual",
    "automatic",
    "weight",
    "lighter",
    "gap",
    "mpg",
    "interval",
    "cause",
    "sample",
    "adjust",
    "slope",
    "fuel",
]


def enlarge_class(root, size):
    course, rng = Course.load(root), random.Random(size)
    outcomes = read_outcomes(course, ASSIGNMENT_ID)
    with course.open_gradebook() as gradebook:
        writer = GradebookWriter(gradebook, ASSIGNMENT_ID)
        for number in range(len(outcomes), size):
            student, original = f"copy{number}", outcomes[number % GRADED_COUNT]
            path = Path(ASSIGNMENT_ID, f"{ASSIGNMENT_ID}.ipynb")
            notebook = parse_notebook((root / "autograded" / original.student / path).read_bytes())
            course_builder.find_cell(notebook, QUESTION)["source"] = " ".join(
                rng.choices(WORDS, k=100)
            )
            course_builder.write_file(root / "autograded" / student / path, notebook)
            course_builder.submit_work(root, student, b"{}", ASSIGNMENT_ID)
            marks = [dataclasses.replace(mark, review_reason=None) for mark in original.marks]
            assessment = Assessment(
                None, marks, [], {ASSIGNMENT_ID: notebook}, {ASSIGNMENT_ID: set()}
            )
            writer.save_assessment(student, "", assessment, "copy")


def time_steps(step):
    durations = []
    for _ in range(STEP_COUNT):
        start = time.perf_counter()
        step()
        durations.append(time.perf_counter() - start)
    return statistics.median(durations)


def time_app(page, root):
    """Return the seconds to open the question, and for a rubric key, Enter and the next answer."""

    def mark_answer():
        url = page.url
        page.keyboard.press("1")
        page.keyboard.press("Enter")
        page.wait_for_function("url => location.href != url", arg=url)

    with serve_marking(root) as server:
        page.goto(server.links["Ana"])
        start = time.perf_counter()
        page.locator(f"a[href$={QUESTION}]").click()
        page.wait_for_selector(".item")
        return time.perf_counter() - start, time_steps(mark_answer)


def time_formgrader(page, root):
    def wait_until_loaded():
        page.wait_for_function(
            "() => window.formgrader?.grades?.loaded && formgrader.comments.loaded"
        )

    def open_next():
        with page.expect_navigation():
            page.keyboard.press("Control+.")
        wait_until_loaded()

    with Course.load(root).open_gradebook() as gradebook:
        rows = read_cell_rows(gradebook, Grade, ASSIGNMENT_ID).values()
        first_id = min(row.notebook_id for cells in rows for row in cells.values())
    with serve_formgrader(root) as get_url:
        page.goto(get_url("gradebook"))
        page.goto(get_url(f"submissions/{first_id}/").partition("?")[0])
        wait_until_loaded()
        return time_steps(open_next)


def main():
    print("| Students | Opening a question | Save and next answer | Formgrader's next | Ratio |")
    print("|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as directory, sync_playwright() as playwright:
        root = classes.create_course(Path(directory, "course"))
        measure_command(root, "hatmatrix", "release", ASSIGNMENT_ID)
        classes.submit_class(root, ASSIGNMENT_ID, GRADED_COUNT)
        measure_command(root, "hatmatrix", "grade", ASSIGNMENT_ID)
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_default_timeout(600_000)
        for size in CLASS_SIZES:
            enlarge_class(root, size)
            measure_command(root, "hatmatrix", "feedback", ASSIGNMENT_ID)
            opening, seconds = time_app(page, root)
            peer_seconds = time_formgrader(page, root)
            times = (f"{each:.2g} s" for each in (opening, seconds, peer_seconds))
            print_row(f"{size:,}", *times, f"{peer_seconds / seconds:.1f}x")


if __name__ == "__main__":
    main()
