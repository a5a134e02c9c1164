"""The {movable} directive: a still image that a script replaces with an interactive figure."""

import json
import os
import tomllib
from html import escape
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective
lazy from matplotlib import rc_context
lazy from matplotlib.figure import Figure

from hatmatrix.packaged import compute_software_digest
from hatmatrix.site.outline import DECK_DIRECTORY
from hatmatrix.storage import write_atomically
lazy from hatmatrix.plots import STYLE
lazy from hatmatrix.site import method_stills, stills

DESCRIPTIONS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
SHARED_SCRIPTS = ["stats", "plot", "stage"]


def load_still(name: str, cache_directory: Path) -> tuple[Path, str]:
    """Return the still's path and its script's data as JSON, drawing it if it is not cached."""
    image_path, record = (cache_directory / f"{name}{suffix}" for suffix in (".png", ".json"))
    digest, values = json.loads(record.read_bytes()) if record.exists() else (None, None)
    if digest != compute_software_digest():
        cache_directory.mkdir(parents=True, exist_ok=True)
        with rc_context(STYLE):
            figure = Figure(figsize=(6.4, 3.6))
            values = (vars(stills) | vars(method_stills))[f"draw_{name.replace('-', '_')}"](figure)
            figure.savefig(image_path, dpi=200)
        write_atomically(record, json.dumps([compute_software_digest(), values]).encode())
    return image_path, json.dumps(values)


class Movable(SphinxDirective):
    required_arguments = 1

    def run(self) -> list[nodes.Node]:
        name = self.arguments[0]
        if name not in DESCRIPTIONS:
            raise self.error(
                f"No movable figure is called {name}. Choose from {list(DESCRIPTIONS)}."
            )
        image_path, values = load_still(name, Path(self.config.page_cache, "stills"))
        description = DESCRIPTIONS[name]
        uri = "/" + Path(os.path.relpath(image_path, self.env.srcdir)).as_posix()
        stage = (
            f'<div class="movable" data-figure="{name}" data-hint="{escape(description["hint"])}" '
            f'data-values="{escape(values)}"></div>'
        )
        figure = nodes.figure(
            "",
            nodes.image(uri=uri, alt=description["alt"], width="640px"),
            nodes.raw("", stage, format="html"),
            movable=name,
        )
        if not self.env.docname.startswith(f"{DECK_DIRECTORY}/"):
            figure += nodes.caption(text=description["caption"])
            figure["names"].append(f"fig-{name}")
            self.state.document.note_explicit_target(figure, figure)
        return [figure]


def add_scripts(
    app: Sphinx, _page: str, _template: str, context: dict[str, Any], doctree: nodes.Node | None
) -> None:
    figures = doctree.findall(nodes.figure) if doctree else []
    if names := [figure["movable"] for figure in figures if "movable" in figure]:
        context["movable_scripts"] = SHARED_SCRIPTS + list(dict.fromkeys(names))  # for deck.html
        for script in context["movable_scripts"]:
            app.add_js_file(f"movable/{script}.js", loading_method="defer")


def setup(app: Sphinx) -> None:
    app.add_directive("movable", Movable)
    app.connect("html-page-context", add_scripts)
