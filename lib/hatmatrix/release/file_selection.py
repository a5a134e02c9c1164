"""Selecting the files to release, from parsed references and traced runs of the solution."""

import re
from pathlib import PurePosixPath

from msgspec.structs import replace

from hatmatrix.course.assignment import Assignment
from hatmatrix.course.layout import CONFIG_FILE
from hatmatrix.course.manifest import Manifest
from hatmatrix.errors import CourseError
from hatmatrix.notebook.cells import Cell, get_grade_id, is_answer, is_code, is_test
from hatmatrix.notebook.file_references import References, find_references
from hatmatrix.release.solution import Trace, trace_solution

SETTINGS = ("student_files", "grader_files")
EXISTENCE_CHECK = re.compile(r"exists|is_?file|\bexcept\b")


def select_files(assignment: Assignment) -> Manifest:
    """Classify each source file, or raise CourseError if one is ambiguous and not configured."""
    student_patterns, grader_patterns = (_get_patterns(assignment, name) for name in SETTINGS)
    names = set(assignment.source_files)
    if not names:
        return assignment.manifest
    released_cells = [cell for each in assignment.released.values() for cell in each["cells"]]
    public = find_references(released_cells, assignment.source_files)
    private = find_references(_extract_solution_code(assignment), assignment.source_files)

    visible = complete = trace_solution(assignment, names, hidden_tests=False)
    if assignment.masters != assignment.released:
        complete = trace_solution(assignment, names, hidden_tests=True)
    written = (visible.written_paths | complete.written_paths) & names
    read = (visible.read_paths | complete.read_paths) & names
    outputs = (written - read) | _find_caches(assignment, private, read)

    inputs = names - outputs
    grader_files = _match_patterns(grader_patterns, inputs, names)
    student_files = _match_patterns(student_patterns, inputs, names) - grader_files
    ambiguities = {}
    for name in sorted(inputs - student_files - grader_files):
        if name in written:
            ambiguities[name] = "the solution reads it and then modifies it"
        elif _is_public(name, public, private, visible):
            student_files.add(name)
        elif ambiguity := _explain_ambiguity(name, public, visible):
            ambiguities[name] = ambiguity
        elif name in read:
            grader_files.add(name)
    if ambiguities and student_patterns is None and grader_patterns is None:
        raise CourseError(_format_ambiguities(assignment.id, ambiguities))
    return replace(
        assignment.manifest,
        student_files=sorted(student_files),
        grader_files=sorted(grader_files),
        output_files=sorted(
            (visible.written_paths | complete.written_paths | outputs)
            - (student_files | grader_files)
        ),
    )


def _extract_solution_code(assignment: Assignment) -> list[Cell]:
    """Each answer cell, without the lines that the students' copy of it has."""
    cells = []
    for name, source in assignment.sources.items():
        stubs = {get_grade_id(cell): cell["source"] for cell in assignment.released[name]["cells"]}
        for cell in filter(is_answer, filter(is_code, source["cells"])):
            given = stubs[get_grade_id(cell)].splitlines()
            lines = [line for line in cell["source"].splitlines() if line not in given]
            cells.append(cell | {"source": "\n".join(lines)})
    return cells


def _find_caches(assignment: Assignment, private: References, read: set[str]) -> set[str]:
    """The files that the solution writes only if they are missing. Each candidate costs a run."""
    if not EXISTENCE_CHECK.search(private.text):
        return set()
    names = set(assignment.source_files)
    return {
        name
        for name in names
        if private.names_file(name) or (name in read and private.matches_pattern(name))
        if name in trace_solution(assignment, names - {name}, hidden_tests=False).written_paths
    }


def _is_public(name: str, public: References, private: References, trace: Trace) -> bool:
    if public.names_file(name):
        return True
    readers = [cell for cell, paths in trace.reads if name in paths]
    if readers and public.mentions(PurePosixPath(name).name):
        return True
    if not readers or public.lists_directory or private.lists_directory:
        return False
    if private.names_file(name) or private.matches_pattern(name):
        # A test that calls a function of the solution is recorded as the reader of its files.
        is_setup_input = any(not is_answer(cell) and not is_test(cell) for cell in readers)
        return is_setup_input and public.matches_pattern(name)
    return public.matches_pattern(name) or not all(map(is_answer, readers))


def _explain_ambiguity(name: str, public: References, trace: Trace) -> str | None:
    is_read = name in trace.read_paths
    is_listed = is_read or public.matches_pattern(name) or public.names_parent(name)
    if public.lists_directory and is_listed:
        return "no cell names it, but a glob or a directory listing may include it"
    if is_read:
        return "the solution reads it, but the students' copy does not name it"
    if PurePosixPath(name).suffix and public.mentions(name):
        return "the students' copy mentions it, but nothing reads it or links to it"
    return None


def _format_ambiguities(assignment_id: str, ambiguities: dict[str, str]) -> str:
    return "\n".join(
        [
            f"{assignment_id} was not released, as these files may be private:",
            *(f"  - {name}: {reason}." for name, reason in ambiguities.items()),
            f"In {CONFIG_FILE}, list the names or patterns of those that students should get, and "
            "of those that only grading needs. The others are then left out.",
            *(f'    c.Materials.{name} = {{"{assignment_id}": [...]}}' for name in SETTINGS),
        ]
    )


def _get_patterns(assignment: Assignment, setting: str) -> list[str] | None:
    section = assignment.course.config.Materials
    for unknown in set(section) - set(SETTINGS):
        raise CourseError(f"There is no c.Materials.{unknown}. Use {' or '.join(SETTINGS)}.")
    value = section.get(setting, {})
    if not isinstance(value, dict) or not all(
        isinstance(patterns, list | tuple) and all(isinstance(each, str) for each in patterns)
        for patterns in value.values()
    ):
        raise CourseError(
            f"c.Materials.{setting} is {value!r}. Give a list for each assignment, "
            f'as in {{"{assignment.id}": ["data/*.csv"]}}.'
        )
    for pattern in value.get(assignment.id, []):
        if not any(_matches_pattern(name, pattern) for name in assignment.source_files):
            raise CourseError(
                f"{pattern!r} in c.Materials.{setting} matches no file in "
                f"{assignment.source_directory}. Correct it or remove it."
            )
    return value.get(assignment.id)


def _match_patterns(patterns: list[str] | None, inputs: set[str], names: set[str]) -> set[str]:
    """An exact name selects any file. A wildcard or a directory never selects an output."""
    matched = {name for each in patterns or [] for name in inputs if _matches_pattern(name, each)}
    return matched | names.intersection(patterns or [])


def _matches_pattern(name: str, pattern: str) -> bool:
    path = PurePosixPath(name)
    return name == pattern or path.full_match(pattern) or path.is_relative_to(pattern)
