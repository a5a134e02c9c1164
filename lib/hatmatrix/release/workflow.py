"""From an assignment's source to the students' copy."""

import re
from dataclasses import dataclass

import nbformat

from hatmatrix.course.assignment import Assignment
from hatmatrix.course.layout import Course
from hatmatrix.course.manifest import Manifest, write_manifest
from hatmatrix.errors import CourseError
from hatmatrix.gradebook.registration import register_assignment
from hatmatrix.notebook.cells import CHECKS_FILE
from hatmatrix.release.autotests import expand_autotests
from hatmatrix.release.file_selection import select_files
from hatmatrix.release.key_review import list_rubric_notices, review_key
from hatmatrix.release.student_copy import build_student_copy
from hatmatrix.release.verification import verify_assignment
from hatmatrix.storage import write_atomically
lazy from hatmatrix.checking.checks_file import encode_checks


@dataclass(frozen=True)
class ReleaseResult:
    file_names: list[str]
    unused_files: list[str]  # the source files that no notebook refers to
    dropped_mistakes: list[str]  # the known mistakes that these data cannot distinguish, and why
    notices: list[str]  # what the instructor should know; none prevents release


def build_draft(course: Course, assignment_id: str, manifest: Manifest | None = None) -> Assignment:
    """Return the assignment as it would be released now. `manifest` defaults to the stored one."""
    source = Assignment(course, assignment_id)
    source.manifest = manifest or source.manifest
    released = {name: build_student_copy(source, name) for name in source.sources}
    return source.replace_properties(released=released, key=source.key)


def build_released_files(assignment: Assignment) -> dict[str, bytes]:
    """The files of the students' directory, the same byte for byte on any machine."""
    files = dict(assignment.student_files)
    for name, notebook in assignment.released.items():
        files[f"{name}.ipynb"] = (nbformat.writes(nbformat.from_dict(notebook)) + "\n").encode()
    if assignment.key:
        checks = assignment.key.build_checks()
        checks["notebooks"], checks["files"] = assignment.released, sorted(assignment.student_files)
        files[CHECKS_FILE] = encode_checks(checks)
    return files


def _build_verified(source: Assignment) -> tuple[Assignment, dict[str, bytes], list[str]]:
    """Return the draft, its files and the notices. Each step runs despite earlier problems."""
    source.manifest = Manifest(autotests=expand_autotests(source))
    released = {name: build_student_copy(source, name) for name in source.sources}
    assignment = source.replace_properties(released=released, key=review_key(source))
    assignment.manifest = select_files(assignment)
    files = build_released_files(assignment)
    return assignment, files, verify_assignment(assignment, files)


def _get_location(problem: object) -> tuple[str, int]:
    """Return the file and the line or cell with which `problem` starts; others sort last."""
    match = re.match(r"(.*?), (?:line|cell) (\d+)", str(problem))
    return (match[1], int(match[2])) if match else ("\U0010ffff", 0)


def release_assignment(course: Course, assignment_id: str) -> ReleaseResult:
    """Verify, write and register an assignment. On failure the previous release is unchanged."""
    source = Assignment(course, assignment_id)
    problems = source.problems = []
    try:
        assignment, files, notices = _build_verified(source)
    except CourseError as error:
        if not problems:
            raise
        problems += [str(error), *error.details]
    if problems:
        details = sorted(dict.fromkeys(problems), key=_get_location)
        raise CourseError(f"{assignment_id} was not released:", details)

    write_manifest(assignment.source_directory, assignment.manifest)
    for name, data in files.items():
        write_atomically(assignment.release_directory / name, data)
    for name, path in course.list_files(assignment.release_directory).items():
        if name not in files:
            path.unlink()
    with course.open_gradebook() as gradebook:
        register_assignment(gradebook, assignment_id, assignment.masters)

    notices += list_rubric_notices(assignment)
    outputs = [name for name in assignment.unused_files if name in assignment.manifest.output_files]
    if outputs:
        notices.append(f"Left out, as the solution writes them: {', '.join(outputs)}")
    if grader_files := sorted(assignment.support_files.keys() - assignment.student_files.keys()):
        notices.append(f"For grading only, so feedback shows no outputs: {', '.join(grader_files)}")
    unused_files = [name for name in assignment.unused_files if name not in outputs]
    dropped_mistakes = assignment.key.list_dropped_mistakes() if assignment.key else []
    return ReleaseResult(sorted(files), unused_files, dropped_mistakes, notices)
