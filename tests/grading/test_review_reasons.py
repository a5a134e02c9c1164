"""Points lost for some other reason than a wrong answer are restored, or go to a person."""

import shutil

import pytest
from tests import course_builder
from tests.course_builder import build_solved, create_code_cell, insert_after

pytestmark = pytest.mark.slow

UNWRITTEN = "YOUR ANSWER HERE"
ESSAY = "One large value pulls the mean above the median here."
SQUARE = "def square(x):\n    return x * x"
SAVE_FIGURE = "import matplotlib.pyplot as plt\nplt.savefig('C:/Users/ada/plot.png')"
TALKATIVE = "import logging, sys\ndef square(x):\n    {}\n    return x * x"


def keyed(root, **answers):
    return build_solved(root, **{"why": UNWRITTEN} | answers)


def first(root, **answers):
    return build_solved(root, "plain", "one", **answers)


def stub(root):
    return course_builder.find_cell(course_builder.read_blank(root, "plain", "one"), "square")[
        "source"
    ]


def above_the_stub(root):
    book = first(root, square=stub(root))
    book["cells"].insert(0, create_code_cell(SQUARE))
    return book


def with_saved_run(book, name, error_type=None):
    outputs = [{"output_type": "error", "ename": error_type}] if error_type else []
    course_builder.find_cell(book, name).update(execution_count=1, outputs=outputs)
    return book


def above_largest(root, code):
    return keyed(root, largest_answer=f"import os\n{code}\nlargest = 6.5")


# A notebook, its automatic points, and why it awaits a person, if it does.
KEYED = {
    "essay-unwritten": (keyed, 7, None),
    "simply-wrong": (lambda r: keyed(r, largest_answer="largest = 1 / 0"), 3, None),
    "essay-in-a-comment": (
        lambda r: keyed(r, total_answer=f"total = 12.5\n# {ESSAY}"),
        7,
        "wrote in other cells",
    ),
    "essay-printed": (
        lambda r: insert_after(keyed(r), "setup", create_code_cell(f"print({ESSAY!r})")),
        7,
        "wrote in other cells",
    ),
    "corrected-below": (
        lambda r: insert_after(
            keyed(r, mean_answer="mean = 9.5"), "mean", create_code_cell("mean = 3.125")
        ),
        5,
        "mean: `mean` is given a value further down",
    ),
    "library-missing": (
        lambda r: keyed(r, largest_answer="import nonesuch\nlargest = 6.5"),
        3,
        "imports nonesuch, which is not installed here",
    ),
    "imported-below": (
        lambda r: keyed(
            r,
            mean_answer="mean = math.fsum(values) / 4",
            largest_answer="import math\nlargest = 6.5",
        ),
        5,
        "`math` is used above the cell that imports it",
    ),
    "own-path": (lambda r: above_largest(r, SAVE_FIGURE), 3, "raised FileNotFoundError"),
    "login-name": (lambda r: above_largest(r, "os.getlogin()"), 3, "environment may cause"),
    "environment-variable": (lambda r: above_largest(r, "os.environ['USERNAME']"), 3, "KeyError"),
    "own-path-failed-for-the-student": (
        lambda r: with_saved_run(
            above_largest(r, SAVE_FIGURE), "largest_answer", "FileNotFoundError"
        ),
        3,
        None,
    ),
    "own-path-below-a-wrong-answer": (
        lambda r: keyed(r, largest_answer=f"largest = 2.5\n{SAVE_FIGURE}"),
        3,
        None,
    ),
    "own-path-unrelated-to-a-wrong-answer": (
        lambda r: insert_after(
            keyed(r, largest_answer="largest = 2.5"), "setup", create_code_cell(SAVE_FIGURE)
        ),
        3,
        None,
    ),
    "own-path-above-no-answer": (
        lambda r: keyed(r, largest_answer=f"{SAVE_FIGURE}\nlargest = ..."),
        3,
        None,
    ),
    "ran-for-the-student": (
        lambda r: with_saved_run(above_largest(r, "os.startfile('.')"), "largest_answer"),
        3,
        "saved outputs show that it ran",
    ),
    "helper-in-a-later-answer": (
        lambda r: keyed(
            r,
            mean_answer="mean = quarter(total)",
            largest_answer="def quarter(x): return x / 4\nlargest = 6.5",
        ),
        5,
        "`quarter` is used above the cell that defines it",
    ),
    "corrected-in-a-later-answer": (
        lambda r: keyed(r, mean_answer="mean = 9.5", largest_answer="mean = 3.125\nlargest = 6.5"),
        5,
        "`mean` is given a value further down",
    ),
    "stub-below": (
        lambda r: keyed(r, largest_answer="largest = 6.5\nlargest = ..."),
        3,
        "stub left below the answer overwrites `largest`",
    ),
    "stub-below-an-edit": (
        lambda r: insert_after(keyed(r), "largest_answer", create_code_cell("largest = ...")),
        3,
        "stub left below",
    ),
    "misspelt": (lambda r: keyed(r, largest_answer="largets = 6.5"), 3, "defined `largets`"),
    "scratch-cell-above-a-wrong-answer": (
        lambda r: insert_after(
            keyed(r, largest_answer="largest = 2.5"), "setup", create_code_cell("print(largest)")
        ),
        3,
        None,
    ),
    "unfinished": (lambda r: keyed(r, largest_answer="copy = list(values)"), 3, None),
    "scratch-cell-below-no-essay": (
        lambda r: insert_after(keyed(r), "why", create_code_cell("total")),
        7,
        None,
    ),
}
PLAIN = {
    "helper-below-a-function": (
        lambda r: first(
            r,
            square="def square(x):\n    return power(x, 2)",
            result="power = pow\nresult = 6\nprint(6, file=open('sum.txt', 'w'), flush=True)",
        ),
        6,
        "`power` is used above",
    ),
    "function-needs-the-environment": (
        lambda r: first(r, square=TALKATIVE.format("open('/home/ada/log.txt', 'a')")),
        6,
        "environment may cause",
    ),
    "passed-only-the-visible-test": (
        lambda r: with_saved_run(first(r, square="def square(x):\n    return 4"), "square_test"),
        6,
        None,
    ),
    "passed-the-visible-test-for-the-student": (
        lambda r: with_saved_run(first(r, square="def square(x):\n    return 5"), "square_test"),
        6,
        "saved outputs show that it ran",
    ),
    "above-the-stub": (above_the_stub, 7, None),
    "logging": (lambda r: first(r, square=TALKATIVE.format("logging.warning(x)")), 7, None),
    "progress-bar": (
        lambda r: first(r, square=TALKATIVE.format("print('50%', file=sys.stderr)")),
        6,
        "what was written to stderr",
    ),
}
# A file beside a blank written answer, and whether it may hold that answer.
ATTACHMENTS = dict.fromkeys(["note.pdf", "scan.JPG", "essay.docx"], True)
ATTACHMENTS |= dict.fromkeys(["checks.json", "timestamp.txt", "helpers.py", "plot.png"], False)


@pytest.fixture(scope="module")
def course(released_course, tmp_path_factory):
    root = shutil.copytree(released_course, tmp_path_factory.mktemp("review") / "course")
    for student, (make, _, _) in KEYED.items():
        course_builder.submit_work(root, student, make(root))
    for student, (make, _, _) in PLAIN.items():
        course_builder.submit_work(root, student, make(root), "plain", "one.ipynb")
        course_builder.submit_work(
            root, student, build_solved(root, "plain", "two"), "plain", "two.ipynb"
        )
    hidden = "get_ipython().ast_node_interactivity = 'none'\nresult = [0, 1, 2]"
    course_builder.submit_work(root, "no-last-value", first(root), "plain", "one.ipynb")
    course_builder.submit_work(
        root,
        "no-last-value",
        build_solved(root, "plain", "two", result=hidden),
        "plain",
        "two.ipynb",
    )
    for filename in ATTACHMENTS:
        course_builder.submit_work(
            root, filename, keyed(root, total_answer="total = 12.5\nname = 'plot.png'")
        )
        course_builder.submit_work(root, filename, b"2027-01-01 10:00:00", name=filename)
    crashes = keyed(root)
    crashes["cells"] += [create_code_cell(f"import os; os._exit({n})") for n in range(7)]
    course_builder.submit_work(root, "crashes", crashes)
    return root, course_builder.run_grade(root) | course_builder.run_grade(root, "plain")


@pytest.mark.parametrize("student", KEYED | PLAIN)
def test_points_and_status(course, student):
    row, (_, points, reason) = course[1][student], (KEYED | PLAIN)[student]
    assert float(row["auto_points"]) == points
    assert row["status"] == ("needs_marking" if reason else "graded"), row["notes"]
    assert (reason or "") in row["notes"]


@pytest.mark.parametrize(("filename", "is_flagged"), ATTACHMENTS.items())
def test_a_blank_written_answer_beside_another_file(course, filename, is_flagged):
    row = course[1][filename]
    assert row["status"] == ("needs_marking" if is_flagged else "graded")
    assert (f"also handed in {filename}" in row["notes"]) == is_flagged


def test_partial_credit_is_read_even_if_the_notebook_hides_last_values(course):
    assert float(course[1]["no-last-value"]["total"]) == 1 + 2 + 4 * 3 / 6


def test_a_kernel_that_keeps_dying_is_held(course):
    assert course[1]["crashes"]["status"] == "held"
    assert "took the kernel down" in course[1]["crashes"]["notes"]


def test_feedback_names_the_error_and_the_missing_essay(course):
    page = (course[0] / "feedback/simply-wrong/hw/hw.html").read_text()
    assert "stopped with ZeroDivisionError" in page and "No answer was given." in page
