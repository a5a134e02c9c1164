"""Sanitizing students' HTML: no scripts, no requests, and no styles that escape the cell."""

from collections.abc import Callable

import nh3
from markupsafe import Markup

# From an image's URL to a data URL, or to None if the image was not submitted.
ImageLookup = Callable[[str], str | None]

MATHML = {
    *("math", "mi", "mn", "mo", "mtext", "mspace", "mrow", "mstyle", "mpadded", "mphantom"),
    *("msub", "msup", "msubsup", "munder", "mover", "munderover", "mmultiscripts", "mprescripts"),
    *("mfrac", "msqrt", "mroot", "mtable", "mtr", "mtd"),
}
MATHML_ATTRIBUTES = {
    *("display", "displaystyle", "scriptlevel", "mathvariant", "accent", "accentunder", "form"),
    *("stretchy", "symmetric", "largeop", "movablelimits", "lspace", "rspace", "minsize"),
    *("maxsize", "linethickness", "width", "columnspan", "style"),
}
# No id or class, by which formgrader finds its controls, and no style that can move a box.
ATTRIBUTES = {
    **dict.fromkeys(MATHML, MATHML_ATTRIBUTES),
    "a": {"href"},
    "img": {"src", "alt", "width"},
    "ol": {"start"},
    "td": {"colspan", "rowspan", "style"},
    "th": {"colspan", "rowspan", "style"},
}
STYLES = {"text-align", "justify-items", "padding-left", "padding-right", "width"}


def sanitize_html(html: str, resolve_image: ImageLookup) -> Markup:
    """Keep text, tables, maths, links to the web, and images that can be embedded."""

    def filter_attribute(tag: str, attribute: str, value: str) -> str | None:
        if attribute == "src":
            return value if value.startswith("data:image/") else resolve_image(value)
        if attribute == "href" and not value.startswith(("https://", "http://", "mailto:")):
            return None
        return value

    return Markup(
        nh3.clean(
            html,
            tags=(nh3.ALLOWED_TAGS | MATHML) - {"map", "area", "nav"},
            attributes=ATTRIBUTES,
            attribute_filter=filter_attribute,
            filter_style_properties=STYLES,
            url_schemes={"https", "http", "mailto", "data", "attachment"},
        )
    )
