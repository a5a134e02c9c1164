"""The demo's grading run. test_packages.py runs it with the book."""

import csv
import re

from tests import course_builder

SHOWN = "hw3-mtcars"


def test_the_demo_grades_marks_and_exports(tmp_path, capsys, monkeypatch):
    root = course_builder.copy_project(tmp_path)
    monkeypatch.chdir(root)
    assert course_builder.run_hatmatrix(root, "demo") == 0
    message = capsys.readouterr().out
    demo = root / "_build/demo"

    for id in (directory.parent.name for directory in root.glob("solutions/*/*.ipynb")):
        assert re.search(rf"^{id} .* held$", message, re.MULTILINE)
        ada, bo, cy, di, eli, fay, *classmates = course_builder.read_grades(demo, id).values()
        most = float(ada["max_points"])
        assert float(ada["total"]) == most > float(bo["total"]) > float(cy["total"]) == 0
        assert (di["status"], di["auto_points"]) == ("needs_marking", ada["auto_points"])
        assert float(eli["total"]) == round(0.8 * most, 6)
        assert [row["status"] for row in classmates] == ["needs_marking"] * 5 * (id == SHOWN)
        assert (fay["status"], fay["total"]) == ("held", "")

    with (demo / "canvas-filled.csv").open(encoding="utf-8-sig") as file:
        header, _, *rows = csv.reader(file)
    column = next(n for n, title in enumerate(header) if title.startswith(SHOWN))
    marks = {row[1]: float(row[column]) for row in rows if row[column]}
    assert list(marks) == ["101", "102", "103", "105"]  # 104 is unmarked and 106 is held
    assert (marks["101"], marks["103"], marks["105"]) == (100, 0, 80)

    to_open = re.findall(r"_build\S+", message)
    assert len(to_open) == 4 and all((root / path).exists() for path in to_open)
    assert not (root / "gradebook.db").exists() and not (root / "submitted").exists()
