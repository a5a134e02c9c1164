"""Cross-validation of a linear model."""

from typing import Any

import numpy as np

from hatmatrix.regression.estimates import Estimates
from hatmatrix.regression.formula.syntax import Call
from hatmatrix.regression.formula.terms import Formula, get_predictors
from hatmatrix.regression.linear_model import check_row_count, lm, solve_model_frame
from hatmatrix.regression.new_rows import predict_linear
from hatmatrix.regression.numerics.threads import limit_blas_threads
from hatmatrix.regression.reporting.table import Table
from hatmatrix.regression.selection.folds import (
    Seed,
    assign_folds,
    explain_fold_errors,
    is_data_dependent,
    rebuild_without,
    require_refit_count,
    split_folds,
    summarise_errors,
)
from hatmatrix.regression.spellings import check_arguments

# A fold whose leverage is this close to one is refitted, since the deletion formula loses accuracy.
_MIN_RETAINED_INFORMATION = 1e-6


@check_arguments
@limit_blas_threads()
def cross_validate(
    formula: str,
    data: Any,
    *,
    folds: Any = 10,
    seed: Seed = 0,
    weights: Any = None,
    subset: Any = None,
) -> Table:
    """Estimate a linear model's mean squared prediction error by cross-validation.

    Incomplete rows are dropped first. Knots, scales and levels are learnt on each training set.

    :param formula: An R formula, as for `lm`.
    :param data: A pandas or polars frame, or a dict of columns.
    :param folds: The number of random folds, "loo" for leave-one-out, or a label for each row
        (as values or a column name).
    :param seed: The seed of the random folds. Models compared on the same rows get the same folds.
    :param weights: As for `lm`. They also weight the mean of the squared errors.
    :param subset: The rows to use, as for `lm`.
    :returns: A one-row DataFrame: mse, and its std_error across the folds.
    """
    fit = lm(formula, data, weights=weights, subset=subset)
    frame = fit.model_frame
    codes = assign_folds(frame, folds, seed)
    errors = np.full(len(codes), np.nan)
    if _has_fixed_column_space(frame.design.formula):
        errors = _compute_deleted_residuals(fit, codes)
    remaining = np.unique(codes[np.isnan(errors)])
    require_refit_count(len(remaining))
    for fold in remaining:
        rows = np.flatnonzero(codes == fold)
        with explain_fold_errors():
            training, held_out, y = rebuild_without(frame, rows)
            refit = Estimates(formula, training, solve_model_frame(training))
            check_row_count(refit)
            errors[rows] = y - predict_linear(refit, held_out)[0]
    sums = np.bincount(codes, frame.row_weights * errors**2)
    return summarise_errors(sums[:, None], np.bincount(codes, frame.row_weights))


def _has_fixed_column_space(formula: Formula) -> bool:
    """Test whether relearning the transforms in a fold leaves the predictions unchanged.

    That holds for poly() and scale() if the model also has each term without them.
    """
    terms = {frozenset(term) for term in formula.terms + [()] * formula.intercept}
    for label, expr in get_predictors(formula).items():
        if not is_data_dependent(expr):
            continue
        if not (isinstance(expr, Call) and expr.head in ("poly", "scale")):
            return False
        if any(is_data_dependent(arg, is_nested=True) for arg in expr.args):
            return False
        if any(term - {label} not in terms for term in terms):
            return False
    return not is_data_dependent(formula.variables[formula.response])


def _compute_deleted_residuals(fit: Estimates, codes: np.ndarray) -> np.ndarray:
    """Compute each fold's prediction errors (I - Hₖ)⁻¹eₖ, or NaN where that block is singular."""
    e, frame = fit.solution.resid, fit.model_frame
    if codes.max() + 1 == len(codes):
        retained = 1 - fit.leverage
        return e / np.where(retained > _MIN_RETAINED_INFORMATION, retained, np.nan)
    errors = np.full(len(e), np.nan)
    Z = fit.solution.drop_aliased(frame.X) @ fit.solution.R_inverse
    for rows in split_folds(codes):
        block = Z[rows]
        weighted = block if frame.weights is None else frame.weights[rows, None] * block
        information = np.eye(fit.rank) - weighted.T @ block
        if np.linalg.eigvalsh(information)[0] > _MIN_RETAINED_INFORMATION:
            errors[rows] = e[rows] + block @ np.linalg.solve(information, weighted.T @ e[rows])
    return errors
