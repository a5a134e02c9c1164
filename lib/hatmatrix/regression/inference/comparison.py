"""Tests of nested models: the partial F test, and a GLM's likelihood ratio test."""

from itertools import pairwise
from typing import Any

import numpy as np
from scipy import special

from hatmatrix.regression.distributions import f_tail
from hatmatrix.regression.errors import ModelError
from hatmatrix.regression.estimates import require_fit
from hatmatrix.regression.fitted_model import FittedModel
from hatmatrix.regression.reporting.table import Table, build_table
from hatmatrix.regression.spellings import check_arguments
lazy from hatmatrix.regression.glm.fit import GLMFit

_NESTED_TOLERANCE = 1e-7


@check_arguments
@np.errstate(divide="ignore", invalid="ignore")
def compare(smaller: Any, larger: Any = None, *others: Any) -> Table:
    """Test each model against the one before it, as R's anova(smaller, larger, ...).

    Every F test uses the error variance of the last model. GLMs get likelihood ratio tests.

    :param smaller: The reduced model, from `lm` or `fit_glm`.
    :param larger: A model that contains it, fitted to the same rows.
    :param others: Further models, each containing the one before.
    :returns: A DataFrame with one row per model: model, df_residual, rss, df, sum_sq, statistic,
        p_value. For GLMs: model, df_residual, deviance, df, statistic, p_value.
    """
    fits = [smaller] if larger is None else [smaller, larger, *others]
    are_glms = all(isinstance(fit, GLMFit) and fit.family == smaller.family for fit in fits)
    if not are_glms:
        if any(isinstance(fit, GLMFit) for fit in fits):
            raise ModelError("A GLM can be compared only with GLMs of the same family.")
        require_fit(*fits)
    for reduced, full in pairwise(fits):
        _require_same_rows(reduced, full)
        _require_nested(reduced, full)
    df_residual = np.array([fit.df_residual for fit in fits])
    deviance = np.array([fit.deviance if are_glms else fit.rss for fit in fits])
    df, reduction = -np.diff(df_residual, prepend=np.nan), -np.diff(deviance, prepend=np.nan)
    columns = {"model": [fit.formula for fit in fits], "df_residual": df_residual}
    if are_glms:
        p_value = special.chdtrc(df, np.maximum(reduction, 0))
        columns |= {"deviance": deviance, "df": df, "statistic": reduction, "p_value": p_value}
    else:
        f = (reduction / df) / fits[-1].sigma ** 2
        p_value = f_tail(f, df, df_residual[-1])
        columns |= {
            "rss": deviance,
            "df": df,
            "sum_sq": reduction,
            "statistic": f,
            "p_value": p_value,
        }
    return build_table(columns, max(fit.note for fit in fits))


def _require_same_rows(a: FittedModel, b: FittedModel) -> None:
    if a.nobs != b.nobs or len(a.index) != len(b.index):
        raise ModelError(
            f"The models were fitted to different rows ({a.nobs} and {b.nobs}), perhaps because of "
            "missing values. Fit the smaller one to the larger one's rows, larger.data."
        )
    if not (
        np.array_equal(a.model_frame.y, b.model_frame.y)
        and np.allclose(a.sqrt_weights, b.sqrt_weights)
    ):
        raise ModelError(
            f"The models differ in their response ({a.response} and {b.response}), their rows or "
            "their weights. The test needs all three the same."
        )


def _require_nested(smaller: FittedModel, larger: FittedModel) -> None:
    if smaller.rank >= larger.rank:
        raise ModelError(
            f"The smaller model must come first, but they have {smaller.rank} and {larger.rank} "
            "coefficients. Swap them; or, if neither contains the other, compare their AIC."
        )
    # A random linear combination of the reduced model's columns lies in the full model's column
    # space only if they all do.
    combination = smaller.solution.R_inverse @ np.random.default_rng(0).normal(size=smaller.rank)
    offset = smaller.model_frame.offset - larger.model_frame.offset
    test_vector = smaller.solution.drop_aliased(smaller.model_frame.X) @ combination
    test_vector += offset / (np.linalg.norm(offset * np.sqrt(larger.working_weights)) or 1)
    X, solution, sqrt_weights = (
        larger.solution.drop_aliased(larger.model_frame.X),
        larger.solution,
        np.sqrt(larger.working_weights),
    )
    residual, norm = test_vector, np.linalg.norm(sqrt_weights * test_vector)
    for _ in range(2):  # A second projection removes the rounding errors of the first.
        effects = solution.R_inverse.T @ (X.T @ (sqrt_weights**2 * residual))
        residual = residual - X @ (solution.R_inverse @ effects)
        if np.linalg.norm(sqrt_weights * residual) <= _NESTED_TOLERANCE * norm:
            return
    raise ModelError(
        f"{smaller.formula} is not nested in {larger.formula}, so the test does not apply. "
        "Add the missing terms to the larger model, or compare their AIC."
    )
