"""Pairwise comparisons of a factor's estimated marginal means, as in R's emmeans."""

from functools import reduce
from math import prod

import numpy as np
import pandas as pd
lazy from scipy.stats import studentized_range

from hatmatrix.regression.distributions import (
    compute_alpha,
    f_critical,
    f_tail,
    t_critical,
    t_p_value,
)
from hatmatrix.regression.errors import ModelError, format_suggestion, require_choice, warn
from hatmatrix.regression.estimates import Estimates
from hatmatrix.regression.formula.syntax import find_names
from hatmatrix.regression.formula.values import as_factor
from hatmatrix.regression.new_rows import find_non_estimable, read_new_rows
from hatmatrix.regression.reporting.table import Table, build_table

MAX_COMPARED_LEVELS = 50
_MAX_GRID_ROWS = 100_000


def compare_levels(
    fit: Estimates, factor: str, *, adjust: str = "tukey", level: float = 0.95
) -> Table:
    """Compare every pair of a factor's levels, adjusted for the other terms.

    Where the factor interacts, the levels of other factors are averaged with equal weights, and
    numeric variables are at their means. A difference that is not estimable is NaN.

    :param factor: The factor's column name, or its label in the formula.
    :param adjust: The multiplicity adjustment: "tukey", "bonferroni", "scheffe" or "none".
    :param level: The family-wise confidence level, between 0 and 1.
    :returns: A DataFrame: contrast, estimate, std_error, statistic, p_value, conf_low, conf_high.
    """
    require_choice("adjust", adjust, ["tukey", "bonferroni", "scheffe", "none"])
    label = _find_factor(fit, factor)
    levels = fit.model_frame.design.levels[label]
    if len(levels) > MAX_COMPARED_LEVELS:
        raise ModelError(
            f"{label} has {len(levels)} levels, over the limit of {MAX_COMPARED_LEVELS}. Test "
            "chosen pairs with test_hypothesis."
        )
    means, (later, earlier) = _build_mean_rows(fit, label), np.tril_indices(len(levels), -1)
    L = means[later] - means[earlier]
    L[find_non_estimable(fit, L)] = np.nan
    estimate = fit.solution.drop_aliased(L) @ fit.solution.coef
    std_error = fit.sigma * np.sqrt(fit.solution.compute_quadratic_form(L))
    t = estimate / std_error
    p_value, multiplier = _adjust_p_values(
        t, len(levels), fit.df_residual, adjust, compute_alpha(level)
    )
    columns = {
        "contrast": [f"{levels[b]} - {levels[a]}" for b, a in zip(later, earlier, strict=True)],
        "estimate": estimate,
        "std_error": std_error,
        "statistic": t,
        "p_value": p_value,
        "conf_low": estimate - multiplier * std_error,
        "conf_high": estimate + multiplier * std_error,
    }
    return build_table(columns, fit.note)


def _adjust_p_values(
    t: np.ndarray, k: int, df: int, adjust: str, alpha: float
) -> tuple[np.ndarray, float]:
    """Return the adjusted p-values and critical value for the pairs of `k` levels."""
    if adjust == "scheffe":
        return f_tail(t**2 / (k - 1), k - 1, df), np.sqrt(
            (k - 1) * f_critical(k - 1, df, 1 - alpha)
        )
    test_count = 1 if adjust == "none" else len(t)
    bonferroni = np.minimum(test_count * t_p_value(t, df), 1)
    if adjust != "tukey" or k == 2:
        return bonferroni, t_critical(df, 1 - alpha / test_count)
    # The integral is accurate to about 1e-11; the exact bounds keep smaller p-values meaningful.
    p_value = np.clip(
        studentized_range.sf(np.sqrt(2) * np.abs(t), k, df), t_p_value(t, df), bonferroni
    )
    return p_value, studentized_range.isf(alpha, k, df) / np.sqrt(2)


def _find_factor(fit: Estimates, factor: str) -> str:
    design = fit.model_frame.design
    if factor in design.levels:
        return factor
    matches = [
        label
        for label in design.levels
        if find_names(design.formula.variables[label])[:1] == [factor]
    ]
    if len(matches) == 1:
        return matches[0]
    advice = format_suggestion(factor, design.levels) if design.levels else "It has no factors."
    raise ModelError(f"The model has no factor {factor!r}; a number needs factor(). {advice}")


def _build_mean_rows(fit: Estimates, label: str) -> np.ndarray:
    """Return, for each level of `label`, the mean design matrix row over the reference grid."""
    frame, data = fit.model_frame, fit.data.rename(columns=str)
    design, values, inputs = frame.design, frame.evaluate_predictors(), frame.get_input_columns()
    related = dict.fromkeys(
        [label, *(v for term in design.formula.terms if label in term for v in term)]
    )
    if len(related) > 1:
        warn(
            f"{label} is in an interaction, so these are its differences on average over the rest."
        )
    axes: list[pd.DataFrame] = []
    for variable in sorted(related, key=lambda each: each not in design.levels):
        names = find_names(design.formula.variables[variable])
        names = [
            name for name in names if name in inputs and not any(name in axis for axis in axes)
        ]
        if variable in design.levels and names:
            codes = as_factor(values[variable]).recode_levels(design.levels[variable]).codes
            axes.append(data[names].iloc[np.unique(codes, return_index=True)[1]])
        else:  # As in emmeans, a number with two distinct values is averaged over them.
            for name in names:
                distinct = data[name].unique()
                axes.append(
                    pd.DataFrame({name: distinct if len(distinct) <= 2 else [data[name].mean()]})
                )
    if len(axes[0]) < len(design.levels[label]):
        raise ModelError(f"{label} has only one level in the rows used.")
    if prod(map(len, axes)) > _MAX_GRID_ROWS:
        raise ModelError(
            f"{label} interacts with over {_MAX_GRID_ROWS:,} cells. Use fewer interactions."
        )
    # The other columns cancel in every difference, so any one row serves for them.
    axes.append(data[[name for name in inputs if not any(name in axis for axis in axes)]].iloc[:1])
    X = read_new_rows(frame, reduce(lambda a, b: a.merge(b, how="cross"), axes))[0]
    return X.reshape(len(axes[0]), -1, X.shape[1]).mean(axis=1)
