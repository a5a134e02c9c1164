"""Least squares by Householder QR, refined in extra precision when rounding calls for it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import lapack, qr_delete

from hatmatrix.regression.numerics.extended_precision import (
    compute_gram_matrix,
    compute_inner_products,
)
from hatmatrix.regression.numerics.threads import limit_blas_threads

# A column is aliased if the earlier ones reproduce it to this relative accuracy. R's tolerance is
# 1e-7, which throws away a column of NIST's Filip problem that can be estimated to seven digits.
RANK_TOLERANCE = 1e-12
_R_RANK_TOLERANCE = 1e-7

# Refine if rounding errors could grow by more than this: about 13 digits, or 12 in a large problem.
_MAX_GROWTH_SMALL, _MAX_GROWTH_LARGE, _LARGE_CELL_COUNT = 300, 1e4, 20_000
_MAX_REFINEMENT_STEPS, _CONVERGENCE_TOLERANCE = 4, 1e-11


@dataclass
class Solution:
    """The least squares solution for the columns in `kept`, where W½X = QR."""

    kept: np.ndarray
    coef: np.ndarray
    resid: np.ndarray  # y - Xb, without weights
    R: np.ndarray
    R_inverse: np.ndarray
    effects: np.ndarray  # Q'y
    xtx_inverse: np.ndarray

    @property
    def unscaled_variances(self) -> np.ndarray:
        """The diagonal of (X'WX)⁻¹."""
        return self.xtx_inverse.diagonal()

    def sum_squared_effects(self, skip_intercept: bool) -> float:
        """Return the fitted values' sum of squares, about their mean if `skip_intercept`."""
        effects = self.effects[int(skip_intercept) :]
        return float(effects @ effects)

    def find_near_aliased(self) -> np.ndarray:
        """Return the indices of the kept columns that R's rank tolerance would drop."""
        norms = np.hypot.reduce(self.R, axis=0, initial=0)
        return self.kept[np.abs(self.R.diagonal()) < _R_RANK_TOLERANCE * norms]

    def drop_aliased(self, X: np.ndarray) -> np.ndarray:
        """X without its aliased columns."""
        return X if len(self.kept) == X.shape[1] else X[:, self.kept]

    def orthogonalise(self, X: np.ndarray) -> np.ndarray:
        """X R⁻¹, which for the weighted design matrix itself is Q."""
        return (self.R_inverse.T @ self.drop_aliased(X).T).T

    @limit_blas_threads()
    def compute_quadratic_form(self, X: np.ndarray) -> np.ndarray:
        """x'(X'WX)⁻¹x for each row x."""
        result = np.empty(len(X))
        for rows in iterate_row_blocks(X):
            rotated = self.orthogonalise(X[rows])
            result[rows] = np.einsum("ij,ij->i", rotated, rotated)
        return result


def iterate_row_blocks(X: np.ndarray, min_rows: int = 2048) -> Iterator[slice]:
    """Yield slices of rows whose blocks fit in the CPU cache."""
    size = max(32_768 // (X.shape[1] + 1), min_rows)
    return (slice(start, start + size) for start in range(0, len(X), size))


def _iterate_weighted_blocks(
    X: np.ndarray, y: np.ndarray, weights: np.ndarray | None
) -> Iterator[np.ndarray]:
    """W½[X y], a block of rows at a time, so that X is never copied whole."""
    for rows in iterate_row_blocks(X):
        block = np.empty((len(y[rows]), X.shape[1] + 1), order="F")
        block[:, :-1], block[:, -1] = X[rows], y[rows]
        if weights is not None:
            block *= np.sqrt(weights[rows, None])
        yield block


def compute_r_factor(X: np.ndarray, y: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
    """R of the QR factorisation of W½[X y], updated block by block. Q is never formed."""
    width = X.shape[1] + 1
    R = np.zeros((width, width), order="F")
    panel = min(width, 8 if width < 200 else 16)
    for block in _iterate_weighted_blocks(X, y, weights):
        R = lapack.dtpqrt(0, panel, R, block, overwrite_a=True, overwrite_b=True)[0]
    return R


def _drop_aliased(R: np.ndarray, norms: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Remove each column that depends on earlier ones, left to right as R does.

    Column j of R⁻¹ is the combination of the first j columns of X whose residual has norm one.
    If it is very large, those columns cancel to within rounding error.
    """
    kept = np.flatnonzero(norms[:-1])
    if len(kept) < len(R) - 1:  # Drop all-zero columns (empty cells) in one step.
        R = np.linalg.qr(R[:, [*kept, -1]]).R
    while True:
        is_negligible = np.abs(R.diagonal()[: len(kept)]) <= RANK_TOLERANCE * norms[kept]
        independent_count = int(is_negligible.argmax()) if is_negligible.any() else len(kept)
        inverse = (
            lapack.dtrtri(R[:independent_count, :independent_count])[0]
            if independent_count
            else np.empty((0, 0))
        )
        cancelling = norms[kept[:independent_count]] @ np.abs(inverse) >= 1 / RANK_TOLERANCE
        independent_count = int(cancelling.argmax()) if cancelling.any() else independent_count
        if independent_count == len(kept):
            return kept, R, inverse
        R = qr_delete(np.eye(len(R)), R, independent_count, which="col", check_finite=False)[1][:-1]
        kept = np.delete(kept, independent_count)


def _refine_solution(
    X: np.ndarray, y: np.ndarray, weights: np.ndarray | None, initial: Solution, norms: np.ndarray
) -> Solution:
    """Correct b and (X'X)⁻¹ against normal equations that are held in extra precision.

    R is only the preconditioner, so the error shrinks at each step by the condition number of X
    (not of X'X) times the rounding unit.
    """
    p = len(initial.coef)
    # Scale [X y] to columns of about unit length, by powers of two so that nothing is rounded.
    scale = np.ldexp(1.0, -np.frexp(norms)[1])
    x_scale, y_scale = scale[:-1], scale[-1]
    R_inverse = initial.R_inverse / x_scale[:, None]
    gram, gram_error = compute_gram_matrix(
        block * scale for block in _iterate_weighted_blocks(X, y, weights)
    )

    # At the solution, [X'X X'y] times these unknowns is [0 I].
    unknowns = np.zeros((p + 1, p + 1))
    unknowns[:, 0] = np.append(initial.coef * y_scale / x_scale, -1)
    unknowns[:p, 1:] = R_inverse @ R_inverse.T
    for _ in range(_MAX_REFINEMENT_STEPS):
        product, error = compute_inner_products(gram[:, :p], unknowns)
        residual = (np.eye(p, p + 1, 1) - product) - (error + gram_error[:p] @ unknowns)
        step = R_inverse @ (R_inverse.T @ residual)
        unknowns[:p] += step
        if (
            np.abs(step).max(axis=0) <= _CONVERGENCE_TOLERANCE * np.abs(unknowns).max(axis=0)
        ).all():
            break

    b, inverse = unknowns[:, :1], unknowns[:p, 1:]
    residuals = [
        np.add(*compute_inner_products((block * scale).T, b))
        for block in _iterate_weighted_blocks(X, y, None)
    ]
    return replace(
        initial,
        coef=b[:p, 0] * x_scale / y_scale,
        resid=-np.concatenate(residuals)[:, 0] / y_scale,
        xtx_inverse=(inverse + inverse.T) / 2 * np.outer(x_scale, x_scale),
    )


def solve_least_squares(
    X: np.ndarray, y: np.ndarray, weights: np.ndarray | None = None, *, refine: bool = True
) -> Solution:
    """Minimise the weighted sum of squares of y - Xb, leaving out aliased columns of X."""
    R = compute_r_factor(X, y, weights)
    norms = np.hypot.reduce(R, axis=0)
    kept, R, R_inverse = _drop_aliased(R, norms)
    if len(kept) < X.shape[1]:
        X = X[:, kept]
    effects, resid_norm = R[:-1, -1], abs(R[-1, -1])
    coef = R_inverse @ effects
    inverse = R_inverse @ R_inverse.T
    solution = Solution(kept, coef, y - X @ coef, R[:-1, :-1], R_inverse, effects, inverse)

    if not refine:
        return solution
    # Rounding errors grow with the condition number, and as y - Xb cancels.
    limit = _MAX_GROWTH_LARGE if X.size > _LARGE_CELL_COUNT else _MAX_GROWTH_SMALL
    condition = (norms[kept] @ np.abs(R_inverse)).max(initial=0)
    if condition > limit or norms[kept] @ np.abs(coef) > limit * resid_norm:
        return _refine_solution(X, y, weights, solution, norms[[*kept, -1]])
    return solution


def prepend_intercept(X: np.ndarray) -> np.ndarray:
    """Return X with a leading column of ones."""
    return np.vstack([np.ones(len(X)), X.T]).T
