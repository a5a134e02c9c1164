"""Plots of the coefficients of a multiple regression."""

import numpy as np
from matplotlib.axes import Axes

from hatmatrix.plots.layers import draw_points
from hatmatrix.plots.style import BLUE, GREY, VERMILION, add_legend, create_axes, escape_mathtext
from hatmatrix.regression.estimates import require_fit
from hatmatrix.regression.fit import Fit
from hatmatrix.regression.fitted_model import FittedModel

_MAX_LABELS = 40


def coefficients(
    fit: Fit, level: float = 0.95, *, intercept: bool = False, ax: Axes | None = None
) -> Axes:
    """Plot each estimate with its confidence interval.

    :param fit: A model from `lm`, `fit_robust` or `fit_glm`.
    :param level: The confidence level, between 0 and 1.
    :param intercept: Whether to include the intercept.
    :param ax: The axes to draw on; a new figure by default.
    :returns: The matplotlib axes.
    """
    if not isinstance(fit, FittedModel):
        require_fit(fit)
    table = fit.tidy(conf_level=level)
    if fit.has_intercept and not intercept and len(table) > 1:
        table = table.iloc[1:]
    ax = ax or create_axes(size=(6.4, 1.2 + 0.25 * min(len(table) + 1, _MAX_LABELS)))
    y_positions = np.arange(len(table))
    ax.axvline(0, color=GREY, linewidth=1, linestyle="--")
    ax.hlines(y_positions, table.conf_low, table.conf_high, color=BLUE)
    ax.plot(table.estimate, y_positions, "o", color=BLUE, markersize=5)
    labels = table.term.where(table.estimate.notna(), table.term + " (aliased)").map(
        escape_mathtext
    )
    step = 1 + (len(table) - 1) // _MAX_LABELS
    ax.set_yticks(y_positions[::step], labels.iloc[::step])
    ax.set(ylim=(len(table) - 0.5, -0.5), xlabel=f"Estimate and {level * 100:g}% interval")
    return ax


def added_variable(fit: Fit, term: str, ax: Axes | None = None) -> Axes:
    """Plot the response against one term, both adjusted for the other terms.

    The slope of the line is the term's coefficient.

    :param fit: A model from `lm`.
    :param term: A coefficient's name, as in `tidy`.
    :param ax: The axes to draw on; a new figure by default.
    :returns: The matplotlib axes.
    """
    require_fit(fit)
    j, solution = fit.get_term_index(term), fit.solution
    ax = ax or create_axes()
    # Column j of X(X'X)⁻¹ is orthogonal to all the other columns of X, so it is a multiple of
    # what is left of column j after regressing it on them.
    inverse = solution.xtx_inverse
    x = solution.drop_aliased(fit.model_frame.X) @ (inverse[j] / inverse[j, j])
    slope = solution.coef[j]
    draw_points(ax, x, slope * x + solution.resid)
    ends = np.array([x.min(), x.max()])
    ax.plot(ends, slope * ends, color=VERMILION, linewidth=2, label=f"Slope {slope:.4g}")
    add_legend(ax)
    ax.set(
        xlabel=escape_mathtext(f"{term}, adjusted for the other terms"),
        ylabel=escape_mathtext(f"{fit.response}, adjusted"),
    )
    return ax
