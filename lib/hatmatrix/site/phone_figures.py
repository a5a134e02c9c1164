"""A narrower rendering of each wide figure, so that its text stays legible on a phone."""

import re
from base64 import b64decode, b64encode
from hashlib import sha256
from itertools import combinations
from pathlib import Path
from typing import Any

lazy from IPython.core.formatters import BaseFormatter
lazy from IPython.core.pylabtools import retina_figure
lazy from matplotlib.figure import Figure

from hatmatrix.storage import write_atomically

MIME_TYPE = "application/x-phone-png"
MAX_WIDTH_INCHES, PHONE_WIDTH_INCHES = 6.5, 5.4  # 10 pt text is then at least 8 px high
IMAGE_TAG = re.compile(r'<img [^>]*src="([./]*)(_images/\w+)\.png"[^>]*>')


def register_formatter(shell: Any) -> None:
    """In the kernel: add the narrower rendering to the display data of each figure."""
    formatter = BaseFormatter(parent=shell, print_method="_repr_phone_png_")
    shell.display_formatter.formatters[MIME_TYPE] = formatter
    formatter.for_type(Figure, _render_narrow_figure)


def _render_narrow_figure(figure: Figure) -> str | None:
    width, height = figure.get_size_inches()
    if width <= MAX_WIDTH_INCHES or figure.get_layout_engine() is None:
        return None
    figure.set_size_inches(PHONE_WIDTH_INCHES, height)
    png, _ = retina_figure(figure)
    texts = [text for ax in figure.axes for text in (ax.title, ax.xaxis.label) if text.get_text()]
    boxes = [text.get_window_extent() for text in texts]
    figure.set_size_inches(width, height)
    overlaps = any(first.overlaps(second) for first, second in combinations(boxes, 2))
    return None if overlaps else b64encode(png).decode()


def extract_images(cells: list[Any], site_directory: Path) -> None:
    """Move the narrower renderings from `cells` to files named as MyST-NB names the wide ones."""
    for data in (output.get("data", {}) for cell in cells for output in cell.get("outputs", [])):
        if narrow := data.pop(MIME_TYPE, None):
            name = sha256(b64decode(data["image/png"])).hexdigest()
            write_atomically(site_directory / "_images" / f"{name}-phone.png", b64decode(narrow))


def add_picture_sources(html: str, site_directory: Path) -> str:
    """Return `html` with a <picture> around each image that has a narrower rendering."""

    def wrap_image(tag: re.Match[str]) -> str:
        if not (site_directory / (name := f"{tag[2]}-phone.png")).exists():
            return tag[0]
        source = f'<source media="screen and (max-width: 540px)" srcset="{tag[1]}{name}">'
        return f"<picture>{source}{tag[0]}</picture>"

    return IMAGE_TAG.sub(wrap_image, html)
