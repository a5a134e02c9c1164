"""Pages share kernels, and must not notice."""

import pytest

from hatmatrix.site import kernel

pytestmark = pytest.mark.slow

SETTINGS = """
import matplotlib, numpy, pandas
print("x" in dir(), matplotlib.rcParams["axes.grid"], numpy.array([1 / 3]), pandas.Series([1 / 3]))
"""


def test_a_page_inherits_no_names_and_no_settings(tmp_path):
    with kernel.start_kernel() as page_kernel:
        page_kernel.start_page(tmp_path)
        first = "".join(output["text"] for output in page_kernel.run_cell(SETTINGS))
        page_kernel.run_cell(
            "x = 1; matplotlib.rcParams['axes.grid'] = True; numpy.set_printoptions(precision=1);"
            "pandas.set_option('display.float_format', str)"
        )
        page_kernel.start_page(tmp_path)
        assert "".join(output["text"] for output in page_kernel.run_cell(SETTINGS)) == first
