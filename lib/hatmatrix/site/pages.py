"""A MyST page as a notebook: the code to execute, and the notebook with the results filled in."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nbformat
from myst_nb.core.read import MystMetadataParsingError, read_myst_markdown_notebook
from myst_parser.config.main import MdParserConfig
from nbformat import NotebookNode

from hatmatrix.errors import CourseError

EVAL_ROLE = re.compile(r"\{eval\}`([^`]+)`")
SUMMARY_HEADING = re.compile(r"^## Summary$", re.MULTILINE)
FIGURE_TEXT_OPTIONS = ("alt", "caption")


@dataclass(frozen=True)
class Statement:
    """A code cell, or the expression of an {eval} role."""

    source: str
    is_expression: bool
    location: str  # "path:line"


type Results = dict[Statement, Any]  # a cell's outputs, or an expression's text


def read_page(path: Path) -> NotebookNode:
    config = MdParserConfig(enable_extensions={"colon_fence"})
    try:
        text = path.read_text(encoding="utf-8-sig")
        if not text.strip():
            raise CourseError(f"{path} is empty. Give it a title.")
        notebook = read_myst_markdown_notebook(text, config, add_source_map=True, path=path)
    except (MystMetadataParsingError, UnicodeError) as error:
        raise CourseError(f"{path}: {error}") from error
    notebook.metadata.language_info = {"name": "python", "pygments_lexer": "ipython3"}
    return notebook


def iterate_cells(path: Path, notebook: NotebookNode) -> Iterator[tuple[NotebookNode, str]]:
    for cell, line in zip(notebook.cells, notebook.metadata.source_map, strict=True):
        yield cell, f"{path}:{line}"


def list_statements(
    path: Path, notebook: NotebookNode, deck_expressions: Iterable[Statement] = ()
) -> list[Statement]:
    """Return what the page executes, in order.

    Those `deck_expressions` that the page lacks are evaluated at its Summary, before the
    exercises can rebind their names.
    """
    statements: list[Statement] = []
    summary_index = None
    for cell, location in iterate_cells(path, notebook):
        prose = cell.source
        if cell.cell_type == "code":
            statements.append(Statement(cell.source, False, location))
            prose = " ".join(str(cell.metadata.get(key, "")) for key in FIGURE_TEXT_OPTIONS)
        elif SUMMARY_HEADING.search(prose):
            summary_index = len(statements)
        statements += (Statement(source, True, location) for source in EVAL_ROLE.findall(prose))
    present = {statement.source for statement in statements if statement.is_expression}
    extra = {s.source: s for s in deck_expressions if s.source not in present}
    index = len(statements) if summary_index is None else summary_index
    statements[index:index] = [extra[source] for source in sorted(extra)]
    return statements


def fill_page(path: Path, notebook: NotebookNode, results: Results) -> None:
    """Give the cells of `notebook` their outputs, and replace each {eval} role by its text."""
    for cell, location in iterate_cells(path, notebook):
        if cell.cell_type != "code":
            cell.source = _fill_prose(cell.source, location, results)
            continue
        cell.outputs = nbformat.from_dict(results[Statement(cell.source, False, location)])
        for key in set(FIGURE_TEXT_OPTIONS) & set(cell.metadata):
            cell.metadata[key] = _fill_prose(str(cell.metadata[key]), location, results)
        _configure_figure(cell, location)


def _fill_prose(prose: str, location: str, results: Results) -> str:
    """This precedes parsing, so a role works inside maths too."""
    return EVAL_ROLE.sub(lambda role: results[Statement(role[1], True, location)], prose)


def _configure_figure(cell: NotebookNode, location: str) -> None:
    """Pass a cell's label, caption and alt text to MyST-NB."""
    options = cell.metadata
    images = [output for output in cell.outputs if "image/png" in output.get("data", {})]
    if "remove-cell" in options.get("tags", []) or not (images or "alt" in options):
        return
    if len(images) != 1 or len(cell.outputs) != 1:
        raise CourseError(
            f"{location}: A figure's cell must show one figure and nothing else. "
            "End its last line with `;`."
        )
    if not options.get("alt"):
        raise CourseError(
            f"{location}: The figure has no alt text. Give the cell an `alt:` option."
        )
    display = {"image": {"alt": options.pop("alt")}}
    if "caption" in options:
        display["figure"] = {"name": options.get("label", ""), "caption": options.pop("caption")}
    options.mystnb = nbformat.from_dict(display)
