"""Which source files reach students and grading kernels."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tests import course_builder

from hatmatrix.course.assignment import Assignment
from hatmatrix.course.layout import Course
from hatmatrix.course.manifest import MANIFEST_FILE
from hatmatrix.errors import CourseError
from hatmatrix.notebook.file_references import find_references
from hatmatrix.release.workflow import release_assignment

ANSWER = course_builder.create_answer_cell("answer", "x = 1")
TEST = course_builder.create_test_cell("test", "assert x == 1", 1)


def hide(source):
    return f"### BEGIN HIDDEN TESTS\n{source}\n### END HIDDEN TESTS"


def write_course(root, cells, files):
    course_builder.write_file(root / "nbgrader_config.py", course_builder.CONFIG.encode())
    course_builder.write_file(
        root / "solutions/hw/hw.ipynb",
        course_builder.create_notebook(course_builder.create_prompt("# Homework"), *cells),
    )
    for name, content in files.items():
        data = content.encode() if isinstance(content, str) else content
        course_builder.write_file(root / "solutions/hw" / name, data)
    return root


def release_files(root):
    return set(release_assignment(Course.load(root), "hw").file_names) - {"hw.ipynb"}


def list_kernel_files(root):
    return set(Assignment(Course.load(root), "hw").support_files)


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        (course_builder.create_code_cell("pd.read_csv('./a.csv')"), "a.csv"),
        (course_builder.create_code_cell("x = # your code\nopen('a.csv')"), "a.csv"),
        (course_builder.create_code_cell("open(f'{name}.csv')"), ""),
        (course_builder.create_code_cell("glob('*.csv')  # not a.csv"), ""),
        (course_builder.create_code_cell("Path('data') / 'b.csv'"), "data/b.csv"),
        (course_builder.create_code_cell("Path('data').iterdir()"), ""),
        (course_builder.create_code_cell("!head -n 3 a.csv"), "a.csv"),
        (course_builder.create_code_cell("%%bash\nwc -l <a.csv"), "a.csv"),
        (course_builder.create_code_cell("%run answers.py"), "answers.py"),
        (
            course_builder.create_code_cell("from lab import io"),
            "a.csv lab/__init__.py lab/io.py lab/units.py",
        ),
        (course_builder.create_code_cell("# import answers"), ""),
        (
            course_builder.create_prompt("Work from your own answers, and import answers nowhere."),
            "",
        ),
        (
            course_builder.create_prompt("![](my%20plot.png) <a href='data/b.csv'>"),
            "data/b.csv my%20plot.png",
        ),
    ],
)
def test_static_references(tmp_path, cell, expected):
    contents = dict.fromkeys(["a.csv", "data/b.csv", "my plot.png", "answers.py"], "")
    contents |= {"lab/__init__.py": "", "lab/io.py": "from . import units", "lab/private.py": ""}
    contents["lab/units.py"] = "open('a.csv')"
    files = {
        name: course_builder.write_file(tmp_path / name, text.encode())
        for name, text in contents.items()
    }
    named = filter(find_references([cell], files).names_file, files)
    assert sorted(name.replace(" ", "%20") for name in named) == expected.split()


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.sampled_from(["from", "import", "answers", "answers.py", "'", "*.py", "\n"])))
def test_prose_without_a_link_names_no_file(words):
    assert not find_references([course_builder.create_prompt(" ".join(words))], {}).names_file(
        "answers.py"
    )


@pytest.fixture(scope="module")
def mixed_course(tmp_path_factory):
    solution = (
        "import os\nx = 1\nopen('coefficients.csv', 'w').write('1')\n"
        "open('model_answer.png', 'w').close()\n"
        "if not os.path.exists('cache.txt'):\n    open('cache.txt', 'w').write('1')"
    )
    cells = [
        course_builder.create_prompt(
            "Work from your own answers. Save coefficients.csv. ![](model_answer.png)"
        ),
        course_builder.create_locked_cell(
            "setup", "for name in ['a', 'b']:\n    open(f'{name}.csv').read()"
        ),
        course_builder.create_locked_cell("aids", "%run aids.ipynb\nopen('linked.txt').read()"),
        course_builder.create_answer_cell("answer", solution),
        course_builder.create_test_cell(
            "saved", "assert open('coefficients.csv').read() == open('cache.txt').read()", 1
        ),
        course_builder.create_test_cell(
            "hidden", hide("assert x == int(open(f'expected_{x}.csv').read())"), 2
        ),
        course_builder.create_test_cell("once", hide("last = queue.pop()\nassert last == 3"), 4),
        course_builder.create_code_cell("import numpy\nnumpy.float"),
    ]
    names = "a.csv b.csv marks_2026.csv answers.py coefficients.csv model_answer.png cache.txt"
    files = dict.fromkeys([*names.split(), "expected_1.csv"], "1")
    files["aids.ipynb"] = course_builder.create_notebook(
        course_builder.create_code_cell("queue = [1, 2, 3]")
    )
    files["attempt.ipynb"] = course_builder.create_notebook(
        course_builder.create_code_cell("x = 1")
    )
    root = write_course(tmp_path_factory.mktemp("mixed"), cells, files)
    (root / "solutions/hw/linked.txt").symlink_to(
        course_builder.write_file(root / "shared.txt", b"shared")
    )
    return root, release_assignment(Course.load(root), "hw")


def test_only_inputs_of_the_student_copy_are_released(mixed_course):
    root, released = mixed_course
    expected = ["a.csv", "aids.ipynb", "b.csv", "hw.ipynb", "linked.txt"]
    assert released.file_names == sorted(p.name for p in root.glob("assignments/hw/*")) == expected
    assert released.unused_files == ["answers.py", "attempt.ipynb", "marks_2026.csv"]
    assert (root / "assignments/hw/linked.txt").read_text() == "shared"
    assert list_kernel_files(root) == {*expected, "expected_1.csv"} - {"hw.ipynb"}


def test_an_error_that_no_test_needs_is_a_notice(mixed_course):
    notice = mixed_course[1].notices[0]
    assert "AttributeError" in notice and "raises-exception" in notice


def test_a_stale_output_earns_no_points(mixed_course):
    root, _ = mixed_course
    course_builder.submit_work(root, "ada", course_builder.build_solved(root))
    course_builder.submit_work(root, "bo", course_builder.build_solved(root, answer="x = 1"))
    points = {
        student: float(row["auto_points"])
        for student, row in course_builder.run_grade(root).items()
    }
    assert points == {"ada": 7, "bo": 6}


@pytest.mark.parametrize(
    ("cells", "reason"),
    [
        (
            [course_builder.create_answer_cell("answer", "x = int(open('a.csv').read())"), TEST],
            "does not name it",
        ),
        (
            [
                course_builder.create_answer_cell(
                    "answer", "def get():\n    return int(open('a.csv').read())"
                ),
                course_builder.create_test_cell("test", "assert get() == 1", 1),
            ],
            "does not name it",
        ),
        (
            [
                course_builder.create_code_cell(
                    "import glob\n[open(p).read() for p in glob.glob('*.csv')]"
                ),
                ANSWER,
                TEST,
            ],
            "a glob",
        ),
        ([course_builder.create_prompt("Hand in a.csv."), ANSWER, TEST], "mentions it"),
    ],
)
def test_an_ambiguous_file_needs_an_explicit_list(tmp_path, cells, reason):
    root = write_course(tmp_path, cells, {"a.csv": "1", "marks.csv": "1"})
    with pytest.raises(CourseError, match=rf"(?s)a\.csv: [^\n]*{reason}.*Materials.student_files"):
        release_files(root)
    assert not (root / "assignments").exists()
    course_builder.append_config(root, 'c.Materials.student_files = {"hw": ["a.*"]}')
    assert release_files(root) == list_kernel_files(root) == {"a.csv"}


def test_a_grader_file_is_not_released_even_if_named(tmp_path):
    root = write_course(
        tmp_path, [course_builder.create_code_cell("open('a.csv')"), ANSWER, TEST], {"a.csv": "1"}
    )
    course_builder.append_config(root, 'c.Materials.grader_files = {"hw": ["a.csv"]}')
    assert release_files(root) == set()
    assert list_kernel_files(root) == {"a.csv"}


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ('files = {"hw": []}', "no c.Materials.files"),
        ('student_files = ["a.csv"]', "Give a list for each assignment"),
        ('student_files = {"hw": ["b.csv"]}', "matches no file"),
    ],
)
def test_an_invalid_setting_is_refused(tmp_path, setting, message):
    root = write_course(tmp_path, [ANSWER, TEST], {"a.csv": "1"})
    course_builder.append_config(root, f"c.Materials.{setting}")
    with pytest.raises(CourseError, match=message):
        release_files(root)


def test_grading_refuses_a_stale_output_released_without_a_manifest(tmp_path, capsys):
    cells = [
        course_builder.create_answer_cell("answer", "open('out.txt', 'w').write('1')"),
        course_builder.create_test_cell("test", "assert open('out.txt').read() == '1'", 1),
    ]
    root = write_course(tmp_path, cells, {"out.txt": "1"})
    assert release_files(root) == set()
    (root / "solutions/hw" / MANIFEST_FILE).unlink()
    course_builder.write_file(root / "assignments/hw/out.txt", b"1")
    course_builder.submit_work(root, "ada", course_builder.read_blank(root))
    assert course_builder.run_hatmatrix(root, "grade", "hw") == 1
    assert "its solution writes out.txt" in capsys.readouterr().err


def test_submission_files_exclude_only_litter_and_links(tmp_path):
    course = Course.load(write_course(tmp_path, [ANSWER, TEST], {}))
    directory = course.get_submission_directory("ada", "hw")
    for name in ("key_functions.py", "feedback", ".DS_Store", "__pycache__/a.pyc"):
        course_builder.write_file(directory / name, b"")
    (directory / "link.ipynb").symlink_to(course.get_source_directory("hw") / "hw.ipynb")
    (directory / "linked").symlink_to(course.get_source_directory("hw"))
    assert list(course.list_submission_files(directory)) == ["feedback", "key_functions.py"]


def test_a_newer_schema_is_refused_by_name(tmp_path):
    cell = json.loads(json.dumps(TEST).replace('"schema_version": 3', '"schema_version": 4'))
    with pytest.raises(CourseError, check=lambda error: "schema" in str(error.details).lower()):
        release_files(write_course(tmp_path, [ANSWER, cell], {}))
