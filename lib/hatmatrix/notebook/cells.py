"""Notebooks as plain data, and what nbgrader's metadata says about their cells."""

import codecs
import json
from typing import Any

from hatmatrix.notebook.reason_codes import LocationCode, UnreadableCode
from hatmatrix.reasons import Reason

Cell = dict[str, Any]
Notebook = dict[str, Any]

CHECKS_FILE = "checks.json"  # released with the notebook; the input of the self-check
MAX_CELLS = 2000
SUCCEEDED = "succeeded"  # the `saved_run` of a cell that ran without an exception


class UnreadableNotebookError(ValueError):
    """A file that cannot be read as a notebook."""

    def __init__(self, reason: Reason) -> None:
        super().__init__(reason)
        self.reason = reason


def parse_notebook(data: bytes) -> Notebook:
    """Decode a trusted notebook from `data`, joining the lines of each cell's source."""
    notebook = json.loads(data)
    for cell in notebook["cells"]:
        cell["source"] = "".join(cell["source"])
    return notebook


def parse_untrusted_notebook(data: bytes) -> Notebook:
    """Decode a submitted notebook, keeping only the fields that repair uses, type-checked.

    Raises UnreadableNotebookError if `data` is not a notebook of at most MAX_CELLS cells.
    """
    if not data.strip():
        raise UnreadableNotebookError(UnreadableCode.EMPTY())
    try:
        notebook = json.loads(data)
        cells = notebook["cells"] if "cells" in notebook else notebook["worksheets"][0]["cells"]
        if len(cells) > MAX_CELLS:
            raise UnreadableNotebookError(
                UnreadableCode.TOO_MANY_CELLS(count=len(cells), limit=MAX_CELLS)
            )
        return {
            "cells": [_normalize_cell(c) for c in cells],
            "metadata": _get_mapping(notebook, "metadata"),
        }
    except UnreadableNotebookError:
        raise
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
        raise UnreadableNotebookError(_diagnose_unreadable(data, error)) from error


def _diagnose_unreadable(data: bytes, error: Exception) -> Reason:
    if not data.lstrip(codecs.BOM_UTF8 + b" \r\n").startswith(b"{"):
        return UnreadableCode.OTHER_FORMAT()
    if b"\n<<<<<<< " in data:
        return UnreadableCode.MERGE_CONFLICT()
    if isinstance(error, UnicodeDecodeError):
        return UnreadableCode.NOT_UTF_8()
    return UnreadableCode.TRUNCATED()


def _normalize_cell(cell: Cell) -> Cell:
    source = "".join(cell.get("source") or cell.get("input") or "")
    name = _get_mapping(_get_mapping(cell, "metadata"), "nbgrader").get("grade_id")
    kind = cell.get("cell_type")
    return {
        "cell_type": kind if kind in ("code", "raw") else "markdown",
        "id": str(cell.get("id", "")),
        "source": source.encode(errors="replace").decode().replace("\r\n", "\n"),
        "metadata": {"nbgrader": {"grade_id": name}} if isinstance(name, str) else {},
        "saved_run": _read_saved_run(cell),
        "attachments": {
            file: {
                mime: "".join(data) for mime, data in bundle.items() if mime.startswith("image/")
            }
            for file, bundle in _get_mapping(cell, "attachments").items()
            if isinstance(bundle, dict)
        },
    }


def _read_saved_run(cell: Cell) -> str | None:
    """The type of the exception in the saved outputs, SUCCEEDED, or None if the cell never ran."""
    outputs = cell.get("outputs")
    for output in outputs if isinstance(outputs, list) else []:
        if isinstance(output, dict) and output.get("output_type") == "error":
            return str(output.get("ename"))
    return SUCCEEDED if cell.get("execution_count") or outputs else None


def _get_mapping(parent: dict[str, Any], name: str) -> dict[str, Any]:
    value = parent.get(name)
    return value if isinstance(value, dict) else {}


def get_nbgrader_metadata(cell: Cell) -> dict[str, Any]:
    return cell["metadata"].get("nbgrader", {})


def get_grade_id(cell: Cell) -> str:
    return get_nbgrader_metadata(cell).get("grade_id", "")


def get_points(cell: Cell) -> float:
    return float(get_nbgrader_metadata(cell).get("points", 0))


def is_code(cell: Cell) -> bool:
    return cell["cell_type"] == "code"


def is_answer(cell: Cell) -> bool:
    return bool(get_nbgrader_metadata(cell).get("solution"))


def is_task(cell: Cell) -> bool:
    return bool(get_nbgrader_metadata(cell).get("task"))


def is_graded(cell: Cell) -> bool:
    return bool(get_nbgrader_metadata(cell).get("grade")) or is_task(cell)


def is_test(cell: Cell) -> bool:
    return is_code(cell) and is_graded(cell) and not is_answer(cell) and not is_task(cell)


def is_given(cell: Cell) -> bool:
    """Return whether a released cell belongs to the instructor: a prompt, test or locked code."""
    locked = bool(get_nbgrader_metadata(cell).get("locked")) or is_graded(cell)
    return not is_answer(cell) and (locked or not is_code(cell))


def get_normalized_source(cell: Cell) -> str:
    """Return the source with whitespace collapsed, since editors change it."""
    return " ".join(cell["source"].split())


def get_cell_label(cell: Cell) -> Reason:
    """Identify `cell` by its grade id, or else by the start of its source."""
    if grade_id := get_grade_id(cell):
        return LocationCode.GRADE_ID(grade_id=grade_id)
    return LocationCode.FIRST_WORDS(text=get_normalized_source(cell).lstrip("# ")[:24])
