"""Markdown as Jupyter reads it, with its TeX as MathML, which needs no script and no network."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup
from math_core import LatexError, LatexToMathML
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

from hatmatrix.reports.sanitizer import ImageLookup, sanitize_html

# Longer text is shown verbatim, since some of it is very slow to parse.
MAX_MARKDOWN_LENGTH = 20_000
MAX_FORMULA_LENGTH = 2000

_DATA_URL = re.compile(r"data:image/[a-z+]+;base64,[A-Za-z0-9+/=]+")
# A macro that calls itself overflows the converter's stack, so none is expanded.
_tex = LatexToMathML(max_expansions=0, allow_unreliable_rendering=True, fancy_error=False)


def render_markdown(text: str, resolve_image: ImageLookup = lambda url: None) -> Markup:
    """Return untrusted `text` as safe HTML. `resolve_image` maps an image's URL to a data URL."""
    data_urls: dict[str, str] = {}

    def extract_data_url(match: re.Match[str]) -> str:
        name = f"attachment:pasted-{len(data_urls)}"
        data_urls[name] = match[0]
        return name

    text = _DATA_URL.sub(extract_data_url, text)  # so that it does not count towards the length
    if len(text) > MAX_MARKDOWN_LENGTH:
        return _render_verbatim(text)
    if not re.search(r"(?i)!\[|<img", text):
        return _render_without_images(text)
    return sanitize_html(
        _convert_markdown(text), lambda url: data_urls.pop(url, None) or resolve_image(url)
    )


@lru_cache(maxsize=512)  # most text is the instructor's, and so is on every student's page
def _render_without_images(text: str) -> Markup:
    return sanitize_html(_convert_markdown(text), lambda url: None)


def _convert_markdown(text: str) -> str:
    html = _parser.render(text)
    # One long link reference can be used again and again.
    return _render_verbatim(text) if len(html) > 50 * MAX_MARKDOWN_LENGTH else html


def _render_verbatim(text: str) -> Markup:
    return Markup("<pre>{}</pre>").format(text)


def _render_math(renderer: Any, tokens: Sequence[Token], index: int, *_: Any) -> str:
    token = tokens[index]
    try:
        if len(token.content) <= MAX_FORMULA_LENGTH:
            is_display = token.type != "math_inline"
            return _tex.convert_with_local_state(token.content, displaystyle=is_display)
    except LatexError:
        pass
    return str(Markup("<code>{0}{1}{0}</code>").format(token.markup, token.content))


_parser = MarkdownIt("gfm-like").use(amsmath_plugin)
_parser.use(dollarmath_plugin, allow_labels=False, allow_digits=False, double_inline=True)
_parser.linkify.set({"fuzzy_link": False})  # type: ignore[union-attr]  # `np.dot` is no domain
for _rule in ("math_inline", "math_inline_double", "math_block", "amsmath"):
    _parser.add_render_rule(_rule, _render_math)
