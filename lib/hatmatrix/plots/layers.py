"""Shared plot layers: points, a smoother, and labels on extreme points."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from hatmatrix.plots.style import BLUE, VERMILION, escape_mathtext

_MAX_UNTHINNED_POINTS = 5000
_THINNING_GRID_SIZE = 300
_SMOOTHER_SPAN = 2 / 3


def thin_points(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return the row indices to draw: for large data, one per occupied cell of a fine grid.

    The others would be overplotted. Unlike a random sample, this keeps every outlier.
    """
    rows = np.flatnonzero(np.isfinite(x) & np.isfinite(y))
    if len(rows) <= _MAX_UNTHINNED_POINTS:
        return rows
    x_cell, y_cell = (
        ((v - v.min()) * ((_THINNING_GRID_SIZE - 1) / (np.ptp(v) or 1))).astype(int)
        for v in (x[rows], y[rows])
    )
    row_by_cell = np.full(_THINNING_GRID_SIZE**2, -1)
    row_by_cell[x_cell * _THINNING_GRID_SIZE + y_cell] = rows
    return row_by_cell[row_by_cell >= 0]


def draw_points(
    ax: Axes, x: np.ndarray, y: np.ndarray, colour: str = BLUE, marker: str = "o"
) -> None:
    rows = thin_points(x, y)
    ax.plot(
        x[rows],
        y[rows],
        linestyle="none",
        marker=marker,
        markersize=5 if len(x) <= 200 else 4 if len(x) <= _MAX_UNTHINNED_POINTS else 2,
        markeredgewidth=0,
        color=colour,
        alpha=0.75 if len(x) <= 200 else 0.5,
        rasterized=len(x) > _MAX_UNTHINNED_POINTS,
    )


def draw_smoother(ax: Axes, x: np.ndarray, y: np.ndarray) -> None:
    """A local linear smooth with tricube weights, through at most about 20,000 of the points."""
    rows = np.flatnonzero(np.isfinite(y))[:: 1 + len(x) // 20_000]
    x, y = x[rows], y[rows]
    if len(x) < 8 or np.ptp(x) <= 1e-10 * np.abs(x).max():
        return
    grid = np.unique(np.quantile(x, np.linspace(0, 1, 41), method="nearest"))
    dx = x - grid[:, None]
    bandwidth = np.maximum(
        np.quantile(np.abs(dx), _SMOOTHER_SPAN, axis=1, keepdims=True), 1e-6 * np.ptp(x)
    )
    w = np.maximum(1 - np.abs(dx / bandwidth) ** 3, 0) ** 3
    w /= w.sum(axis=1, keepdims=True)
    centre = np.vecdot(w, dx)
    dx -= centre[:, None]
    slope = (w * dx) @ y / (np.vecdot(w * dx, dx) + 1e-12 * np.ptp(x) ** 2)
    ax.plot(grid, w @ y - slope * centre, color=VERMILION, linewidth=1.5)


def label_largest(
    ax: Axes, x: np.ndarray, y: np.ndarray, size: np.ndarray, labels: pd.Index
) -> None:
    """Label the three rows with the largest `size`, as R does."""
    rows = np.flatnonzero(np.isfinite(size))
    if len(rows) > 3:
        rows = rows[np.argpartition(size[rows], -3)[-3:]]
    rows = rows[np.argsort(-y[rows])]
    coordinates = [(x[row], y[row]) for row in rows]
    spans, middle = np.ptp([ax.get_xlim(), ax.get_ylim()], axis=1), np.mean(ax.get_xlim())
    y_offset = 0
    for j, row in enumerate(rows):
        overlaps = (
            j
            and (
                np.abs(np.subtract(coordinates[j], coordinates[j - 1])) < spans * [0.15, 0.04]
            ).all()
        )
        y_offset, on_right = y_offset - 9 if overlaps else 0, x[row] > middle
        ax.annotate(
            escape_mathtext(labels[row]),
            coordinates[j],
            xytext=(-5 if on_right else 5, y_offset),
            textcoords="offset points",
            ha="right" if on_right else "left",
            va="center",
            fontsize="small",
        )
