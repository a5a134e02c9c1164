"""The ways in which a marking page can lose a mark, each through a real browser."""

import json
import shutil
import signal

import pytest
from playwright.sync_api import expect
from tests import course_builder
from tests.marking.marked_class import (
    go_to_next,
    open_question,
    press_keys,
    read_comment,
    read_mark,
    read_outcome,
    type_into,
)
from tests.servers import serve_marking, wait_until

from hatmatrix.gradebook.reason_codes import GradebookCode


def test_leaving_an_untouched_answer_erases_nothing(server, page, other_page):
    ana = open_question(page, server.links["Ana"], "ada")
    ben = open_question(other_page, server.links["Ben"], "ada")
    type_into(ana, "c", "Well put.")
    press_keys(ana, "1")
    ben.keyboard.press("c")
    go_to_next(ben, "Control+.")
    assert (read_mark(server.root, "ada").manual, read_comment(server.root, "ada")) == (
        1.5,
        "Well put.",
    )


def test_a_stale_save_is_refused_with_both_values(server, page, other_page):
    ana = open_question(page, server.links["Ana"], "bo")
    ben = open_question(other_page, server.links["Ben"], "bo")
    press_keys(ana, "1")
    ben.keyboard.press("2")
    refusal = ben.locator(".refusal")
    expect(refusal).to_contain_text("your 0.5 points")
    expect(refusal).to_contain_text("1.5 points (Names the outlier, 6.5), from Ana")
    expect(ben.locator("#save-status")).to_have_text("Not saved")
    assert read_mark(server.root, "bo").manual == 1.5
    ben.get_by_role("button", name="Save mine instead").click()
    press_keys(ben)
    assert read_mark(server.root, "bo").manual == 0.5
    ben.keyboard.press("u")
    expect(ben.locator("#points")).to_have_text("1.5 / 2")
    assert read_mark(server.root, "bo").manual == 1.5


def test_only_an_explicit_action_settles_a_reason(server, page):
    open_question(page, server.links["Ana"], "gus", "largest")
    expect(page.locator("#reason")).to_contain_text("absent")
    for key in ("Control+.", "ArrowLeft", "Enter", "ArrowLeft"):
        go_to_next(page, key)
    course_builder.enter_formgrader_mark(server.root, "gus", "largest", 3)
    mark = read_mark(server.root, "gus", "largest")
    assert (mark.points, mark.is_settled) == (3, False)
    press_keys(open_question(page, server.links["Ana"], "gus", "largest"), "k")
    assert read_outcome(server.root, "gus").total == 1 + 2 + 3


def test_a_decimal_comma_an_invalid_number_and_the_mouse_wheel(server, page):
    open_question(page, server.links["Ana"], "cy")
    type_into(page, "a", "0,5")
    press_keys(page)
    page.click("#adjustment")
    page.mouse.wheel(0, -300)
    page.keyboard.press("ArrowUp")
    expect(page.locator("#adjustment")).to_have_value("0.5")
    page.keyboard.press("Escape")
    type_into(page, "a", "15")
    expect(page.locator("#adjustment-error")).to_contain_text("from 0 to 2")
    press_keys(page)
    assert read_mark(server.root, "cy").manual == 0.5


def test_a_comment_survives_an_immediate_reload(server, page):
    open_question(page, server.links["Ana"], "di")
    page.keyboard.press("c")
    page.keyboard.type("Half typed")
    page.reload()
    expect(page.locator("#comment")).to_have_value("Half typed")
    assert read_comment(server.root, "di") == "Half typed"


def test_a_retried_request_is_applied_once(server, page):
    open_question(page, server.links["Ana"], "fay")

    def drop_response(route):
        route.fetch()
        route.abort()

    page.route("**/api/save", drop_response, times=1)
    press_keys(page, "1")
    expect(page.locator("#history li")).to_have_count(1)
    assert page.locator(".refusal").count() == 0


def test_an_override_reaches_the_feedback_with_its_comment(server, page):
    open_question(page, server.links["Ana"], "eli", "largest")
    type_into(page, "c", "Copied from the slides.")
    press_keys(page, "0")
    page.goto(server.links["Ana"] + "feedback/eli/hw/hw.html")
    row = page.locator("#marks tr", has_text="Copied from the slides.")
    expect(row.locator(".points")).to_have_text("0 / 4")
    assert "Correct." not in page.content()


def test_a_bad_decisions_file_is_named(server, page):
    path = server.root / "decisions.csv"
    path.write_text("assignment,student,total\nhw,empty,fifteen\n")
    try:
        for address in ("", "queue?assignment=hw", "results/hw/report.html"):
            page.goto(server.links["Ana"] + address)
            expect(page.locator(".error")).to_contain_text("line 2: total is 'fifteen'")
    finally:
        path.unlink()


@pytest.mark.parametrize("stop_signal", [signal.SIGKILL, signal.SIGHUP])
def test_a_killed_server_loses_nothing_and_the_page_retries(root, page, stop_signal):
    with serve_marking(root) as first:
        press_keys(open_question(page, first.links["Ana"], "bo"), "1", "2")
        first.process.send_signal(stop_signal)
        first.process.wait()
    wait_until(lambda: course_builder.read_grades(root)["bo"]["total"] == "9.0")
    if stop_signal == signal.SIGKILL:
        type_into(page, "c", "Typed while it was down.")
        expect(page.locator("#save-status")).to_contain_text("Not saved")
        with serve_marking(root) as second:
            assert second.links == first.links
            press_keys(page)
        assert "Typed while it was down." in (root / "feedback/bo/hw/hw.html").read_text()


def test_changed_points_are_settled_at_once_or_by_changing_them_back(root, page):
    def set_points(points):
        path = root / "solutions/hw/hw.ipynb"
        source = json.loads(path.read_bytes())
        course_builder.find_cell(source, "why")["metadata"]["nbgrader"]["points"] = points
        course_builder.write_file(path, source)
        rows = course_builder.run_grade(root)
        return [rows[student]["total"] for student in ("bo", "cy")]

    for student in set(root.glob("submitted/[!.]*")) - {
        root / "submitted/bo",
        root / "submitted/cy",
    }:
        shutil.rmtree(student)
    for student in ("bo", "cy"):
        course_builder.enter_mark(root, student, "why", 2)
    assert set_points(3) == ["", ""]
    assert read_mark(root, "bo").review_reason.code == GradebookCode.MAX_POINTS_CHANGED
    assert set_points(2) == ["9.0", "9.0"]
    assert set_points(3) == ["", ""]
    with serve_marking(root) as server:
        page.goto(server.links["Ana"] + "queue?assignment=hw")
        page.get_by_role("button", name="Keep the points shown").click()
        expect(page.locator("main")).to_contain_text("Nothing here needs a decision")
    assert [row["total"] for row in course_builder.read_grades(root).values()] == ["9.0", "9.0"]


def test_two_copies_are_merged_and_a_conflict_is_decided(root, page, other_page, capsys):
    copy = shutil.copytree(root, root.parent / "copy/course")
    with serve_marking(root) as server, serve_marking(copy) as other_server:
        press_keys(open_question(page, server.links["Ana"], "bo"), "1")
        press_keys(open_question(page, server.links["Ana"], "cy"), "1")
        press_keys(open_question(other_page, other_server.links["Ben"], "cy"), "2")
        press_keys(open_question(other_page, other_server.links["Ben"], "di"), "1", "2")
        before = (copy / "gradebook.db").read_bytes()
        for _ in range(2):
            assert course_builder.run_hatmatrix(root, "merge", copy) == 0
            assert "Conflict in cy why score: Ana has 1.5" in capsys.readouterr().out
        assert (copy / "gradebook.db").read_bytes() == before
        assert [read_outcome(root, s).total for s in ("bo", "cy", "di")] == [8.5, None, 9]
        page.goto(server.links["Ana"] + "queue?assignment=hw")
        page.get_by_role("button", name="Keep Ben's").click()
        expect(page.locator("#message")).to_have_text("Saved.")
        assert course_builder.run_hatmatrix(copy, "merge", root) == 0
    for each in (root, copy):
        assert [read_outcome(each, s).total for s in ("bo", "cy", "di")] == [8.5, 7.5, 9]
