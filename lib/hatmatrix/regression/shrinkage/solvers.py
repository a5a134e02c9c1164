"""The ridge and lasso estimates on standardised predictors, with one column per penalty."""

import warnings

import numpy as np
lazy from sklearn.exceptions import ConvergenceWarning
lazy from sklearn.linear_model import lasso_path

from hatmatrix.regression.errors import ConvergenceError
from hatmatrix.regression.shrinkage.homotopy import trace_lasso_path
from hatmatrix.regression.shrinkage.moments import Moments

_RANK_TOLERANCE = 1e-13
_OPTIMALITY_TOLERANCE = 1e-8
_LASSO_TOLERANCE, _MAX_SWEEPS = 1e-10, 100_000


def solve_ridge(moments: Moments, penalties: np.ndarray) -> np.ndarray:
    """β = (X'X / n + λI)⁻¹ X'y / n, by one eigendecomposition for all λ."""
    eigenvalues, V = decompose_correlations(moments)
    return V @ ((V.T @ moments.covariances)[:, None] / (eigenvalues[:, None] + penalties))


def decompose_correlations(moments: Moments) -> tuple[np.ndarray, np.ndarray]:
    """Return the non-zero eigenvalues of X'X / n, and their eigenvectors."""
    eigenvalues, V = np.linalg.eigh(moments.correlations)
    is_positive = eigenvalues > _RANK_TOLERANCE * eigenvalues[-1]
    return eigenvalues[is_positive], V[:, is_positive]


def solve_lasso(moments: Moments, penalties: np.ndarray) -> np.ndarray:
    """Minimise RSS / (2n) + λΣ|β| along the exact path, and verify the optimality conditions."""
    order = np.argsort(-penalties)
    decreasing = penalties[order]
    slopes = trace_lasso_path(moments.correlations, moments.covariances, decreasing)
    if (is_suboptimal := _find_suboptimal(moments, decreasing, slopes)).any():
        slopes[:, is_suboptimal] = _descend_coordinates(moments, decreasing[is_suboptimal])
    return slopes[:, np.argsort(order)]


def _find_suboptimal(moments: Moments, penalties: np.ndarray, slopes: np.ndarray) -> np.ndarray:
    """Mark the penalties at which X'e / n is not λ sign(β), or is beyond ±λ where β is zero."""
    gradient = moments.covariances[:, None] - moments.correlations @ slopes
    violation = np.where(
        slopes, np.abs(gradient - penalties * np.sign(slopes)), np.abs(gradient) - penalties
    )
    return ~(violation.max(axis=0) <= _OPTIMALITY_TOLERANCE * np.sqrt(moments.y_variance))


def _descend_coordinates(moments: Moments, penalties: np.ndarray) -> np.ndarray:
    """Solve by scikit-learn's coordinate descent, which is slower but unaffected by ties."""
    # Given the cross-products, lasso_path reads only n from X and y'y from y, so one row serves.
    X, y = np.zeros((1, len(moments.scales)), order="F"), np.sqrt([moments.y_variance])
    try:
        with warnings.catch_warnings(action="error", category=ConvergenceWarning):
            return lasso_path(
                X,
                y,
                alphas=penalties,
                precompute=np.ascontiguousarray(moments.correlations),
                Xy=moments.covariances,
                check_input=False,
                tol=_LASSO_TOLERANCE,
                max_iter=_MAX_SWEEPS,
            )[1]
    except ConvergenceWarning:
        raise ConvergenceError(
            "The lasso did not converge, because some predictors are nearly collinear. Pass larger "
            "penalties=, or use poly() for powers."
        ) from None
