"""Describing a wrong number that is no known mistake, without revealing the expected one."""

from collections.abc import Callable
from typing import Any

import numpy as np

from hatmatrix.checking import hints
from hatmatrix.checking.hints import Hint
from hatmatrix.checking.tolerance import count_significant_digits, is_rounding_of


def is_overrounded(submitted: float, reference: float, min_digits: int) -> bool:
    """Return whether `submitted` is `reference` rounded to fewer than `min_digits` digits."""
    digits = range(max(count_significant_digits(submitted), 1), min_digits)
    return any(is_rounding_of(reference, submitted, count) for count in digits)


def diagnose_scale(submitted: Any, reference: Any, is_match: Callable[..., bool]) -> Hint | None:
    """Return a hint if the number or array `submitted` has the wrong sign or power of ten."""
    if is_match(-submitted, reference):
        return hints.WRONG_SIGN
    sizes = np.abs(submitted).max(), np.abs(reference).max()
    if not all(1e-150 < size < 1e150 for size in sizes):
        return None
    exponent = round(np.log10(sizes[0] / sizes[1]))
    if not exponent or not is_match(submitted / 10.0**exponent, reference):
        return None
    return hints.PERCENT_FOR_PROPORTION if abs(exponent) == 2 else hints.POWER_OF_TEN
