"""Blank and plainly wrong submissions of ordinary assignments are never sent for review."""

import copy
import json
import traceback

from hypothesis import given, settings
from hypothesis import strategies as st
from tests import course_builder

from hatmatrix.grading.preparation import RepairedSubmission
from hatmatrix.grading.scoring import score_submission
from hatmatrix.notebook import cells as nb
from hatmatrix.notebook.repair.rebuild import repair_notebook
from hatmatrix.sandbox.job import CellResult
from hatmatrix.sandbox.outputs import build_error_output

LONG_STRING = r"The first line of a long message\nand the second line, which is just as long"
INSTRUCTOR_CELLS = [
    "n = 100",
    "{name} = 100",
    f'print("{LONG_STRING}")',
    'banner = ("one two three four five "\n    "six seven eight nine ten")',
    "for {name} in range(3):\n    pass",
    "print({name})",
    "import math",
    "open('/no/such/file.csv')",
    "# A long remark by the instructor, of rather more than eight words.",
]
RAISE_STUB = "# YOUR CODE HERE\nraise NotImplementedError()"
WRONG_EXPRESSIONS = ["-1", "1 / 0", "undefined_name", "'text'", "None", "[][0]", "n + 0.5", "(1"]
QUESTIONS = st.fixed_dictionaries(
    {
        "name": st.sampled_from(["result", "slope", "total", "totals"]),
        "is_function": st.booleans(),
        "stub_raises": st.booleans(),
        "is_hidden": st.booleans(),
        "instructor_cell": st.sampled_from(INSTRUCTOR_CELLS),
        "is_locked": st.booleans(),
        "expression": st.none() | st.sampled_from(WRONG_EXPRESSIONS),
    }
)


def build_notebooks(questions):
    """The solution, the released copy and the submission."""
    rows = []
    for index, question in enumerate(questions):
        name, expression = question["name"], question["expression"]
        template, stub = f"{name} = {{}}", RAISE_STUB if question["stub_raises"] else "..."
        if question["is_function"]:
            template = f"def {name}(x):\n    return {{}}"
            stub = f"def {name}(x):\n    " + stub.replace("\n", "\n    ")
        elif not question["stub_raises"]:
            stub = template.format(stub)
        answer = template.format(expression) if expression else stub
        cell = course_builder.create_answer_cell(f"answer_{index}", "")
        test = f"assert {name}{'(2)' if question['is_function'] else ''} == {index + 7}"
        visible_test = f"{name};" if question["is_hidden"] else test
        source = question["instructor_cell"].format(name=name)
        instructor_cell = (
            course_builder.create_locked_cell(f"given_{index}", "")
            if question["is_locked"]
            else course_builder.create_code_cell("")
        )
        rows += [
            (
                course_builder.create_prompt(""),
                [f"Question {index}: compute the value of `{name}`."] * 3,
            ),
            (cell, [template.format(index + 7), stub, answer]),
            (
                course_builder.create_test_cell(f"test_{index}", "", 1),
                [test, visible_test, visible_test],
            ),
            (instructor_cell, [source] * 3),
        ]
    rows.append(
        (
            course_builder.create_written_cell("why", "", 1),
            ["Because.", "YOUR ANSWER HERE", "YOUR ANSWER HERE"],
        )
    )
    cells = [cell | {"id": f"id-{index}"} for index, (cell, _) in enumerate(rows)]
    return [
        course_builder.create_notebook(
            *(copy.deepcopy(c) | {"source": s[i]} for c, (_, s) in zip(cells, rows, strict=True))
        )
        for i in range(3)
    ]


def run_cells(sources):
    namespace = {}
    for source in sources:
        try:
            exec(compile(source, "<cell>", "exec"), namespace)
            yield CellResult()
        except Exception as raised:
            frames = traceback.extract_tb(raised.__traceback__)[1:]
            lines = [f"Cell In[1], line {frame.lineno}" for frame in frames]
            yield CellResult([build_error_output(type(raised).__name__, str(raised), lines)])


@settings(max_examples=400)
@given(st.lists(QUESTIONS, min_size=1, max_size=4), st.booleans())
def test_blank_and_wrong_answers_are_never_flagged(questions, has_saved_outputs):
    solution, released, submission = build_notebooks(questions)
    if has_saved_outputs:
        code = list(filter(nb.is_code, submission["cells"]))
        for cell, ran in zip(code, run_cells(c["source"] for c in code), strict=True):
            cell.update(execution_count=1, outputs=ran.outputs)
    repaired = repair_notebook(
        nb.parse_untrusted_notebook(json.dumps(submission).encode()), released
    )
    cells = repaired.notebook["cells"]
    for cell in filter(nb.is_test, cells):
        cell["source"] = course_builder.find_cell(solution, nb.get_grade_id(cell))["source"]
    sources = [
        "" if i in repaired.skip else c["source"] for i, c in enumerate(cells) if nb.is_code(c)
    ]
    assessment = score_submission(
        RepairedSubmission({"hw": repaired}, []), [list(run_cells(sources))], None, {"hw": solution}
    )
    assert assessment.hold_reason is None
    assert [(mark.points, mark.review_reason) for mark in assessment.marks] == [(0, None)] * (
        len(questions) + 1
    )
