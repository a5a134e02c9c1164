"""The search index: one record for each section or defined term. _static/search.js ranks them."""

import json
from collections.abc import Iterator
from copy import copy
from pathlib import Path
from typing import Any

from bs4 import Tag
from sphinx.application import Sphinx

from hatmatrix.site.maths import convert_to_text
from hatmatrix.storage import write_atomically

OMITTED = ".headerlink, .cell summary, .cell_output, .hide, .movable, .toctree-wrapper"
ENTRY_TERMS = "dl.glossary > dt, dl.py > dt[id]"
REVIEW_HEADINGS = ("Summary", "Formulas", "Questions", "Exercises", "Problems")
TEACHING_WEIGHT, REFERENCE_WEIGHT, REVIEW_WEIGHT = 1.0, 0.3, 0.2


def save_records(app: Sphinx, page: str, body: Tag, is_chapter: bool) -> None:
    records = list(_extract_records(page, copy(body), is_chapter))
    write_atomically(_get_records_path(app, page), json.dumps(records).encode())


def write_index(app: Sphinx, pages: list[str]) -> None:
    """The index is a script, so that search works on a site opened from disk."""
    records = [r for page in pages for r in json.loads(_get_records_path(app, page).read_bytes())]
    script = f"const SEARCH_RECORDS = {json.dumps(records, ensure_ascii=False)};"
    write_atomically(Path(app.outdir, "search-index.js"), script.encode())


def _get_records_path(app: Sphinx, page: str) -> Path:
    return Path(app.doctreedir, "search", f"{page}.json")


def _extract_records(page: str, body: Tag, is_chapter: bool) -> Iterator[dict[str, Any]]:
    for element in body.select(OMITTED):
        element.extract()
    for formula in body.select("div.math"):
        formula.replace_with(" … ")
    for formula in body.select("span.math"):
        formula.replace_with(convert_to_text(formula.get_text()[2:-2]))
    page_title = _get_text(body.select_one("h1") or body)

    def create_record(anchor: object, title: Tag, content: Tag, weight: float) -> dict[str, Any]:
        code = " ".join(_get_text(block.extract()) for block in content.select("pre"))
        return {
            "url": f"{page}.html#{anchor}",
            "page": page_title,
            "title": _get_text(title),
            "terms": " | ".join(map(_get_text, content.select("strong, .admonition-title"))),
            "text": _get_text(content),
            "code": code,
            "weight": weight,
        }

    for term in reversed(body.select(ENTRY_TERMS)):
        if definition := term.find_next_sibling("dd"):
            name = term.select_one(".sig-name") or term
            yield create_record(term["id"], name, definition, REFERENCE_WEIGHT)
    for entries in body.select("dl.glossary, dl.py"):
        entries.extract()
    sections = body.select("section:has(> h1), section:has(> h2)")
    for section in [section.extract() for section in reversed(sections)][::-1]:
        heading = section.select("h1, h2")[0].extract()
        is_review = _get_text(heading).endswith(REVIEW_HEADINGS)
        weight = REVIEW_WEIGHT if is_review else TEACHING_WEIGHT if is_chapter else REFERENCE_WEIGHT
        yield create_record(section["id"], heading, section, weight)


def _get_text(element: Tag) -> str:
    return " ".join(element.get_text().split())


def disable_sphinx_search(app: Sphinx) -> None:
    app.builder.search = False  # type: ignore[attr-defined]


def add_search_page(_app: Sphinx) -> list[tuple[str, dict[str, Any], str]]:
    return [("search", {}, "search.html")]


def setup(app: Sphinx) -> None:
    app.connect("builder-inited", disable_sphinx_search)
    app.connect("html-collect-pages", add_search_page)
