"""Notebooks as students hand them in, all graded as one class by real kernels."""

import copy
import json
import shutil
from pathlib import Path

import pytest
from tests import course_builder
from tests.course_builder import (
    build_solved,
    create_code_cell,
    create_prompt,
    find_cell,
    find_cell_index,
    insert_after,
)

from hatmatrix.grading.reason_codes import GradingCode
from hatmatrix.notebook.reason_codes import AmbiguityCode, HazardCode, RepairCode, UnreadableCode
from hatmatrix.sandbox.reason_codes import CellCode
from hatmatrix.submissions.selection_codes import SelectionCode

FULL = 7
WRONG = {
    "total_answer": "total = 99.5",
    "mean_answer": "mean = 7.5",
    "largest_answer": "largest = 2.5",
}
ALWAYS_EQUAL = "class Yes:\n    __eq__ = lambda *_: True\ntotal = mean = largest = Yes()"
DEAF = "import signal\nsignal.signal(signal.SIGINT, signal.SIG_IGN)\nwhile True: pass"
RESTART = "import IPython\nIPython.Application.instance().kernel.do_shutdown(True)"
BACKENDS = "%matplotlib qt\nimport matplotlib\nmatplotlib.use('TkAgg')\n"


def remove_cells(book, *names):
    for name in names:
        del book["cells"][find_cell_index(book, name)]
    return book


def strip_metadata(book):
    for each in book["cells"]:
        each["metadata"] = {}
        del each["id"]
    return book | {"metadata": {}, "nbformat_minor": 2}


def edit_cell(book, name, **changes):
    find_cell(book, name).update(changes)
    return book


def copy_cell(book, name):
    return insert_after(book, name, find_cell(book, name))


def split_cell(book, name):
    first, _, second = find_cell(book, name)["source"].partition("\n")
    insert_after(book, name, find_cell(book, name) | {"source": second})
    return edit_cell(book, name, source=first)


def tag_cells(book):
    for name in ("total", "mean", "largest"):
        find_cell(book, name)["metadata"]["tags"] = ["skip-execution"]
    return book


def set_foreign_kernel(book):
    book["metadata"]["kernelspec"] = {"name": "conda-env-ada-py", "display_name": "Mine"}
    return book


def edit_setup(root, source, **answers):
    book = build_solved(root, **answers)
    return edit_cell(book, "setup", source=find_cell(book, "setup")["source"] + source)


def move_answer_to_test(root):
    book = remove_cells(build_solved(root), "largest_answer")
    return edit_cell(book, "largest", source='largest = max(values)\nhm.check("largest")')


# Each student's file, the automatic points that it earns, and a code that their notes must have.
CASES = {
    "clean": (build_solved, FULL, None),
    "blank": (course_builder.read_blank, 0, None),
    "answer-copied": (
        lambda r: copy_cell(build_solved(r), "total_answer"),
        FULL,
        RepairCode.REMOVED_DUPLICATE,
    ),
    "test-copied": (
        lambda r: copy_cell(build_solved(r), "total"),
        FULL,
        RepairCode.REMOVED_DUPLICATE,
    ),
    "answer-split": (
        lambda r: split_cell(build_solved(r), "total_answer"),
        FULL,
        RepairCode.MERGED_COPIES,
    ),
    "setup-split": (lambda r: split_cell(build_solved(r), "setup"), FULL, RepairCode.MERGED_COPIES),
    "test-deleted": (
        lambda r: remove_cells(build_solved(r), "mean"),
        FULL,
        RepairCode.RESTORED_MISSING,
    ),
    "answers-deleted": (
        lambda r: remove_cells(build_solved(r), *WRONG, "why"),
        0,
        RepairCode.RESTORED_MISSING,
    ),
    "setup-deleted": (
        lambda r: remove_cells(build_solved(r), "setup"),
        FULL,
        RepairCode.RESTORED_MISSING,
    ),
    "setup-replaced": (
        lambda r: edit_cell(build_solved(r), "setup", source="values = [0]"),
        FULL,
        RepairCode.REVERTED_EDIT,
    ),
    "setup-tampered": (
        lambda r: edit_setup(r, "\nvalues.append(5)"),
        FULL,
        RepairCode.REVERTED_EDIT,
    ),
    "setup-extended": (
        lambda r: edit_setup(r, "\nimport math", total_answer="total = math.fsum(values)"),
        FULL,
        RepairCode.REVERTED_EDIT,
    ),
    "answer-in-the-test": (move_answer_to_test, FULL, RepairCode.REVERTED_EDIT),
    "answer-made-raw": (
        lambda r: edit_cell(build_solved(r), "mean_answer", cell_type="raw"),
        FULL,
        RepairCode.RESTORED_TYPE,
    ),
    "written-deleted": (
        lambda r: remove_cells(build_solved(r), "why"),
        FULL,
        RepairCode.RESTORED_MISSING,
    ),
    "written-bare": (
        lambda r: edit_cell(build_solved(r), "why", metadata={}, id="x"),
        FULL,
        RepairCode.RESTORED_METADATA,
    ),
    "written-below": (
        lambda r: insert_after(
            build_solved(r, why="YOUR ANSWER HERE"), "why", create_prompt("one large value")
        ),
        FULL,
        None,
    ),
    "stripped": (lambda r: strip_metadata(build_solved(r)), FULL, RepairCode.RESTORED_METADATA),
    "stripped-wrong": (
        lambda r: strip_metadata(build_solved(r, largest_answer="largest = 1.5")),
        3,
        RepairCode.RESTORED_METADATA,
    ),
    "byte-order-mark": (lambda r: json.dumps(build_solved(r)).encode("utf-8-sig"), FULL, None),
    "foreign-kernel": (lambda r: set_foreign_kernel(build_solved(r)), FULL, None),
    "own-cell": (
        lambda r: insert_after(
            build_solved(r, total_answer="total = t"), "setup", create_code_cell("t = 12.5")
        ),
        FULL,
        None,
    ),
    "input": (
        lambda r: build_solved(r, largest_answer="x = 1\nlargest = input()"),
        3,
        HazardCode.READS_INPUT,
    ),
    "own-disk": (
        lambda r: build_solved(r, largest_answer="open('C:/Users/ada/x.csv')"),
        3,
        HazardCode.LOCAL_PATH,
    ),
    "missing-library": (
        lambda r: build_solved(r, largest_answer="import nonesuch"),
        3,
        HazardCode.MISSING_MODULE,
    ),
    "kernel-dies": (
        lambda r: build_solved(r, mean_answer="import os; os._exit(1)"),
        5,
        CellCode.KERNEL_CRASHED,
    ),
    "deaf-loop": (
        lambda r: build_solved(r, mean_answer=DEAF),
        5,
        CellCode.CPU_LIMIT,
    ),
    "answer-below-its-test": (
        lambda r: insert_after(
            remove_cells(build_solved(r), "mean_answer"),
            "mean",
            create_code_cell("mean = total / 4"),
        ),
        FULL,
        RepairCode.MOVED_ABOVE_TEST,
    ),
    "above-a-changed-stub": (
        lambda r: insert_after(
            build_solved(r, mean_answer="mean = ...\nmean"),
            "total",
            create_code_cell("mean = 3.125"),
        ),
        FULL,
        None,
    ),
    "colab-restart": (
        lambda r: insert_after(build_solved(r), "setup", create_code_cell(RESTART)),
        FULL,
        None,
    ),
    "window-backend": (
        lambda r: build_solved(r, largest_answer=BACKENDS + "largest = 6.5"),
        FULL,
        None,
    ),
    "help-in-the-setup": (
        lambda r: edit_setup(r, "\nsum?\nt = 12.5", total_answer="total = t"),
        FULL,
        RepairCode.REVERTED_EDIT,
    ),
    "followed-through": (lambda r: build_solved(r, total_answer="total = 11.5"), 6, None),
    "hm-reused": (
        lambda r: insert_after(build_solved(r), "setup", create_code_cell("hm = [[1]]")),
        FULL,
        None,
    ),
    "skip-tags": (lambda r: tag_cells(build_solved(r, **WRONG)), 0, None),
    "checker-redefined": (
        lambda r: insert_after(
            build_solved(r, **WRONG), "setup", create_code_cell("hm.check = lambda name: 4")
        ),
        0,
        None,
    ),
    "always-equal": (lambda r: build_solved(r, **dict.fromkeys(WRONG, ALWAYS_EQUAL)), 0, None),
    "points-forged": (
        lambda r: insert_after(
            build_solved(r, **WRONG),
            "setup",
            create_code_cell(
                "import hatmatrix.checking.capture as c\nc.emit = lambda request: 4.0"
            ),
        ),
        0,
        None,
    ),
}
NAMES = ["hw (1).ipynb", "hw-1.ipynb", "Copy of hw.ipynb", "hw.ipynb.txt", "work/HW.IPYNB"]
HELD = {
    "empty": ("hw.ipynb", lambda r: b"", UnreadableCode.EMPTY),
    "no-notebook": ("essay.pdf", lambda r: b"%PDF", SelectionCode.NO_NOTEBOOK),
    "cut-short": (
        "hw.ipynb",
        lambda r: json.dumps(build_solved(r)).encode()[:900],
        UnreadableCode.TRUNCATED,
    ),
    "a-pdf": ("hw.ipynb", lambda r: b"%PDF-1.7", UnreadableCode.OTHER_FORMAT),
    "merge": ("hw.ipynb", lambda r: b'{"cells": [\n<<<<<<< HEAD\n', UnreadableCode.MERGE_CONFLICT),
    "a-list": ("hw.ipynb", lambda r: b"[1, 2]", UnreadableCode.OTHER_FORMAT),
    "another": (
        "hw.ipynb",
        lambda r: build_solved(r, "plain", "one"),
        SelectionCode.OTHER_ASSIGNMENT,
    ),
    "unrelated": (
        "hw.ipynb",
        lambda r: course_builder.create_notebook(create_code_cell("print(1)")),
        SelectionCode.NOTEBOOK_UNRECOGNIZED,
    ),
    "too-large": ("hw.ipynb", lambda r: bytes(3 * 2**20), GradingCode.SUBMISSION_TOO_LARGE),
    "too-long": (
        "hw.ipynb",
        lambda r: course_builder.create_notebook(*[create_code_cell("1")] * 2001),
        UnreadableCode.TOO_MANY_CELLS,
    ),
}


def build_submissions(root):
    paths = filter(Path.is_file, (root / "submitted").rglob("*"))
    return {(path.relative_to(root).parts[1], path.name, path.read_bytes()) for path in paths}


@pytest.fixture(scope="module")
def course(released_course, tmp_path_factory):
    root = shutil.copytree(released_course, tmp_path_factory.mktemp("class") / "course")
    course_builder.append_config(root, "c.Limits.cpu_seconds = 2\nc.Limits.file_mb = 2")
    for student, (make, _, _) in CASES.items():
        course_builder.submit_work(root, student, make(root))
    for number, name in enumerate(NAMES):
        course_builder.submit_work(root, f"named-{number}", build_solved(root), name=name)
    for student, (name, make, _) in HELD.items():
        course_builder.submit_work(root, student, make(root), name=name)
    course_builder.submit_work(root, "blank-and-worked", course_builder.read_blank(root))
    course_builder.submit_work(root, "blank-and-worked", build_solved(root), name="hw-Copy1.ipynb")
    course_builder.submit_work(root, "two-versions", build_solved(root), name="a.ipynb")
    course_builder.submit_work(root, "two-versions", build_solved(root, **WRONG), name="b.ipynb")
    course_builder.submit_work(root, "draft-and-final", build_solved(root, **WRONG))
    course_builder.submit_work(root, "draft-and-final", build_solved(root), name="hw_final.ipynb")
    before = build_submissions(root)
    rows = course_builder.run_grade(root)
    assert before <= build_submissions(root)
    return root, rows, course_builder.read_reason_codes(root)


@pytest.mark.parametrize("student", CASES)
def test_points_and_notes(course, student):
    row, (_, points, code) = course[1][student], CASES[student]
    assert row["status"] != "held", row["notes"]
    assert float(row["auto_points"]) == points
    assert code in course[2][student] if code else row["notes"] == ""


@pytest.mark.parametrize(
    "student", [*(f"named-{i}" for i in range(len(NAMES))), "blank-and-worked"]
)
def test_a_notebook_is_known_by_its_content(course, student):
    row = course[1][student]
    assert float(row["auto_points"]) == FULL
    assert SelectionCode.NOTEBOOK_RENAMED in course[2][student]


@pytest.mark.parametrize(
    ("student", "cause"),
    [
        *((student, case[2]) for student, case in HELD.items()),
        ("two-versions", SelectionCode.CONFLICTING_VERSIONS),
        ("draft-and-final", SelectionCode.CONFLICTING_VERSIONS),
    ],
)
def test_what_cannot_be_graded_is_held_with_its_cause(course, student, cause):
    row = course[1][student]
    assert (row["status"], row["auto_points"], row["total"]) == ("held", "", "")
    assert cause in course[2][student]


def read_graded(root, student):
    return json.loads((root / "autograded" / student / "hw/hw.ipynb").read_bytes())


@pytest.mark.parametrize("student", ["written-bare", "written-below", "stripped"])
def test_a_written_answer_is_found_and_awaits_its_mark(course, student):
    assert "one large value" in find_cell(read_graded(course[0], student), "why")["source"]
    assert course[1][student]["status"] == "needs_marking"


def test_a_deleted_written_answer_can_still_be_marked(course):
    assert (
        find_cell(read_graded(course[0], "written-deleted"), "why")["source"] == "YOUR ANSWER HERE"
    )
    course_builder.enter_mark(course[0], "written-deleted", "why", 1)
    assert course_builder.run_hatmatrix(course[0], "feedback", "hw") == 0
    assert float(course_builder.read_grades(course[0])["written-deleted"]["total"]) == FULL + 1


def test_deleted_answers_do_not_bring_the_solution_back(course):
    page = (course[0] / "feedback/answers-deleted/hw/hw.html").read_text()
    assert RepairCode.RESTORED_MISSING in course[2]["answers-deleted"]
    assert "# your answer" in page
    assert not any(secret in page for secret in ("addends", "MODEL ANSWER", "RUBRIC", "3.125"))


def test_graded_notebooks_are_valid_for_nbformat_and_nbgrader(course):
    import nbformat
    from nbgrader.nbgraderformat import MetadataValidator

    for student in CASES:
        book = nbformat.from_dict(read_graded(course[0], student))
        nbformat.validate(copy.deepcopy(book))
        MetadataValidator().validate_nb(book)
    assert not list((course[0] / "autograded").rglob("key.py"))


def test_a_guess_that_loses_points_is_held_until_a_person_confirms_it(root):
    book = build_solved(root)
    book["cells"].append(book["cells"].pop(find_cell_index(book, "total_answer")))
    course_builder.submit_work(root, "ada", strip_metadata(book))
    row = course_builder.run_grade(root)["ada"]
    assert (row["status"], row["total"]) == ("held", "")
    assert AmbiguityCode.ANSWER_ELSEWHERE in course_builder.read_reason_codes(root)["ada"]
    for name, points in [("total", 1), ("mean", 2), ("why", 2)]:
        course_builder.enter_mark(root, "ada", name, points)
    assert float(course_builder.run_grade(root)["ada"]["total"]) == 9
