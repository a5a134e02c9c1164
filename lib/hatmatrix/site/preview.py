"""Checking one page with its deck and its problems' solutions, without building the book."""

import os
import re
import shutil
from dataclasses import dataclass, field
from io import BytesIO
from itertools import batched
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page

from hatmatrix.errors import CourseError
from hatmatrix.site import browser
from hatmatrix.site.builder import Workspace, index_sources
from hatmatrix.site.outline import DECK_DIRECTORY, read_outline, read_title
from hatmatrix.site.solutions import write_solutions

PHONE, DESKTOP, SLIDE = (375, 1500), (1300, 1500), (1280, 720)
UNRESOLVED_TARGET = re.compile(
    r"(?:undefined label|not in glossary|not found|unknown document): '?([^\[]+?)'?(?: \[.*)?$"
)
GENERATED_LABEL = re.compile(r"hw|data-")  # from {homework} and {datasets}


@dataclass
class Preview:
    errors: list[str] = field(default_factory=list)
    paths: list[Path] = field(default_factory=list)  # the pages, notebooks and screenshots


def preview_page(root: Path, path: Path, screenshots: bool = True, dark: bool = False) -> Preview:
    """Build the page or deck at `path` into `root`/_build/preview, with other pages as stubs."""
    root, outline = root.resolve(), read_outline(root)
    page = Path(os.path.relpath(path.resolve(), root)).with_suffix("").as_posix()
    page = outline.get_deck_chapter(page) or page
    if page not in outline.pages or not (root / f"{page}.md").is_file():
        raise CourseError(f"{path} is neither a page in _toc.yml nor the deck of a chapter.")
    names = [page, *filter(None, [outline.decks.get(page)])]
    directory = root / "_build" / "preview" / page.removeprefix("book/").replace("/", "-")
    workspace = Workspace(directory / ".book", root / "_build" / ".book" / "executed")
    with workspace.lock():
        workspace.update_sources(_stub_other_pages(root, names, directory / ".stubs"))
        for name in names:
            (workspace.source / f"{name}.md").touch()  # read again, to repeat its warnings
        report = workspace.run_sphinx(reuse_after_warnings=True)
    if any("Pages that failed to run" in line for line in report):
        return Preview(report)
    book_text = "\n".join(p.read_text("utf-8") for p in sorted((root / "book").rglob("*.md")))
    preview = Preview([line for line in report if not _refers_to_stub(line, book_text)])
    pages = [workspace.html / f"{name}.html" for name in names]
    if not all(html.exists() for html in pages):
        return preview
    preview.paths += pages
    try:
        preview.paths += write_solutions(root, root / "_build", f"{Path(page).name}.md")
    except CourseError as error:
        preview.errors.append(str(error))
    if screenshots:
        _inspect_in_browser(preview, pages, directory / "screenshots", dark)
    return preview


def _stub_other_pages(root: Path, names: list[str], stub_directory: Path) -> dict[str, Path]:
    """Return the sources with only the titles of other pages, which keeps the numbering."""
    sources, pages = index_sources(root), read_outline(root).pages
    for name in [n for n in sources if n.startswith("book/") and n.endswith(".md")]:
        if name.removesuffix(".md") not in names:
            del sources[name]
    for page in set(pages) - set(names):
        stub, path = stub_directory / f"{page}.md", root / f"{page}.md"
        stub.parent.mkdir(parents=True, exist_ok=True)
        text = path.read_text("utf-8-sig") if path.exists() else ""
        label = re.search(r"^\([\w-]+\)=\n(?=# )", text, re.MULTILINE)
        title = read_title(path) if text else page
        stub.write_text(f"{label[0] if label else ''}# {title}\n", "utf-8")
        sources[f"{page}.md"] = stub
    return sources


def _refers_to_stub(warning: str, book_text: str) -> bool:
    if not (unresolved := UNRESOLVED_TARGET.search(warning)):
        return False
    target = re.escape(unresolved[1].removeprefix("fig-"))
    definition = rf"\((fig-)?{target}\)(=|$)|(label:|name:|movable}}) (fig-)?{target}$|^{target}$"
    is_generated = GENERATED_LABEL.match(unresolved[1]) or DECK_DIRECTORY in unresolved[1]
    return bool(is_generated or re.search(definition, book_text, re.MULTILINE | re.IGNORECASE))


def _inspect_in_browser(preview: Preview, pages: list[Path], directory: Path, dark: bool) -> None:
    shutil.rmtree(directory, ignore_errors=True)
    directory.mkdir()
    with browser.launch_browser() as chromium:
        tab = chromium.new_page(color_scheme="dark" if dark else "light", reduced_motion="reduce")
        tab.on("pageerror", lambda error: preview.errors.append(f"Script error: {error}"))
        _open_page(tab, pages[0], PHONE)
        clipped = tab.evaluate(browser.FIND_CLIPPED_FORMULAS)
        preview.errors += [f"Too wide for a phone, so break it: {tex}" for tex in clipped]
        preview.paths += _save_sheets(_capture_strips(tab), 5, 1, directory / "phone")
        tab.set_viewport_size({"width": DESKTOP[0], "height": DESKTOP[1]})
        preview.paths += _save_sheets(_capture_strips(tab), 2, 1, directory / "desktop")
        for deck in pages[1:]:
            _open_page(tab, deck, SLIDE)
            overflowing = tab.evaluate(browser.FIND_OVERFLOWING_SLIDES)
            preview.errors += [f"The slide overflows: {heading}" for heading in overflowing]
            slides = []
            for index in range(tab.evaluate("Reveal.getTotalSlides()")):
                tab.evaluate("index => Reveal.slide(index)", index)
                slides.append(_capture_viewport(tab).reduce(2))
            preview.paths += _save_sheets(slides, 3, 4, directory / "slides")
            _open_page(tab, deck, PHONE)
            clipped = tab.evaluate(browser.FIND_CLIPPED_FORMULAS)
            preview.errors += [f"Too wide for a phone, in the deck: {tex}" for tex in clipped]


def _open_page(tab: Page, path: Path, size: tuple[int, int]) -> None:
    tab.set_viewport_size({"width": size[0], "height": size[1]})
    tab.goto(path.as_uri(), timeout=0)
    tab.add_style_tag(content="* { transition: none !important; }")
    browser.wait_for_typesetting(tab)
    if size != SLIDE:
        tab.add_style_tag(content=".bd-header-article { display: none !important; }")
        tab.evaluate(browser.EXPAND_ANSWERS)


def _capture_viewport(tab: Page) -> Image.Image:
    return Image.open(BytesIO(tab.screenshot(type="jpeg", quality=90, timeout=0)))


def _capture_strips(tab: Page) -> list[Image.Image]:
    """Return the article in pieces of the viewport's height."""
    box = tab.locator("article").bounding_box()
    assert box
    strips, left, right = [], int(box["x"]), int(box["x"] + box["width"])
    for top in range(0, tab.evaluate("document.documentElement.scrollHeight"), PHONE[1]):
        scrolled = tab.evaluate("top => (scrollTo({top, behavior: 'instant'}), scrollY)", top)
        strips.append(_capture_viewport(tab).crop((left, top - int(scrolled), right, PHONE[1])))
    return strips


def _save_sheets(images: list[Image.Image], columns: int, rows: int, prefix: Path) -> list[Path]:
    """Tile `images` on sheets of `columns` by `rows`, and return the sheets' paths."""
    width, height, paths = images[0].width + 8, images[0].height + 8, []
    for number, batch in enumerate(batched(images, columns * rows, strict=False), start=1):
        sheet = Image.new("RGB", (columns * width, -(-len(batch) // columns) * height), "grey")
        for index, image in enumerate(batch):
            sheet.paste(image, (index % columns * width, index // columns * height))
        paths.append(prefix.with_name(f"{prefix.name}-{number}.png"))
        sheet.save(paths[-1], compress_level=1)
    return paths
