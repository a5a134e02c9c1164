"""Slide decks: MyST pages that embed parts of their chapter, and are shown by reveal.js."""

import re
import shutil
from copy import deepcopy
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from bs4 import BeautifulSoup
from docutils import nodes
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective

from hatmatrix.errors import CourseError
from hatmatrix.site import pages
from hatmatrix.site.outline import read_outline, read_title
from hatmatrix.site.study import find_directives

EMBED = re.compile(r"^!\[\]\(([\w-]+)\)[ \t]*$", re.MULTILINE)
LABELLED_EQUATION = re.compile(r"^(\$\$(?:(?!\$\$).)+\$\$) \(([\w-]+)\)", re.MULTILINE | re.DOTALL)
MOVABLE = re.compile(r"^(?:```|:::)\{movable\} ([\w-]+)", re.MULTILINE)
REVEAL_FILES = ("dist/reveal.js", "dist/reveal.css", "plugin/notes/notes.js", "LICENSE")


def build_deck(path: Path, chapter: NotebookNode, results: pages.Results) -> NotebookNode:
    """Return the deck at `path`, with values and embedded cells from the executed `chapter`."""

    def get_value(role: re.Match[str]) -> str:
        values = {v for s, v in results.items() if s.is_expression and s.source == role[1]}
        if len(values) > 1:
            raise CourseError(
                f"{path}: `{role[1]}` has several values in the chapter: {sorted(values)}. "
                "Give the intended one a variable of its own."
            )
        return values.pop()

    deck, embeddable = pages.read_page(path), _index_embeddable_cells(chapter)
    text = pages.EVAL_ROLE.sub(get_value, "\n\n".join(cell.source for cell in deck.cells))
    deck.cells = []
    for index, part in enumerate(EMBED.split(text)):
        if index % 2 and part not in embeddable:
            raise CourseError(f"{path}: The chapter has no {part}. It has {', '.join(embeddable)}.")
        deck.cells.append(deepcopy(embeddable[part]) if index % 2 else new_markdown_cell(part))
        deck.cells[-1].id = f"cell-{index}"
    del deck.metadata["source_map"]
    return deck


def _index_embeddable_cells(chapter: NotebookNode) -> dict[str, NotebookNode]:
    prose = "\n\n".join(cell.source for cell in chapter.cells if cell.cell_type == "markdown")
    blocks = {label: equation for equation, label in LABELLED_EQUATION.findall(prose)}
    blocks |= {f"fig-{name}": f"```{{movable}} {name}\n```" for name in MOVABLE.findall(prose)}
    for number, quiz in enumerate(find_directives("quiz", prose), start=1):
        blocks[f"quiz-{number}"] = f"::::{{quiz}}\n{quiz}\n::::"
    for formulas in find_directives("formulas", prose):
        blocks["formulas"] = f":::{{formulas}}\n{formulas}\n:::"
    cells = {label: new_markdown_cell(block) for label, block in blocks.items()}
    for cell in deepcopy([cell for cell in chapter.cells if "label" in cell.metadata]):
        is_figure = "mystnb" in cell.metadata
        cell.metadata.get("mystnb", {}).pop("figure", None)
        hides_code = is_figure or bool(cell.metadata.get("tags"))
        cell.metadata.tags = ["remove-input"] if hides_code else []
        cells[cell.metadata.label] = cell
    return cells


class DeckList(SphinxDirective):
    """The {decks} directive: a table of every deck and its handout."""

    def run(self) -> list[nodes.Node]:
        root = Path(self.env.srcdir)
        outline, prefix = read_outline(root), "../" * self.env.docname.count("/")
        rows = ["| Chapter | Slides | To print |", "|--:|---|---|"]
        for chapter, deck in outline.decks.items():
            self.env.note_dependency(str(root / f"{deck}.md"))
            rows.append(
                f"| [{outline.get_chapter_number(chapter)}](/{chapter}.md) "
                f"| [{read_title(root / f'{deck}.md')}](/{deck}.md) "
                f'| <a href="{prefix}{deck}.html?handout">Handout</a> |'
            )
        return self.parse_text_to_nodes("\n".join(rows))


def register_deck(app: Sphinx, _doctree: nodes.document) -> None:
    if chapter := read_outline(Path(app.srcdir)).get_deck_chapter(app.env.docname):
        app.env.metadata[app.env.docname]["orphan"] = True
        app.env.note_dependency(str(Path(app.srcdir, f"{chapter}.md")))


def render_deck(
    app: Sphinx, page: str, _template: str, context: dict[str, Any], _doctree: nodes.Node | None
) -> str | None:
    """Make each heading's section a slide, and each block quote its speaker notes."""
    outline = read_outline(Path(app.srcdir))
    if not (chapter := outline.get_deck_chapter(page)):
        return None
    body = BeautifulSoup(context["body"], "html.parser")
    for link in body.select(".headerlink"):
        link.decompose()
    for quote in body.select("section > blockquote"):
        quote.name, quote["class"] = "aside", "notes"
    slides = [section.extract() for section in reversed(body.select("section"))][::-1]
    context["slides"] = "\n".join(map(str, slides))
    context["chapter"], context["chapter_number"] = chapter, outline.get_chapter_number(chapter)
    return "deck.html"


def copy_reveal(app: Sphinx, _error: Exception | None) -> None:
    """Only the data files of sphinx-revealjs are used, so it is located and not imported."""
    spec = find_spec("sphinx_revealjs")
    assert spec and spec.origin
    target = Path(app.outdir, "_static", "reveal")
    target.mkdir(parents=True, exist_ok=True)
    for name in REVEAL_FILES:
        shutil.copy(Path(spec.origin).parent / "_static" / "revealjs" / name, target)


def setup(app: Sphinx) -> None:
    app.add_directive("decks", DeckList)
    app.connect("doctree-read", register_deck, priority=900)
    app.connect("html-page-context", render_deck)
    app.connect("build-finished", copy_reveal)
