"""Rendering self-check results as text and as HTML that suits light and dark themes."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from html import escape
from typing import Any

VERDICT_MIME = "application/vnd.hatmatrix.verdict+json"
GREEN, BLUE, RED, AMBER, GREY = "#2e9e5b", "#3b82d6", "#d9463e", "#d48a12", "#8a8f98"
HEADINGS = {
    "correct": ("✓", "Correct", GREEN),
    "form_ok": ("●", "Right form", BLUE),
    "wrong": ("✗", "Not right yet", RED),
    "malformed": ("!", "Wrong form", AMBER),
    "unanswered": ("○", "Unanswered", GREY),
    "unchecked": ("?", "Not checked", GREY),
    "written": ("✎", "Marked by hand", GREY),
}
ADVICE = (
    "This is what each check said when it last ran. Before you hand in, restart the kernel and "
    "run all cells, or run `hatmatrix check` on the saved notebook."
)


@dataclass(frozen=True)
class Notice:
    name: str
    status: str
    message: str
    remark: str = ""  # the part of `message` that is a caution about an accepted answer

    @property
    def passed(self) -> bool:
        return self.status in ("correct", "form_ok")


def format_notice(notice: Notice) -> str:
    return f"{notice.name}: {HEADINGS[notice.status][1]}. {notice.message}"


def render_notice(notice: Notice) -> dict[str, str]:
    html = f"{_render_heading(notice.name, notice.status)}<br>{_render_message(notice.message)}"
    return {
        "text/plain": format_notice(notice),
        "text/html": _render_box(html, HEADINGS[notice.status][2]),
    }


def render_summary(
    entries: Mapping[str, Any], notices: Mapping[str, Notice], titles: Mapping[str, str]
) -> dict[str, str]:
    statuses = {
        name: "unchecked" if entry["form"] else "written" for name, entry in entries.items()
    }
    statuses |= {name: notices[name].status for name in entries if name in notices}
    counts = Counter(statuses.values())
    count_phrases = [
        f"{counts[s]} {heading.lower()}" for s, (_, heading, _) in HEADINGS.items() if counts[s]
    ]
    title = f"Summary: {', '.join(count_phrases)}."
    text = [
        f"  {titles.get(name, name)}: {HEADINGS[status][1]}" for name, status in statuses.items()
    ]
    html = [
        _render_heading(name, status, titles.get(name, name)) for name, status in statuses.items()
    ]
    done = set(counts) <= {"correct", "form_ok", "written"}
    return {
        "text/plain": "\n".join([title, *text, ADVICE]),
        "text/html": _render_box(
            "<br>".join([f"<strong>{title}</strong>", *html, _render_message(ADVICE)]),
            GREEN if done else AMBER,
        ),
    }


def _render_heading(name: str, status: str, title: str = "") -> str:
    symbol, heading, color = HEADINGS[status]
    mark = f'<span aria-hidden="true" style="color:{color};display:inline-block;width:1.3em">'
    label = f"<code>{escape(name)}</code>"
    if title not in ("", name):
        label = f"{escape(title)} {label}"
    return f"{mark}{symbol}</span><strong>{heading}:</strong> {label}"


def _render_message(message: str) -> str:
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(message))


def _render_box(html: str, color: str) -> str:
    """The text keeps the theme's colour, over a tint that lets the theme's background through."""
    style = f"border-left:4px solid {color};background:{color}1f;padding:.4em .8em;line-height:1.6"
    return f'<div class="tex2jax_ignore mathjax_ignore" style="{style}">{html}</div>'
