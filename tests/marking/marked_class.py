"""A graded class whose answers cover the marking app's cases, and a page object for the app."""

from playwright.sync_api import expect
from tests import course_builder
from tests.reports.samples import RUN, SVG, build_active_markup

from hatmatrix.course.layout import Course
from hatmatrix.gradebook.totals import read_outcomes

TIMEOUT_MS = 60_000
RUBRIC = '[(1.5, "Names the outlier, 6.5"), (0.5, "Mentions the median")]'
PLAIN_STUDENTS = ["ada", "bo", "cy", "di", "eli", "fay"]
TWINS = ["twin1", "twin2", "twin3"]
IMPORTERS = ["gus", "hal"]
SCRIPTED_NAME = f"<img src=x onerror={RUN}>"

expect.set_options(timeout=TIMEOUT_MS)


def write_class(root, outside_url):
    key = root / "solutions/hw/key.py"
    key.write_text(
        key.read_text().partition("key.written")[0] + f'key.written("why", "1.2", {RUBRIC})'
    )
    answers = {name: {"why": f"The mean is pulled up, says {name}."} for name in PLAIN_STUDENTS}
    answers["ada"] |= {"total_answer": "total = 11.0", "why": r"Since $\bar x$ feels the outlier."}
    answers |= {name: {"why": "One  value is far above the rest."} for name in TWINS}
    answers |= {
        name: {"largest_answer": "import absent\nlargest = 6.5", "why": ""} for name in IMPORTERS
    }
    for student, changes in answers.items():
        course_builder.submit_work(root, student, course_builder.build_solved(root, **changes))
    course_builder.submit_work(root, "empty", b"")

    text = "\n\n".join(build_active_markup(outside_url))
    bundles = dict.fromkeys(["text/html", "text/markdown", "text/latex", "text/plain"], text)
    bundles |= {"image/svg+xml": SVG, "application/javascript": RUN}
    displays = "".join(f"display({ {kind: data}!r}, raw=True)\n" for kind, data in bundles.items())
    notebook = course_builder.build_solved(
        root,
        why=f"![](attachment:a.svg) ![](picture.svg) The last word.\n\n{text}",
        total_answer=f"total = {SCRIPTED_NAME!r}",
        mean_answer=f"{displays}print({text!r})\nraise ValueError({text!r})",
    )
    course_builder.find_cell(notebook, "why")["attachments"] = {"a.svg": {"image/svg+xml": SVG}}
    notebook["cells"] += [course_builder.create_prompt(text)]
    course_builder.submit_work(root, "eve", notebook)
    course_builder.write_file(root / "submitted/eve/hw/picture.svg", SVG.encode())
    (root / "roster.csv").write_text(f"name,username\n{SCRIPTED_NAME},eve\nAda Quill,ada\n")
    course_builder.run_grade(root)


def read_outcome(root, student):
    return read_outcomes(Course.load(root), "hw", student)[0]


def read_mark(root, student, name="why"):
    return next(mark for mark in read_outcome(root, student).marks if mark.name == name)


def read_comment(root, student, name="why"):
    return read_outcome(root, student).comments.get("hw", {}).get(name)


def open_question(page, link, student=None, question="why"):
    """Open `question` through `link`, at the answer of `student` or else the next unmarked one."""
    page.set_default_timeout(TIMEOUT_MS)
    page.goto(f"{link}question?assignment=hw&notebook=hw&question={question}")
    page.wait_for_selector(".item")
    if student:
        page.keyboard.press("f")
        page.keyboard.type(student)
        page.keyboard.press("Enter")
        expect(page.locator("#find")).not_to_be_focused()
        expect(page.locator("#student-name")).to_contain_text(student)
    return page


def press_keys(page, *keys):
    """Press `keys`, and wait until the page says that their changes are saved."""
    for key in keys:
        page.keyboard.press(key)
    expect(page.locator("#save-status")).to_have_text("Saved")


def type_into(page, shortcut, text):
    page.keyboard.press(shortcut)
    page.keyboard.type(text)
    page.keyboard.press("Escape")


def go_to_next(page, key="Enter"):
    url = page.url
    page.keyboard.press(key)
    page.wait_for_function(
        "url => location.href != url || document.querySelector('#message')", arg=url
    )
