"""A GLM's tables: coefficients, goodness of fit, rows, predictions and analysis of deviance."""

from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from hatmatrix.regression.diagnostics.residuals import compute_cooks_distance
from hatmatrix.regression.distributions import t_critical
from hatmatrix.regression.errors import require_choice
from hatmatrix.regression.glm.estimates import GLMEstimates
from hatmatrix.regression.glm.solver import solve_glm
from hatmatrix.regression.inference.submodels import find_type_2_terms
from hatmatrix.regression.new_rows import predict_linear
from hatmatrix.regression.numerics.threads import limit_blas_threads
from hatmatrix.regression.reporting.table import Table, build_table, build_term_table
from hatmatrix.regression.reporting.tables import append_columns, compute_wald_columns


def tidy(
    fit: GLMEstimates,
    *,
    conf_int: bool = True,
    conf_level: float = 0.95,
    exponentiate: bool = False,
) -> Table:
    """Tabulate the coefficients with their Wald z tests and profile-likelihood intervals.

    :param conf_int: Whether to include the limits, which cost several times the fit.
    :param conf_level: The confidence level, between 0 and 1.
    :param exponentiate: Whether to give estimates and limits as odds ratios or rate ratios. As
        in broom, std_error stays on the link scale.
    :returns: A DataFrame: term, estimate, std_error, statistic, p_value, conf_low, conf_high.
    """
    columns = compute_wald_columns(fit, np.inf, conf_int, conf_level)
    if conf_int:
        limits = np.transpose([fit.get_profile_limits(j, conf_level) for j in range(fit.rank)])
        columns["conf_low"], columns["conf_high"] = fit.expand_aliased(limits)
    if exponentiate:
        for name in columns.keys() & {"estimate", "conf_low", "conf_high"}:
            columns[name] = np.exp(columns[name])
    return build_term_table(fit.model_frame.design.names, columns)


def glance(fit: GLMEstimates) -> Table:
    """Tabulate the goodness of fit.

    :returns: A one-row DataFrame: deviance, null_deviance, log_lik, aic, bic, df_residual, nobs.
    """
    frame = fit.model_frame
    log_lik = fit.distribution.compute_log_likelihood(frame.y, fit.eta, frame.row_weights)
    row = {
        "deviance": fit.deviance,
        "null_deviance": fit.null_deviance,
        "log_lik": log_lik,
        "aic": -2 * log_lik + 2 * fit.rank,
        "bic": -2 * log_lik + np.log(len(frame.y)) * fit.rank,  # R counts rows of weight zero.
        "df_residual": fit.df_residual,
        "nobs": fit.nobs,
    }
    return build_table({name: [value] for name, value in row.items()})


@np.errstate(divide="ignore", invalid="ignore")
def augment(fit: GLMEstimates) -> pd.DataFrame:
    """Add fitted values and case diagnostics to the data.

    :returns: The rows used, with fitted (the mean), resid (y - fitted), deviance_resid,
        pearson_resid, hat, cooks_d and std_resid (the standardised deviance residual).
    """
    y, w, h = fit.model_frame.y, fit.model_frame.row_weights, fit.leverage
    cumulant, mu, variance = fit.distribution.compute_cumulant(fit.eta)
    unit_deviance = 2 * w * (fit.distribution.compute_saturated_kernel(y) - y * fit.eta + cumulant)
    deviance_resid = np.sign(y - mu) * np.sqrt(np.maximum(unit_deviance, 0))
    pearson_resid = np.where(y == mu, 0, (y - mu) * np.sqrt(w / variance))
    scale = np.where(h < 1, np.sqrt(1 - h), np.nan)
    added = {
        "fitted": mu,
        "resid": y - mu,
        "deviance_resid": deviance_resid,
        "pearson_resid": pearson_resid,
        "hat": h.copy(),
        "cooks_d": compute_cooks_distance(pearson_resid / scale, h, fit.rank),
        "std_resid": deviance_resid / scale,
    }
    return append_columns(fit, added)


def predict(
    fit: GLMEstimates,
    new_rows: Any = None,
    interval: str = "confidence",
    level: float = 0.95,
    *,
    scale: str = "response",
) -> Any:
    """Predict the mean response. A row with a missing predictor gets NaN.

    :param new_rows: A DataFrame or a dict of columns; the fitted rows by default.
    :param interval: "confidence", for Wald limits transformed from the link scale, or "none".
    :param level: The confidence level, between 0 and 1.
    :param scale: "response" for probabilities or expected counts; "link" for log odds or logs.
    :returns: A DataFrame: fit, std_error, low, high. With interval="none", a Series.
    """
    require_choice("interval", interval, ["confidence", "none"])
    require_choice("scale", scale, ["response", "link"])
    eta, X, evaluator = predict_linear(fit, new_rows)
    std_error = np.sqrt(fit.solution.compute_quadratic_form(X))
    values = eta + t_critical(np.inf, level) * np.outer([0, -1, 1], std_error)
    if scale == "response":
        _, values, derivatives = fit.distribution.compute_cumulant(values)
        std_error = std_error * derivatives[0]
    columns = {"fit": values[0], "std_error": std_error, "low": values[1], "high": values[2]}
    table = pd.DataFrame(columns, evaluator.data.index)
    return table["fit"] if interval == "none" else table


@limit_blas_threads()
def anova(fit: GLMEstimates, *, type: int = 1) -> Table:
    """Compute the analysis of deviance, with a likelihood ratio test of each term.

    :param type: 1 tests each term after those before it, as R's `anova`. 2 tests each term after
        all that do not contain it, as `car::Anova`.
    :returns: A DataFrame: term, df, statistic (the reduction in deviance), p_value, and the
        df_residual and deviance once the term is added.
    """
    require_choice("type", type, [1, 2])
    design = fit.model_frame.design

    @cache
    def fit_terms(indices: frozenset[int]) -> tuple[int, float]:
        columns = np.flatnonzero(np.isin(design.assign, [-1, *indices]))
        solution, deviance = solve_glm(fit.distribution, fit.model_frame, columns)
        return len(solution.kept), deviance

    rows = []
    for j, label in enumerate(fit.terms):
        others = frozenset(range(j) if type == 1 else find_type_2_terms(design.formula.terms, j))
        (reduced_rank, reduced), (rank, deviance) = fit_terms(others), fit_terms(others | {j})
        df = rank - reduced_rank
        statistic = max(reduced - deviance, 0) if df else np.nan
        rows.append(
            [label, df, statistic, special.chdtrc(df, statistic), fit.nobs - rank, deviance]
        )
    return Table(rows, columns=["term", "df", "statistic", "p_value", "df_residual", "deviance"])
