"""Comparing the points and the axis labels of a plot with those of its reference."""

import re
from collections.abc import Sequence

import numpy as np
lazy from scipy.optimize import linear_sum_assignment
lazy from scipy.spatial import KDTree

# Shares of the data's range.
POINT_TOLERANCE = 0.005
MAX_JITTER = 0.2
MAX_UNORDERED_POINTS = 2000  # matching points in another order takes cubic time


def has_same_points(submitted: np.ndarray, expected: np.ndarray) -> bool:
    """Return whether each set lies within POINT_TOLERANCE of the other; duplicates are ignored."""
    scale = _get_range(expected)
    submitted, expected = submitted / scale, expected / scale
    if not len(submitted) or not (np.abs(submitted - expected[0]) < 2).all():
        return False
    if submitted.shape == expected.shape and np.abs(submitted - expected).max() <= POINT_TOLERANCE:
        return True
    pairs = [(submitted, expected), (expected, submitted)]
    return all(KDTree(a).query(b, p=np.inf)[0].max() <= POINT_TOLERANCE for a, b in pairs)


def is_jittered(submitted: np.ndarray, expected: np.ndarray) -> bool:
    """Return whether `submitted` is `expected`, which has ties, plus small random noise."""
    level_counts = np.array([len(np.unique(column)) for column in expected.T])
    is_tied = level_counts < len(expected)
    if submitted.shape != expected.shape or not is_tied.any():
        return False
    scale = _get_range(expected)
    submitted, expected = submitted / scale, expected / scale
    if not (np.abs(submitted - expected[0]) < 2).all():
        return False
    limits = np.maximum(MAX_JITTER, 0.49 / np.maximum(level_counts - 1, 1))
    if _is_noise(submitted - expected, expected, limits):
        return True
    # Points in another order could match by chance, so they may be jittered on one axis only.
    axis = level_counts.argmin()
    if len(expected) > MAX_UNORDERED_POINTS or level_counts[axis] > len(expected) / 2:
        return False
    limits[1 - axis] = POINT_TOLERANCE
    costs = (((submitted[None] - expected[:, None]) / limits) ** 2).sum(axis=2)
    return _is_noise(submitted[linear_sum_assignment(costs)[1]] - expected, expected, limits)


def _get_range(points: np.ndarray) -> np.ndarray:
    ranges = np.ptp(points, axis=0)
    return np.where(ranges > 0, ranges, 1.0)


def _is_noise(offsets: np.ndarray, points: np.ndarray, limits: np.ndarray) -> bool:
    """Return whether `offsets` are within `limits`, and neither a shift nor a trend in `points`."""
    if (np.abs(offsets) > limits).any():
        return False
    moved = offsets[:, np.abs(offsets).max(axis=0) > POINT_TOLERANCE]
    design = np.column_stack([np.ones(len(points)), points])
    explained = np.sum((design @ np.linalg.lstsq(design, moved)[0]) ** 2, axis=0)
    # For pure noise, n times the share explained is about chi-squared on 3 degrees of freedom.
    return bool((explained <= min(0.7, 25 / len(points)) * np.sum(moved**2, axis=0)).all())


def count_swapped_labels(labels: Sequence[str], names: Sequence[str]) -> int:
    """Return how many of the two variable `names` only the other axis's label mentions."""
    return sum(
        _mentions_name(labels[1 - axis], names[axis])
        and not _mentions_name(labels[axis], names[axis])
        for axis in (0, 1)
    )


def _mentions_name(label: str, name: str) -> bool:
    """A name may be contracted, as `wt` is for "weight", or initials, as `mpg` is."""
    words = re.findall(r"[^\W\d_]+", label.casefold())
    parts = re.findall(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}", name)
    if not parts:
        return False
    first, *rest = parts[0].casefold()
    contraction = re.compile(".*?".join([first, *rest]))
    return (
        any(map(contraction.match, words))
        or parts[0].casefold() in "".join(word[0] for word in words)
        or (len(rest) > 3 and parts[0].casefold() in "".join(words))
    )
