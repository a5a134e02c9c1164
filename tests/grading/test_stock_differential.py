"""Seeded ordinary assignments earn the same points here as under stock nbgrader."""

import os
import random
import shutil
import sysconfig
from dataclasses import dataclass

import pytest
from nbgrader.api import Gradebook
from tests import course_builder

SEED = 20270107
STOCK_CONFIG = """
c = get_config()
c.CourseDirectory.source_directory = "solutions"
c.CourseDirectory.release_directory = "assignments"
"""
POINTS = 4
SUPPORT_FILES = {
    "units.py": "def double(x):\n    return 2 * x\n",
    "toolbox/__init__.py": "from toolbox.shapes import square\n",
    "toolbox/shapes.py": "def square(x):\n    return x * x\n",
}


@dataclass(frozen=True)
class Question:
    """`@` stands for a seeded number, and `V` for the question's own variable."""

    correct: str
    wrong: str
    test: str
    wrong_points: float = 0
    given: str = ""


def hide_test(code):
    return f"### BEGIN HIDDEN TESTS\n{code}\n### END HIDDEN TESTS"


EQUALS = "assert V == @"
QUESTIONS = [
    Question("V = @;", "V = -1;", "score = 4 if V == @ else 0\nscore"),
    Question("V = @", "V = -1", "assert V == @\nlen('a long result');"),
    Question("V = @", "V = sum([@])", "assert 'su' + 'm(' not in _i"),
    Question("V = @", "V = max([@])", "assert 'ma' + 'x(' not in In[-2]"),
    Question("@", "-1", "assert _ == @"),
    Question("@", "-1", "assert Out[len(In) - 2] == @"),
    Question("V = @", "V = -1", "past = %history -n\nassert V == @"),
    Question("V = units.double(@)", "V = units.double(0)", "assert V == 2 * @", 0, "import units"),
    Question("V = toolbox.square(@)", "V = 0", "assert V == @ ** 2", 0, "import toolbox"),
    Question("import V_module\nV = V_module.x", "V = 0", EQUALS, 0, "%%writefile V_module.py\nx=@"),
    Question("%run V_script.py", "V = 0", EQUALS, 0, "%%writefile V_script.py\nV = @"),
    Question("V = !echo @", "V = !echo no", "assert V == ['@']"),
    Question("!echo @ > V.txt", "!false", "assert open('V.txt').read() == '@\\n'"),
    Question("get_ipython().run_cell_magic('bash', '--out V', 'echo @')", "V = ''", "int(V);"),
    Question("%env V=@", "%env V=no", "import os\nassert os.environ['V'] == '@'"),
    Question("%time V = @", "%time V = -1", EQUALS),
    Question("V = %timeit -o -q -n1 -r1 @", "V = None", "assert V.loops == 1"),
    Question("V = await asyncio.sleep(0, @)", "V = 0", EQUALS, 0, "import asyncio"),
    Question(
        "V = int(subprocess.check_output([sys.executable, '-c', 'print(@)']))",
        "V = subprocess.run(['sleep', '9'], timeout=0.1)",
        EQUALS,
        given="import subprocess, sys",
    ),
    Question(
        "with multiprocessing.Pool(1) as pool:\n    V = pool.apply(abs, [-@])",
        "V = -1",
        EQUALS,
        given="import multiprocessing",
    ),
    Question("V = [1, 2, 3, 4]", "V = [1]", "len(V)", 1),
    Question("V = 1.0", "V = 0.625", "4 * V", 2.5),
    Question("V = [1, 2, @]", "V = [@, 0]", hide_test("last = V.pop()\nassert last == @")),
    Question("V = @", "V = input()", EQUALS),
    Question("V = @", "V = (", EQUALS),
    Question("import getpass\nV = @ * bool(getpass.getuser())", "V = 0", EQUALS),
    Question("V = __name__", "V = 'other'", "assert V == '__main__'"),
]


def instantiate_question(question, name, number):
    fields = [question.correct, question.wrong, question.test, question.given]
    correct, wrong, test, given = (f.replace("V", name).replace("@", str(number)) for f in fields)
    return Question(correct, wrong, test, question.wrong_points, given)


def build_source(questions):
    cells = []
    for name, question in questions.items():
        cells.append(
            course_builder.create_prompt(f"Answer the question that is called {name} below.")
        )
        cells += (
            [course_builder.create_locked_cell(f"{name}_given", question.given)]
            if question.given
            else []
        )
        cells += [course_builder.create_answer_cell(f"{name}_answer", question.correct)]
        cells += [course_builder.create_test_cell(name, question.test, POINTS)]
    return course_builder.create_notebook(*cells)


def read_scores(root):
    with Gradebook(f"sqlite:///{root}/gradebook.db") as gradebook:
        return {
            (submission.student_id, grade.name): grade.auto_score
            for submission in gradebook.find_assignment("mixed").submissions
            for notebook in submission.notebooks
            for grade in notebook.grades
        }


def test_points_agree_with_stock_nbgrader(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    rng = random.Random(SEED)
    order = rng.sample(range(len(QUESTIONS)), len(QUESTIONS))
    notebooks = {
        notebook: {
            f"q{i}": instantiate_question(QUESTIONS[i], f"q{i}", rng.randint(5, 99))
            for i in indexes
        }
        for notebook, indexes in [("first", order[::2]), ("second", order[1::2])]
    }
    hatmatrix_root, stock = tmp_path / "hatmatrix_root", tmp_path / "stock"
    for notebook, questions in notebooks.items():
        course_builder.write_file(
            hatmatrix_root / f"solutions/mixed/{notebook}.ipynb", build_source(questions)
        )
    for name, code in SUPPORT_FILES.items():
        course_builder.write_file(hatmatrix_root / "solutions/mixed" / name, code.encode())
    shutil.copytree(hatmatrix_root, stock)
    (hatmatrix_root / "nbgrader_config.py").write_text(course_builder.CONFIG)
    (stock / "nbgrader_config.py").write_text(STOCK_CONFIG)
    assert course_builder.run_hatmatrix(hatmatrix_root, "release") == 0
    course_builder.run_nbgrader(stock, "generate_assignment", "mixed")

    # The two students are complementary, so every question is tried both right and wrong.
    expected = {}
    for notebook, questions in notebooks.items():
        correct_names = set(rng.sample(sorted(questions), len(questions) // 2))
        for student, names in [("ada", correct_names), ("bo", set(questions) - correct_names)]:
            answers = {
                f"{name}_answer": question.correct if name in names else question.wrong
                for name, question in questions.items()
            }
            for name, question in questions.items():
                expected[student, name] = POINTS if name in names else question.wrong_points
            for root in (hatmatrix_root, stock):
                work = course_builder.build_solved(root, "mixed", notebook, **answers)
                course_builder.submit_work(root, student, work, "mixed", f"{notebook}.ipynb")
    course_builder.run_nbgrader(stock, "autograde", "mixed")
    course_builder.run_grade(hatmatrix_root, "mixed")
    assert read_scores(stock) == pytest.approx(expected, abs=0)
    assert read_scores(hatmatrix_root) == read_scores(stock)
