"""`hatmatrix demo`: the site, then grading, marking and export for a made-up class."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from hatmatrix.commands.demo.students import (
    CLASS,
    CLASSMATES,
    EXAMPLE_ID,
    write_download,
    write_gradebook,
)
from hatmatrix.commands.grade import grade_class
from hatmatrix.course.assignment import Assignment
from hatmatrix.course.layout import CONFIG_FILE, Course
from hatmatrix.course.settings import KEY_FILE
from hatmatrix.course.tables import write_table
from hatmatrix.export.workflow import export_marks
from hatmatrix.gradebook.assignment_state import AssignmentState
from hatmatrix.gradebook.manual.events import Target
from hatmatrix.gradebook.manual.store import MarkStore
from hatmatrix.gradebook.outcome import Outcome
from hatmatrix.grading.batch import GradingOptions
from hatmatrix.marking.saving import Editor
from hatmatrix.packaged import PACKAGED_COURSE
from hatmatrix.reports.publishing import publish_results
from hatmatrix.sandbox.launcher import find_confinement_obstacle
from hatmatrix.site.builder import build_site

# Not the course's own settings, which might name the real gradebook.
CONFIG = """from hatmatrix.course import install

c = get_config()
install(c)
c.Lateness.percent_per_day = 10
"""
DAYS_LATE = 2
UNMARKED = {"104", *(student.id for student in CLASSMATES)}
SHARE_AND_COMMENT = {"102": (0.5, "What would you need to know before saying *causes*?")}


def run_demo(directory: Path) -> Iterator[str]:
    """Yields lines for the terminal. Outside a course it uses the one that is packaged."""
    directory = directory.resolve()
    course = Course.load(directory if (directory / CONFIG_FILE).is_file() else PACKAGED_COURSE)
    page = None
    if (course.root / "book").is_dir():
        yield "Building the site, which runs every page..."
        page = build_site(course.root, directory / "_build") / "index.html"

    copy = _copy_course(course, directory / "_build" / "demo")
    assignment_ids = copy.list_assignments()
    example_id = EXAMPLE_ID if EXAMPLE_ID in assignment_ids else "".join(assignment_ids[:1])
    gradebook, filled = copy.root / "canvas.csv", copy.root / "canvas-filled.csv"
    write_gradebook(assignment_ids, gradebook)
    yield "Grading a made-up class from Canvas-style downloads. The marks by hand are made up.\n"
    yield _format_row("", [f"{student.first} {student.last}" for student in CLASS])
    for assignment_id in assignment_ids:
        outcomes = _grade_and_mark(Assignment(copy, assignment_id))
        yield _format_row(
            assignment_id, [_format_total(outcome) for outcome in outcomes[: len(CLASS)]]
        )
    yield f"\n* Written answers still to mark. Eli is {DAYS_LATE} days late, at 10% a day.\n\nOpen:"

    if example_id:
        export_marks(copy, example_id, gradebook, filled)
    paths = {
        "the book": page,
        "the class report": copy.get_results_directory(example_id) / "report.html",
        "Bo's feedback": next(copy.get_feedback_directory("102", example_id).glob("*.html"), None),
        "the filled gradebook": filled,
    }
    for label, path in paths.items():
        if path and path.exists():
            yield f"  {label:<22}{os.path.relpath(path)}"
    yield f"\nTo mark the class: hatmatrix mark --course {os.path.relpath(copy.root)}"


def _copy_course(course: Course, directory: Path) -> Course:
    """A course of its own, so that the demo's marks never meet real ones."""
    shutil.rmtree(directory, ignore_errors=True)
    (directory / "downloads").mkdir(parents=True)
    (directory / CONFIG_FILE).write_text(CONFIG)
    copy = Course.load(directory)
    for assignment_id in course.list_assignments():
        if (
            course.get_source_directory(assignment_id) / KEY_FILE
        ).is_file() and course.get_release_directory(assignment_id).is_dir():
            shutil.copytree(
                course.get_source_directory(assignment_id), copy.get_source_directory(assignment_id)
            )
            shutil.copytree(
                course.get_release_directory(assignment_id),
                copy.get_release_directory(assignment_id),
            )
    late = [
        [assignment_id, s.id, DAYS_LATE]
        for assignment_id in copy.list_assignments()
        for s in CLASS
        if s.late
    ]
    write_table(directory / "decisions.csv", ["assignment", "student", "days_late"], late)
    names = [[f"{student.first} {student.last}", student.id] for student in CLASS + CLASSMATES]
    write_table(directory / "roster.csv", ["name", "canvas_id"], names)
    return copy


def _grade_and_mark(assignment: Assignment) -> list[Outcome]:
    download = assignment.course.root / "downloads" / f"{assignment.id}.zip"
    write_download(assignment, CLASS + CLASSMATES * (assignment.id == EXAMPLE_ID), download)
    # These notebooks are our own, so they may run where nothing can be confined.
    options = GradingOptions(confined=find_confinement_obstacle() is None, show_progress=False)
    outcomes = grade_class(assignment, download, options).outcomes
    with assignment.course.open_gradebook() as gradebook:
        store = MarkStore(gradebook, assignment.id)
        editor = Editor(store, AssignmentState(assignment.course, assignment.id), "demo", "demo")
        for outcome in (outcome for outcome in outcomes if outcome.student not in UNMARKED):
            share, comment = SHARE_AND_COMMENT.get(outcome.student, (1, None))
            for mark in (mark for mark in outcome.marks if mark.written and mark.review_reason):
                edits = {"score": {"adjustment": share * mark.max_points}, "comment": comment}
                for field, value in edits.items():
                    target = Target(mark.notebook, mark.name, outcome.student, field)
                    editor.save_edit(target, value, editor.compute_version(target), [])
        gradebook.db.commit()
    return publish_results(assignment)


def _format_total(outcome: Outcome) -> str:
    if outcome.status == "held":
        return "held"
    if outcome.total is None:
        return f"{outcome.auto_points:g}* / {outcome.max_points:g}"
    return f"{outcome.total:.3g} / {outcome.max_points:g}"


def _format_row(name: str, cells: list[str]) -> str:
    return f"{name:<18}" + "".join(f"{cell:>14}" for cell in cells)
