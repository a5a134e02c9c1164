"""Damage that leaves the answers' text alone never costs a mark silently, nor gains one."""

import copy

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tests import course_builder

from hatmatrix.notebook import cells as nb
from hatmatrix.notebook.identification import find_best_matches
from hatmatrix.notebook.repair.rebuild import repair_notebook

# `result` is used again by each question, and one answer gives a different value if it runs twice.
RELEASED = course_builder.create_notebook(
    course_builder.create_prompt("# An assignment in which the order of the cells matters"),
    course_builder.create_locked_cell("setup", "values = [1, 2, 3]\nscale = 10"),
    course_builder.create_prompt("Add the values up, and call the sum `result`."),
    course_builder.create_answer_cell("first", "..."),
    course_builder.create_test_cell("first_test", "assert result == 6", 1),
    course_builder.create_prompt("Now multiply `result` by the scale that is given."),
    course_builder.create_answer_cell("second", "..."),
    course_builder.create_test_cell("second_test", "assert result > 0\nassert result == 60", 1),
    course_builder.create_prompt("Write a function `double`, for any number at all."),
    course_builder.create_answer_cell("third", "..."),
    course_builder.create_test_cell("third_test", "assert double(scale) == 20", 1),
    course_builder.create_prompt("Explain, in a sentence, what you have found."),
    course_builder.create_written_cell("why", "YOUR ANSWER HERE", 1),
)
for number, cell in enumerate(RELEASED["cells"]):
    cell["id"] = f"id-{number}"
    if nb.is_answer(cell) and nb.is_code(cell):
        cell["source"] = "# YOUR CODE HERE\nraise NotImplementedError()"

RIGHT = {
    "first": "addends = list(values)\nresult = sum(addends)",
    "second": "result = result * scale",
    "third": "two = 2\ndef double(x): return two * x",
    "why": "Sixty is ten sixes.",
}
WRONG = RIGHT | {"third": "two = 3\ndef double(x): return two * x"}
KINDS = ["copy", "paste", "split", "delete", "strip", "strip_all", "move", "retype"]
KINDS += ["edit", "tag", "add", "merge"]
DAMAGE = st.lists(
    st.tuples(st.sampled_from(KINDS), st.integers(0, 99), st.integers(0, 99)), max_size=6
)


def can_merge(above, below):
    """Merging prose into code, or code into itself, would change an answer's text."""
    return above["original_type"] == below["original_type"] and above["source"] != below["source"]


def apply_damage(answers, damage):
    cells = copy.deepcopy(RELEASED["cells"])
    for cell in cells:
        cell["original_type"] = cell["cell_type"]
        cell["is_answer"] = nb.get_grade_id(cell) in answers
        cell["source"] = answers.get(nb.get_grade_id(cell), cell["source"])
    for count, (kind, one, other) in enumerate(damage):
        i, j = one % len(cells), other % len(cells)
        cell, duplicate = cells[i], copy.deepcopy(cells[i]) | {"id": f"new-{count}"}
        if kind in ("copy", "paste"):
            cells.insert(i + 1 if kind == "copy" else j, duplicate)
        elif kind == "split" and "\n" in cell["source"]:
            cell["source"], _, duplicate["source"] = cell["source"].partition("\n")
            cells.insert(i + 1, duplicate)
        elif kind == "delete" and not cell["is_answer"]:
            del cells[i]
        elif kind in ("strip", "strip_all"):
            for each in [cell] if kind == "strip" else cells:
                each.update(metadata={}, id="" if j % 2 else each["id"])
        elif kind == "move":
            cells.insert(j, cells.pop(i))
        elif kind == "retype":
            cell["cell_type"] = ["code", "markdown", "raw"][j % 3]
        elif kind == "edit" and not cell["is_answer"]:
            cell["source"] = ["assert True", cell["source"] + "\n# mine", ""][j % 3]
        elif kind == "tag":
            cell["metadata"]["tags"] = ["skip-execution"]
        elif kind == "add":
            cells.insert(
                j,
                course_builder.create_code_cell("print")
                | {"id": f"own-{count}", "is_answer": False, "original_type": "code"},
            )
        elif kind == "merge" and cells[i + 1 :] and can_merge(cell, cells[i + 1]):
            below = cells.pop(i + 1)
            cell["source"] += "\n" + below["source"]
            cell["is_answer"] |= below["is_answer"]
    return nb.parse_untrusted_notebook(nb.json.dumps({"cells": cells}).encode())


def list_passed_tests(repaired):
    namespace, names = {}, set()
    for index, cell in enumerate(repaired.notebook["cells"]):
        if nb.is_code(cell) and index not in repaired.skip:
            try:
                exec(cell["source"], namespace)
            except Exception:
                continue
            names |= {nb.get_grade_id(cell)} if nb.is_test(cell) else set()
    return names


@settings(max_examples=1500)
@given(DAMAGE)
def test_a_correct_notebook_gets_full_marks_or_is_held(damage):
    submitted = apply_damage(RIGHT, damage)
    repaired = repair_notebook(submitted, RELEASED)
    held = repaired.ambiguity or not find_best_matches(submitted, {"hw": RELEASED})
    assert held or len(list_passed_tests(repaired)) == 3
    assert held or "why" not in repaired.blank or "why" in repaired.review_reasons
    assert any(RIGHT["why"] in cell["source"] for cell in repaired.notebook["cells"]) or held


@settings(max_examples=300)
@given(DAMAGE)
def test_a_wrong_answer_stays_wrong(damage):
    assert "third_test" not in list_passed_tests(
        repair_notebook(apply_damage(WRONG, damage), RELEASED)
    )


@pytest.mark.parametrize(
    "kind", ["copy", "split", "delete", "strip", "strip_all", "edit", "tag", "add"]
)
def test_one_common_edit_is_repaired_without_holding(kind):
    for one in range(len(RELEASED["cells"])):
        for other in range(3):
            repaired = repair_notebook(apply_damage(RIGHT, [(kind, one, other)]), RELEASED)
            assert len(list_passed_tests(repaired)) == 3 and repaired.ambiguity is None
            assert course_builder.find_cell(repaired.notebook, "why")["source"].endswith(
                RIGHT["why"]
            )
