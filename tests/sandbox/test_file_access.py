"""A traced job reports the files that each cell reads and writes."""

import pytest

from hatmatrix.sandbox.execution import execute_job
from hatmatrix.sandbox.job import CellRequest, Job
from hatmatrix.sandbox.launcher import find_confinement_obstacle

pytestmark = pytest.mark.slow

ACCESSES = {
    "import os; os.listdir('data')": ([], []),
    "open('data/a.csv').read()": (["data/a.csv"], []),
    "import units": (["units.py"], []),
    "!cat b.csv": (["b.csv"], []),
    "open('stale.csv', 'w').write('new')": ([], ["stale.csv"]),
    "open('stale.csv').read()": ([], []),
    "open('new.txt', 'w').close(); open('new.txt').read()": ([], ["new.txt"]),
}


def test_each_cell_reports_its_accesses():
    files = dict.fromkeys(["data/a.csv", "b.csv", "units.py", "stale.csv", "unused.csv"], b"1")
    cells = [CellRequest(code) for code in ACCESSES]
    (results,) = execute_job(
        Job([cells], files, confined=not find_confinement_obstacle(), trace_files=True)
    )
    assert [(r.read_paths, r.written_paths) for r in results] == list(ACCESSES.values())
