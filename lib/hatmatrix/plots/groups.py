"""Plots of group means: the interaction plot, and a GLM's calibration."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from hatmatrix.plots.style import (
    BLUE,
    COLOURS,
    GREY,
    MARKERS,
    add_legend,
    create_axes,
    escape_mathtext,
    format_axis_label,
)
from hatmatrix.regression.errors import ModelError, format_suggestion
from hatmatrix.regression.estimates import require_fit
from hatmatrix.regression.fit import Fit
from hatmatrix.regression.formula.frames import convert_column
from hatmatrix.regression.formula.values import Factor, as_factor
from hatmatrix.regression.glm.fit import GLMFit

_MAX_LEVELS = 30


def _read_factor(fit: Fit, name: str) -> Factor:
    values, data = fit.model_frame.evaluate_predictors(), fit.data
    if name not in values and name not in data:
        raise ModelError(f"There is no column {name!r}. {format_suggestion(name, data.columns)}")
    factor = as_factor(values[name] if name in values else convert_column(data[name]))
    if len(levels := factor.get_used_levels()) > _MAX_LEVELS:
        raise ModelError(
            f"{name} has {len(levels)} levels, over the limit of {_MAX_LEVELS}. Use fitted_line."
        )
    return factor.recode_levels(levels)


def interaction(
    fit: Fit, x: str | None = None, trace: str | None = None, *, ax: Axes | None = None
) -> Axes:
    """Plot the observed cell means of two factors. Lines that are not parallel suggest interaction.

    :param fit: A model from `lm`, whose rows, response and weights are used.
    :param x: The factor on the horizontal axis; by default the first of the model's two factors.
    :param trace: The factor with one line per level; by default the other.
    :param ax: The axes to draw on; a new figure by default.
    :returns: The matplotlib axes.
    """
    require_fit(fit)
    others = [label for label in fit.model_frame.design.levels if label not in (x, trace)]
    if None in (x, trace) and len(others) != [x, trace].count(None):
        raise ModelError('Name the two factors, as in interaction(fit, "dose", "group").')
    x, trace = x or others.pop(0), trace or others.pop(0)
    x_factor, trace_factor = _read_factor(fit, x), _read_factor(fit, trace)
    y, w, positions = (
        fit.model_frame.y,
        fit.model_frame.row_weights,
        np.arange(len(x_factor.levels)),
    )
    ax = ax or create_axes()
    for j, level in enumerate(trace_factor.levels):
        cell_weights = w * (trace_factor.codes == j) * (x_factor.codes == positions[:, None])
        with np.errstate(invalid="ignore"):
            means = cell_weights @ y / cell_weights.sum(axis=1)
        colour, marker = COLOURS[j % len(COLOURS)], MARKERS[j % len(MARKERS)]
        ax.plot(positions, means, color=colour, marker=marker, label=escape_mathtext(level))
    ax.set_xticks(positions, map(escape_mathtext, x_factor.levels))
    ax.set(xlabel=escape_mathtext(x), ylabel=f"Mean {format_axis_label(fit, fit.response)}")
    add_legend(ax, escape_mathtext(trace))
    return ax


def calibration(fit: GLMFit, *, bins: int = 10, ax: Axes | None = None) -> Axes:
    """Plot the observed against the fitted mean, in bins of the fitted values.

    The bars extend two standard errors, under the model, from each observed mean.

    :param fit: A model from `fit_glm`.
    :param bins: The number of bins, which have about equal numbers of rows.
    :param ax: The axes to draw on; a new figure by default.
    :returns: The matplotlib axes.
    """
    if not isinstance(fit, GLMFit):
        raise ModelError(f"This plot needs a model from hm.fit_glm, not a {type(fit).__name__}.")
    if not isinstance(bins, int | np.integer) or bins < 1:
        raise ModelError(f"bins must be a positive integer, not {bins!r}.")
    w, mu = fit.model_frame.row_weights, fit.fitted.to_numpy()
    codes = np.searchsorted(np.quantile(mu, np.arange(1, bins) / bins), mu)
    columns = {
        "w": w,
        "fitted": w * mu,
        "y": w * fit.model_frame.y,
        "variance": fit.working_weights,
    }
    sums = pd.DataFrame(columns).groupby(codes).sum().query("w > 0")
    ax = ax or create_axes()
    ax.axline((0, 0), slope=1, color=GREY, linewidth=1, linestyle="--", label="Perfect calibration")
    margin = 2 * np.sqrt(sums.variance) / sums.w
    ax.errorbar(sums.fitted / sums.w, sums.y / sums.w, margin, fmt="o", color=BLUE, markersize=5)
    if fit.family == "binomial":
        ax.set(
            xlim=(-0.02, 1.02),
            ylim=(-0.02, 1.02),
            xlabel="Fitted probability",
            ylabel="Observed proportion",
        )
    else:
        ax.set(xlabel="Fitted mean", ylabel="Observed mean")
    add_legend(ax)
    return ax
