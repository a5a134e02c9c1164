"""One assignment: its source, its key, and the copy that students were given."""

import copy
import re
from collections.abc import Collection, Mapping
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import Any

lazy from nbformat import from_dict
lazy from nbgrader.nbgraderformat import MetadataValidator

from hatmatrix.course.layout import Course
from hatmatrix.course.manifest import MANIFEST_FILE, Manifest, read_manifest, read_materials
from hatmatrix.course.settings import KEY_FILE
from hatmatrix.course.text_sources import find_text_source, read_text_source
from hatmatrix.errors import CourseError
from hatmatrix.notebook.cells import (
    CHECKS_FILE,
    Cell,
    Notebook,
    get_grade_id,
    get_nbgrader_metadata,
    get_points,
    is_answer,
    is_graded,
    is_test,
    parse_notebook,
)
from hatmatrix.storage import compute_digest
lazy from hatmatrix.checking.key import Key
lazy from hatmatrix.checking.key_loading import load_key
lazy from hatmatrix.notebook.file_references import References, find_references
lazy from hatmatrix.notebook.text_source.expansion import parse_text_source

SELF_CHECK = re.compile(r"\b(hm|hatmatrix)\.check\(")
SCHEMA_VERSION = 3
SCRATCH_NAME = re.compile(
    r"Untitled\d*|.*-Copy\d+|.* copy( \d+)?|Copy of .*"
)  # as editors name them


class Assignment:
    """Each property is read from disk when first used, and then cached."""

    def __init__(self, course: Course, assignment_id: str) -> None:
        self.course, self.id = course, assignment_id
        self.source_directory = course.get_source_directory(assignment_id)
        self.release_directory = course.get_release_directory(assignment_id)
        self.text_source = find_text_source(self.source_directory)
        # If this is a list, errors in the source are appended to it instead of being raised.
        self.problems: list[str] | None = None
        known_ids = course.list_assignments()
        if assignment_id not in known_ids:
            if Path(assignment_id).suffix in (".zip", ".csv"):
                raise CourseError(
                    f"{assignment_id} is a file. Give the assignment's ID first, then the file."
                )
            hint = ", ".join(get_close_matches(assignment_id, known_ids, n=1) or known_ids)
            raise CourseError(
                f"There is no notebook in {self.source_directory}, and no {assignment_id}.md. "
                f"Try: {hint or f'hatmatrix new {assignment_id}'}."
            )

    def replace_properties(self, **values: Any) -> Assignment:
        """Return a copy with these properties set. Those already cached keep their values."""
        variant = copy.copy(self)
        vars(variant).update(values)
        return variant

    def report_problems(self, problems: list[str]) -> None:
        """Append `problems` to `self.problems` or, if that is None, raise them."""
        if self.problems is not None:
            self.problems += problems
        elif problems:
            raise CourseError(f"The source of {self.id} has errors:", problems)

    def format_location(self, file_name: str, line: int | None = None) -> str:
        """Return the path of a source file within the course, with `line` if it is known."""
        path = (self.source_directory / file_name).relative_to(self.course.root, walk_up=True)
        return f"{path}, line {line}" if line else str(path)

    def format_cell_location(self, notebook_name: str, cell: Cell) -> str:
        """Return where the source has `cell`, which is matched by its grade id or cell id."""
        grade_id = get_grade_id(cell)
        number, original = next(
            (
                (number, other)
                for number, other in enumerate(self.sources[notebook_name]["cells"], start=1)
                if get_grade_id(other) == grade_id
                if grade_id or other.get("id") == cell.get("id")
            ),
            (None, None),
        )
        if self.text_source:
            line = original["metadata"]["hatmatrix"]["line"] if original else None
            return self.format_location(self.text_source.name, line)
        location = self.format_location(f"{notebook_name}.ipynb")
        if number is None:
            return location
        return f"{location}, cell {number}" + (f" ({grade_id})" if grade_id else "")

    @cached_property
    def sources(self) -> dict[str, Notebook]:
        """The source notebooks, with AUTOTEST directives expanded as at the last release."""
        if not self.manifest.autotests:
            return self.unexpanded_sources
        sources = copy.deepcopy(self.unexpanded_sources)
        for name, source in sources.items():
            for cell in source["cells"]:
                expanded = self.manifest.autotests.get(compute_cell_digest(name, cell))
                cell["source"] = expanded or cell["source"]
        return sources

    @cached_property
    def unexpanded_sources(self) -> dict[str, Notebook]:
        if path := self.text_source:
            notebook, errors = parse_text_source(read_text_source(path), self.id)
            self.report_problems(
                [f"{self.format_location(path.name, e.line)}: {e.message}" for e in errors]
            )
            return {self.id: notebook}
        sources = _select_question_notebooks(read_notebooks(self.source_directory))
        tests = [c for source in sources.values() for c in source["cells"] if is_test(c)]
        keyed = [get_grade_id(cell) for cell in tests if SELF_CHECK.search(cell["source"])]
        has_copy = len(set(keyed)) < len(keyed) or any(map(SCRATCH_NAME.fullmatch, sources))
        if len(sources) > 1 and has_copy:
            raise CourseError(
                f"{self.source_directory} holds {', '.join(sources)}, and one looks like a "
                "copy or a scratch notebook. Students would get it, so move it out."
            )
        return sources

    @cached_property
    def released(self) -> dict[str, Notebook]:
        notebooks = read_notebooks(self.release_directory)
        return {n: each for n, each in notebooks.items() if f"{n}.ipynb" not in self.source_files}

    @cached_property
    def masters(self) -> dict[str, Notebook]:
        """The students' copies, with the tests and points that the source has now."""
        masters = copy.deepcopy(self.released)
        if set(masters) != set(self.sources):
            raise self.create_stale_release_error()
        for name, master in masters.items():
            graded = {get_grade_id(c): c for c in self.sources[name]["cells"] if is_graded(c)}
            if set(graded) != {get_grade_id(cell) for cell in master["cells"] if is_graded(cell)}:
                raise self.create_stale_release_error()
            for cell in filter(is_graded, master["cells"]):
                source = graded[get_grade_id(cell)]
                cell["metadata"]["nbgrader"]["points"] = get_points(source)
                if is_test(cell):
                    cell["source"] = source["source"]
        return masters

    def create_stale_release_error(self) -> CourseError:
        return CourseError(
            f"{self.release_directory} lacks the latest questions or data. "
            f"Run `hatmatrix release {self.id}` first."
        )

    @cached_property
    def key(self) -> Key | None:
        path = self.source_directory / KEY_FILE
        if not path.is_file():
            return None
        try:
            return load_key(path)
        except ValueError as error:
            raise CourseError(str(error)) from error

    @cached_property
    def requests(self) -> dict[str, Any]:
        """What the kernel is asked for in place of each keyed test, by grade id."""
        requests = self.key.get_requests() if self.key else {}
        for master in self.masters.values() if self.problems is None else ():
            for cell in filter(is_test, master["cells"]):
                if SELF_CHECK.search(cell["source"]) and get_grade_id(cell) not in requests:
                    raise CourseError(
                        f"The test cell {get_grade_id(cell)} of {self.id} has no question of "
                        f"that name in {self.source_directory / KEY_FILE}. Add the question to the "
                        "key, or give the cell the question's name as its grade id."
                    )
        return requests

    @cached_property
    def manifest(self) -> Manifest:
        """The stored manifest or, without one, what the release directory and the tests imply."""
        if stored := read_manifest(self.source_directory):
            return stored
        if not self.source_files:
            return Manifest()
        released = self.course.list_files(self.release_directory)
        tests, names = self._test_references, self.source_files
        return Manifest(
            [name for name in names if name in released],
            [name for name in names if tests.matches_pattern(name) or tests.names_parent(name)],
        )

    @cached_property
    def support_files(self) -> dict[str, bytes]:
        """The data and modules for grading, including any that a test has named since release."""
        manifest = self.manifest
        named = {name for name in self.source_files if self._test_references.names_file(name)}
        names = {*manifest.student_files, *manifest.grader_files, *named}
        return read_materials(self.source_files, names - set(manifest.output_files))

    @cached_property
    def student_files(self) -> dict[str, bytes]:
        """The `support_files` that students get."""
        return {
            n: data for n, data in self.support_files.items() if n in self.manifest.student_files
        }

    @property
    def unused_files(self) -> list[str]:
        return sorted(set(self.source_files) - set(self.support_files))

    @cached_property
    def source_files(self) -> dict[str, Path]:
        """The files of the source directory, other than the question notebooks and the key."""
        excluded = {KEY_FILE, MANIFEST_FILE, *(f"{name}.ipynb" for name in self.unexpanded_sources)}
        if (self.source_directory / KEY_FILE).exists():
            excluded.add(CHECKS_FILE)
        if self.text_source:
            excluded.add(self.text_source.name)
        paths = self.course.list_files(self.source_directory)
        return {name: path for name, path in paths.items() if name not in excluded}

    @cached_property
    def _test_references(self) -> References:
        cells = (cell for source in self.unexpanded_sources.values() for cell in source["cells"])
        return find_references(filter(is_test, cells), self.source_files)

    def merge_files(
        self, submitted: Mapping[str, bytes], excluded: Collection[str]
    ) -> dict[str, bytes]:
        """Return a kernel's files: those `submitted`, overwritten by `support_files`."""
        own = {n: d for n, d in submitted.items() if n not in excluded and not is_notebook_name(n)}
        editable = self.course.config.Autograde.get("exclude_overwriting", {}).get(self.id, [])
        return own | self.support_files | {name: own[name] for name in editable if name in own}

    @cached_property
    def catalog(self) -> dict[tuple[str, str], Notebook]:
        """Every released notebook of the course, by assignment id and name."""
        notebooks = {
            other_id: _select_question_notebooks(
                read_notebooks(self.course.get_release_directory(other_id))
            )
            for other_id in self.course.list_assignments()
            if other_id != self.id
        } | {self.id: self.released}
        return {(key, name): notebooks[key][name] for key in notebooks for name in notebooks[key]}


def is_notebook_name(name: str) -> bool:
    return name.lower().endswith(".ipynb")


def compute_cell_digest(notebook: str, cell: Cell) -> str:
    return compute_digest(notebook, get_grade_id(cell), cell["source"])


def _select_question_notebooks(notebooks: dict[str, Notebook]) -> dict[str, Notebook]:
    """Those with an answer or a graded cell, if any has one. The others are ordinary files."""
    return {
        name: notebook
        for name, notebook in notebooks.items()
        if any(is_answer(cell) or is_graded(cell) for cell in notebook["cells"])
    } or notebooks


def _upgrade_schema(notebook: Notebook) -> Notebook:
    """What `nbgrader update` does, in memory."""
    versions = [
        get_nbgrader_metadata(c).get("schema_version", 0)
        for c in notebook["cells"]
        if get_nbgrader_metadata(c)
    ]
    if all(version >= SCHEMA_VERSION for version in versions):
        return notebook
    return MetadataValidator().upgrade_notebook_metadata(from_dict(notebook))


def read_notebooks(directory: Path) -> dict[str, Notebook]:
    notebooks = {}
    for path in sorted(directory.glob("[!.]*.ipynb")):
        try:
            notebooks[path.stem] = _upgrade_schema(parse_notebook(path.read_bytes()))
        except (ValueError, LookupError, TypeError) as error:
            raise CourseError(
                f"{path} is not a notebook ({error}). Open it in Jupyter and save it again."
            ) from error
    return notebooks
