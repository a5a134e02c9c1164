"""Chromium, which prints the PDF and renders previews."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Browser, Error, Page, sync_playwright

from hatmatrix.errors import CourseError

EXECUTABLES = ("chromium", "chromium-browser", "google-chrome")

# Each formula that is cropped, or wider than its box or the screen, as MathJax's source text.
FIND_CLIPPED_FORMULAS = """() => [...(window.MathJax?.startup.document?.math ?? [])]
.filter(item => {
    const root = item.typesetRoot, box = root.closest(".wide") ?? root;
    const formula = root.querySelector("mjx-math").getBoundingClientRect();
    const scrolls = getComputedStyle(box).overflowX === "auto"
        && box.scrollWidth > box.clientWidth + 1;
    const isCropped = [...root.querySelectorAll("mjx-math > *")].some(part =>
        getComputedStyle(part).overflowY === "hidden" && part.scrollHeight > part.clientHeight + 1);
    return scrolls || isCropped || formula.right > document.documentElement.clientWidth + 1;
}).map(item => item.math.replace(/\\s+/g, " ").trim())"""

EXPAND_ANSWERS = """async () => {
    document.querySelectorAll(".toggle-hidden .toggle-button").forEach(button => button.click());
    document.querySelectorAll("details.option").forEach(option => option.open = true);
    await document.fonts.ready;
    for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
}"""

# The heading of each slide whose content is taller or wider than the slide.
FIND_OVERFLOWING_SLIDES = """async () => {
    const headings = [];
    for (const [index, slide] of Reveal.getSlides().entries()) {
        Reveal.slide(index);
        for (let frame = 0; frame < 2; frame++) await new Promise(requestAnimationFrame);
        const boxes = [slide, ...slide.querySelectorAll("mjx-container[display], pre, .output")];
        if (slide.scrollHeight > slide.clientHeight + 2
            || boxes.some(box => box.scrollWidth > box.clientWidth + 2))
            headings.push(slide.querySelector("h1, h2, h3").textContent);
    }
    return headings;
}"""


@contextmanager
def launch_browser() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        executable = next(filter(None, map(shutil.which, EXECUTABLES)), None)
        try:
            browser = playwright.chromium.launch(executable_path=executable)
        except Error as error:
            raise CourseError(
                "This needs Chromium, which did not start. Install it with your system's "
                "package manager, or with `python -m playwright install chromium`."
            ) from error
        yield browser


def wait_for_typesetting(page: Page) -> None:
    page.evaluate("Promise.resolve(window.MathJax?.startup?.promise).then(() => {})")
    page.evaluate("document.fonts.ready.then(() => {})")
