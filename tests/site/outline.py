"""The book's pages, from its table of contents."""

from pathlib import Path

import yaml
from bs4 import BeautifulSoup

ROOT = Path(__file__).parents[2]
TOC = yaml.safe_load((ROOT / "_toc.yml").read_text())
PAGES = [TOC["root"], *(page["file"] for part in TOC["parts"] for page in part["chapters"])]
CHAPTERS = [
    page["file"] for part in TOC["parts"] if "numbered" in part for page in part["chapters"]
]
DECK_OF = {chapter: f"book/slides/{Path(chapter).name}" for chapter in CHAPTERS}
DECKS = [deck for deck in DECK_OF.values() if (ROOT / f"{deck}.md").exists()]
PHONE = {"width": 375, "height": 700}


def read_source(name):
    return (ROOT / f"{name}.md").read_text("utf-8")


def read_article(site, name):
    return BeautifulSoup((site / f"{name}.html").read_bytes(), "html.parser").article
