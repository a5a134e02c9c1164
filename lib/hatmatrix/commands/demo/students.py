"""A made-up class, and its work as Canvas would deliver it."""

import copy
import json
import re
import zipfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from hatmatrix.course.assignment import Assignment
from hatmatrix.course.tables import write_table
from hatmatrix.notebook.cells import Notebook, get_grade_id, is_answer, is_test

MARKER_LINE = re.compile(r"^.*(BEGIN|END) SOLUTION.*\n?", re.MULTILINE)
WEAK_ANSWER = "The numbers prove that the one thing causes the other."
EXAMPLE_ID = "hw3-mtcars"
ESSAYS = {
    "Gus": "Manuals average 7.2 mpg more, so the headline can run.",
    "Hal": "Manuals average 7.2 mpg more, so the headline can run.",
    "Ivy": "Manuals average 7.2 mpg more, but they are lighter. At equal weight the gap is about "
    "0 mpg, give or take 3. Nobody assigned the gearboxes, so we cannot say what causes what.",
    "Jo": "Once weight is in the model, $\\hat\\beta = -0.02$. So the gearbox has no effect.",
    "Kit": "The manual cars are lighter, and lighter cars use less fuel. These are 32 old cars.",
}


def build_solved_notebook(
    assignment: Assignment, name: str, changes: Mapping[str, str] = {}
) -> Notebook:
    """The students' copy with the solution typed in, but for `changes`, which are by grade id."""
    solutions = {get_grade_id(cell): cell["source"] for cell in assignment.sources[name]["cells"]}
    notebook = copy.deepcopy(assignment.released[name])
    for cell in filter(is_answer, notebook["cells"]):
        solution = MARKER_LINE.sub("", solutions[get_grade_id(cell)]).rstrip()
        cell["source"] = changes.get(get_grade_id(cell), solution)
    return notebook


def _build_mistaken_notebook(assignment: Assignment, name: str) -> Notebook:
    assert assignment.key
    notebook = build_solved_notebook(assignment, name)
    mistakes = assignment.key.build_sample_mistakes()
    for cell in filter(is_answer, notebook["cells"]):
        if mistake := mistakes.get(get_grade_id(cell).removesuffix("_answer")):
            cell["source"] += f"\n{mistake}"  # after the working, which later cells may need
        elif cell["cell_type"] == "markdown":
            cell["source"] = WEAK_ANSWER
    return notebook


def _build_damaged_notebook(assignment: Assignment, name: str) -> Notebook:
    """A test deleted, and then all metadata stripped by another editor."""
    cells = build_solved_notebook(assignment, name)["cells"]
    cells.remove(next(filter(is_test, cells)))
    stripped = [{**cell, "metadata": {}, "id": ""} for cell in cells]
    return {"cells": stripped, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}


@dataclass(frozen=True)
class Student:
    id: str
    first: str
    last: str
    build_notebook: Callable[[Assignment, str], Notebook | None]
    late: bool = False
    suffix: str = ""


CLASS = [
    Student("101", "Ada", "Perfect", build_solved_notebook),
    Student("102", "Bo", "Mistakes", _build_mistaken_notebook),
    Student("103", "Cy", "Blank", lambda assignment, name: assignment.released[name]),
    Student("104", "Dí", "Damaged", _build_damaged_notebook, suffix=" (1)"),
    Student("105", "Eli", "Late", build_solved_notebook, late=True),
    Student("106", "Fay", "Emptyfile", lambda assignment, name: None),
]


def _build_essay_notebook(essay: str, assignment: Assignment, name: str) -> Notebook:
    notebook = build_solved_notebook(assignment, name)
    for cell in filter(is_answer, notebook["cells"]):
        cell["source"] = essay if cell["cell_type"] == "markdown" else cell["source"]
    return notebook


# They hand in only the example assignment, and are left for the user to mark.
CLASSMATES = [
    Student(str(number), first, "Unmarked", partial(_build_essay_notebook, essay))
    for number, (first, essay) in enumerate(ESSAYS.items(), start=107)
]


def write_download(assignment: Assignment, students: list[Student], path: Path) -> None:
    with zipfile.ZipFile(path, "w") as download:
        for student in students:
            identity = f"{student.last}{student.first}".lower() + "_LATE" * student.late
            for number, name in enumerate(assignment.released, start=9001):
                notebook = student.build_notebook(assignment, name)
                file = f"{identity}_{student.id}_{number}_{name}{student.suffix}.ipynb"
                download.writestr(file, json.dumps(notebook) if notebook else "")


def write_gradebook(assignments: list[str], path: Path) -> None:
    """Canvas's export, with an empty column of 100 points for each assignment."""
    columns = [
        f"{assignment_id} ({number})"
        for number, assignment_id in enumerate(assignments, start=4401)
    ]
    rows = [["    Points Possible", "", "", "", "", *["100.00"] * len(columns)]]
    for student in CLASS + CLASSMATES:
        identity = [
            f"{student.last}, {student.first}",
            student.id,
            f"S{student.id}",
            student.first.lower(),
        ]
        rows.append([*identity, "Section A", *[""] * len(columns)])
    write_table(path, ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", *columns], rows)
