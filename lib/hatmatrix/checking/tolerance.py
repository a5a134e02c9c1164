"""Numerical tolerances and rounding."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

RELATIVE_TOLERANCE = 1e-3
MIN_DIGITS = 3
MAX_DIGITS = 7  # fewer than PUBLISHED_DIGITS
ABSOLUTE_TOLERANCE = (
    1e-6  # how far from an exact value, such as 0 or a count, floating point may leave an answer
)
NOISE_THRESHOLD = (
    1e-11  # entries this small beside the largest are what floating point left of a zero
)
PUBLISHED_DIGITS = 8  # few enough that every machine computes the same ones


def is_close(
    submitted: ArrayLike, reference: ArrayLike, floor: ArrayLike = 0.0, digits: int = MIN_DIGITS
) -> np.ndarray:
    """Compare elementwise: within `floor`, within a relative 10**-digits, or rounded to `digits`.

    Rounding to more significant digits always stays within the relative tolerance.
    """
    submitted, reference = np.asarray(submitted), np.asarray(reference)
    error = np.abs(submitted - reference)
    allowed = np.maximum(10.0**-digits * (1 + ABSOLUTE_TOLERANCE) * np.abs(reference), floor)
    return (error <= allowed) | is_rounding_of(reference, submitted, digits)


def is_rounding_of(exact: ArrayLike, submitted: ArrayLike, digits: int) -> np.ndarray:
    """Return whether `submitted` is `exact` rounded to `digits` digits, with ties either way."""
    unit = _get_last_digit_unit(exact, digits)
    steps = np.divide(submitted, unit)
    on_grid = np.abs(steps - np.round(steps)) <= 1e-4
    return on_grid & (np.abs(steps - np.divide(exact, unit)) <= 0.5 + 1e-4)


def is_any_rounding_of(exact: ArrayLike, submitted: ArrayLike, min_digits: int) -> bool:
    """Return whether each entry of `submitted` is `exact` rounded to `min_digits` or more."""
    return all(
        is_rounding_of(true, number, max(count_significant_digits(number), min_digits))
        for number, true in zip(np.ravel(submitted), np.ravel(exact), strict=True)
    )


def rounded(values: ArrayLike, digits: int) -> np.ndarray:
    """Return `values` rounded to `digits` significant digits."""
    unit = _get_last_digit_unit(values, digits)
    return np.round(np.divide(values, unit)) * unit


def _get_last_digit_unit(values: ArrayLike, digits: int) -> np.ndarray:
    magnitude = np.maximum(np.abs(np.asarray(values)), 1e-295)
    return 10.0 ** (np.floor(np.log10(magnitude)) - digits + 1)


def count_significant_digits(number: float) -> int:
    """Return the number of significant digits needed to write `number`."""
    return len(f"{abs(number):.11e}".partition("e")[0].replace(".", "").rstrip("0"))


def compute_absolute_tolerance(reference: np.ndarray) -> np.ndarray:
    """Return the absolute tolerance of each entry of the vector or matrix `reference`.

    A true zero allows floating-point noise. In a long column, such as the residuals, entries near
    zero are allowed 0.1% of the median magnitude.
    """
    size = np.abs(np.nan_to_num(reference))
    floor = np.where(size == 0, ABSOLUTE_TOLERANCE * min(1.0, size.max() or 1.0), 0.0)
    if size.ndim and len(size) >= 20:
        return np.maximum(floor, RELATIVE_TOLERANCE * np.median(size, axis=0))
    return floor


def remove_noise(values: np.ndarray) -> np.ndarray:
    largest = np.abs(np.nan_to_num(values)).max()
    return np.where(np.abs(values) < NOISE_THRESHOLD * largest, 0.0, values)


def round_for_publication(data: Any) -> Any:
    """Return JSON `data` with every float rounded to the machine-independent digits."""
    if isinstance(data, dict):
        return {name: round_for_publication(item) for name, item in data.items()}
    if isinstance(data, list | tuple):
        return [round_for_publication(item) for item in data]
    if isinstance(data, float) and not (data.is_integer() and abs(data) < 1e12):
        return float(f"{data:.{PUBLISHED_DIGITS}g}")
    return data + 0.0 if isinstance(data, float) else data
