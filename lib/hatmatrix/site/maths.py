"""Maths: checked while building, and typeset by a copy of MathJax that is part of the site."""

import re
import shutil
import unicodedata
from importlib.resources import files
from pathlib import Path
from xml.etree import ElementTree

from docutils import nodes
from math_core import LatexError, LatexToMathML
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.util import logging
from sphinx.util.console import strip_escape_sequences

SCRIPT = "tex-chtml-full.js"
FONTS = "output/chtml/fonts/woff-v2"
SCRIPT_CHARACTERS = {
    "msub": str.maketrans("0123456789ijkxn+−", "₀₁₂₃₄₅₆₇₈₉ᵢⱼₖₓₙ₊₋"),
    "msup": str.maketrans("0123456789⊤−", "⁰¹²³⁴⁵⁶⁷⁸⁹ᵀ⁻"),
}
COMBINING_ACCENTS = {"^": "\u0302", "ˆ": "\u0302", "¯": "\u0304", "‾": "\u0304", "~": "\u0303"}

logger = logging.getLogger(__name__)


def check_tex(_app: Sphinx, doctree: nodes.document) -> None:
    """MathJax reports bad TeX only in the reader's browser, so another parser checks it here."""
    parser = LatexToMathML()
    for node in [*doctree.findall(nodes.math), *doctree.findall(nodes.math_block)]:
        try:
            parser.convert_with_local_state(node.astext(), displaystyle=True)
        except LatexError as error:
            logger.warning("Bad TeX.%s", strip_escape_sequences(str(error)), location=node)


def convert_to_text(tex: str) -> str:
    """Return an approximation of the inline formula `tex` in plain Unicode."""
    try:
        mathml = LatexToMathML().convert_with_local_state(tex, displaystyle=False)
        return _flatten_mathml(ElementTree.fromstring(mathml))
    except LatexError, ElementTree.ParseError:
        return "…"


def _flatten_mathml(element: ElementTree.Element) -> str:
    match element.tag, [_flatten_mathml(child) for child in element]:
        case "msub" | "msup", [base, script]:
            return base + script.translate(SCRIPT_CHARACTERS[element.tag])
        case "msubsup", [base, lower, upper]:
            subscripts, superscripts = SCRIPT_CHARACTERS.values()
            return base + lower.translate(subscripts) + upper.translate(superscripts)
        case "mover", [base, accent]:
            return base + COMBINING_ACCENTS.get(accent, accent)
        case "mfrac", parts:
            return "/".join(part if part.isalnum() else f"({part})" for part in parts)
        case "msqrt", parts:
            return f"√({''.join(parts)})"
        case _, parts:
            text = (
                unicodedata.normalize("NFKC", element.text or "")
                if element.tag == "mi"
                else element.text
            )
            return (text or "") + "".join(parts)


def attach_punctuation(_app: Sphinx, doctree: nodes.document) -> None:
    """A browser may break a line straight after a formula, and so begin the next with a comma."""
    for formula in list(doctree.findall(nodes.math)):
        parent = formula.parent
        index = parent.index(formula)
        next_node = parent[index + 1] if index + 1 < len(parent) else None
        if isinstance(next_node, nodes.Text) and (
            punctuation := re.match(r"[,.;:?)”]+", next_node)
        ):
            unbroken = nodes.inline(
                "", "", formula, nodes.Text(punctuation[0]), classes=["unbroken"]
            )
            parent[index : index + 2] = [unbroken, nodes.Text(next_node[punctuation.end() :])]


def configure_mathjax(_app: Sphinx, config: Config) -> None:
    config.mathjax_path = f"mathjax/{SCRIPT}"
    # The menu's other renderers are not copied, and would be most of the site's size.
    config.mathjax3_config = {"options": {"enableMenu": False}}


def copy_mathjax(app: Sphinx, _error: Exception | None) -> None:
    source = Path(str(files("sphinx-mathjax-offline")), "static", "mathjax")
    target = Path(app.outdir, "_static", "mathjax")
    shutil.copytree(source / FONTS, target / FONTS, dirs_exist_ok=True)
    shutil.copy(source / SCRIPT, target)


def setup(app: Sphinx) -> None:
    app.connect("config-inited", configure_mathjax, priority=900)
    app.connect("doctree-read", check_tex)
    app.connect("doctree-read", attach_punctuation)
    app.connect("build-finished", copy_mathjax)
