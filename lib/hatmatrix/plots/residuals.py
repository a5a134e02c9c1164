"""R's four diagnostic plots, and the influence plot."""

import numpy as np
from matplotlib.axes import Axes
from scipy import special

from hatmatrix.plots.layers import draw_points, draw_smoother, label_largest, thin_points
from hatmatrix.plots.style import BLUE, GREY, add_legend, create_axes
from hatmatrix.regression.diagnostics.residuals import (
    compute_cooks_distance,
    standardise_residuals,
    studentise_residuals,
)
from hatmatrix.regression.errors import ModelError
from hatmatrix.regression.estimates import require_fit
from hatmatrix.regression.fit import Fit


def _get_standardised_residuals(fit: Fit) -> np.ndarray:
    """The standardised residuals, with NaN for a row that took no part in the fit."""
    return np.where(fit.sqrt_weights > 0, standardise_residuals(fit), np.nan)


def residuals_vs_fitted(fit: Fit, ax: Axes | None = None) -> Axes:
    """Plot residuals against fitted values. Curvature suggests non-linearity.

    :param fit: A model from `lm`.
    :param ax: The axes to draw on; a new figure by default.
    :returns: The matplotlib axes.
    """
    require_fit(fit)
    ax = ax or create_axes()
    fitted = fit.fitted.to_numpy()
    resid = np.where(fit.sqrt_weights > 0, fit.weighted_resid, np.nan)
    ax.axhline(0, color=GREY, linewidth=1, linestyle="--")
    draw_points(ax, fitted, resid)
    draw_smoother(ax, fitted, resid)
    label_largest(ax, fitted, resid, np.abs(resid), fit.index)
    kind = "Residual" if fit.model_frame.weights is None else "Weighted residual"
    ax.set(title="Residuals against fitted values", xlabel="Fitted value", ylabel=kind)
    return ax


def normal_qq(fit: Fit, ax: Axes | None = None) -> Axes:
    """Plot standardised residuals against normal quantiles, with the quartile line.

    :param fit: A model from `lm`.
    :param ax: The axes to draw on; a new figure by default.
    :returns: The matplotlib axes.
    """
    require_fit(fit)
    ax = ax or create_axes()
    r = _get_standardised_residuals(fit)
    order = np.argsort(r)[: np.isfinite(r).sum()]
    r, n = r[order], len(order)
    a = 3 / 8 if n <= 10 else 1 / 2  # R's ppoints.
    quantiles = special.ndtri((np.arange(1, n + 1) - a) / (n + 1 - 2 * a))
    draw_points(ax, quantiles, r)
    if n:
        first, third = zip(special.ndtri([0.25, 0.75]), np.quantile(r, [0.25, 0.75]), strict=True)
        ax.axline(first, third, color=GREY, linewidth=1, linestyle="--")
    label_largest(ax, quantiles, r, np.abs(r), fit.index[order])
    ax.set(title="Normal Q-Q", xlabel="Normal quantile", ylabel="Standardised residual")
    return ax


def scale_location(fit: Fit, ax: Axes | None = None) -> Axes:
    """Plot the residuals' size against fitted values. A trend suggests heteroscedasticity.

    :param fit: A model from `lm`.
    :param ax: The axes to draw on; a new figure by default.
    :returns: The matplotlib axes.
    """
    require_fit(fit)
    ax = ax or create_axes()
    fitted, size = fit.fitted.to_numpy(), np.sqrt(np.abs(_get_standardised_residuals(fit)))
    draw_points(ax, fitted, size)
    draw_smoother(ax, fitted, size)
    label_largest(ax, fitted, size, size, fit.index)
    ax.set(title="Scale-location", xlabel="Fitted value", ylabel="√|standardised residual|")
    ax.set_ylim(bottom=0)
    return ax


def residuals_vs_leverage(fit: Fit, ax: Axes | None = None) -> Axes:
    """Plot standardised residuals against leverage, with Cook's distance contours.

    :param fit: A model from `lm`.
    :param ax: The axes to draw on; a new figure by default.
    :returns: The matplotlib axes.
    """
    require_fit(fit)
    ax = ax or create_axes()
    h, r = fit.leverage, _get_standardised_residuals(fit)
    ax.axhline(0, color=GREY, linewidth=1, linestyle="--")
    draw_points(ax, h, r)
    right = min(1.08 * h.max(where=h < 1, initial=1e-12), 1)
    ax.set(xlim=(0, right), ylim=ax.get_ylim())
    ax.locator_params(axis="x", nbins=5)  # small leverages have long labels
    label_largest(ax, h, r, compute_cooks_distance(r, h, fit.rank), fit.index)
    grid = np.linspace(right / 200, right, 200)
    for distance, dashes in ((0.5, ":"), (1, "-.")):
        curve = np.sqrt(distance * fit.rank * (1 - grid) / grid)
        if curve[-20] < np.abs(ax.get_ylim()).max():  # at least a tenth of it is in view
            ax.plot(grid, -curve, dashes, color=GREY, linewidth=1)
            ax.plot(grid, curve, dashes, color=GREY, linewidth=1, label=f"Cook's D = {distance}")
            add_legend(ax)
    hidden = f" (not shown: {np.sum(h == 1)} with leverage 1)" if h.max() == 1 else ""
    ax.set(
        title="Residuals against leverage",
        xlabel=f"Leverage{hidden}",
        ylabel="Standardised residual",
    )
    return ax


def diagnostics(fit: Fit, axes: np.ndarray | None = None) -> np.ndarray:
    """Draw R's four diagnostic plots.

    :param fit: A model from `lm`.
    :param axes: Four axes to draw on; a new two by two figure by default.
    :returns: The array of axes.
    """
    require_fit(fit)
    axes = create_axes(2, 2, size=(8, 6.4)) if axes is None else axes
    plots = (residuals_vs_fitted, normal_qq, scale_location, residuals_vs_leverage)
    if np.size(axes) != len(plots):
        raise ModelError(f"diagnostics needs four axes, not {np.size(axes)}: plt.subplots(2, 2).")
    for plot, ax in zip(plots, np.ravel(axes), strict=True):
        plot(fit, ax=ax)
    return axes


def influence(fit: Fit, *, ax: Axes | None = None) -> Axes:
    """Plot studentised residuals against leverage, with Cook's distance as each point's area.

    The dotted lines mark residuals of ±2 and twice the mean leverage.

    :param fit: A model from `lm`.
    :param ax: The axes to draw on; a new figure by default.
    :returns: The matplotlib axes.
    """
    require_fit(fit)
    ax = ax or create_axes()
    h, r = fit.leverage, _get_standardised_residuals(fit)
    t, distance = studentise_residuals(r, fit.df_residual), compute_cooks_distance(r, h, fit.rank)
    rows = thin_points(h, t)
    areas = 8 + 400 * distance[rows] / (distance[rows].max(initial=0) or 1)
    ax.scatter(h[rows], t[rows], areas, color=BLUE, alpha=0.5, linewidths=0)
    for height in (-2, 2):
        ax.axhline(height, color=GREY, linewidth=1, linestyle=":")
    ax.axvline(2 * fit.rank / fit.nobs, color=GREY, linewidth=1, linestyle=":")
    ax.margins(0.1)
    label_largest(ax, h, t, distance, fit.index)
    ax.set(
        title="Influence (area shows Cook's distance)",
        xlabel="Leverage",
        ylabel="Studentised residual",
    )
    return ax
