"""Plots for choosing a model: Box-Cox power, subset size and penalty."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from scipy import special

from hatmatrix.plots.style import (
    BLUE,
    COLOURS,
    GREY,
    VERMILION,
    add_legend,
    create_axes,
    escape_mathtext,
)
from hatmatrix.regression.distributions import compute_alpha
from hatmatrix.regression.errors import ModelError, require_choice
from hatmatrix.regression.fit import Fit
from hatmatrix.regression.shrinkage.path import PenaltyPath

_CRITERIA = {
    "bic": "BIC",
    "aic": "AIC",
    "cp": "Mallows's Cp",
    "adj_r_squared": "Adjusted R²",
    "rss": "RSS",
}


def _require_columns(table: object, columns: list[str], source: str) -> pd.DataFrame:
    if not isinstance(table, pd.DataFrame) or not set(columns) <= set(table.columns):
        raise ModelError(f"This plot needs a table with {', '.join(columns)}, as from {source}.")
    return table


def box_cox_profile(
    profile: Fit | pd.DataFrame, *, level: float = 0.95, ax: Axes | None = None
) -> Axes:
    """Plot the Box-Cox profile log-likelihood, with the best power and its confidence interval.

    :param profile: A model from `lm`, or the table from its `profile_box_cox`.
    :param level: The confidence level, between 0 and 1.
    :param ax: The axes to draw on; a new figure by default.
    :returns: The matplotlib axes.
    """
    if isinstance(profile, Fit):
        profile = profile.profile_box_cox(np.arange(-200, 201) / 100)
    table = _require_columns(profile, ["power", "log_lik"], "fit.profile_box_cox()").sort_values(
        "power"
    )
    cutoff = table.log_lik.max() - special.chdtri(1, compute_alpha(level)) / 2
    best, inside = table.power.iloc[table.log_lik.argmax()], table.power[table.log_lik >= cutoff]
    ax = ax or create_axes()
    ax.plot(table.power, table.log_lik, color=BLUE, linewidth=2)
    ax.axhline(cutoff, color=GREY, linewidth=1, linestyle=":")
    ax.axvline(best, color=VERMILION, linewidth=1, linestyle="--", label=f"Best power, {best:.3g}")
    label = f"Within the {level * 100:g}% interval: {inside.min():.3g} to {inside.max():.3g}"
    ax.axvspan(inside.min(), inside.max(), color=VERMILION, alpha=0.15, linewidth=0, label=label)
    ax.set(xlabel="Power λ", ylabel="Log-likelihood, relative to its maximum")
    add_legend(ax)
    return ax


def subset_criteria(
    subsets: pd.DataFrame, *, criterion: str = "bic", ax: Axes | None = None
) -> Axes:
    """Plot a criterion against the size of the best subset, and mark the best size.

    :param subsets: The table from `select_subsets`.
    :param criterion: "bic", "aic", "cp", "adj_r_squared" or "rss".
    :param ax: The axes to draw on; a new figure by default.
    :returns: The matplotlib axes.
    """
    require_choice("criterion", criterion, _CRITERIA)
    table = _require_columns(subsets, ["size", criterion], "select_subsets")
    sizes, values = table["size"].to_numpy(), table[criterion].to_numpy()
    best = values.argmax() if criterion == "adj_r_squared" else values.argmin()
    ax = ax or create_axes()
    ax.plot(sizes, values, "o-", color=BLUE, markersize=4)
    ax.plot(sizes[best], values[best], "D", color=VERMILION, label=f"Best size, {sizes[best]}")
    ax.locator_params(axis="x", integer=True)
    ax.set(xlabel="Number of terms", ylabel=_CRITERIA[criterion])
    add_legend(ax)
    return ax


def coefficient_path(
    path: PenaltyPath, *, standardised: bool = True, ax: Axes | None = None
) -> Axes:
    """Plot each slope against the penalty, and name the six largest.

    :param path: The result of `fit_lasso` or `fit_ridge`.
    :param standardised: Whether each slope is per standard deviation of its predictor.
    :param ax: The axes to draw on; a new figure by default.
    :returns: The matplotlib axes.
    """
    if not isinstance(path, PenaltyPath):
        raise ModelError(
            f"This plot needs the result of fit_lasso or fit_ridge, not a {type(path).__name__}."
        )
    slopes = path.coef.iloc[1:].sort_index(axis=1)
    if standardised:
        slopes = slopes.mul(np.nan_to_num(path.moments.scales, posinf=0), axis=0)
    named = list(slopes.abs().max(axis=1).nlargest(6).index)
    ax = ax or create_axes()
    ax.axhline(0, color=GREY, linewidth=1, linestyle="--")
    for term in slopes.index.difference(named):
        ax.plot(slopes.columns, slopes.loc[term], color=GREY, alpha=0.4, linewidth=0.8)
    for term, colour in zip(named, COLOURS, strict=False):
        ax.plot(slopes.columns, slopes.loc[term], color=colour, label=escape_mathtext(term))
    _set_penalty_axis(ax, path.penalties)
    ax.set_ylabel("Standardised coefficient" if standardised else "Coefficient")
    add_legend(ax)
    return ax


def _set_penalty_axis(ax: Axes, penalties: np.ndarray) -> None:
    ax.set(xscale="log" if penalties.min() > 0 else "linear", xlabel="Penalty λ")


def cross_validation_curve(
    errors: PenaltyPath | pd.DataFrame, *, x: str = "penalty", ax: Axes | None = None
) -> Axes:
    """Plot the cross-validated error, with a band of one standard error, and mark its minimum.

    :param errors: A path from `fit_lasso` or `fit_ridge`, or a table with mse, std_error and `x`.
    :param x: The column for the horizontal axis, such as "degree".
    :param ax: The axes to draw on; a new figure by default.
    :returns: The matplotlib axes.
    """
    table = errors.cross_validate() if isinstance(errors, PenaltyPath) else errors
    table = _require_columns(table, [x, "mse", "std_error"], "path.cross_validate()").sort_values(x)
    values, mse, std_error = (table[name].to_numpy() for name in (x, "mse", "std_error"))
    best = mse.argmin()
    ax = ax or create_axes()
    ax.fill_between(values, mse - std_error, mse + std_error, color=BLUE, alpha=0.2, linewidth=0)
    ax.plot(values, mse, "o-" if len(mse) <= 30 else "-", color=BLUE, markersize=4)
    ax.plot(values[best], mse[best], "D", color=VERMILION, label="Minimum")
    ax.axhline(
        mse[best] + std_error[best], color=GREY, lw=1, ls=":", label="One standard error above"
    )
    ax.set(xlabel=escape_mathtext(x), ylabel="Cross-validated mean squared error")
    if x == "penalty":
        _set_penalty_axis(ax, values)
    elif values.dtype.kind == "i":
        ax.locator_params(axis="x", integer=True)
    add_legend(ax)
    return ax
