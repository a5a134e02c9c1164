"""Which kernel output may derive from a hidden test, and so is withheld from feedback.

Outputs are withheld by when they were produced, not by content: code can encode what it reads.
"""

import builtins
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from hatmatrix.gradebook.outcome import Mark
from hatmatrix.notebook.cells import (
    Cell,
    Notebook,
    get_grade_id,
    get_normalized_source,
    is_test,
    parse_notebook,
)

QUOTED = re.compile(r"'([^']+)'")
PREFIX_LENGTH = 20  # a note may truncate the error message that it quotes
WITHHELD_NOTE = "A note is not shown, as it quotes an error raised after a hidden test ran."
WITHHELD_HINT = "The details are not shown, as this answer was computed after a hidden test ran."


@dataclass
class Disclosure:
    """The default withholds nothing."""

    first_withheld: dict[str, int] = field(default_factory=dict)  # a cell index, by notebook
    withheld_marks: set[tuple[str, str]] = field(default_factory=set)  # notebook and grade id
    error_fragments: set[str] = field(default_factory=set)

    def is_withheld(self, notebook: str, index: int) -> bool:
        return notebook in self.first_withheld and index >= self.first_withheld[notebook]

    def redact_mark(self, mark: Mark) -> Mark:
        if mark.verdict is None or (mark.notebook, mark.name) not in self.withheld_marks:
            return mark
        return replace(mark, verdict=replace(mark.verdict, given="", message=WITHHELD_HINT))

    def redact_note(self, text: str) -> str:
        return WITHHELD_NOTE if any(part in text for part in self.error_fragments) else text


def compute_disclosure(
    graded_directory: Path,
    released_notebooks: Mapping[str, Notebook],
    keyed_ids: Collection[str],
    has_grader_files: bool,
) -> Disclosure:
    """Return what to withhold of the notebooks in `graded_directory`."""
    disclosure = Disclosure()
    # Any cell can read a grader's file, or a file that an earlier notebook left.
    is_exposed = has_grader_files
    for name, released in released_notebooks.items():
        path = graded_directory / f"{name}.ipynb"
        if not path.exists():
            is_exposed = True
            continue
        cells = parse_notebook(path.read_bytes())["cells"]
        visible = {get_grade_id(cell): get_normalized_source(cell) for cell in released["cells"]}
        hidden = [
            index
            for index, cell in enumerate(cells)
            if is_test(cell) and get_normalized_source(cell) != visible.get(get_grade_id(cell))
            if get_grade_id(cell) not in keyed_ids
        ]
        if not (is_exposed or hidden):
            continue
        start = 0 if is_exposed else hidden[0]
        is_exposed = True
        disclosure.first_withheld[name] = start
        disclosure.withheld_marks |= {(name, get_grade_id(cell)) for cell in cells[start:]}
        known = "\n".join([*visible.values(), *(c["source"] for c in cells if not is_test(c))])
        disclosure.error_fragments |= {
            part for cell in cells[start:] for part in _list_fragments(cell) if part not in known
        }
    return disclosure


def is_builtin_error(name: str) -> bool:
    value = getattr(builtins, name, None)
    return isinstance(value, type) and issubclass(value, BaseException)


def _list_fragments(cell: Cell) -> list[str]:
    """The parts of the cell's errors that a note can quote."""
    fragments = []
    for output in cell.get("outputs", []):
        if output["output_type"] == "error" and output["ename"] != "CellStopped":
            fragments += [output["evalue"].partition("\n")[0], *QUOTED.findall(output["evalue"])]
            fragments += [] if is_builtin_error(output["ename"]) else [output["ename"]]
    return [fragment[:PREFIX_LENGTH] for fragment in fragments]
