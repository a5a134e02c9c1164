"""What each chapter promises, and the syllabus's table of topics."""

import posixpath
import re

import pytest
from tests.site.outline import CHAPTERS, DECK_OF, DECKS, PAGES, read_article

import hatmatrix as hm

pytestmark = pytest.mark.slow

MIN_WORD_COUNT = 1500
HOMEWORK_CHAPTER_COUNT = 12  # later chapters have problems to set, and no notebook


@pytest.mark.parametrize("name", CHAPTERS)
def test_a_chapter_has_figures_a_summary_solved_exercises_and_homework(site, name):
    chapter = read_article(site, name)
    number = CHAPTERS.index(name) + 1
    assert chapter.h1.get_text().startswith(f"{number}. ")
    assert len(chapter.select("figure")) >= 4
    headings = [h.contents[1] for h in chapter.select("h2")]
    assert [h for h in headings[-4:] if h in {"Summary", "Exercises"}] == ["Summary", "Exercises"]
    assert len(chapter.select(".solution.dropdown")) == len(chapter.select(".exercise")) >= 5
    assert number > HOMEWORK_CHAPTER_COUNT or chapter.select("a[href*='assignments.html#hw']")


@pytest.mark.parametrize("name", CHAPTERS)
def test_a_chapter_is_long_enough_without_its_code_maths_captions_or_exercises(site, name):
    chapter = read_article(site, name)
    for part in chapter.select("div.cell, .math, figure, #questions, #exercises, #problems"):
        part.extract()
    assert len(chapter.get_text().split()) >= MIN_WORD_COUNT


@pytest.mark.parametrize("name", CHAPTERS)
def test_a_section_has_the_number_that_its_label_claims(site, name):
    """Homework hints cite sections by these numbers."""
    for label in read_article(site, name).select("[id^=sec-]"):
        number = label.find_next("h2").select_one(".section-number").get_text()
        assert re.findall(r"\d+", number) == re.findall(r"\d+", label["id"])


@pytest.mark.parametrize("name", PAGES + DECKS)
def test_no_markup_is_left_in_the_prose(site, name):
    page = read_article(site, name)
    for literal in page.select("pre, code, .math, .cell_output .output"):
        literal.decompose()
    assert re.findall(r".{0,30}(?:\{\w+\}|:::|`|\\[a-z]+|\*\*).{0,30}", page.get_text()) == []


def test_each_topic_of_the_decks_links_to_a_section(site):
    table = read_article(site, "book/appendix/syllabus").select("table")[-1]
    rows = [row.select("td") for row in table.select("tbody tr")]
    assert {deck.get_text() for deck, _, _ in rows} == {"DM", "H"}
    pages = {name: read_article(site, name) for name in PAGES}
    for _, topic, links_cell in rows:
        assert links_cell.select("a"), topic.get_text()
        for link in links_cell.select("a"):
            page, _, anchor = link["href"].partition(".html#")
            target = pages[posixpath.normpath(f"book/appendix/{page}")].find(id=anchor)
            assert target, link["href"]


def test_the_reference_lists_every_public_name(site):
    reference = read_article(site, "book/appendix/reference")
    listed = {entry["id"].split(".")[1] for entry in reference.select("dt.sig[id]")}
    assert listed >= set(hm.__all__) - {"DATASETS"}


@pytest.mark.parametrize("name", CHAPTERS)
def test_a_chapter_has_formulas_questions_problems_and_a_deck(site, name):
    chapter = read_article(site, name)
    assert len(chapter.select(".quiz")) >= 5 and len(chapter.select(".problem")) >= 3
    formulas = [formula.get_text() for formula in chapter.select(".formulas div.math")]
    sheet = read_article(site, "book/appendix/formulas")
    gathered = sheet.select(f"#formulas-{CHAPTERS.index(name) + 1} div.math")
    assert [formula.get_text() for formula in gathered] == formulas != []
    deck = read_article(site, DECK_OF[name])
    assert all(deck.select(part) for part in ("img", "aside.notes", ".quiz"))
    assert chapter.select(f".notebook-link a[href$='{DECK_OF[name].removeprefix('book')}.html']")
