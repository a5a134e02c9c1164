"""Selecting a student's notebooks among the files that they submitted."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import reduce
from pathlib import PurePosixPath

from hatmatrix.course.assignment import is_notebook_name
from hatmatrix.notebook.cells import (
    Notebook,
    UnreadableNotebookError,
    get_normalized_source,
    parse_untrusted_notebook,
)
from hatmatrix.notebook.identification import find_best_matches, is_attempted
from hatmatrix.reasons import Reason
from hatmatrix.submissions.selection_codes import SelectionCode

MAX_LISTED = 5

type Catalog = Mapping[tuple[str, str], Notebook]  # released notebooks, by assignment id and name


@dataclass
class NotebookSelection:
    file_names: dict[str, str] = field(default_factory=dict)  # by the released notebook's name
    notebooks: dict[str, Notebook] = field(default_factory=dict)
    notes: list[Reason] = field(default_factory=list)
    hold_reason: Reason | None = None
    recognized_files: set[str] = field(default_factory=set)  # every copy, selected or not


def map_notebook_names(
    assignment_id: str, catalog: Catalog, files: Mapping[str, bytes]
) -> dict[str, str]:
    """Return the submitted file name of each notebook, by the name that it should have."""
    selection = select_notebooks(assignment_id, catalog, files)
    return {f"{name}.ipynb": file_name for name, file_name in selection.file_names.items()}


def select_notebooks(
    assignment_id: str,
    catalog: Catalog,
    files: Mapping[str, bytes],
    support_names: Collection[str] = (),
) -> NotebookSelection:
    """Identify the notebooks in `files` by content. Files in `support_names` are ignored."""
    submitted = {name: data for name, data in files.items() if name not in support_names}
    candidates, problems = _find_candidates(assignment_id, catalog, submitted)
    selection, missing = NotebookSelection(), []
    selection.recognized_files = {name for copies in candidates.values() for name in copies}
    for (owner_id, name), released in catalog.items():
        if owner_id != assignment_id:
            continue
        versions, expected_name = _remove_duplicates(candidates[name], released), f"{name}.ipynb"
        if not versions:
            missing.append(expected_name)
            continue
        if len(versions) > 1:
            *others, last = versions
            selection.hold_reason = SelectionCode.CONFLICTING_VERSIONS(
                file_names=others, last_name=last, expected_name=expected_name
            )
            if expected_name not in versions:
                continue
        file_name = expected_name if expected_name in versions else next(iter(versions))
        selection.file_names[name], selection.notebooks[name] = file_name, versions[file_name]
        if file_name != expected_name:
            selection.notes.append(
                SelectionCode.NOTEBOOK_RENAMED(file_name=file_name, expected_name=expected_name)
            )
    problems = problems[:MAX_LISTED]
    if missing and problems:
        selection.hold_reason = reduce(
            lambda first, second: SelectionCode.TWO_PROBLEMS(first=first, second=second), problems
        )
    elif missing and not selection.file_names and not selection.hold_reason:
        selection.hold_reason = SelectionCode.NO_NOTEBOOK(file_names=list(files)[:MAX_LISTED])
    else:
        selection.notes += [SelectionCode.NOTEBOOK_MISSING(file_name=name) for name in missing]
        selection.notes += [SelectionCode.FILE_IGNORED(problem=problem) for problem in problems]
    return selection


def _find_candidates(
    assignment_id: str, catalog: Catalog, files: Mapping[str, bytes]
) -> tuple[dict[str, dict[str, Notebook]], list[Reason]]:
    candidates: dict[str, dict[str, Notebook]] = defaultdict(dict)
    problems = []
    for file_name, data in files.items():
        # Browsers save notebooks as .ipynb.txt and .json, too.
        if not (".ipynb" in file_name.lower() or file_name.lower().endswith(".json")):
            continue
        try:
            notebook = parse_untrusted_notebook(data)
        except UnreadableNotebookError as error:
            if is_notebook_name(file_name):
                cause = error.reason
                problems.append(SelectionCode.FILE_UNREADABLE(file_name=file_name, cause=cause))
            continue
        matches = find_best_matches(notebook, catalog)
        names = [name for owner_id, name in matches if owner_id == assignment_id]
        names = [name for name in names if name == PurePosixPath(file_name).stem] or names
        if len(names) == 1:
            candidates[names[0]][file_name] = notebook
        elif matches and not names:
            problems.append(
                SelectionCode.OTHER_ASSIGNMENT(file_name=file_name, assignment_id=matches[0][0])
            )
        else:
            problems.append(
                SelectionCode.NOTEBOOK_UNRECOGNIZED(
                    file_name=file_name, assignment_id=assignment_id
                )
            )
    return candidates, problems


def _remove_duplicates(copies: dict[str, Notebook], released: Notebook) -> dict[str, Notebook]:
    """Drop identical copies, and unattempted ones if any copy is attempted."""
    if len(copies) > 1:
        copies = {name: c for name, c in copies.items() if is_attempted(c, released)} or copies
    names = {
        tuple(map(get_normalized_source, copies[name]["cells"])): name
        for name in sorted(copies, key=len, reverse=True)
    }
    return {name: copies[name] for name in sorted(names.values())}
