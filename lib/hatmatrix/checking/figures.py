"""Encoding a plot as JSON: the points, lines and axis labels of each panel.

matplotlib's objects keep their data after a figure is shown or closed, so a later cell can encode
it.
"""

from typing import Any

import numpy as np
lazy from matplotlib.artist import Artist
lazy from matplotlib.collections import LineCollection, PathCollection
lazy from matplotlib.figure import Figure

from hatmatrix.checking.encoding import (
    BLANK,
    MAX_TEXT_LENGTH,
    Encoded,
    encode_unsupported,
    encode_value,
)

MAX_PANELS = 12
MAX_LINES = 50
MAX_VERTICES = 500
MAX_MARKER_POINTS = 2  # a separately drawn group this small may be an annotation, not data


def encode_plot(value: Any) -> Encoded:
    if value is Ellipsis:
        return BLANK
    panels = _find_axes(value)
    if not panels:
        encoded = encode_value(value)
        return encoded if encoded["type"] == "other" else encode_unsupported("not a plot")
    return {"type": "plot", "panels": [_encode_panel(axes) for axes in panels[:MAX_PANELS]]}


def _find_axes(value: Any) -> list[Any]:
    """Return the Axes of an Axes, Figure, seaborn grid, artist, or a collection of these."""
    if isinstance(value, Figure):
        return value.get_axes()
    if isinstance(value, Artist):
        return [value.axes] if value.axes else []
    if isinstance(value, list | tuple | np.ndarray):
        items = value.ravel() if isinstance(value, np.ndarray) else value
        found = [axes for item in items[:MAX_PANELS] for axes in _find_axes(item)]
        return list(dict.fromkeys(found))
    figure = getattr(value, "figure", None)
    return figure.get_axes() if isinstance(figure, Figure) else []


def _encode_panel(axes: Any) -> Encoded:
    axes.get_xlim()  # settles the limits, on which axhline and axline depend
    points, lines = [np.empty((0, 2))], []
    for line in axes.lines:
        vertices = _to_data_coordinates(line.get_xydata(), line, axes)
        if line.get_marker() not in ("None", "none", "", " ", None):
            points.append(vertices)
        if line.get_linestyle() != "None":
            lines.append(vertices)
    for collection in axes.collections:
        if isinstance(collection, PathCollection):
            points.append(_select_finite(collection.get_offsets()))
        elif isinstance(collection, LineCollection):
            lines += [
                _to_data_coordinates(part, collection, axes) for part in collection.get_segments()
            ]

    # The widest lines come first, so that a fitted line survives beside many residual segments.
    lines = sorted((line for line in lines if len(line) > 1), key=lambda line: -np.ptp(line[:, 0]))
    points.sort(key=len, reverse=True)
    return {
        "points": encode_value(np.concatenate(points)),
        "marks": sum(
            len(group) for group in points if len(group) <= MAX_MARKER_POINTS
        ),  # the last points
        "lines": [encode_value(_downsample_line(line)) for line in lines[:MAX_LINES]],
        "x_label": (axes.get_xlabel() or axes.figure.get_supxlabel()).strip()[:MAX_TEXT_LENGTH],
        "y_label": (axes.get_ylabel() or axes.figure.get_supylabel()).strip()[:MAX_TEXT_LENGTH],
    }


def _select_finite(vertices: Any) -> np.ndarray:
    vertices = np.ma.filled(np.ma.asarray(vertices, dtype=float), np.nan).reshape(-1, 2)
    return vertices[np.isfinite(vertices).all(axis=1)]


def _to_data_coordinates(vertices: Any, artist: Any, axes: Any) -> np.ndarray:
    vertices, transform = _select_finite(vertices), artist.get_transform()
    if transform == axes.transData:
        return vertices
    return _select_finite(axes.transData.inverted().transform(transform.transform(vertices)))


def _downsample_line(line: np.ndarray) -> np.ndarray:
    line = np.unique(line, axis=0)
    return line[np.linspace(0, len(line) - 1, min(len(line), MAX_VERTICES)).astype(int)]
