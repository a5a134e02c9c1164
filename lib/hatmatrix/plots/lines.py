"""Plots of a fit on one predictor: the line and its bands, the residuals and the RSS surface."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from hatmatrix.plots.layers import draw_points, thin_points
from hatmatrix.plots.style import (
    BLUE,
    COLOURS,
    GREY,
    MARKERS,
    VERMILION,
    add_legend,
    create_axes,
    escape_mathtext,
    format_axis_label,
)
from hatmatrix.regression.errors import ModelError, format_list
from hatmatrix.regression.estimates import require_fit
from hatmatrix.regression.fit import Fit
from hatmatrix.regression.formula.frames import convert_column
from hatmatrix.regression.formula.syntax import find_names
from hatmatrix.regression.formula.terms import get_predictors
from hatmatrix.regression.formula.values import as_factor

_BANDS = {
    None: [],
    "confidence": ["confidence"],
    "prediction": ["prediction"],
    "both": ["prediction", "confidence"],
}
_OPACITY = {"confidence": 0.25, "prediction": 0.1}


def _find_axis_variables(fit: Fit, data: pd.DataFrame) -> tuple[str, str | None]:
    """The column for the horizontal axis, and the one that splits the rows into groups, if any."""
    design, columns = fit.model_frame.design, fit.model_frame.get_input_columns()
    numeric_inputs = {
        name
        for label, expr in get_predictors(design.formula).items()
        if label not in design.levels
        for name in find_names(expr)
    }
    numeric = [
        name for name in columns if name in numeric_inputs and data[name].dtype.kind in "iuf"
    ]
    if len(numeric) == 2:  # A column of zeros and ones is a pair of groups.
        numeric = [name for name in numeric if not data[name].isin([0, 1]).all()]
    groups = [name for name in columns if name not in numeric]
    if len(numeric) != 1 or len(groups) > 1:
        raise ModelError(
            "This plot needs one numeric predictor and at most one factor, but the model has "
            f"{format_list(columns) or 'no predictor'}. Use added_variable or coefficients."
        )
    return numeric[0], groups[0] if groups else None


def fitted_line(
    fit: Fit, interval: str | None = "confidence", level: float = 0.95, ax: Axes | None = None
) -> Axes:
    """Plot the data and the fitted line or curve, one per level if there is a factor.

    :param fit: A model from `lm`, with one numeric predictor and at most one factor.
    :param interval: "confidence", "prediction", "both" or None. After a weighted fit, the
        prediction band is for a new row of mean weight.
    :param level: The confidence level, between 0 and 1.
    :param ax: The axes to draw on; a new figure by default.
    :returns: The matplotlib axes.
    """
    require_fit(fit)
    if interval not in _BANDS:
        raise ModelError(
            f"interval must be one of {format_list(map(repr, _BANDS))}, not {interval!r}."
        )
    data = fit.data.rename(columns=str)
    name, group = _find_axis_variables(fit, data)
    x, y = data[name].to_numpy(dtype=float), fit.model_frame.y
    weight = None if fit.model_frame.weights is None else float(fit.model_frame.weights.mean())
    groups = as_factor(np.zeros(len(x)) if group is None else convert_column(data[group]))
    ax = ax or create_axes()
    for j, code in enumerate(np.flatnonzero(groups.count_levels())):
        rows, colour = np.flatnonzero(groups.codes == code), COLOURS[j % len(COLOURS)]
        marker, grid = MARKERS[j % len(MARKERS)], np.linspace(x[rows].min(), x[rows].max(), 200)
        new_rows = (
            data[fit.model_frame.get_input_columns()]
            .iloc[np.repeat(rows[0], 200)]
            .assign(**{name: grid})
        )
        draw_points(ax, x[rows], y[rows], colour, marker)
        if group is None:
            colour = VERMILION
        else:
            ax.plot([], [], color=colour, marker=marker, label=escape_mathtext(groups.levels[code]))
        for kind in _BANDS[interval]:
            band = fit.predict(new_rows, kind, level, weights=weight)
            label = None if group else f"{level * 100:g}% {kind} interval"
            ax.fill_between(
                grid, band.low, band.high, color=colour, alpha=_OPACITY[kind], lw=0, label=label
            )
        ax.plot(grid, fit.predict(new_rows).fit, color=colour, linewidth=2, zorder=3)
    if group or interval:
        add_legend(ax, group and escape_mathtext(group))
    ax.set(xlabel=format_axis_label(fit, name), ylabel=format_axis_label(fit, fit.response))
    return ax


def residual_segments(fit: Fit, ax: Axes | None = None) -> Axes:
    """Plot the fitted line, with each residual as a vertical segment.

    :param fit: A model from `lm`, with one numeric predictor.
    :param ax: The axes to draw on; a new figure by default.
    :returns: The matplotlib axes.
    """
    ax = fitted_line(fit, interval=None, ax=ax)
    data = fit.data.rename(columns=str)
    x, y = data[_find_axis_variables(fit, data)[0]].to_numpy(dtype=float), fit.model_frame.y
    rows = thin_points(x, y)
    if len(rows) < len(x):  # In a dense cloud, a short segment lies under a longer one.
        rows = rows[np.argsort(np.abs(fit.solution.resid[rows]))[-2000:]]
    ax.vlines(x[rows], fit.fitted.to_numpy()[rows], y[rows], color=GREY, linewidth=0.8, zorder=1)
    return ax


def rss_surface(fit: Fit, ax: Axes | None = None) -> Axes:
    """Plot contours of the RSS over two coefficients, and mark the minimum.

    :param fit: A model from `lm`, with exactly two coefficients.
    :param ax: The axes to draw on; a new figure by default.
    :returns: The matplotlib axes.
    """
    require_fit(fit)
    names = fit.model_frame.design.names
    if len(names) != 2 or fit.aliased:
        raise ModelError(
            "The RSS surface needs exactly two coefficients, as y ~ x has, not "
            f"{format_list(names)}."
        )
    ax = ax or create_axes()
    b, R = fit.solution.coef, fit.solution.R
    # RSS(β) = RSS(b) + |R(β - b)|², so each contour is a circle mapped through R⁻¹.
    rss_increment = fit.rss if fit.rss > 1e-12 * fit.tss else fit.tss or 1.0
    angle = np.linspace(0, 2 * np.pi, 361)
    circle = np.linalg.solve(R, [np.cos(angle), np.sin(angle)])
    for multiple, opacity in ((0.25, 1.0), (1, 0.75), (2.25, 0.5), (4, 0.3)):
        height = float(f"{fit.rss + multiple * rss_increment:.3g}")
        contour = b[:, None] + np.sqrt(height - fit.rss) * circle
        ax.plot(*contour, color=BLUE, alpha=opacity, linewidth=1.2, label=f"RSS = {height:,g}")
    ax.plot(*b, "o", color=VERMILION, markersize=5, label=f"Minimum, {fit.rss:,g}")
    add_legend(ax)
    labels = ["Intercept" if name == "(Intercept)" else f"Coefficient of {name}" for name in names]
    ax.set(xlabel=escape_mathtext(labels[0]), ylabel=escape_mathtext(labels[1]))
    return ax
