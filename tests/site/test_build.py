"""The build, on a small book with the real configuration."""

import subprocess
import sys
from pathlib import Path
from queue import Queue
from threading import Event, Thread

import nbformat
import pytest
from playwright.sync_api import expect
from tests.site.outline import read_article
from tests.site.small_book import format_cell, write_book

from hatmatrix.errors import CourseError
from hatmatrix.site.builder import build_site
from hatmatrix.site.server import create_server, rebuild_on_change

pytestmark = pytest.mark.slow


def write_assignment(directory, introduction):
    directory.mkdir(parents=True)
    cells = [nbformat.v4.new_markdown_cell(introduction)]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), directory / f"{directory.name}.ipynb")


def read_build_errors(root):
    with pytest.raises(CourseError) as failure:
        build_site(root)
    assert not (root / "_build/html").exists()
    return str(failure.value)


def test_every_page_that_fails_to_run_is_named_with_its_line(tmp_path):
    plot = "import matplotlib.pyplot as plt\nplt.plot([1, 2]);"
    write_book(
        tmp_path,
        error=format_cell("import math; 1 / 0"),
        warning=format_cell("import warnings; warnings.warn('careful')"),
        bare=format_cell("x = 1 / 3") + "{eval}`x`",
        undescribed=format_cell(plot),
    )
    report = read_build_errors(tmp_path)
    assert "book/error.md:3: The cell failed" in report and "ZeroDivisionError" in report
    assert "import math; 1 / 0" in report and "\x1b" not in report
    assert "book/warning.md:3: The cell gave a warning" in report
    assert "`x` is a bare float" in report
    assert "book/undescribed.md:3: The figure has no alt text" in report


def test_bad_references_bad_tex_and_files_outside_the_book_fail(tmp_path):
    (tmp_path / "solutions").mkdir()
    (tmp_path / "solutions/key.py").write_text("answer = 42")
    write_book(tmp_path, page=r"{ref}`nowhere` $\frak{1$ {download}`../solutions/key.py`")
    report = read_build_errors(tmp_path)
    assert "undefined label: 'nowhere'" in report
    assert "Bad TeX" in report
    assert "download file not readable: solutions/key.py" in report


def test_broken_links_in_raw_html_fail(tmp_path):
    write_book(tmp_path, page='<a href="gone.html">a</a> <a href="index.html#gone">b</a>')
    report = read_build_errors(tmp_path)
    assert "book/page.md: the link to gone.html leads nowhere" in report
    assert "index.html#gone" in report


def test_a_directory_without_a_book_is_refused(tmp_path):
    assert "has no _config.yml" in read_build_errors(tmp_path)
    assert list(tmp_path.iterdir()) == []


def test_a_rebuild_redoes_what_changed_and_no_more(tmp_path):
    token = format_cell("import uuid; print(uuid.uuid4())")
    number = format_cell("x = -2 / 3") + 'It is {eval}`f"{x:.2f}"`, or $x = {eval}`f"{x:.1f}"`$.'
    write_book(tmp_path, steady=token, edited=number, dropped="Soon gone.")
    site = build_site(tmp_path)
    assert r"It is −0.67, or \(x = −0.7\)." in read_article(site, "book/edited").get_text()
    assert read_article(site, "book/edited").select_one(".unbroken").get_text() == r"\(x = −0.7\)."
    printed = read_article(site, "book/steady").select_one(".output").get_text()
    modified_time = (site / "book/index.html").stat().st_mtime_ns

    assert (build_site(tmp_path) / "book/index.html").stat().st_mtime_ns == modified_time

    (tmp_path / "book/dropped.md").unlink()
    write_book(tmp_path, steady=token, edited=number.replace("-2", "1"))
    write_assignment(tmp_path / "assignments/hw6-ridge", "# Ridge regression\n\nShrink it.")
    write_assignment(tmp_path / "assignments/midterm", "# The midterm")
    build_site(tmp_path)
    assert "It is 0.33" in read_article(site, "book/edited").get_text()
    assert read_article(site, "book/steady").select_one(".output").get_text() == printed
    assert not (site / "book/dropped.html").exists()
    assert "Shrink it." in read_article(site, "book/index").select_one("#hw6-ridge").get_text()
    assert [path.name for path in site.glob("downloads/*.zip")] == ["hw6-ridge.zip"]


def test_an_incremental_build_updates_dependent_pages_and_repeats_its_errors(tmp_path):
    counter = tmp_path / "executions"
    cell = format_cell(f"_ = open({str(counter)!r}, 'a').write('x'); slope = 7")
    source = cell + "\n(target)=\n## Target\n\n:::{formulas}\nSlope: b_1\n:::"
    others = {"citing": "{numref}`target`\n\n```{formula-sheet}\n```", "unrelated": "Text."}

    def rebuild_site(text):
        write_book(tmp_path, {"edited": "## Slide\n\n{eval}`slope * 2`"}, edited=text, **others)
        return build_site(tmp_path)

    site = rebuild_site(source)
    assert "Section 1.1" in read_article(site, "book/citing").get_text()
    assert read_article(site, "book/slides/edited").p.get_text() == "14"
    unrelated = tmp_path / "_build/.book/sphinx/html/book/unrelated.html"
    modified_time = unrelated.stat().st_mtime_ns

    source = source.replace("(target)=", "## Earlier\n\n(target)=").replace("b_1", "b_2")
    rebuild_site(source)
    citing = read_article(site, "book/citing").get_text()
    assert "Section 1.2" in citing and "b_2" in citing
    assert (unrelated.stat().st_mtime_ns, counter.read_text()) == (modified_time, "x")

    for _ in range(2):
        with pytest.raises(CourseError, match="Bad TeX"):
            rebuild_site(source + "\n\n$\\frak{1$")
    with pytest.raises(CourseError, match="undefined label: 'target'"):
        rebuild_site(source.replace("(target)=", ""))
    rebuild_site(source.replace("slope = 7", "slope = 8"))
    assert read_article(site, "book/slides/edited").p.get_text() == "16"


def test_a_malformed_quiz_or_formula_is_named(tmp_path):
    write_book(
        tmp_path,
        unexplained=":::{quiz}\nWhy?\n- [x] Yes\n- [ ] No\n:::",
        unanswered=":::{quiz}\nWhy?\n- [ ] Yes\n  > a\n- [ ] No\n  > b\n:::",
        unnamed=":::{formulas}\nx^2\n:::",
    )
    report = read_build_errors(tmp_path)
    for expected in ("'No' needs a `> reason`", "one `- [x]` option", "`Name: TeX`"):
        assert expected in report


def test_the_server_rebuilds_and_reloads_on_save(tmp_path, page):
    write_book(tmp_path, edited="Before.")
    site, stop, reports = build_site(tmp_path), Event(), Queue()
    with create_server(site) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        watcher = Thread(target=rebuild_on_change, args=(tmp_path, site, server, reports.put, stop))
        watcher.start()
        try:
            page.goto(f"http://127.0.0.1:{server.server_port}/book/edited.html")
            (tmp_path / "book/edited.md").write_text("# Edited\n\n{ref}`nowhere`")
            assert "undefined label" in reports.get(timeout=120)
            (tmp_path / "book/edited.md").write_text("# Edited\n\nAfter.")
            expect(page.locator("article")).to_contain_text("After.", timeout=120_000)
        finally:
            stop.set()
            watcher.join()
            server.shutdown()


def test_a_preview_reports_on_one_page_and_its_deck(tmp_path):
    wide = r"\frac{" + "+".join("x" * 40) + "}{2}"
    write_book(
        tmp_path,
        {"checked": "## Crowded\n\n" + "- item\n" * 30},
        checked=f"{{numref}}`elsewhere` {{ref}}`nowhere`\n\n$$\n{wide}\n$$",
        other="(elsewhere)=\n## Elsewhere\n\n" + format_cell("1 / 0"),
    )
    command = [sys.executable, "-m", "hatmatrix", "book", "--page", "book/checked.md"]
    completed = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    *paths, reference, formula, slide = completed.stdout.splitlines()
    assert completed.returncode == 1
    assert "undefined label: 'nowhere'" in reference and wide in formula and "Crowded" in slide
    assert all((tmp_path / path).is_file() for path in paths)
    assert {"phone-1.png", "desktop-1.png", "slides-1.png"} <= {Path(path).name for path in paths}
