"""A notebook's cells as HTML that is safe to show, whoever wrote them."""

import mimetypes
import re
from base64 import b64encode
from collections.abc import Callable
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from markupsafe import Markup
from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexers.python import PythonLexer

from hatmatrix.notebook.cells import Cell, is_code
from hatmatrix.reports.markdown import render_markdown
from hatmatrix.reports.sanitizer import sanitize_html

Output = dict[str, Any]

IMAGE_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp", "image/svg+xml")
MAX_IMAGE_BYTES = 30 * 2**20  # on one page: a short text can name one large image many times
MAX_HIGHLIGHTED_LENGTH = 20_000  # longer code is not highlighted
MAX_HTML_LENGTH = 100_000  # for a longer output, its plain text is shown

_ANSI_ESCAPE = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_lexer = PythonLexer()
_formatter = HtmlFormatter(nowrap=True)


def render_source(cell: Cell, images: ImageResolver) -> Markup:
    text = cell["source"]
    if cell["cell_type"] == "markdown":
        return Markup('<div class="prose">{}</div>').format(
            render_markdown(text, partial(images.resolve_url, cell))
        )
    is_highlighted = is_code(cell) and len(text) <= MAX_HIGHLIGHTED_LENGTH
    return Markup('<pre class="code">{}</pre>').format(
        _highlight_code(text) if is_highlighted else text
    )


@lru_cache(maxsize=512)
def _highlight_code(code: str) -> Markup:
    return Markup(highlight(code, _lexer, _formatter))


def render_output(item: Output) -> Markup:
    """One output, in the richest form that needs no script."""
    data = item.get("data", {})
    if url := _build_data_url(data):
        return Markup('<div class="result"><img alt="A plot" src="{}"></div>').format(url)
    html = _join_lines(data.get("text/html"))
    markdown = _join_lines(data.get("text/markdown") or data.get("text/latex"))
    content = (
        sanitize_html(html, lambda url_path: None) if 0 < len(html) <= MAX_HTML_LENGTH else Markup()
    )
    if content := content.strip() or render_markdown(markdown):
        return Markup('<div class="result prose">{}</div>').format(content)
    text = get_plain_text(item).rstrip()
    style = "result failure" if item["output_type"] == "error" else "result"
    return Markup('<pre class="{}">{}</pre>').format(style, text) if text else Markup()


def get_plain_text(item: Output) -> str:
    if item["output_type"] == "error":
        text = "\n".join(item["traceback"]) or f"{item['ename']}: {item['evalue']}"
    else:
        text = _join_lines(item.get("text") or item.get("data", {}).get("text/plain"))
    return _ANSI_ESCAPE.sub("", text)


def _join_lines(text: str | list[str] | None) -> str:
    # A notebook's JSON can hold half a surrogate pair, which the libraries refuse.
    return "".join(text or "").encode(errors="replace").decode()


def _build_data_url(bundle: dict[str, Any]) -> str | None:
    """A bundle's image as a data URL. In an <img>, SVG runs no script and loads nothing."""
    mime_type = next((mime_type for mime_type in IMAGE_TYPES if mime_type in bundle), None)
    if mime_type is None:
        return None
    content = _join_lines(bundle[mime_type])
    if content.lstrip().startswith("<"):
        content = b64encode(content.encode()).decode()
    return f"data:{mime_type};base64,{content}"


class ImageResolver:
    """The images that one page may take from attachments and from the files beside a notebook."""

    def __init__(self, list_files: Callable[[], dict[str, Path]]) -> None:
        self._files = cache(list_files)  # few notebooks need them
        self._remaining_bytes = MAX_IMAGE_BYTES

    def resolve_url(self, cell: Cell, url_path: str) -> str | None:
        if self._remaining_bytes <= 0:
            return None
        name = unquote(url_path).removeprefix("attachment:").removeprefix("./")
        bundle = cell.get("attachments", {}).get(name, {})
        mime_type = mimetypes.guess_type(name)[0]
        if not bundle and mime_type in IMAGE_TYPES and (path := self._files().get(name)):
            bundle = {mime_type: b64encode(path.read_bytes()).decode()}
        url = _build_data_url(bundle)
        self._remaining_bytes -= len(url or "")
        return url
