"""A small course, and ways to work its notebooks as students would."""

import copy
import csv
import json
import shutil
import subprocess
import sys
import uuid
from pathlib import Path

import msgspec

from hatmatrix.commands.main import main
from hatmatrix.course.layout import Course
from hatmatrix.gradebook.assignment_state import AssignmentState
from hatmatrix.gradebook.manual.events import Target
from hatmatrix.gradebook.manual.store import MarkStore
from hatmatrix.gradebook.record import read_records
from hatmatrix.marking.saving import Editor
from hatmatrix.notebook.cells import get_grade_id, is_answer, parse_notebook
from hatmatrix.notebook.text_source.expansion import parse_text_source

ROOT = Path(__file__).parents[1]

CONFIG = "from hatmatrix.course import install\nc = get_config()\ninstall(c)\n"

# `python -m nbgrader`, less an optional import of jsonschema's that takes a second.
NBGRADER_MAIN = (
    "import runpy, sys; sys.modules['rfc3987_syntax'] = None; "
    "runpy.run_module('nbgrader', run_name='__main__', alter_sys=True)"
)

KEY = """
from hatmatrix.checking.key import Key

key = Key()
key.number("total", 12.5, "1.1")
key.number("mean", 3.125, "1.1", follows=lambda total: total / 4)
key.number("largest", 6.5, "1.2", open=True)
key.written("why", "1.2", "RUBRIC: one point for the outlier, one for the median.")
"""


def _create_cell(kind, source, name=None, **flags):
    cell = {"cell_type": kind, "source": source, "metadata": {}}
    if kind == "code":
        cell |= {"outputs": [], "execution_count": None}
    if name:
        plain = {"schema_version": 3, "grade": False, "solution": False, "locked": False}
        cell["metadata"]["nbgrader"] = plain | {"grade_id": name} | flags
    return cell


def create_prompt(source):
    return _create_cell("markdown", source)


def create_code_cell(source):
    return _create_cell("code", source)


def create_locked_cell(name, source):
    return _create_cell("code", source, name, locked=True)


def create_answer_cell(name, source, given=""):
    indent = "    " if given else ""
    region = f"{indent}### BEGIN SOLUTION\n{source}\n{indent}### END SOLUTION"
    return _create_cell("code", f"{given}\n{region}".lstrip("\n"), name, solution=True)


def create_test_cell(name, source, points):
    return _create_cell("code", source, name, grade=True, locked=True, points=points)


def create_written_cell(name, source, points):
    return _create_cell("markdown", source, name, grade=True, solution=True, points=points)


def create_notebook(*cells):
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return {
        "cells": list(cells),
        "metadata": {"kernelspec": kernel},
        "nbformat": 4,
        "nbformat_minor": 4,
    }


def create_keyed_notebook():
    """`hw`: total (1 point), mean (2), largest (4), and the written `why` (2)."""
    return create_notebook(
        create_prompt("# Four numbers\n\nA short assignment about a short list of measurements."),
        create_locked_cell(
            "setup", 'import hatmatrix as hm\nhm.check.start("hw")\nvalues = [1, 2, 3, 6.5]'
        ),
        create_prompt("Add the values up, and call the result `total`."),
        create_answer_cell("total_answer", "addends = list(values)\ntotal = sum(addends)"),
        create_test_cell("total", 'hm.check("total")', 1),
        create_prompt("Divide that by their number, and call the result `mean`."),
        create_answer_cell("mean_answer", "mean = total / len(values)"),
        create_test_cell("mean", 'hm.check("mean")', 2),
        create_prompt("Find the greatest of the values, and call it `largest`."),
        create_answer_cell("largest_answer", "ordered = sorted(values)\nlargest = ordered[-1]"),
        create_test_cell("largest", 'hm.check("largest")', 4),
        create_prompt("Why is the mean above the median? Explain in one sentence."),
        create_written_cell("why", "MODEL ANSWER: one large value pulls the mean up.", 2),
    )


def create_plain_notebooks():
    """`plain`: two notebooks, a data file, asserts and no key. 1 + 2 + 4 points."""
    hidden = "### BEGIN HIDDEN TESTS\nassert square(-7) == 49, 'SECRET'\n### END HIDDEN TESTS"
    first = create_notebook(
        create_prompt("# Part one\n\nWrite a function that squares a number."),
        create_answer_cell("square", "    return x * x", given="def square(x):"),
        create_test_cell("square_test", f"assert square(2) == 4\n{hidden}", 1),
        create_prompt("Add up the numbers in numbers.txt as `result`, and save it in sum.txt."),
        create_answer_cell(
            "result",
            "result = sum(map(int, open('numbers.txt')))\n"
            "print(result, file=open('sum.txt', 'w'), flush=True)",
        ),
        create_test_cell("result_test", "assert result == 6", 2),
    )
    second = create_notebook(
        create_prompt(
            "# Part two\n\nRead sum.txt, and list the numbers below the one in it as `result`."
        ),
        create_answer_cell("result", "result = list(range(int(open('sum.txt').read())))"),
        create_test_cell("partial", "4 * len(set(result) & set(range(6))) / 6", 4),
    )
    return {"one": first, "two": second}


def write_file(path, book):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(book if isinstance(book, bytes) else json.dumps(book).encode())
    return path


def write_course(root):
    """The sources of `hw` and `plain`, not yet released."""
    write_file(root / "solutions/hw/hw.ipynb", create_keyed_notebook())
    (root / "solutions/hw/key.py").write_text(KEY)
    for name, book in create_plain_notebooks().items():
        write_file(root / f"solutions/plain/{name}.ipynb", book)
    (root / "solutions/plain/numbers.txt").write_text("1\n2\n3\n")
    (root / "nbgrader_config.py").write_text(CONFIG)
    return root


def copy_project(root):
    """The real course's assignments, with no gradebook."""
    for directory in ("solutions", "assignments"):
        shutil.copytree(ROOT / directory, root / directory)
    shutil.copy(ROOT / "nbgrader_config.py", root)
    return root


def append_config(root, line):
    with (root / "nbgrader_config.py").open("a") as config:
        config.write(line + "\n")


def read_blank(root, id="hw", name=None):
    return parse_notebook((root / "assignments" / id / f"{name or id}.ipynb").read_bytes())


def read_source(root, id="hw", name=None):
    path = root / "solutions" / id / f"{name or id}.ipynb"
    if path.exists():
        return parse_notebook(path.read_bytes())
    return parse_text_source(path.with_suffix(".md").read_text(encoding="utf-8"), id)[0]


def build_solved(root, id="hw", name=None, **changes):
    """The students' copy with the solution's answers, but for those given by grade id."""
    source = read_source(root, id, name)
    answers = {get_grade_id(cell): cell["source"] for cell in source["cells"] if is_answer(cell)}
    book = read_blank(root, id, name)
    for cell in filter(is_answer, book["cells"]):
        lines = answers[get_grade_id(cell)].replace("MODEL ANSWER: ", "").splitlines()
        ours = "\n".join(line for line in lines if not line.endswith(" SOLUTION"))
        cell["source"] = changes.get(get_grade_id(cell), ours)
    return book


def find_cell_index(book, name):
    return next(i for i, cell in enumerate(book["cells"]) if get_grade_id(cell) == name)


def find_cell(book, name):
    return book["cells"][find_cell_index(book, name)]


def insert_after(book, name, new):
    book["cells"].insert(find_cell_index(book, name) + 1, copy.deepcopy(new))
    return book


def submit_work(root, student, book, id="hw", name=None):
    return write_file(root / "submitted" / student / id / (name or f"{id}.ipynb"), book)


def run_hatmatrix(root, *arguments):
    """Run a command in this process, whose warm parent all the tests then share."""
    return main([*map(str, arguments), "--course", str(root)])


def run_nbgrader(root, *arguments, check=True):
    command = [sys.executable, "-c", NBGRADER_MAIN, *map(str, arguments)]
    done = subprocess.run(command, cwd=root, capture_output=True, text=True)
    assert not check or done.returncode == 0, done.stderr
    return done


def read_grades(root, id="hw"):
    with (root / "results" / id / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def read_reason_codes(root, id="hw"):
    """Return, by student, the codes of the hold reason and the notes, nested ones included."""

    def iterate_codes(value):
        if isinstance(value, dict):
            yield from [value["code"]] if "code" in value else []
            value = list(value.values())
        for item in value if isinstance(value, list) else []:
            yield from iterate_codes(item)

    with Course.load(root).open_gradebook() as gradebook:
        records = read_records(gradebook, id)
    return {
        student: set(iterate_codes(msgspec.to_builtins([record.hold_reason, record.notes])))
        for student, record in records.items()
    }


def run_grade(root, id="hw", *arguments):
    """`hatmatrix grade`, returning the rows of grades.csv by student."""
    assert run_hatmatrix(root, "grade", id, *arguments) == 0
    return read_grades(root, id)


def enter_mark(root, student, name, score, comment=None, id="hw", notebook=None, marker="tester"):
    """Enter a mark as the marking app does. A `score` of None confirms the automatic one."""
    course, notebook = Course.load(root), notebook or id
    with course.open_gradebook() as gradebook:
        store = MarkStore(gradebook, id)
        store.import_external_changes()
        editor = Editor(store, AssignmentState(course, id), marker, uuid.uuid4().hex)
        edits = {"score": {"adjustment": score, "confirm": True}}
        for field, value in (edits | ({"comment": comment} if comment else {})).items():
            target = Target(notebook, name, student, field)
            editor.save_edit(target, value, editor.compute_version(target), [])
        gradebook.db.commit()


def enter_formgrader_mark(root, student, name, score, comment=None, id="hw", notebook=None):
    """Enter a mark as nbgrader's formgrader does."""
    with Course.load(root).open_gradebook() as gradebook:
        entry = gradebook.find_grade(name, notebook or id, id, student)
        entry.manual_score, entry.needs_manual_grade = score, False
        if comment:
            gradebook.find_comment(name, notebook or id, id, student).manual_comment = comment
        gradebook.db.commit()
