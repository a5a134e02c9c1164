"""What a tired instructor does by mistake must leak nothing, and cost nobody a mark."""

import shutil

import pytest
from tests import course_builder

from hatmatrix.notebook.cells import parse_notebook

CANVAS = 'Student,ID,Section,hw (7)\nPoints Possible,,,9\n"Quill, Ada",101,A,\n"Reed, Bo",102,A,\n'


@pytest.fixture(scope="module")
def marked_course(released_course, tmp_path_factory):
    root = shutil.copytree(released_course, tmp_path_factory.mktemp("marked") / "course")
    course_builder.submit_work(root, "101", course_builder.build_solved(root))
    course_builder.submit_work(root, "102", b"")
    course_builder.run_grade(root)
    course_builder.enter_mark(root, "101", "why", 2)
    (root / "canvas.csv").write_text(CANVAS)
    return root


@pytest.fixture
def root(marked_course, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(marked_course, tmp_path / "course"))
    return tmp_path / "course"


@pytest.fixture
def refused(root, capsys):
    def run_command(command):
        assert course_builder.run_hatmatrix(root, *command.split()) == 1
        return capsys.readouterr().err

    return run_command


def test_files_that_no_cell_names_reach_neither_students_nor_kernels(root, capsys):
    for name in ("hw.html", "old_key.py", "gradebook.csv", "submissions.zip", "old/hw.py"):
        course_builder.write_file(root / "solutions/hw" / name, course_builder.KEY.encode())
    assert course_builder.run_hatmatrix(root, "release", "hw") == 0
    assert "Left out, as no cell names them: gradebook.csv, hw.html" in capsys.readouterr().out
    assert {path.name for path in root.glob("assignments/hw/*")} == {"checks.json", "hw.ipynb"}
    course_builder.run_grade(root, "hw", "--force")
    assert [path.name for path in root.glob("autograded/101/hw/*")] == ["hw.ipynb"]


def test_a_file_that_only_a_hidden_test_names_is_not_handed_out(root):
    path = root / "solutions/plain/one.ipynb"
    path.write_text(path.read_text().replace("== 49", "== int(open('expected.txt').read())"))
    (root / "solutions/plain/expected.txt").write_text("49")
    assert (
        course_builder.run_hatmatrix(root, "release", "plain") == 0
    )  # so the solution passed that test
    assert [path.name for path in root.glob("assignments/plain/*.txt")] == ["numbers.txt"]


def test_nbgraders_own_commands_pass_no_stray_file_on(root):
    (root / "solutions/hw/old_key.py").write_text(course_builder.KEY)
    course_builder.run_nbgrader(root, "generate_assignment", "hw", "--force")
    assert {path.name for path in root.glob("assignments/hw/*")} == {"checks.json", "hw.ipynb"}
    course_builder.run_nbgrader(root, "autograde", "hw", "--force", "--student", "101")
    assert [path.name for path in root.glob("autograded/101/hw/*")] == ["hw.ipynb"]
    # As if a hidden test had named it when the work was first graded.
    shutil.copy(root / "solutions/hw/old_key.py", root / "autograded/101/hw")
    course_builder.run_nbgrader(root, "generate_feedback", "hw", "--force", "--student", "101")
    assert [path.name for path in root.glob("feedback/101/hw/*")] == ["hw.html"]


def test_autograde_keeps_a_misnamed_notebooks_changed_answer_waiting(root):
    (root / "submitted/101/hw/hw.ipynb").unlink()
    course_builder.submit_work(
        root, "101", course_builder.build_solved(root, why="No idea."), name="hw (1).ipynb"
    )
    for time, options in [("2027-01-01 10:00:00", ["--force"]), ("2027-01-02 10:00:00", [])]:
        (root / "submitted/101/hw/timestamp.txt").write_text(time)
        course_builder.run_nbgrader(root, "autograde", "hw", "--student", "101", *options)
        assert (root / "autograded/101/hw/timestamp.txt").read_text() == time
    row = course_builder.run_grade(root)["101"]
    assert row["status"] == "needs_marking" and "since it was given 2 by hand" in row["notes"]


def test_a_named_file_with_a_solution_in_it(root, refused):
    (root / "solutions/plain/numbers.txt").write_text("### BEGIN SOLUTION")
    assert "numbers.txt holds a solution" in refused("release plain")


@pytest.mark.parametrize("name", ["hw-Copy1", "last year", "Untitled"])
def test_a_second_copy_of_the_source(root, refused, name):
    shutil.copy(root / "solutions/hw/hw.ipynb", root / f"solutions/hw/{name}.ipynb")
    assert "move it out" in refused("release hw") and "move it out" in refused("grade hw")


def test_rewording_a_question_without_releasing_it(root, refused):
    path = root / "solutions/hw/hw.ipynb"
    book = parse_notebook(path.read_bytes())
    book["cells"][2]["source"] = "Multiply the values, and call the result `total`."
    course_builder.write_file(path, book)
    (root / "solutions/hw/key.py").write_text(course_builder.KEY + "# For the product.")
    assert "Run `hatmatrix release hw` first" in refused("grade hw")


@pytest.mark.parametrize("file", ["solutions/hw/key.py", "submitted/101/hw/hw.ipynb"])
def test_exporting_before_regrading(root, refused, file):
    (root / file).write_text((root / file).read_text() + "\n")
    assert "Run `hatmatrix grade hw` first" in refused("export hw canvas.csv -o filled.csv")
    course_builder.run_grade(root)
    assert course_builder.run_hatmatrix(root, "export", "hw", "canvas.csv", "-o", "filled.csv") == 0
    assert "101,A,9.00" in (root / "filled.csv").read_text()


def test_exporting_over_the_database(root, refused):
    before = (root / "gradebook.db").read_bytes()
    assert "Give another name" in refused("export hw canvas.csv -o gradebook.db")
    assert (root / "gradebook.db").read_bytes() == before


def test_another_assignments_download_with_one_stray_of_ours(root, refused):
    for student in ("101", "102", "103"):
        course_builder.write_file(
            root / f"download/{student}.ipynb", course_builder.build_solved(root, "plain", "one")
        )
    course_builder.write_file(root / "download/104.ipynb", course_builder.build_solved(root))
    assert "another assignment" in refused("grade hw download")
    assert course_builder.run_grade(root)["101"]["total"] == "9.0"


def test_a_deleted_directory_is_left_out_and_its_marks_return_with_it(root, capsys):
    shutil.move(root / "submitted/101", root / "aside")
    assert list(course_builder.run_grade(root)) == ["102"]
    assert "No longer in submitted/, so left out: 101" in capsys.readouterr().out
    shutil.move(root / "aside", root / "submitted/101")
    assert course_builder.run_grade(root)["101"]["total"] == "9.0"


def test_a_lost_gradebook_is_pointed_out(root, capsys):
    (root / "gradebook.db").unlink()
    course_builder.run_grade(root)
    assert "restore gradebook.db from a backup" in capsys.readouterr().out


def test_a_total_above_the_points_on_offer_is_not_used(root):
    (root / "decisions.csv").write_text("assignment,student,total\nhw,102,65\n")
    row = course_builder.run_grade(root)["102"]
    assert (row["status"], row["total"]) == ("held", "") and "too high" in row["notes"]


def test_published_answers_stay_published_through_an_export(root):
    assert course_builder.run_hatmatrix(root, "feedback", "hw", "--publish-answers") == 0
    assert course_builder.run_hatmatrix(root, "export", "hw", "canvas.csv", "-o", "filled.csv") == 0
    assert "Expected" in (root / "feedback/101/hw/hw.html").read_text()
    course_builder.run_grade(root)
    assert "Expected" not in (root / "feedback/101/hw/hw.html").read_text()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("c.Limit.cpu_seconds = 9", "Did you mean c.Limits?"),
        ("c.Lateness.due['hw'] = '2027-01-31'", "line 4: c.Lateness.due['hw']"),
    ],
)
def test_a_slip_in_the_settings(root, refused, line, message):
    course_builder.append_config(root, line)
    assert message in refused("grade hw")


def test_the_arguments_swapped(refused):
    assert "ID first" in refused("grade submissions.zip hw")
