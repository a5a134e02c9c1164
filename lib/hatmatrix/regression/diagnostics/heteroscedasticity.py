"""The Breusch-Pagan test of constant variance."""

import numpy as np
from scipy import special

from hatmatrix.regression.errors import ModelError, warn
from hatmatrix.regression.estimates import Estimates
from hatmatrix.regression.numerics.solver import prepend_intercept, solve_least_squares
from hatmatrix.regression.numerics.threads import limit_blas_threads
from hatmatrix.regression.reporting.table import Table


@limit_blas_threads()
def breusch_pagan(fit: Estimates) -> Table:
    """Test for heteroscedasticity by Koenker's studentised Breusch-Pagan test.

    The statistic is n R² from regressing e² on X, as in lmtest::bptest. A weighted fit uses its
    weighted residuals, which tests whether the weights remove the heteroscedasticity.

    :returns: A one-row DataFrame: statistic, df, p_value.
    """
    X, squares = fit.solution.drop_aliased(fit.model_frame.X), fit.weighted_resid**2
    if fit.nobs < len(X):
        X, squares = X[fit.sqrt_weights > 0], squares[fit.sqrt_weights > 0]
    centred = squares - squares.mean()
    if fit.has_intercept and fit.model_frame.weights is None:
        effects = fit.solution.R_inverse.T @ (X.T @ centred)  # Reuses the fit's QR.
    else:
        warn(
            "This test regresses the squared weighted residuals on an intercept and the "
            "predictors. With weights or without an intercept, lmtest::bptest's statistic differs."
        )
        effects = solve_least_squares(prepend_intercept(X), centred).effects
    if not (df := len(effects) - 1):
        raise ModelError("The Breusch-Pagan test needs a predictor. Add one to the model.")
    with np.errstate(invalid="ignore"):
        statistic = fit.nobs * (effects @ effects) / (centred @ centred)
    return Table({"statistic": [statistic], "df": [df], "p_value": [special.chdtrc(df, statistic)]})
