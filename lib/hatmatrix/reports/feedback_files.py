"""Keeping each student's feedback pages current, and all of them as one zip."""

import zipfile
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from hatmatrix.course.assignment import Assignment
from hatmatrix.course.layout import Course
from hatmatrix.gradebook.manual.rubrics import AppliedItems, read_applied_items
from hatmatrix.gradebook.manual.store import MarkStore
from hatmatrix.gradebook.outcome import Outcome
from hatmatrix.packaged import compute_software_digest
from hatmatrix.reports.exchange_files import write_exchange_files
from hatmatrix.reports.references import get_site_url
from hatmatrix.reports.templating import TEMPLATES
from hatmatrix.storage import compute_digest, replace_atomically, write_atomically
from hatmatrix.submissions.index import get_feedback_prefixes
lazy from hatmatrix.reports.feedback_page import FeedbackRenderer

ARCHIVE_NAME = "feedback.zip"


def write_feedback(
    assignment: Assignment, outcomes: Sequence[Outcome], publish_answers: bool = False
) -> None:
    """Write the pages of `outcomes` that are missing or stale, and the zip of all of them."""
    course, notebook_names = assignment.course, list(assignment.released)
    # Created on demand, since it loads the key, which a run with nothing to write does not need.
    get_renderer = cache(lambda: FeedbackRenderer.create(assignment, publish_answers))
    prefixes = get_feedback_prefixes(course, assignment.id)
    rubrics: dict[str, AppliedItems] = {}
    if publish_answers:  # a rubric item can hold a closed value
        with course.open_gradebook() as gradebook:
            rubrics = read_applied_items(MarkStore(gradebook, assignment.id))
    members = {}
    for outcome in outcomes:
        rubric = rubrics.get(outcome.student, {})
        header = _build_header(course, outcome, rubric, publish_answers)
        paths = get_feedback_paths(course, assignment.id, outcome.student, notebook_names)
        for notebook, path in paths.items():
            if not _starts_with(path, header):
                write_atomically(
                    path, render_stamped_page(get_renderer(), outcome, notebook, rubric)
                )
            members[prefixes.get(outcome.student, f"{outcome.student}/") + path.name] = path
    students = [outcome.student for outcome in outcomes]
    write_exchange_files(course, assignment.id, students, notebook_names)
    _write_archive(course.get_results_directory(assignment.id) / ARCHIVE_NAME, members)


def get_feedback_paths(
    course: Course, assignment_id: str, student: str, notebook_names: Iterable[str]
) -> dict[str, Path]:
    directory = course.get_feedback_directory(student, assignment_id)
    return {name: directory / f"{name}.html" for name in notebook_names}


def render_stamped_page(
    renderer: FeedbackRenderer, outcome: Outcome, notebook: str, rubric: AppliedItems
) -> bytes:
    """Return the page for `notebook`, with a first line that identifies its inputs."""
    directory = renderer.course.get_autograded_directory(outcome.student, renderer.assignment_id)
    graded_path = directory / f"{notebook}.ipynb"
    # nbgrader deletes that file if it fails. A page made without it must not count as current.
    is_complete = graded_path.exists() or not outcome.marks
    header = _build_header(renderer.course, outcome, rubric, renderer.publish_answers)
    return (header if is_complete else b"<!DOCTYPE html>\n") + renderer.render_page(
        outcome, graded_path, rubric
    )


def _build_header(
    course: Course, outcome: Outcome, rubric: AppliedItems, publish_answers: bool
) -> bytes:
    digest = compute_digest(
        _compute_renderer_digest(), get_site_url(course), outcome, rubric, publish_answers
    )
    return f"<!DOCTYPE html><!-- {digest} -->\n".encode()


@cache
def _compute_renderer_digest() -> str:
    templates = [path.read_bytes() for path in sorted(TEMPLATES.glob("*.*"))]
    return compute_digest(compute_software_digest(), templates)


def _starts_with(path: Path, header: bytes) -> bool:
    try:
        with path.open("rb") as page:
            return page.read(len(header)) == header
    except FileNotFoundError:
        return False


def _write_archive(path: Path, members: dict[str, Path]) -> None:
    statuses = {name: page.stat() for name, page in members.items()}
    digest = compute_digest({n: (s.st_ino, s.st_mtime_ns) for n, s in statuses.items()}).encode()
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            if archive.comment == digest:
                return
    with (
        replace_atomically(path) as temporary_path,
        zipfile.ZipFile(temporary_path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        archive.comment = digest
        for name, page in members.items():
            archive.write(page, name)
