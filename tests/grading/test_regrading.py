"""The same command again: what it skips, what it redoes, and what it never loses."""

import sqlite3
import subprocess
import sys
import time

import psutil
import pytest
from tests import course_builder
from tests.course_builder import build_solved, submit_work

from hatmatrix.course.layout import Course
from hatmatrix.notebook.cells import parse_notebook

TRACED = "import uuid; print(uuid.uuid4())\nlargest = 6.5"


def read_run_id(root):
    book = parse_notebook((root / "autograded/ada/hw/hw.ipynb").read_bytes())
    return course_builder.find_cell(book, "largest_answer")["outputs"][0]["text"]


def edit_source(root, file, old, new):
    path = root / "solutions" / file
    path.write_text(path.read_text().replace(old, new))


def change_key(root, old, new):
    edit_source(root, "hw/key.py", old, new)


def change_source(root, change):
    path = root / "solutions/hw/hw.ipynb"
    book = parse_notebook(path.read_bytes())
    change(book)
    course_builder.write_file(path, book)


def correct_largest(root):
    change_key(root, "6.5", "7.5")
    edit_source(root, "hw/hw.ipynb", "ordered[-1]", "ordered[-1] + 1")


def read_manual_score(root, name):
    with Course.load(root).open_gradebook() as gradebook:
        return gradebook.find_grade(name, "hw", "hw", "ada").manual_score


@pytest.fixture
def marked(root):
    submit_work(root, "ada", build_solved(root, largest_answer=TRACED))
    assert course_builder.run_grade(root)["ada"]["status"] == "needs_marking"
    course_builder.enter_mark(root, "ada", "why", 1.5, "Say which value.")
    return root


def regrade_student(root, *arguments):
    row = course_builder.run_grade(root, "hw", *arguments)["ada"]
    return row["status"], float(row["total"]) if row["total"] else None, row["notes"]


def test_nothing_is_run_again_unless_it_is_asked_for(marked, capsys):
    first = read_run_id(marked)
    assert regrade_student(marked) == ("graded", 8.5, "")
    assert read_run_id(marked) == first and "1 unchanged" in capsys.readouterr().out
    assert regrade_student(marked, "--force") == ("graded", 8.5, "")
    assert read_run_id(marked) != first


def test_a_changed_key_rescores_the_stored_answers(marked):
    first = read_run_id(marked)
    correct_largest(marked)
    assert regrade_student(marked) == ("graded", 4.5, "")
    assert read_run_id(marked) == first


def test_a_change_to_the_key_alone_needs_no_second_run(root):
    submit_work(root, "ada", build_solved(root, total_answer="total = 10", largest_answer=TRACED))
    assert float(course_builder.run_grade(root)["ada"]["auto_points"]) == 6
    first = read_run_id(root)
    change_key(root, ", follows=lambda total: total / 4", "")
    assert float(course_builder.run_grade(root)["ada"]["auto_points"]) == 4
    assert read_run_id(root) == first


def test_a_new_attempt_keeps_the_mark_of_an_unchanged_answer(marked):
    submit_work(marked, "ada", build_solved(marked, largest_answer="largest = 1.5"))
    assert regrade_student(marked) == ("graded", 4.5, "")
    assert "Say which value." in (marked / "feedback/ada/hw/hw.html").read_text()


@pytest.mark.parametrize("new_mark", [1.5, 2])
def test_a_changed_answer_waits_with_its_old_mark_until_it_is_marked_again(marked, new_mark):
    submit_work(marked, "ada", build_solved(marked, why="The value 6.5 pulls it up."))
    for arguments in [(), (), ("--force",)]:
        status, total, notes = regrade_student(marked, *arguments)
        assert (status, total, read_manual_score(marked, "why")) == ("needs_marking", None, 1.5)
        assert "why: the answer has changed since it was given 1.5 by hand" in notes
    course_builder.enter_mark(marked, "ada", "why", new_mark)
    assert regrade_student(marked, "--force") == ("graded", 7 + new_mark, "")


def test_a_changed_score_under_an_override_waits(marked):
    course_builder.enter_mark(marked, "ada", "largest", 3)
    assert regrade_student(marked, "--force")[:2] == ("graded", 7.5)
    correct_largest(marked)
    status, _, notes = regrade_student(marked)
    assert status == "needs_marking"
    assert "changed from 4 to 0 since it was given 3 by hand" in notes


def test_an_unreadable_attempt_is_held_and_loses_no_mark(marked):
    submit_work(marked, "ada", b"")
    assert regrade_student(marked)[:2] == ("held", None)
    submit_work(marked, "ada", build_solved(marked))
    assert regrade_student(marked) == ("graded", 8.5, "")


def add_question(book):
    book["cells"] += [
        course_builder.create_prompt("Find the least of the values, and call it `least`."),
        course_builder.create_answer_cell("least_answer", "least = min(values)"),
        course_builder.create_test_cell("least", 'hm.check("least")', 1),
    ]


@pytest.mark.parametrize("stamped", [True, False])
def test_a_question_added_later_is_no_silent_zero(marked, stamped):
    older = build_solved(marked)
    submit_work(marked, "ada", older if stamped else older | {"metadata": {}})
    change_source(marked, add_question)
    change_key(marked, "key.written", 'key.number("least", 1, "1.1")\nkey.written')
    assert course_builder.run_hatmatrix(marked, "grade", "hw") == 1  # not before it is released
    assert course_builder.run_hatmatrix(marked, "release", "hw") == 0
    submit_work(marked, "bo", build_solved(marked, least_answer="least = 2", why=""))
    rows = course_builder.run_grade(marked)
    assert (rows["bo"]["status"], float(rows["bo"]["total"])) == ("graded", 7)
    assert (rows["ada"]["status"], float(rows["ada"]["max_points"])) == ("needs_marking", 10)
    assert "least: this question was added or reworded" in rows["ada"]["notes"]
    course_builder.enter_mark(marked, "ada", "least", 1)
    assert regrade_student(marked)[:2] == ("graded", 9.5)


def test_a_reworded_question_waits_only_where_it_lost_points(marked):
    def reword(book):
        book["cells"][2]["source"] = "Add the values up. Call the sum `total`."
        book["cells"][course_builder.find_cell_index(book, "largest_answer") - 1]["source"] = (
            "Call the least `largest`."
        )
        course_builder.find_cell(book, "largest_answer")["source"] = "largest = min(values)"

    change_source(marked, reword)
    change_key(marked, "6.5", "1")
    assert course_builder.run_hatmatrix(marked, "release", "hw") == 0
    status, _, notes = regrade_student(marked)
    assert status == "needs_marking"
    assert "largest: this question was added or reworded" in notes and "total:" not in notes


def test_a_removed_question_keeps_its_marks_for_when_it_returns(marked):
    source, key = (marked / "solutions/hw" / name for name in ("hw.ipynb", "key.py"))
    originals = {path: path.read_bytes() for path in (source, key)}
    change_source(marked, lambda book: book.update(cells=book["cells"][:-2]))
    change_key(marked, "key.written", "# key.written")
    assert course_builder.run_hatmatrix(marked, "release", "hw") == 0
    status, total, notes = regrade_student(marked)
    assert (status, total) == ("graded", 7)
    assert "manual score 1.5" in notes and "Say which value." in notes
    for path, data in originals.items():
        path.write_bytes(data)
    assert course_builder.run_hatmatrix(marked, "release", "hw") == 0
    assert regrade_student(marked) == ("graded", 8.5, "")
    assert "Say which value." in (marked / "feedback/ada/hw/hw.html").read_text()


def test_a_changed_hidden_test_applies_at_once_if_the_solution_passes_it(root, capsys):
    book = build_solved(root, "plain", "one", square="def square(x):\n    return int(x * x)")
    submit_work(root, "ada", book, "plain", "one.ipynb")
    row = course_builder.run_grade(root, "plain")["ada"]
    assert float(row["total"]) == 3 and "two.ipynb was not handed in" in row["notes"]

    edit_source(root, "plain/one.ipynb", "square(-7) == 49", "square(1.5) == 2.52")
    assert course_builder.run_hatmatrix(root, "grade", "plain") == 1
    assert "The solution earns 0 of 1 in square_test" in capsys.readouterr().err
    edit_source(root, "plain/one.ipynb", "2.52", "2.25")
    assert float(course_builder.run_grade(root, "plain")["ada"]["total"]) == 2


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("Key()\n", "Key(\n", "key.py"),
        ("6.5", "5.6", "largest the solution gives 6.5 and the key expects 5.6"),
    ],
)
def test_a_broken_key_stops_the_run_and_costs_no_mark(marked, capsys, right, wrong, message):
    change_key(marked, right, wrong)
    assert course_builder.run_hatmatrix(marked, "grade", "hw") == 1
    assert message in capsys.readouterr().err
    change_key(marked, wrong, right)
    assert regrade_student(marked) == ("graded", 8.5, "")


def test_a_missing_key_awards_nothing(marked, capsys):
    (marked / "solutions/hw/key.py").unlink()
    assert course_builder.run_hatmatrix(marked, "grade", "hw") == 1
    assert "has no question of that name" in capsys.readouterr().err


def test_a_killed_run_is_finished_by_the_next_and_a_second_is_refused(marked, capsys):
    slow = "import time; time.sleep(0.5)\nlargest = 6.5"
    for number in range(8):
        submit_work(marked, f"s{number}", build_solved(marked, largest_answer=slow, why=""))
    command = [sys.executable, "-m", "hatmatrix", "grade", "hw", "--jobs", "2"]
    first = psutil.Popen(command, cwd=marked, stdout=subprocess.DEVNULL)
    while not (marked / "autograded/s1").exists():
        assert first.poll() is None
        time.sleep(0.02)
    assert course_builder.run_hatmatrix(marked, "grade", "hw") == 1
    assert "Another run" in capsys.readouterr().err
    children = first.children(recursive=True)
    first.kill()
    first.wait()
    _, alive = psutil.wait_procs(children, timeout=10)
    assert children and all(child.status() == psutil.STATUS_ZOMBIE for child in alive)

    database = sqlite3.connect(marked / "gradebook.db")
    assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    database.close()
    assert course_builder.run_hatmatrix(marked, "feedback", "hw") == 0
    assert course_builder.read_grades(marked)["s7"]["status"] == "held"
    totals = {
        student: float(row["total"]) for student, row in course_builder.run_grade(marked).items()
    }
    assert totals == {"ada": 8.5} | {f"s{number}": 7 for number in range(8)}


def test_without_the_sandbox_the_solution_is_not_confined_either(root):
    edit_source(
        root, "hw/hw.ipynb", "list(values)", f"open('{root}/nbgrader_config.py') and values"
    )
    submit_work(root, "ada", build_solved(root))
    assert float(course_builder.run_grade(root, "hw", "--no-sandbox")["ada"]["auto_points"]) == 7


def test_the_fingerprint_covers_the_data_sets(tmp_path, monkeypatch):
    from hatmatrix import packaged

    monkeypatch.setattr(packaged, "PACKAGE", tmp_path)
    path = course_builder.write_file(tmp_path / "datasets/birds.csv", b"x\n1\n")
    before = packaged.compute_software_digest.__wrapped__()
    path.write_bytes(b"x\n2\n")
    assert packaged.compute_software_digest.__wrapped__() != before
