"""The Sphinx extension that _config.yml names."""

import re
from pathlib import Path
from typing import Any

import nbformat
from bs4 import BeautifulSoup
from sphinx.application import Sphinx

from hatmatrix.site import decks, listings, maths, movable, references, search, sources, study
from hatmatrix.site.notebook import build_download
from hatmatrix.site.outline import read_outline
from hatmatrix.site.phone_figures import add_picture_sources


class PageExporter:
    """Derives the notebook download and the search records of each page that Sphinx writes."""

    def __init__(self) -> None:
        self.bodies: dict[str, str] = {}

    def extend_page(
        self, app: Sphinx, page: str, _template: str, context: dict[str, Any], tree: Any
    ) -> None:
        outline = read_outline(Path(app.srcdir))
        if tree is None:
            return
        context["body"] = add_picture_sources(context["body"], Path(app.outdir))
        if outline.get_deck_chapter(page):
            return
        self.bodies[page], links = context["body"], []
        if _has_code(app, page):
            url = f"{Path(page).name}.ipynb"
            links.append(f'<a href="{url}" download>Download this page as a notebook</a>')
        if deck := outline.decks.get(page):
            links.append(f'<a href="{context["pathto"](deck)}">Slides</a>')
        if links:
            paragraph = f'<p class="notebook-link">{" ".join(links)}</p>'
            context["body"] = context["body"].replace("</h1>", f"</h1>{paragraph}", 1)

    def write_exports(self, app: Sphinx, error: Exception | None) -> None:
        if error:
            return
        outline = read_outline(Path(app.srcdir))
        for page, html in self.bodies.items():
            body = BeautifulSoup(html, "html.parser")
            search.save_records(app, page, body, is_chapter=page in outline.chapters)
            if _has_code(app, page):
                executed = nbformat.read(sources.get_notebook_path(app, page), as_version=4)
                target = Path(app.outdir, f"{page}.ipynb")
                nbformat.write(build_download(body, executed, target.parent), target)
        search.write_index(app, outline.pages)


def _has_code(app: Sphinx, page: str) -> bool:
    return b"{code-cell}" in Path(app.env.doc2path(page)).read_bytes()


def escape_bars(*event: Any) -> None:
    """In a docstring |t| is an absolute value, which Sphinx would read as a substitution."""
    lines = event[-1]
    lines[:] = [re.sub(r"\|(\w+)\|", r"\\|\1\\|", line) for line in lines]


def setup(app: Sphinx) -> None:
    exporter = PageExporter()
    app.connect("html-page-context", exporter.extend_page)
    app.connect("build-finished", exporter.write_exports)
    app.connect("autodoc-process-docstring", escape_bars)
    for module in (sources, references, decks, listings, maths, movable, search, study):
        module.setup(app)
