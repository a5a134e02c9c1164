"""Every page, in Chromium, at a phone's width and with its solutions open."""

import re
from io import BytesIO

import numpy as np
import pytest
from axe_playwright_python.base import AXE_SCRIPT
from PIL import Image
from playwright.sync_api import expect
from tests.site.outline import PAGES, PHONE

from hatmatrix.site.browser import EXPAND_ANSWERS, FIND_CLIPPED_FORMULAS

pytestmark = pytest.mark.slow

WCAG_CONTRAST = 4.5

# Whatever passes the screen's edge must be inside a box of its own that scrolls.
FIND_OVERFLOW = """() => {
    const article = document.querySelector("article");
    const scrolls = box => box !== article &&
        (getComputedStyle(box).overflowX === "auto" || scrolls(box.parentElement));
    return [...article.querySelectorAll(":not(svg *, mjx-container *, .headerlink)")]
        .filter(e => e.getBoundingClientRect().right > innerWidth && !scrolls(e.parentElement))
        .map(e => e.outerHTML.slice(0, 200));
}"""

FIND_UNMARKED_SCROLLING = """() => [...document.querySelectorAll("article :not(mjx-math *, svg *)")]
    .filter(e => e.scrollWidth > e.clientWidth + 1 && getComputedStyle(e).overflowX === "auto")
    .filter(e => e.checkVisibility() && getComputedStyle(e).borderRightStyle !== "dotted")
    .map(e => e.outerHTML.slice(0, 200))"""

# MathJax's glyphs are hidden from screen readers, which get MathML instead. They are most of a
# page's elements, and axe walks even those that it is told to ignore, so each formula is emptied
# and left at its size.
AXE = """async options => {
    const formulas = [...document.querySelectorAll("mjx-math")];
    const sizes = formulas.map(formula => [formula.offsetWidth, formula.offsetHeight]);
    formulas.forEach((formula, i) => {
        formula.replaceChildren();
        formula.style.cssText += `width: ${sizes[i][0]}px; height: ${sizes[i][1]}px`;
    });
    document.querySelectorAll("mjx-assistive-mml").forEach(copy => copy.remove());
    const { violations } = await axe.run(options);
    return violations.filter(v => ["serious", "critical"].includes(v.impact))
        .map(v => [v.id, ...v.nodes.slice(0, 3).map(n => n.html.slice(0, 150) + n.failureSummary)]);
}"""


def find_serious_violations(page, **options):
    page.evaluate(AXE_SCRIPT)
    return page.evaluate(AXE, {"resultTypes": ["violations"], **options})


def set_theme(page, theme):
    page.emulate_media(color_scheme=theme)
    expect(page.locator("html")).to_have_attribute("data-theme", theme)


def compute_luminance(png):
    colour = np.asarray(Image.open(BytesIO(png)).convert("RGB")) / 255
    return colour**2.2 @ [0.2126, 0.7152, 0.0722]


@pytest.fixture(scope="class")
def phone_page(open_page, name):
    page = open_page(name, maths=True, viewport=PHONE)
    page.add_style_tag(content="* { transition: none !important; }")
    page.evaluate(EXPAND_ANSWERS)
    return page


@pytest.mark.parametrize("name", PAGES, scope="class")
class TestPage:
    def test_has_no_errors_and_needs_no_other_site(self, phone_page):
        assert phone_page.errors == []

    def test_all_maths_is_rendered(self, phone_page):
        formulas = phone_page.locator("article .math")
        assert formulas.count() == phone_page.locator("article .math > mjx-container").count()
        unknown_commands = "mjx-merror, mjx-assistive-mml [mathcolor=red]"
        assert phone_page.locator(unknown_commands).all_text_contents() == []

    def test_nothing_overflows(self, phone_page):
        assert phone_page.evaluate(FIND_OVERFLOW) == []
        assert phone_page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]

    def test_no_formula_is_cut_off(self, phone_page):
        assert phone_page.evaluate(FIND_CLIPPED_FORMULAS) == []

    def test_each_box_that_scrolls_shows_a_sign(self, phone_page):
        assert phone_page.evaluate(FIND_UNMARKED_SCROLLING) == []

    def test_each_picture_loads_and_is_described(self, phone_page):
        read = "images => images.map(image => [image.naturalWidth, image.alt])"
        for width, alt in phone_page.locator("article img").evaluate_all(read):
            assert width > 0
            assert len(alt.split()) >= 8 and ".png" not in alt

    def test_axe_finds_nothing_serious(self, phone_page):
        """This empties the formulas, so it comes last."""
        set_theme(phone_page, "light")
        assert (
            find_serious_violations(
                phone_page, rules={"label-content-name-mismatch": {"enabled": True}}
            )
            == []
        )


@pytest.mark.parametrize(
    "name", ["book/index", "book/start", "book/inference/tests", "book/appendix/reference"]
)
def test_axe_finds_nothing_serious_in_the_dark_on_a_desktop(open_page, name):
    page = open_page(name, color_scheme="dark", viewport={"width": 1400, "height": 900})
    page.add_style_tag(content="* { transition: none !important; }")
    page.evaluate(EXPAND_ANSWERS)
    assert find_serious_violations(page) == []


def test_figures_are_light_on_dark_in_the_dark_theme(open_page):
    page = open_page("book/simple/least-squares", color_scheme="dark")
    pictures = page.locator("figure img:visible, .movable-plot").all()
    assert len(pictures) >= 4
    for picture in pictures:
        pixels = compute_luminance(picture.screenshot())
        ground, ink = np.quantile(pixels, [0.1, 0.999])
        assert ground < 0.05
        assert (ink + 0.05) / (ground + 0.05) > WCAG_CONTRAST


def test_the_menu_opens_on_a_phone(open_page):
    page = open_page("book/index", viewport=PHONE, has_touch=True)
    page.locator(".primary-toggle:visible").tap()
    link = page.locator(".bd-sidebar-primary").get_by_role("link", name=re.compile(r"^3\. "))
    expect(link).to_be_in_viewport()
    link.tap()
    page.wait_for_url("**/least-squares.html")
    expect(page.locator("article h1")).to_contain_text("3. ")


def test_the_front_address_leads_to_the_book(page, site_url):
    page.goto(site_url)
    expect(page).to_have_url(f"{site_url}book/index.html")


def test_a_solution_is_folded_until_it_is_asked_for(open_page):
    solution = open_page("book/simple/relations").locator(".solution").first
    answer = solution.locator("p:not(.admonition-title)").first
    expect(answer).to_be_hidden()
    solution.locator(".admonition-title").click()
    expect(answer).to_be_visible()


def test_the_drawer_closes_when_a_section_is_chosen(open_page):
    page = open_page("book/simple/least-squares", viewport=PHONE, has_touch=True)
    page.locator(".secondary-toggle:visible").tap()
    drawer = page.locator("dialog[open]")
    drawer.get_by_role("link", name="Summary").tap()
    expect(drawer).to_have_count(0)
    expect(page.locator("#summary h2")).to_be_in_viewport()


def test_a_wide_figure_is_redrawn_for_a_phone_and_enlarges(open_page):
    page = open_page("book/inference/diagnostics", viewport=PHONE, has_touch=True)
    image = page.locator("picture img").first
    assert image.evaluate("image => image.currentSrc").endswith("-phone.png")
    image.tap()
    enlarged = page.locator("dialog[open] img")
    assert enlarged.bounding_box()["width"] > 1.9 * PHONE["width"]
    page.get_by_role("button", name="Close").tap()
    expect(enlarged).to_have_count(0)


def test_a_quiz_answers_at_once_without_javascript(open_page):
    quiz = open_page("book/simple/least-squares", java_script_enabled=False).locator(".quiz").first
    for kind, verdict in [("wrong", "No."), ("correct", "Correct.")]:
        option = quiz.locator(f".option.{kind}").first
        expect(option.locator("p")).to_be_hidden()
        option.locator("summary").press("Enter")
        expect(option.locator("p")).to_be_visible()
        expect(option.locator("p")).to_contain_text(verdict)
