"""Filling in the pages' templates."""

import re
from functools import cache
from pathlib import Path
from typing import Any

from markupsafe import Markup, escape
lazy from jinja2 import Environment, FileSystemLoader, StrictUndefined

from hatmatrix.reasons import Reason
from hatmatrix.reports.messages import format_reason

TEMPLATES = Path(__file__).with_name("templates")


def render_template(template: str, **values: Any) -> bytes:
    """Return the page, with every one of `values` escaped unless it is `Markup`."""
    # A notebook's JSON can hold half a surrogate pair, which UTF-8 cannot.
    return (
        create_environment(TEMPLATES).get_template(template).render(values).encode(errors="replace")
    )


def format_number(value: float) -> str:
    return f"{round(value, 2):g}"


def format_inline_code(message: Reason | str) -> Markup:
    """Return `message` as escaped HTML, with each name in `backticks` as code."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(format_reason(message)))))


def format_sentence(clause: Markup) -> Markup:
    """Return `clause` with a full stop, and a capital unless it starts with a file's name."""
    initial = clause[:1].upper() if clause.partition(" ")[0].isalpha() else clause[:1]
    return initial + clause[1:].removesuffix(".") + "."


@cache
def create_environment(directory: Path) -> Environment:
    environment = Environment(
        loader=FileSystemLoader(directory),
        autoescape=True,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=StrictUndefined,
    )
    environment.filters.update(
        number=format_number, message=format_inline_code, sentence=format_sentence
    )
    return environment
