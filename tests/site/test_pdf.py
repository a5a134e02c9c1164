"""The whole book as one file."""

import re
import shutil
from unicodedata import normalize

import pytest
from bs4 import BeautifulSoup
from pypdf import PdfReader
from tests.site.outline import CHAPTERS, PAGES, read_article

from hatmatrix.site.browser import EXECUTABLES
from hatmatrix.site.pdf import join_pages, write_pdf

pytestmark = pytest.mark.slow


def remove_spaces(text):
    return re.sub(r"[\s#]", "", normalize("NFKC", text))


@pytest.fixture(scope="module")
def pdf(site):
    if not any(map(shutil.which, EXECUTABLES)):
        pytest.skip("Chromium is not on PATH: install it to test the PDF")
    return PdfReader(write_pdf(site))


def test_the_contents_give_the_page_on_which_each_chapter_starts(site, pdf):
    contents = "\n".join(page.extract_text() for page in pdf.pages[1 : 1 + len(CHAPTERS) // 2])
    for name in CHAPTERS:
        title = remove_spaces(read_article(site, name).h1.get_text())
        [number] = [
            remove_spaces(line).removeprefix(title)
            for line in contents.splitlines()
            if re.fullmatch(rf"{re.escape(title)}\d+", remove_spaces(line))
        ]
        opening = remove_spaces(pdf.pages[int(number) - 1].extract_text())
        assert opening.removeprefix(number).startswith(title)


def test_the_maths_is_typeset(pdf):
    [chapter] = [e for e in pdf.outline if not isinstance(e, list) and "Ordinary least" in e.title]
    first = pdf.get_destination_page_number(chapter)
    text = "".join(page.extract_text() for page in pdf.pages[first : first + 5])
    assert "β" in text and "\\(" not in text and "\\[" not in text


def test_every_page_has_a_bookmark_and_no_link_leads_to_this_machine(site, pdf):
    bookmarks = [remove_spaces(entry.title) for entry in pdf.outline if not isinstance(entry, list)]
    titles = [read_article(site, name).h1.get_text() for name in PAGES]
    assert bookmarks[1:] == list(map(remove_spaces, [*titles, "Answers and solutions"]))
    links = [link.get_object() for page in pdf.pages for link in page.annotations or []]
    assert all(link["/A"]["/URI"].startswith("http") for link in links if "/A" in link)


def test_the_solutions_and_the_answers_follow_the_last_page(site):
    book = BeautifulSoup(join_pages(site), "html.parser")
    *pages, last = book.select("article")
    assert not any(page.select(".solution, .answers, details.option") for page in pages)
    assert len(last.select(".solution")) == len(book.select(".exercise")) > 0
    assert len(last.select(".answers")) == len(book.select(".quiz")) > 0
