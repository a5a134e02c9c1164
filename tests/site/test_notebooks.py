"""Each chapter's download, as a student gets it."""

import re
import sys
from importlib.metadata import packages_distributions

import nbformat
import pytest
from packaging.utils import canonicalize_name
from tests.installs import list_base_distributions
from tests.site.outline import CHAPTERS, PAGES, read_article, read_source

from hatmatrix.errors import CourseError
from hatmatrix.site import kernel

pytestmark = pytest.mark.slow

WITH_CODE = [name for name in PAGES if "{code-cell}" in read_source(name)]

HIDE_MODULES = """
import sys
from importlib.machinery import PathFinder

class BaseInstall(PathFinder):
    @classmethod
    def find_spec(cls, name, path=None, target=None):
        return None if name in {absent} else super().find_spec(name, path, target)

sys.meta_path[sys.meta_path.index(PathFinder)] = BaseInstall
for name in {absent}:
    sys.modules.pop(name, None)
"""


@pytest.fixture(scope="module")
def students_kernel():
    """A kernel that can import only what the command in Getting started installs."""
    base = {canonicalize_name(found.name) for found in list_base_distributions("statsmodels")}
    absent = [
        module
        for module, owners in packages_distributions().items()
        if base.isdisjoint(map(canonicalize_name, owners)) and module not in sys.stdlib_module_names
    ]
    assert {"seaborn", "nbgrader", "sphinx"} <= set(absent)
    with kernel.start_kernel() as page_kernel:
        page_kernel.run_cell(HIDE_MODULES.format(absent=absent))
        with pytest.raises(CourseError, match="No module named 'seaborn'"):
            page_kernel.run_cell("import seaborn")
        yield page_kernel


def get_displayed_text(outputs):
    """Return what a cell prints, and the tables that it displays."""
    return "".join(o.get("text") or o.get("data", {}).get("text/html", "") for o in outputs)


@pytest.mark.parametrize("name", WITH_CODE)
def test_a_notebook_runs_on_the_base_install(site, name, students_kernel, tmp_path):
    notebook = nbformat.read(site / f"{name}.ipynb", as_version=4)
    nbformat.validate(notebook)
    students_kernel.start_page(tmp_path)
    students_kernel.run_cell("%config InlineBackend.figure_formats = []  # The build drew them.")
    students_kernel.run_cell("import pandas; pandas.reset_option('display.float_format')")
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert code
    for cell in code:
        assert get_displayed_text(students_kernel.run_cell(cell.source)) == get_displayed_text(
            cell.outputs
        )


@pytest.mark.parametrize("name", CHAPTERS)
def test_a_notebook_is_plain_markdown_with_all_of_the_page(site, name):
    page = read_article(site, name)
    assert page.select_one("a[download]")["href"] == f"{name.rpartition('/')[2]}.ipynb"
    cells = nbformat.read(site / f"{name}.ipynb", as_version=4).cells
    prose = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    myst = (
        r"\{(?:eval|ref|numref|term|eq)\}`|```\{|:::|^\([\w-]+\)=|\]\((?!http|attachment:)\S+html"
    )
    assert re.findall(myst, prose, re.MULTILINE) == []
    assert prose.count("<details>") == len(page.select(".solution, .quiz"))
    assert prose.count("This is a still picture.") == len(page.select(".movable"))
    assert prose.count("$$") == 2 * len(page.select("div.math"))

    outputs = [output for cell in cells for output in cell.get("outputs", [])]
    drawn = sum("image/png" in output.get("data", {}) for output in outputs)
    attached = sum(len(cell.get("attachments", {})) for cell in cells)
    assert drawn + attached == len(page.select("img"))
