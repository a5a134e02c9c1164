"""Every deck, as slides and as a handout."""

from io import BytesIO
from unicodedata import normalize

import pytest
from playwright.sync_api import expect
from pypdf import PdfReader
from tests.site.outline import DECKS, PHONE, read_article

from hatmatrix.site.browser import FIND_CLIPPED_FORMULAS, FIND_OVERFLOWING_SLIDES

pytestmark = pytest.mark.slow

EXAMPLE = "book/slides/least-squares"


@pytest.mark.parametrize("name", DECKS)
def test_a_deck_works_offline_and_fits_the_screen_and_a_phone(open_page, name):
    page = open_page(name, maths=True)
    assert page.evaluate(FIND_OVERFLOWING_SLIDES) == []
    assert page.locator(".slides .math:not(:has(mjx-container)), mjx-merror").count() == 0
    assert page.errors == []
    page = open_page(name, maths=True, viewport=PHONE)
    page.evaluate("async () => { for (const _ of 'abc') await new Promise(requestAnimationFrame) }")
    assert page.evaluate(FIND_CLIPPED_FORMULAS) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


def test_the_index_lists_every_deck(site):
    urls = {link["href"] for link in read_article(site, "book/slides/index").select("a")}
    assert urls >= {f"{deck.rpartition('/')[2]}.html" for deck in DECKS}


def test_a_deck_shows_the_images_of_its_chapter(site):
    def list_images(name):
        return {image["src"] for image in read_article(site, name).select("img")}

    assert set() < list_images(EXAMPLE) <= list_images("book/simple/least-squares")


def test_the_notes_are_in_the_speaker_view_and_on_paper_but_not_on_the_slide(open_page):
    page = open_page(EXAMPLE)
    notes = page.locator("section:has(> aside.notes)").first
    page.evaluate("slide => Reveal.slide(Reveal.getIndices(slide).h)", notes.element_handle())
    expect(notes.locator("aside")).to_be_hidden()
    opening = " ".join(notes.locator("aside").first.text_content().split()[:3])
    with page.expect_popup() as popup:
        page.keyboard.press("s")
    expect(popup.value.locator(".speaker-controls-notes")).to_contain_text(opening, timeout=60_000)

    printed = " ".join(sheet.extract_text() for sheet in PdfReader(BytesIO(page.pdf())).pages)
    printed = "".join(normalize("NFKC", printed).split())
    for text in [opening, *page.locator(".slides h2:not(:has(.math))").all_text_contents()]:
        assert "".join(normalize("NFKC", text).split()) in printed


def test_a_handle_follows_the_pointer_on_a_scaled_slide(open_page):
    page = open_page(EXAMPLE, viewport={"width": 1920, "height": 1080})
    page.evaluate("Reveal.slide(Reveal.getSlides().findIndex(s => s.querySelector('.movable')))")
    handle = page.locator(".present .movable-handle").first
    handle.hover()
    before = handle.bounding_box()
    page.mouse.down()
    page.mouse.move(before["x"] + before["width"] / 2, before["y"] + before["height"] / 2 - 80)
    assert handle.bounding_box()["y"] == pytest.approx(before["y"] - 80, abs=3)
