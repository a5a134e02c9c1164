"""Variance inflation factors."""

import numpy as np

from hatmatrix.regression.errors import ModelError, format_list, warn
from hatmatrix.regression.estimates import Estimates
from hatmatrix.regression.numerics.solver import prepend_intercept, solve_least_squares
from hatmatrix.regression.numerics.threads import limit_blas_threads
from hatmatrix.regression.reporting.table import Table


@limit_blas_threads()
def vif(fit: Estimates) -> Table:
    """Compute each term's variance inflation factor, 1 / (1 - R²) on the other terms.

    For a term of several columns it is Fox and Monette's generalised VIF, as in R's car::vif.
    The columns are always centred, even if the model has no intercept.

    :returns: A DataFrame: term, vif, df.
    """
    design, solution = fit.model_frame.design, fit.solution
    if not design.formula.terms:
        raise ModelError("The VIF describes predictors, and this model has none. Add some.")
    if not fit.has_intercept:
        warn("The model has no intercept: these VIFs use centred columns, and car::vif's do not.")
        solution = solve_least_squares(
            prepend_intercept(fit.model_frame.X), fit.model_frame.y, fit.model_frame.weights
        )
    assign = design.assign[design.assign >= 0]
    if len(solution.kept) <= len(assign):
        aliased_names = format_list(fit.aliased) or "columns that add up to a constant"
        raise ModelError(
            f"The VIF is infinite for {aliased_names}. Drop any redundant term, "
            "keep the intercept, "
            "and refit."
        )
    # Without the intercept's row and column, R is the QR factor of the centred predictors.
    R, R_inverse = solution.R[1:, 1:], solution.R_inverse[1:, 1:]
    terms = [assign == j for j in range(len(design.formula.terms))]
    log_vif = [
        _compute_log_gram_det(R[:, term]) + _compute_log_gram_det(R_inverse[term].T)
        for term in terms
    ]
    return Table(
        {
            "term": [":".join(term) for term in design.formula.terms],
            "vif": np.exp(log_vif),
            "df": np.bincount(assign),
        }
    )


def _compute_log_gram_det(A: np.ndarray) -> float:
    """log det(A'A)."""
    return np.linalg.slogdet(A.T @ A).logabsdet
