"""The textbook formulas of least squares, on plain arrays.

`lm` computes the same results by QR, which is more accurate under multicollinearity.
"""

import numpy as np
from numpy.typing import ArrayLike

from hatmatrix.regression.distributions import t_critical
from hatmatrix.regression.errors import ModelError

MAX_HAT_ROWS = 20_000


def simple_least_squares(x: ArrayLike, y: ArrayLike) -> tuple[float, float]:
    """Fit a line: b₁ = Σ(x - x̄)(y - ȳ) / Σ(x - x̄)² and b₀ = ȳ - b₁x̄.

    :param x: The predictor's values.
    :param y: The response's values.
    :returns: The pair (intercept, slope).
    """
    x, y = _as_vector("x", x), _as_vector("y", y)
    _require_same_length(x=x, y=y)
    if x.min() == x.max():
        raise ModelError("Every x is the same, so there is no slope. Use two or more values of x.")
    dx, dy = x - x.mean(), y - y.mean()
    slope = (dx @ dy) / (dx @ dx)
    return float(y.mean() - slope * x.mean()), float(slope)


def design_matrix(*columns: ArrayLike) -> np.ndarray:
    """Build the design matrix X, with an intercept column.

    :param columns: The predictors, each with one value per row.
    :returns: An array: a column of ones, then `columns`.
    """
    if not columns:
        raise ModelError("Give at least one column, as in design_matrix(x).")
    named = {f"column {j + 1}": column for j, column in enumerate(columns)}
    arrays = {name: _as_matrix(name, column) for name, column in named.items()}
    rows = _require_same_length(**arrays)
    return np.vstack([np.ones(rows), *(array.T for array in arrays.values())]).T


def normal_equations(X: ArrayLike, y: ArrayLike) -> np.ndarray:
    """Solve the normal equations X'X b = X'y.

    :param X: The design matrix, of full rank.
    :param y: The response's values.
    :returns: The array of estimates b.
    """
    X, y = _as_matrix("X", X), _as_vector("y", y)
    _require_same_length(X=X, y=y)
    return np.linalg.solve(_compute_xtx(X), X.T @ y)


def hat_matrix(X: ArrayLike) -> np.ndarray:
    """Compute H = X (X'X)⁻¹ X', which maps y to the fitted values.

    :param X: The design matrix, of full rank.
    :returns: An n by n array.
    """
    X = _as_matrix("X", X)
    if len(X) > MAX_HAT_ROWS:
        raise ModelError(
            f"The hat matrix of {len(X):,} rows is too large (the limit is {MAX_HAT_ROWS:,}). "
            "For its diagonal, the leverages, use fit.hat."
        )
    return X @ np.linalg.solve(_compute_xtx(X), X.T)


def sums_of_squares(y: ArrayLike, fitted: ArrayLike) -> tuple[float, float, float]:
    """Compute the sums of squares. With an intercept, TSS = MSS + RSS.

    :param y: The response's values.
    :param fitted: The fitted values.
    :returns: The total, model and residual sums of squares: (TSS, MSS, RSS).
    """
    y, fitted = _as_vector("y", y), _as_vector("fitted", fitted)
    _require_same_length(y=y, fitted=fitted)
    total, model, residual = y - y.mean(), fitted - y.mean(), y - fitted
    return float(total @ total), float(model @ model), float(residual @ residual)


def covariance(X: ArrayLike, sigma: float) -> np.ndarray:
    """Compute Var(b) = σ² (X'X)⁻¹.

    :param X: The design matrix, of full rank.
    :param sigma: The standard deviation of the errors.
    :returns: A square array. The square roots of its diagonal are the standard errors.
    """
    return sigma**2 * np.linalg.inv(_compute_xtx(_as_matrix("X", X)))


def mean_interval(y: ArrayLike, level: float = 0.95) -> tuple[float, float]:
    """Compute the t confidence interval for a mean: ȳ ± t s / √n.

    :param y: The sample's values.
    :param level: The confidence level, between 0 and 1.
    :returns: The pair (low, high).
    """
    y = _as_vector("y", y)
    if len(y) < 2:
        raise ModelError("One value says nothing about spread. An interval needs two or more.")
    margin = t_critical(len(y) - 1, level) * y.std(ddof=1) / np.sqrt(len(y))
    return float(y.mean() - margin), float(y.mean() + margin)


def _compute_xtx(X: np.ndarray) -> np.ndarray:
    """Return X'X, or raise ModelError if it is numerically singular."""
    xtx = X.T @ X
    norms = np.sqrt(xtx.diagonal())
    if not norms.all() or np.linalg.eigvalsh(xtx / np.outer(norms, norms))[0] < 1e-13:
        raise ModelError(
            "X'X has no inverse: X does not have full rank, or very nearly not, because one column "
            "is a linear combination of the others. Drop that column, or use lm, which names it."
        )
    return xtx


def _as_matrix(name: str, values: ArrayLike) -> np.ndarray:
    try:
        array = np.asarray(values, dtype=float)
    except TypeError, ValueError:
        raise ModelError(f"{name} must hold only numbers. Code a category as 0 and 1.") from None
    if array.ndim not in (1, 2) or array.size == 0:
        raise ModelError(f"{name} must have a value for each row, but its shape is {array.shape}.")
    if not np.isfinite(array).all():
        raise ModelError(f"{name} has missing or infinite values. Drop those rows, with dropna().")
    return array.reshape(len(array), -1)


def _as_vector(name: str, values: ArrayLike) -> np.ndarray:
    matrix = _as_matrix(name, values)
    if matrix.shape[1] != 1:
        raise ModelError(f"{name} must be a single column, but it has {matrix.shape[1]}.")
    return matrix[:, 0]


def _require_same_length(**arrays: np.ndarray) -> int:
    rows = {len(array) for array in arrays.values()}
    if len(rows) > 1:
        counts = ", ".join(f"{name} has {len(array)}" for name, array in arrays.items())
        raise ModelError(f"The numbers of rows differ: {counts}. Take them from the same table.")
    return rows.pop()
