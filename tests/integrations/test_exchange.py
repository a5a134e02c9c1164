"""From `nbgrader release_assignment` to `fetch_feedback`, with stock nbgrader's exchange."""

import shutil

import pytest
from tests import course_builder
from tests.lms.downloads import build_notebook, map_notebooks

from hatmatrix.submissions.extraction import extract_files


@pytest.mark.slow
def test_exchange_round_trip(root, tmp_path):
    exchange, home = tmp_path / "exchange", tmp_path / "home"
    settings = (
        f"c.CourseDirectory.course_id = 'stat'\nc.Exchange.root = {str(exchange)!r}\n"
        f"c.Exchange.cache = {str(tmp_path / 'cache')!r}\n"
    )
    course_builder.append_config(root, settings)
    exchange.mkdir()
    home.mkdir()
    (home / "nbgrader_config.py").write_text(f"c = get_config()\n{settings}")

    def submit_and_fetch(notebook, file_name):
        course_builder.write_file(home / "hw" / file_name, notebook)
        course_builder.run_nbgrader(home, "submit", "hw", "--student", "ada")
        course_builder.run_nbgrader(root, "collect", "hw", "--update")
        points = float(course_builder.run_grade(root)["ada"]["auto_points"])
        course_builder.run_nbgrader(root, "release_feedback", "hw")
        course_builder.run_nbgrader(home, "fetch_feedback", "hw")
        page = max((home / "hw/feedback").iterdir()) / file_name.replace(".ipynb", ".html")
        assert page.read_bytes() == (root / "feedback/ada/hw/hw.html").read_bytes()
        return points

    course_builder.run_nbgrader(root, "release_assignment", "hw")
    shutil.copytree(exchange / "stat/outbound/hw", home / "hw")
    assert sorted(path.name for path in (home / "hw").iterdir()) == ["checks.json", "hw.ipynb"]
    course_builder.submit_work(root, "bo", b"added by hand, so without a secret")
    assert (
        submit_and_fetch(
            course_builder.build_solved(root, largest_answer="largest = 3"), "hw.ipynb"
        )
        == 3
    )

    (home / "hw/hw.ipynb").unlink()
    course_builder.write_file(home / "hw/.attempts/ledger.json", b"not a ledger")
    assert submit_and_fetch(course_builder.build_solved(root), "final.ipynb") == 7

    published = [
        *(exchange / "stat/feedback").iterdir(),
        *(exchange / "stat/outbound/hw").iterdir(),
    ]
    assert {path.suffix for path in published} == {".html", ".ipynb", ".json"}
    for path in published:
        assert not any(text in path.read_text() for text in ("RUBRIC", "MODEL ANSWER", "Key()"))


def test_nested_files_do_not_replace_the_exchange_files():
    own = {"timestamp.txt": b"late", "submission_secret.txt": b"secret"}
    nested = {"old/hw1.ipynb": build_notebook("a")} | {f"old/{name}": b"stale" for name in own}
    assert own.items() <= extract_files(nested | own, map_notebooks)[0].items()
