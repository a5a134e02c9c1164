"""broom's three tables: one row for each term, for the model, and for each observation."""

from typing import Any

import numpy as np
import pandas as pd

from hatmatrix.regression.diagnostics import residuals
from hatmatrix.regression.distributions import f_tail, t_critical, t_p_value
from hatmatrix.regression.errors import ModelError, format_list, warn
from hatmatrix.regression.estimates import Estimates, compute_log_likelihood
from hatmatrix.regression.fitted_model import FittedModel
from hatmatrix.regression.inference.sandwich import compute_robust_variances
from hatmatrix.regression.reporting.table import Table, build_table, build_term_table


def tidy(
    fit: Estimates, *, conf_int: bool = True, conf_level: float = 0.95, robust: str | None = None
) -> Table:
    """Tabulate the coefficients with their t tests.

    :param conf_int: Whether to include the confidence limits.
    :param conf_level: The confidence level, between 0 and 1.
    :param robust: "HC0" to "HC3", for heteroscedasticity-consistent standard errors.
    :returns: A DataFrame: term, estimate, std_error, statistic, p_value, conf_low, conf_high.
    """
    variances = None if robust is None else compute_robust_variances(fit, robust)
    columns = compute_wald_columns(fit, fit.df_residual, conf_int, conf_level, variances)
    return build_term_table(fit.model_frame.design.names, columns, fit.note)


@np.errstate(divide="ignore", invalid="ignore")
def compute_wald_columns(
    fit: FittedModel,
    df: float,
    conf_int: bool,
    conf_level: float,
    variances: np.ndarray | None = None,
) -> dict[str, Any]:
    """Compute `tidy`'s numbers from t = estimate / std_error on `df` degrees of freedom."""
    if conf_int not in (True, False):
        raise ModelError(f"conf_int must be True or False. For a level, use conf_level={conf_int}.")
    if variances is None:
        variances = fit.dispersion * fit.solution.unscaled_variances
    estimate, std_error = fit.expand_aliased(np.array([fit.solution.coef, np.sqrt(variances)]))
    t = estimate / std_error
    columns = {
        "estimate": estimate,
        "std_error": std_error,
        "statistic": t,
        "p_value": t_p_value(t, df),
    }
    if conf_int:
        margin = t_critical(df, conf_level) * std_error
        columns |= {"conf_low": estimate - margin, "conf_high": estimate + margin}
    return columns


def get_conf_int(fit: Any, term: str | None = None, *, level: float = 0.95) -> Any:
    """Return confidence intervals for the coefficients, as in `tidy`.

    :param term: A coefficient's name, or None for all of them.
    :param level: The confidence level, between 0 and 1.
    :returns: The pair (low, high) for `term`, or a DataFrame indexed by term: conf_low, conf_high.
    """
    if term is not None:
        fit.get_term_index(term)
    table = fit.tidy(conf_level=level).set_index("term")[["conf_low", "conf_high"]]
    return table if term is None else tuple(table.loc[term].tolist())


@np.errstate(divide="ignore", invalid="ignore")
def compute_f_statistic(fit: Estimates) -> float:
    """F = (MSS / p) / (RSS / (n - p - 1)), which tests that every slope is zero."""
    return np.divide(fit.mss / fit.df_model, fit.sigma**2)


@np.errstate(divide="ignore", invalid="ignore")
def glance(fit: Estimates) -> Table:
    """Tabulate the goodness of fit.

    As in R, AIC and BIC count σ as a parameter; statsmodels' are lower by 2 and by log n. As in
    broom, the overall F test is NaN for a model with one coefficient.

    :returns: A one-row DataFrame: r_squared, adj_r_squared, sigma, the F test's statistic, p_value
        and df, log_lik, aic, bic, deviance, df_residual, nobs.
    """
    df, f = (fit.df_model, compute_f_statistic(fit)) if fit.rank > 1 else (np.nan, np.nan)
    log_lik, parameters = compute_log_likelihood(fit.model_frame, fit.rss), fit.rank + 1
    row = {
        "r_squared": fit.r_squared,
        "adj_r_squared": fit.adj_r_squared,
        "sigma": fit.sigma,
        "statistic": f,
        "p_value": f_tail(f, df, fit.df_residual),
        "df": df,
        "log_lik": log_lik,
        "aic": -2 * log_lik + 2 * parameters,
        "bic": -2 * log_lik + np.log(fit.nobs) * parameters,
        "deviance": fit.rss,
        "df_residual": fit.df_residual,
        "nobs": fit.nobs,
    }
    return build_table({name: [value] for name, value in row.items()}, fit.note)


def augment(fit: Estimates) -> pd.DataFrame:
    """Add fitted values and case diagnostics to the data.

    :returns: The rows used, with fitted, resid, hat, cooks_d, std_resid and stud_resid.
    """
    r = residuals.standardise_residuals(fit)
    added = {
        "fitted": fit.model_frame.y - fit.solution.resid,
        "resid": fit.solution.resid.copy(),
        "hat": fit.leverage.copy(),
        "cooks_d": residuals.compute_cooks_distance(r, fit.leverage, fit.rank),
        "std_resid": r,
        "stud_resid": residuals.studentise_residuals(r, fit.df_residual),
    }
    return append_columns(fit, added)


def append_columns(fit: FittedModel, added: dict[str, np.ndarray]) -> pd.DataFrame:
    """Return the rows that `fit` used, with the columns in `added`."""
    data = fit.data
    if replaced := [name for name in added if name in data.columns]:
        warn(f"augment replaces the data's own {format_list(replaced)}. Rename that to keep it.")
        data = data.drop(columns=replaced)
    table = pd.concat([data, pd.DataFrame(added, fit.index, copy=False)], axis=1)
    table.attrs = data.attrs
    return table
