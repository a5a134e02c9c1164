"""Maximum likelihood on a model frame: aliasing, conditioning and separation."""

import numpy as np

from hatmatrix.regression.design import INTERCEPT
from hatmatrix.regression.errors import ModelError, SeparationError, format_list
from hatmatrix.regression.glm.families import Family
from hatmatrix.regression.glm.likelihood import PILOT_ROWS, DivergenceError, Likelihood
from hatmatrix.regression.model_frame import ModelFrame
from hatmatrix.regression.numerics.solver import Solution, solve_least_squares

# Newton's method solves normal equations, which lose twice the digits of this condition number.
_MAX_CONDITION = 300


def build_likelihood(family: Family, frame: ModelFrame, X: np.ndarray) -> Likelihood:
    """Build the likelihood of `frame`'s response on the columns `X`."""
    weights = np.ones(len(X)) if frame.weights is None else frame.weights
    return Likelihood(family, X, frame.y, weights, np.broadcast_to(frame.offset, len(X)))


def _find_basis(X: np.ndarray, weights: np.ndarray | None) -> tuple[np.ndarray, np.ndarray | None]:
    """Return the non-aliased columns, and a matrix that orthonormalises them if they need it."""
    rows = slice(None, None, 1 + len(X) // PILOT_ROWS)  # If a sample has full rank, so has X.
    weighted = np.asfortranarray(X[rows]) * (1 if weights is None else np.sqrt(weights[rows, None]))
    gram = weighted.T @ weighted
    norms = np.sqrt(gram.diagonal())
    if (
        norms.all()
        and (np.linalg.eigvalsh(gram / np.outer(norms, norms)) > _MAX_CONDITION**-2).all()
    ):
        return np.arange(X.shape[1]), None
    solution = solve_least_squares(X, np.zeros(len(X)), weights, refine=False)
    return solution.kept, solution.R_inverse


def solve_glm(
    family: Family, frame: ModelFrame, columns: np.ndarray | None = None
) -> tuple[Solution, float]:
    """Fit the design matrix `columns`, all by default. Return the solution and the deviance.

    In the solution, R'R is the information matrix and `resid` is y - μ.
    """
    X = frame.X if columns is None else frame.X[:, columns]
    if not frame.nobs:
        raise ModelError("Every weight is zero, so there are no rows to fit.")
    kept, basis = _find_basis(X, frame.weights)
    likelihood = build_likelihood(family, frame, X if basis is None else (basis.T @ X[:, kept].T).T)
    basis = np.eye(len(kept)) if basis is None else basis
    try:
        point = likelihood.maximise()
    except DivergenceError as error:
        sizes = np.abs(basis @ error.direction) * np.linalg.norm(X[:, kept], axis=0)
        names = np.array(frame.design.names)[slice(None) if columns is None else columns][kept]
        raise SeparationError(
            _describe_separation(frame, names[sizes > 1e-4 * sizes.max()])
        ) from None
    root = np.linalg.cholesky(point.information, upper=True)
    R, R_inverse = np.linalg.solve(basis.T, root.T).T, basis @ np.linalg.inv(root)
    with np.errstate(over="ignore"):
        mu = family.compute_mean(likelihood.X @ point.coef + frame.offset)
    coef = basis @ point.coef
    solution = Solution(kept, coef, frame.y - mu, R, R_inverse, R @ coef, R_inverse @ R_inverse.T)
    return solution, max(point.deviance, 0.0)


def _describe_separation(frame: ModelFrame, names: np.ndarray) -> str:
    predictors = format_list(names[names != INTERCEPT]) or "the intercept"
    return (
        f"Complete or quasi-complete separation: {predictors} can predict "
        f"{frame.design.formula.response} perfectly in some rows, so the maximum likelihood "
        "estimates are infinite. Drop a term, or merge the levels whose outcomes are all alike."
    )
