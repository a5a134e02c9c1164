"""What it means to agree with R."""

from pathlib import Path

import numpy as np

REFERENCE = Path(__file__).parent / "reference"
RELATIVE_TOLERANCE = 1e-8
ZERO_TOLERANCE = 1e-12  # of the largest value beside it, for a value that is zero but for rounding


def assert_agrees(actual, expected, label=""):
    """None, which is R's NA, must be NaN. No p-value passes merely for being small."""
    expected = np.array(expected, dtype=float)
    largest = np.abs(expected[np.isfinite(expected)]).max(initial=0)
    is_zero = np.abs(expected) < (0 if "p_value" in label else ZERO_TOLERANCE * largest)
    actual = np.asarray(actual, dtype=float)
    actual = np.where(is_zero & (np.abs(actual) < ZERO_TOLERANCE * largest), expected, actual)
    np.testing.assert_allclose(actual, expected, rtol=RELATIVE_TOLERANCE, atol=0, err_msg=label)
