"""Default feedback reveals nothing of a hidden test, however a student's code prints it."""

import pytest
from tests import course_builder

SECRET = "412345"
HIDDEN = f"### BEGIN HIDDEN TESTS\nexpected = 0.{SECRET}\nassert x == 1\n### END HIDDEN TESTS"
SAVE = "open('saved.txt', 'w').write(str(expected))"
LOAD = "import os\nif os.path.exists('saved.txt'): print(open('saved.txt').read())"

# The student's code before the hidden test, after it, and in the second notebook.
SUBMISSIONS = {
    "whos": ("print(6 * 7 * 101)", "%whos", ""),
    "history": ("", "print(In)", ""),
    "reversed": ("", "print(str(expected)[::-1])", ""),
    "error": ("", "raise type(str(expected), (Exception,), {})(expected)", ""),
    "note": ("", "__import__('m' + str(expected)[2:])", ""),
    "next_notebook": ("", SAVE, LOAD),
    "restart": (LOAD, f"{SAVE}\nos._exit(1)", ""),
    "display": ("handle = display(0, display_id=True)", "handle.update(expected)", ""),
}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("disclosure")
    course_builder.write_file(root / "nbgrader_config.py", course_builder.CONFIG.encode())
    for name, variable, test in [("one", "x", HIDDEN), ("two", "y", "assert y == 1")]:
        cells = [
            course_builder.create_prompt(f"# Part {name}"),
            course_builder.create_answer_cell(variable, f"{variable} = 1"),
        ]
        notebook = course_builder.create_notebook(
            *cells, course_builder.create_test_cell(f"{variable}_test", test, 1)
        )
        course_builder.write_file(root / f"solutions/hw/{name}.ipynb", notebook)
    assert course_builder.run_hatmatrix(root, "release") == 0
    for student, (before, after, later) in SUBMISSIONS.items():
        one = course_builder.build_solved(root, name="one", x=f"x = 1\n{before}")
        course_builder.submit_work(
            root,
            student,
            course_builder.insert_after(one, "x_test", course_builder.create_code_cell(after)),
            name="one.ipynb",
        )
        two = course_builder.build_solved(root, name="two", y=f"y = 1\n{later}")
        course_builder.submit_work(root, student, two, name="two.ipynb")
    course_builder.run_grade(root)
    return root


def reveals_secret(paths):
    text = "".join(path.read_text().partition("\n")[2] for path in paths)
    return SECRET in text or SECRET[::-1] in text


@pytest.mark.parametrize("student", SUBMISSIONS)
def test_feedback_does_not_reveal_a_hidden_value(root, student):
    pages = list(root.glob(f"feedback/{student}/hw/*.html"))
    assert len(pages) == 2 and all("Question by question" in page.read_text() for page in pages)
    assert not reveals_secret(pages)


def test_output_before_the_hidden_test_is_shown(root):
    assert ">4242<" in (root / "feedback/whos/hw/one.html").read_text()
