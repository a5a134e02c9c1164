"""Huber's M-estimate, by iteratively reweighted least squares."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from hatmatrix.regression.errors import ConvergenceError, ModelError
from hatmatrix.regression.estimates import Estimates
from hatmatrix.regression.fitted_model import FittedModel
from hatmatrix.regression.inference import prediction
from hatmatrix.regression.linear_model import lm
from hatmatrix.regression.numerics.solver import Solution, solve_least_squares
from hatmatrix.regression.numerics.threads import limit_blas_threads
from hatmatrix.regression.reporting import tables
from hatmatrix.regression.reporting.summary import Summary, build_summary
from hatmatrix.regression.reporting.table import (
    Table,
    build_table,
    build_term_table,
    format_estimate,
)
from hatmatrix.regression.spellings import check_arguments, check_method_arguments

HUBER_THRESHOLD = 1.345  # Gives 95% efficiency under normal errors.
_NORMAL_MAD = 0.6745
_MAX_ITERATIONS, _TOLERANCE = 1000, 1e-11


def compute_huber_weights(u: np.ndarray) -> np.ndarray:
    """w(u) = min(1, k / |u|), for residuals `u` in units of the scale."""
    return HUBER_THRESHOLD / np.maximum(np.abs(u), HUBER_THRESHOLD)


@check_method_arguments
class RobustFit(FittedModel):
    """A Huber regression, as returned by `fit_robust`. `sigma` is the robust scale estimate."""

    title = "Huber regression"
    sigma: float

    get_conf_int = tables.get_conf_int
    predict = prediction.predict

    @cached_property
    def _scaled_resid(self) -> np.ndarray:
        return self.sqrt_weights * self.solution.resid / self.sigma

    @cached_property
    def dispersion(self) -> float:
        """Huber's asymptotic variance factor with its small-sample correction, as in MASS."""
        u = self._scaled_resid[self.sqrt_weights > 0]
        psi, slope = u * compute_huber_weights(u), np.abs(u) <= HUBER_THRESHOLD
        correction = 1 + self.rank * slope.var(ddof=1) / (self.nobs * slope.mean() ** 2)
        return self.sigma**2 * (psi @ psi) / self.df_residual * (correction / slope.mean()) ** 2

    def tidy(self, *, conf_int: bool = True, conf_level: float = 0.95) -> Table:
        """Tabulate the coefficients, with approximate t tests on `df_residual` degrees of freedom.

        :param conf_int: Whether to include the confidence limits.
        :param conf_level: The confidence level, between 0 and 1.
        :returns: A DataFrame: term, estimate, std_error, statistic, p_value, conf_low, conf_high.
        """
        columns = tables.compute_wald_columns(self, self.df_residual, conf_int, conf_level)
        return build_term_table(self.model_frame.design.names, columns)

    def glance(self) -> Table:
        """Return a one-row DataFrame: sigma, df_residual, nobs."""
        return build_table(
            {name: [getattr(self, name)] for name in ["sigma", "df_residual", "nobs"]}
        )

    def augment(self) -> pd.DataFrame:
        """Return the rows used, with fitted, resid and robust_weight (from 0 to 1)."""
        added = {
            "fitted": self.model_frame.y - self.solution.resid,
            "resid": self.solution.resid.copy(),
            "robust_weight": compute_huber_weights(self._scaled_resid),
        }
        return tables.append_columns(self, added)

    def summary(self) -> Summary:
        """Return the coefficients and the scale estimate, to print or to display in a notebook."""
        scale = (
            f"Robust scale: {format_estimate(self.sigma)} on {self.df_residual} degrees of freedom"
        )
        return build_summary(self, self.tidy(), "t", [scale])


@check_arguments
@limit_blas_threads()
def fit_robust(formula: str, data: Any, *, weights: Any = None, subset: Any = None) -> RobustFit:
    """Fit a linear model by Huber's M-estimate, as `MASS::rlm` does.

    It downweights large residuals. It does not protect against points of high leverage.

    :param formula: An R formula, as for `lm`.
    :param data: A pandas or polars frame, or a dict of columns.
    :param weights: Inverse variances, as for `lm`.
    :param subset: The rows to fit, as for `lm`.
    :returns: A `RobustFit`.
    :raises ConvergenceError: If the iteration does not converge.
    """
    start = lm(formula, data, weights=weights, subset=subset)
    coef, resid, scale = _iterate_huber(start)
    initial = start.solution
    solution = Solution(
        initial.kept,
        coef,
        resid,
        initial.R,
        initial.R_inverse,
        initial.R @ coef,
        initial.xtx_inverse,
    )
    fit = RobustFit(formula, start.model_frame, solution)
    fit.sigma = scale
    return fit


def _iterate_huber(start: Estimates) -> tuple[np.ndarray, np.ndarray, float]:
    """Return the coefficients, residuals and scale, starting from the least squares fit."""
    frame, coef, resid = start.model_frame, start.solution.coef, start.solution.resid
    X, used = start.solution.drop_aliased(frame.X), start.sqrt_weights > 0
    for _ in range(_MAX_ITERATIONS):
        weighted_resid = start.sqrt_weights * resid
        scale = float(np.median(np.abs(weighted_resid[used]))) / _NORMAL_MAD
        if start.nobs * scale**2 <= start.rounding_sum_sq:
            raise ModelError(
                "At least half of the rows are fitted exactly, so the robust scale is zero and "
                "there are no standard errors. Use lm, or fewer terms."
            )
        weights = frame.row_weights * compute_huber_weights(weighted_resid / scale)
        step = solve_least_squares(X, resid, weights, refine=False)
        if len(step.kept) < len(coef):
            break
        coef, resid = coef + step.coef, step.resid
        if np.linalg.norm(step.effects) <= _TOLERANCE * scale * np.sqrt(start.nobs):
            return coef, resid, scale
    raise ConvergenceError("Huber regression did not converge. Use fewer terms, or more rows.")
