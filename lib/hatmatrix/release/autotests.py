"""Expanding `### AUTOTEST` directives with nbgrader's own preprocessor."""

import copy
import re
import shutil
import tempfile
from contextlib import chdir

import nbformat
from nbgrader.preprocessors import InstantiateTests

from hatmatrix.course.assignment import Assignment, compute_cell_digest
from hatmatrix.errors import CourseError

DIRECTIVE = re.compile(r"^\s*###.*\bAUTOTEST\b", re.MULTILINE)


def expand_autotests(assignment: Assignment) -> dict[str, str]:
    """The expanded source of each cell that has a directive, by the digest of the original."""
    expansions = {}
    for name, source in assignment.unexpanded_sources.items():
        if not any(DIRECTIVE.search(cell["source"]) for cell in source["cells"]):
            continue
        notebook = nbformat.from_dict(copy.deepcopy(source))
        notebook.metadata["kernelspec"] = {"name": "python3"}
        preprocessor = InstantiateTests(config=assignment.course.config)
        with tempfile.TemporaryDirectory() as directory, chdir(assignment.course.root):
            shutil.copytree(assignment.source_directory, directory, dirs_exist_ok=True)
            try:
                preprocessor.preprocess(notebook, {"metadata": {"path": directory}})
            except Exception as error:
                if preprocessor.kc:
                    preprocessor.kc.shutdown()
                raise CourseError(
                    f"The AUTOTEST lines of {assignment.id}/{name}.ipynb could not be expanded. "
                    f"Check autotests.yml and the solution. {type(error).__name__}: {error}"
                ) from error
        for original, expanded in zip(source["cells"], notebook.cells, strict=True):
            if DIRECTIVE.search(original["source"]):
                expansions[compute_cell_digest(name, original)] = expanded.source
    return expansions
