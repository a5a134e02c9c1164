"""Courses and made-up classes for the benchmarks."""

import json
import random
import shutil
import zipfile

from tests import course_builder

import hatmatrix as hm
from hatmatrix.notebook.cells import is_answer, is_code

STOCK = """
c = get_config()
c.CourseDirectory.source_directory = "solutions"
c.CourseDirectory.release_directory = "assignments"
"""
SETUP = """import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy import stats

birds = pd.read_csv("birds.csv")
x, y = birds["WingLength"], birds["Weight"]
birds.head()"""
SCATTER = """fig, ax = plt.subplots()
ax.scatter(x, y)
ax.plot(x, intercept + slope * x)
ax.set(xlabel="Wing length (mm)", ylabel="Weight (g)");"""
HISTOGRAM = """fig, ax = plt.subplots()
ax.hist(residuals, bins=15)
ax.set(xlabel="Residual (g)");"""
QUESTIONS = [  # the answer, and its test
    ("summary = birds.describe()\nsummary", "assert summary.loc['count', 'Weight'] == 116"),
    ("slope = x.cov(y) / x.var()", "assert np.isclose(slope, np.polyfit(x, y, 1)[0])"),
    ("intercept = y.mean() - slope * x.mean()", "assert abs(intercept - 1.3655) < 1e-3"),
    (SCATTER, "assert len(ax.lines) == len(ax.collections) == 1"),
    ("residuals = y - intercept - slope * x", "assert abs(residuals.sum()) < 1e-8"),
    (HISTOGRAM, "assert len(ax.patches) == 15"),
    ("rse = np.sqrt((residuals**2).sum() / 114)", "assert abs(rse - 1.3996) < 1e-3"),
    ("se = rse / np.sqrt(((x - x.mean()) ** 2).sum())", "assert abs(se - 0.03472) < 1e-4"),
    ("p = 2 * stats.t.sf(slope / se, 114)", "assert np.isclose(p / stats.linregress(x, y)[3], 1)"),
    ("means = birds.groupby('Treatment')['Weight'].mean()\nmeans", "assert len(means) == 3"),
]
SLIP_RATE = 0.1  # the share of answers that end in an error


def write_ordinary_assignment(root):
    """`ordinary`: ten questions, two plots, pandas and scipy, plain asserts and no key."""
    cells = [
        course_builder.create_prompt("# Sparrows"),
        course_builder.create_locked_cell("setup", SETUP),
    ]
    for number, (answer, test) in enumerate(QUESTIONS, start=1):
        hidden = f"### BEGIN HIDDEN TESTS\n{test}\n### END HIDDEN TESTS"
        cells.append(
            course_builder.create_prompt(
                f"## Question {number}\n\nWork out step {number} of the fit."
            )
        )
        cells += [
            course_builder.create_answer_cell(f"answer{number}", answer),
            course_builder.create_test_cell(f"test{number}", hidden, 1),
        ]
    course_builder.write_file(
        root / "solutions/ordinary/ordinary.ipynb", course_builder.create_notebook(*cells)
    )
    hm.load("sparrows").to_csv(root / "solutions/ordinary/birds.csv", index=False)


def create_course(root, stock=False):
    """The real course's sources and `ordinary`, on hatmatrix's steps or on the stock ones."""
    shutil.copytree(course_builder.ROOT / "solutions", root / "solutions")
    for path in root.glob("solutions/*/*.md") if stock else ():  # stock nbgrader needs notebooks
        source = course_builder.read_source(root, path.stem)
        source["metadata"]["kernelspec"] = {
            "name": "python3",
            "display_name": "",
            "language": "python",
        }
        course_builder.write_file(path.with_suffix(".ipynb"), source)
        path.unlink()
    write_ordinary_assignment(root)
    (root / "nbgrader_config.py").write_text(STOCK if stock else course_builder.CONFIG)
    return root


def build_submissions(root, id, size):
    """Each student's number and notebook. No two have the same text in any answer."""
    rng = random.Random(0)
    for number in range(1000, 1000 + size):
        notebook = course_builder.build_solved(root, id)
        for cell in filter(is_answer, notebook["cells"]):
            cell["source"] = f"# Student {number}\n{cell['source']}"
            if is_code(cell) and rng.random() < SLIP_RATE:
                cell["source"] += "\nprint(resutl)"
        yield number, notebook


def submit_class(root, id, size):
    for number, notebook in build_submissions(root, id, size):
        course_builder.submit_work(root, f"s{number}", notebook, id)


def write_canvas_files(root, id, size):
    """Canvas's download of the class's work, and its gradebook."""
    download, gradebook = root / f"{id}.zip", root / f"{id}.csv"
    rows = [f"Student,ID,SIS User ID,SIS Login ID,Section,{id} (1)", "Points Possible,,,,,100"]
    with zipfile.ZipFile(download, "w", zipfile.ZIP_DEFLATED) as archive:
        for number, notebook in build_submissions(root, id, size):
            archive.writestr(f"madeup_{number}_9{number}_{id}.ipynb", json.dumps(notebook))
            rows.append(f'"Up, Made",{number},S{number},s{number},A,')
    gradebook.write_text("\n".join(rows) + "\n")
    return download, gradebook
