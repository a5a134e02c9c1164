"""The book's pages, chapters and decks, from _toc.yml."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from hatmatrix.errors import CourseError

DECK_DIRECTORY = "book/slides"
DECK_INDEX = f"{DECK_DIRECTORY}/index"


@dataclass(frozen=True)
class Outline:
    """Pages are named as in _toc.yml: relative to the course, with no suffix."""

    pages: list[str]
    chapters: list[str]  # the pages of the numbered parts
    decks: dict[str, str]  # for each chapter that has one: book/slides/<the chapter's file name>

    def get_chapter_number(self, page: str) -> int | None:
        chapter = self.get_deck_chapter(page) or page
        return self.chapters.index(chapter) + 1 if chapter in self.chapters else None

    def get_deck_chapter(self, page: str) -> str | None:
        """Return the chapter of `page` if that is a deck."""
        return next((chapter for chapter, deck in self.decks.items() if deck == page), None)


def read_outline(root: Path) -> Outline:
    try:
        toc = yaml.safe_load((root / "_toc.yml").read_bytes())
        parts = toc.get("parts", [toc])
        pages = [toc["root"], *_iterate_pages(toc)]
        chapters = [e["file"] for part in parts if part.get("numbered") for e in part["chapters"]]
    except (yaml.YAMLError, LookupError, AttributeError, TypeError) as error:
        raise CourseError(f"_toc.yml is not a table of contents: {error}") from None
    decks = {chapter: f"{DECK_DIRECTORY}/{Path(chapter).name}" for chapter in chapters}
    return Outline(pages, chapters, {c: d for c, d in decks.items() if (root / f"{d}.md").exists()})


def _iterate_pages(entry: dict[str, Any]) -> Iterator[str]:
    if "file" in entry:
        yield entry["file"]
    for key in ("parts", "chapters", "sections"):
        for child in entry.get(key, []):
            yield from _iterate_pages(child)


def read_title(path: Path) -> str:
    heading = re.search(r"^# (.+)", path.read_text(encoding="utf-8-sig"), re.MULTILINE)
    return heading[1] if heading else path.stem
