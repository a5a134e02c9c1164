"""Scoring a test cell that has no key, from its outputs."""

import math
import re
from typing import Any

NUMPY_SCALAR = re.compile(r"np\.\w+\((.*)\)|array\(([^\[\],]*)(?:, dtype=\w+)?\)")
FALSE = ("False", "np.False_")
ROUNDING_TOLERANCE = 1e-9


def score_plain_test(outputs: list[dict[str, Any]], max_points: float) -> float | None:
    """Apply nbgrader's rule: 0 for an error, else the number that the cell evaluates to.

    Unlike nbgrader, this reads NumPy scalars, gives 0 for False or a negative number, and
    returns None for a score above `max_points`.
    """
    if any(o["output_type"] == "error" or o.get("name") == "stderr" for o in outputs):
        return 0.0
    results = [o["data"].get("text/plain", "") for o in outputs if "execution_count" in o]
    text = results[-1].strip() if results else ""
    if scalar := NUMPY_SCALAR.fullmatch(text):
        text = scalar[1] or scalar[2] or ""
    try:
        value = float(text)
    except ValueError:
        return 0.0 if text in FALSE else max_points
    if math.isnan(value) or value > max_points + ROUNDING_TOLERANCE:
        return None
    return min(max(value, 0.0), max_points)
