"""Heteroscedasticity-consistent (sandwich) variances of the estimates."""

import numpy as np

from hatmatrix.regression.errors import ModelError, format_list, warn
from hatmatrix.regression.estimates import Estimates
from hatmatrix.regression.numerics.solver import iterate_row_blocks
from hatmatrix.regression.numerics.threads import limit_blas_threads

_LEVERAGE_POWER = {"HC0": 0, "HC1": 0, "HC2": 1, "HC3": 2}


@limit_blas_threads()
def compute_robust_variances(fit: Estimates, kind: str) -> np.ndarray:
    """The diagonal of the sandwich (X'X)⁻¹ X' diag(ω) X (X'X)⁻¹. For HC3, ω = e² / (1 - h)²."""
    if kind not in _LEVERAGE_POWER:
        raise ModelError(
            f"robust must be None or one of {format_list(_LEVERAGE_POWER)}, not {kind!r}."
        )
    omega = (fit.sqrt_weights * fit.weighted_resid) ** 2
    if power := _LEVERAGE_POWER[kind]:
        if (has_unit_leverage := fit.leverage == 1).any():
            warn(
                f"{kind} divides by 1 - leverage, so it is NaN: the leverage is one in row "
                f"{format_list(fit.index[has_unit_leverage])}. Use HC1, or leave that out."
            )
            return np.full(fit.rank, np.nan)
        omega /= (1 - fit.leverage) ** power
    if kind == "HC1":
        omega *= np.divide(fit.nobs, fit.df_residual)
    X, solution = fit.model_frame.X, fit.solution
    blocks = iterate_row_blocks(X)
    return np.sum(
        [
            (solution.R_inverse @ solution.orthogonalise(X[rows]).T) ** 2 @ omega[rows]
            for rows in blocks
        ],
        axis=0,
    )
