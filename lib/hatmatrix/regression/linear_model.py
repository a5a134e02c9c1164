"""`lm`: from a formula and data to a Fit."""

from typing import Any

import numpy as np

from hatmatrix.regression.errors import ModelError, format_list, warn
from hatmatrix.regression.fit import Fit
from hatmatrix.regression.fitted_model import FittedModel
from hatmatrix.regression.model_frame import ModelFrame, build_model_frame
from hatmatrix.regression.numerics.absorption import AbsorbedSolution, GroupedMatrix
from hatmatrix.regression.numerics.solver import Solution, solve_least_squares
from hatmatrix.regression.numerics.threads import limit_blas_threads
from hatmatrix.regression.spellings import check_arguments


@check_arguments
@limit_blas_threads()
def lm(formula: str, data: Any, *, weights: Any = None, subset: Any = None) -> Fit:
    """Fit a linear model by least squares, as R's `lm` does.

    Rows with a missing value in any variable of the model are dropped, and counted in `summary`.

    :param formula: An R formula, such as "y ~ x + factor(g)".
    :param data: A pandas or polars frame, or a dict of columns.
    :param weights: A column name, an expression such as "1/x", or one number per row.
    :param subset: The rows to fit: a Boolean mask, a test such as "x > 0", or row positions
        counted from 0, which may repeat.
    :returns: A `Fit`.
    """
    frame = build_model_frame(formula, data, weights, subset)
    fit = Fit(formula, frame, solve_model_frame(frame))
    check_row_count(fit)
    if fit.df_model and np.isnan(fit.r_squared):
        warn(f"{fit.response} is the same in every row used, so there is nothing to explain.")
    warn_if_aliased(fit)
    return fit


def solve_model_frame(frame: ModelFrame) -> Solution:
    """Compute the least squares solution of `frame`, without validation or warnings."""
    solve = AbsorbedSolution if isinstance(frame.matrix, GroupedMatrix) else solve_least_squares
    matrix: Any = frame.matrix
    return solve(matrix, frame.y - frame.offset, frame.weights)


def check_row_count(fit: FittedModel) -> None:
    """Raise ModelError if there are fewer rows than coefficients, and warn if there are as many."""
    column_count = len(fit.model_frame.design.names)
    if fit.df_residual <= 0 and column_count > fit.nobs:
        dropped = f" ({fit.n_dropped} with missing values were dropped)" if fit.n_dropped else ""
        raise ModelError(
            f"Too few rows: {column_count} coefficients cannot be estimated from "
            f"{fit.nobs}{dropped}. Use at least {column_count + 1} rows, or fewer terms."
        )
    if fit.df_residual == 0:
        warn(
            f"Too few rows for inference: {column_count} coefficients fit {fit.nobs} rows exactly, "
            "so the standard errors are NaN. Use more rows, or fewer terms."
        )


def warn_if_aliased(fit: FittedModel) -> None:
    """Name the columns that are aliased, or nearly so."""
    if fit.aliased:
        warn(
            f"Aliased, so estimated as NaN: {format_list(fit.aliased, 20)}. Each is all zero or a "
            "linear combination of earlier columns. Drop a redundant term, or merge sparse levels."
        )
    if names := [fit.model_frame.design.names[j] for j in fit.solution.find_near_aliased()]:
        warn(
            f"Very nearly a linear combination of earlier columns: {format_list(names)}. R would "
            "drop this; here it is kept, and the estimates are sensitive to rounding. Drop it, "
            "centre it, or use poly()."
        )
