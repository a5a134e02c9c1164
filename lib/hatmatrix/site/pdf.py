"""The whole book as one PDF: the site's pages joined into one, and printed by Chromium."""

import tempfile
from collections.abc import Iterator
from html import escape
from io import BytesIO
from pathlib import Path
from urllib.parse import urldefrag, urljoin
from urllib.request import urlopen

from bs4 import BeautifulSoup, Tag
from pypdf import PdfReader

from hatmatrix.site.browser import launch_browser, wait_for_typesetting
from hatmatrix.site.maths import SCRIPT
from hatmatrix.site.study import detach_answers

NUMBER_CONTENTS = """pages => {
    for (const link of document.querySelectorAll(".contents-page a"))
        link.lastChild.textContent = pages[link.hash.slice(1)];
}"""


def write_pdf(site_directory: Path) -> Path:
    """Print a built site to hatmatrix.pdf, beside its directory."""
    with tempfile.TemporaryDirectory() as directory, launch_browser() as browser:
        joined = Path(directory, "book.html")
        joined.write_text(join_pages(site_directory.resolve()), encoding="utf-8")
        page = browser.new_page()
        page.emulate_media(media="print")
        page.goto(joined.as_uri(), timeout=0)
        wait_for_typesetting(page)
        # Only printing tells which page each section falls on, so the book is printed twice.
        page.evaluate(NUMBER_CONTENTS, read_page_numbers(page.pdf(prefer_css_page_size=True)))
        printed = page.pdf(prefer_css_page_size=True, outline=True, tagged=True)
    target = site_directory.with_name("hatmatrix.pdf")
    target.write_bytes(printed)
    return target


def read_page_numbers(pdf: bytes) -> dict[str, int]:
    reader = PdfReader(BytesIO(pdf))
    return {
        name.lstrip("/"): (reader.get_destination_page_number(destination) or 0) + 1
        for name, destination in reader.named_destinations.items()
    }


def iterate_pages(url: str) -> Iterator[tuple[str, BeautifulSoup]]:
    with urlopen(url) as file:
        page = BeautifulSoup(file, "html.parser")
    yield url, page
    if next_link := page.select_one("link[rel=next]"):
        yield from iterate_pages(urljoin(url, str(next_link["href"])))


def join_pages(site_directory: Path) -> str:
    pages = dict(iterate_pages((site_directory / "book" / "index.html").as_uri()))
    prefixes = {url: f"page{number}" for number, url in enumerate(pages)}
    articles = [extract_article(page, url, prefixes) for url, page in pages.items()]
    articles += gather_solutions(articles)
    url, front = next(iter(pages.items()))
    styles = "".join(
        f'<link rel="stylesheet" href="{urljoin(url, str(link["href"]))}">'
        for link in front.select("link[rel=stylesheet]")
    )
    title = escape(front.select("h1")[0].get_text())
    return f"""<!doctype html>
<html lang="en" data-theme="light"><meta charset="utf-8"><title>{title}</title>{styles}
<script>MathJax = {{options: {{processHtmlClass: "math", enableAssistiveMml: false}}}}</script>
<script src="{(site_directory / "_static/mathjax" / SCRIPT).as_uri()}"></script>
<body class="whole-book"><div class="cover"><p>{title}</p>{front.select_one(".lead") or ""}
{front.select_one(".extra_footer") or ""}</div>
<nav class="bd-article contents-page"><h1>Contents</h1>
{"".join(map(format_contents, articles))}</nav>
{"".join(map(str, articles))}"""


def extract_article(page: BeautifulSoup, url: str, prefixes: dict[str, str]) -> Tag:
    """Return a page's article, with unique ids and with links that stay inside the PDF."""
    article = page.select("article")[0]
    for control in article.select(".headerlink, .download-button, .notebook-link"):
        control.decompose()
    for element in article.select("[id]"):
        element["id"] = f"{prefixes[url]}-{element['id']}"
    article["id"] = f"{prefixes[url]}-"
    for image in article.select("img"):
        image["src"] = urljoin(url, str(image["src"]))
    for link in article.select("a[href]"):
        target, fragment = urldefrag(urljoin(url, str(link["href"])))
        if target in prefixes:
            link["href"] = f"#{prefixes[target]}-{fragment}"
        elif target.startswith("file:"):
            link.unwrap()
    return article


def gather_solutions(articles: list[Tag]) -> list[Tag]:
    """Move the solutions and the quizzes' answers into one final article, if there are any."""
    sections = []
    for article in articles:
        boxes = []
        for box in article.select(".quiz, .solution"):
            if "quiz" in box.get_attribute_list("class"):
                title = box.select(".admonition-title")[0]
                answers = detach_answers(box).decode_contents()
                boxes.append(f'<div class="admonition answers">{title}{answers}</div>')
            else:
                boxes.append(str(box.extract()))
        if boxes:
            sections.append(
                f"<h2>{escape(article.select('h1')[0].get_text())}</h2>{''.join(boxes)}"
            )
    markup = f"""<article class="bd-article"><section id="solutions">
<h1>Answers and solutions</h1>{"".join(sections)}</section></article>"""
    return BeautifulSoup(markup, "html.parser").select("article") if sections else []


def format_contents(article: Tag) -> str:
    """Return the contents entries for the page's title and for its numbered sections."""
    return "".join(
        f'<a class="{heading.name}" href="#{heading.find_parents("section")[0]["id"]}">'
        f"<span>{heading.decode_contents()}</span><span></span></a>"
        for heading in article.select("h1, h2:has(.section-number)")
    )
