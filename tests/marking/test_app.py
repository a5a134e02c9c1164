"""Marking with a rubric, the review queue, access and accessibility, through a real browser."""

import socket

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect
from tests import course_builder
from tests.marking.marked_class import (
    IMPORTERS,
    TWINS,
    go_to_next,
    open_question,
    press_keys,
    read_comment,
    read_mark,
    read_outcome,
    type_into,
)


def test_the_page_shows_the_context_and_needs_no_network(server, page):
    urls, errors = [], []
    page.on("request", lambda request: urls.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    open_question(page, server.links["Ana"], "ada")
    expect(page.locator("#answer math mover")).to_be_visible()
    expect(page.locator("#context li", has_text="total").last).to_contain_text("11")
    for text in ("Why is the mean above", "MODEL ANSWER", "Names the outlier"):
        expect(page.locator("main")).to_contain_text(text)
    assert (
        "Ada Quill" not in page.inner_text("body") and "ada" not in page.url.partition("?")[2][:-12]
    )
    page.keyboard.press("n")
    expect(page.locator("#student-name")).to_be_visible()
    page.keyboard.press("w")
    expect(page.locator("#notebook")).to_contain_text("total = 11.0")
    assert errors == [] and all(url.startswith(server.links["Ana"]) for url in urls)


def test_concurrent_markers_get_different_answers(server, page, other_page):
    ana, ben = (
        open_question(page, server.links["Ana"]),
        open_question(other_page, server.links["Ben"]),
    )
    for marker in (ana, ben, ana, ben):
        assert ana.inner_text("#pseudonym") != ben.inner_text("#pseudonym")
        go_to_next(marker)


def test_identical_answers_are_marked_once_unless_one_is_singled_out(server, page):
    open_question(page, server.links["Ana"], "twin1")
    type_into(page, "c", "Which value?")
    press_keys(page, "1")
    assert [read_comment(server.root, twin) for twin in TWINS] == ["Which value?"] * 3
    page.uncheck("#include-identical")
    press_keys(page, "2")
    assert [read_mark(server.root, twin).manual for twin in TWINS] == [2, 1.5, 1.5]


def test_a_revalued_item_rescores_everyone_who_has_it(server, page):
    open_question(page, server.links["Ben"], "bo")
    page.keyboard.press("e")
    page.keyboard.press("Enter")
    page.keyboard.type("Vague")
    page.keyboard.press("Tab")
    page.keyboard.type("-0,25")
    press_keys(page, "Tab", "Escape")
    expect(page.locator("#rubric-dialog")).to_be_hidden()
    type_into(page, "c", "Be specific.")
    press_keys(page, "1", "3", "s")
    press_keys(open_question(page, server.links["Ben"], "cy"), "1", "3", "Shift+Digit1")
    assert read_comment(server.root, "cy") == "Be specific."
    assert [read_mark(server.root, student).manual for student in ("bo", "cy")] == [1.25, 1.25]
    page.keyboard.press("e")
    page.locator("#rubric-editor input").last.fill("-1")
    press_keys(page, "Tab", "Escape")
    assert [read_mark(server.root, student).manual for student in ("bo", "cy")] == [0.5, 0.5]
    page.goto(server.links["Ben"])
    expect(page.locator(".mean", has_text="Ben")).to_have_text("Ben 0.5 / 2 (2)")

    path = server.root / "feedback/cy/hw/hw.html"
    for options, is_shown in [(["--publish-answers"], True), ([], False)]:
        assert course_builder.run_hatmatrix(server.root, "feedback", "hw", *options) == 0
        assert ("Names the outlier" in path.read_text()) == is_shown


def test_the_queue_settles_a_reason_at_once_and_a_hold_with_a_total(server, page):
    page.goto(server.links["Ana"] + "queue?assignment=hw")
    page.locator(".group", has_text="absent").get_by_role("button", name="Give full points").click()
    expect(page.locator("#message")).to_have_text("Saved.")
    assert [read_outcome(server.root, student).total for student in IMPORTERS] == [7, 7]
    held = page.locator(".group", has_text="is empty")
    held.get_by_label("Total").fill("6,5")
    held.get_by_role("button").click()
    expect(held).to_have_count(0)
    assert read_outcome(server.root, "empty").total == 6.5
    page.get_by_text("Your recent changes").click()
    page.get_by_role("button", name="Undo").first.click()
    expect(held).to_have_count(1)
    assert read_outcome(server.root, "empty").status == "held"


def test_only_a_printed_link_gives_access(server, page):
    link = server.links["Ana"]
    assert link.startswith("http://127.0.0.1:") and link != server.links["Ben"]
    forged = link.rstrip("/").rpartition("/")[0] + f"/{'0' * 32}/"
    for path in ("", "queue?assignment=hw", "results/hw/report.html", "feedback/ada/hw/hw.html"):
        assert page.request.get(link + path).status == 200
        assert page.request.get(forged + path).status == 403
    assert page.request.post(forged + "api/save", data="{}").status == 403
    for path in ("static/..%2Faccess.py", "feedback/..%2Fsolutions/hw/hw.html"):
        assert page.request.get(link + path).status == 404


def test_students_content_runs_no_script_and_fetches_nothing(server, page, outside_server):
    open_question(page, server.links["Ana"], "eve")
    page.keyboard.press("w")
    expect(page.locator("#notebook")).to_contain_text("The last word.")
    assert page.evaluate("window.ran") is None
    assert page.locator("input.score, .modal-backdrop").count() == 0
    pages = {"feedback/eve/hw/hw.html": "The last word.", "results/hw/report.html": "onerror"}
    for path, text in pages.items():
        page.goto(server.links["Ana"] + path)
        assert text in page.content() and page.evaluate("window.ran") is None
        page.goto((server.root / path).as_uri())
        assert page.evaluate("window.ran") is None
    assert outside_server.requested_paths == []


@pytest.mark.parametrize(("scheme", "width"), [("light", 1366), ("dark", 768)])
def test_the_pages_pass_axe(server, browser, scheme, width):
    viewport = {"width": width, "height": 800}
    with browser.new_context(color_scheme=scheme, viewport=viewport, bypass_csp=True) as context:
        page = context.new_page()

        def assert_accessible():
            results = Axe().run(page)
            assert results.violations_count == 0, results.generate_report()
            assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")

        for path in ("", "queue?assignment=hw"):
            page.goto(server.links["Ana"] + path)
            assert_accessible()
        open_question(page, server.links["Ana"], "ada")
        assert_accessible()
        page.keyboard.press("e")
        assert_accessible()


def test_there_must_be_something_to_mark(released_course, capsys):
    assert course_builder.run_hatmatrix(released_course, "mark") == 1
    assert "hatmatrix grade" in capsys.readouterr().err


def test_a_port_in_use_is_named(root, capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert course_builder.run_hatmatrix(root, "mark", "--port", port) == 1
    assert f"Port {port}" in capsys.readouterr().err
