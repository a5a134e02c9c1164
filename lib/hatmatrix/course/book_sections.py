"""The sections of the book that a key may send a student to."""

import re
from pathlib import Path
from typing import NamedTuple

from hatmatrix.packaged import PACKAGED_COURSE

SECTION_HEADING = re.compile(r"^\(sec-(\d+)-(\d+)\)=\s*(?:#+ +(.*))?", re.MULTILINE)


class Section(NamedTuple):
    title: str
    address: str  # relative to the site's root


def read_book_sections(course_root: Path) -> dict[str, Section]:
    """Return the sections by number: "9.3" for the label `(sec-9-3)=`.

    A course with no book of its own uses the packaged one.
    """
    root = course_root if (course_root / "book").is_dir() else PACKAGED_COURSE
    return {
        f"{chapter}.{number}": Section(
            title,
            f"{page.relative_to(root).with_suffix('.html').as_posix()}#sec-{chapter}-{number}",
        )
        for page in (root / "book").rglob("*.md")
        for chapter, number, title in SECTION_HEADING.findall(page.read_text(encoding="utf-8"))
    }
