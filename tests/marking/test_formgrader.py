"""nbgrader's own formgrader, in a Jupyter server, on a course that hatmatrix has graded."""

from playwright.sync_api import expect
from tests import course_builder
from tests.marking.marked_class import TIMEOUT_MS, read_comment, read_mark
from tests.servers import serve_formgrader

from hatmatrix.course.layout import Course


def test_its_marks_count_but_settle_no_reason(root, page, outside_server):
    def open_submission(student):
        with Course.load(root).open_gradebook() as gradebook:
            notebook_id = gradebook.find_submission_notebook("hw", "hw", student).id
        page.goto(get_url(f"submissions/{notebook_id}/").partition("?")[0])
        page.wait_for_function("() => formgrader.grades?.loaded && formgrader.comments.loaded")

    def expect_save(kind):
        return page.expect_response(lambda r: r.request.method == "PUT" and f"/{kind}/" in r.url)

    page.set_default_timeout(TIMEOUT_MS)
    with serve_formgrader(root) as get_url:
        page.goto(get_url("gradebook"))  # which sets the cookie
        open_submission("bo")
        expect(page.locator(".rubric").last).to_contain_text("Names the outlier")
        with page.expect_event("dialog") as refusal:
            page.once("dialog", lambda dialog: dialog.dismiss())
            page.fill("#why", "15")
            page.keyboard.press("Tab")
        assert "from 0 to 2 points" in refusal.value.message
        with expect_save("grade"):
            page.fill("#why", "1.5")
            page.keyboard.press("Tab")
        with expect_save("comment"):
            page.keyboard.type("Name the median too.")
            page.keyboard.press("Tab")

        open_submission("gus")
        expect(page.locator(".waiting")).to_contain_text("absent")
        with expect_save("grade"):
            page.fill("#largest", "4")
            page.keyboard.press("Tab")

        open_submission("eve")
        assert "The last word." in page.content() and page.evaluate("window.ran") is None
        assert page.locator(".score").count() == 4 and outside_server.requested_paths == []

        path = root / "feedback/ada/hw/hw.html"
        expected = path.read_text()
        path.unlink()
        page.goto(get_url("manage_submissions/hw"))
        page.locator("tr", has_text="ada").locator(".generate-feedback a").click()
        page.wait_for_selector("#success-modal")
        assert path.read_text().partition("\n")[2] == expected.partition("\n")[2]

    assert course_builder.run_grade(root)["bo"]["total"] == "8.5"
    assert read_comment(root, "bo") == "Name the median too."
    mark = read_mark(root, "gus", "largest")
    assert (mark.points, mark.is_settled) == (4, False)
