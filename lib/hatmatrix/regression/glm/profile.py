"""Profile-likelihood confidence intervals."""

from dataclasses import replace

import numpy as np
from scipy import special
lazy from scipy import optimize

from hatmatrix.regression.distributions import compute_alpha
from hatmatrix.regression.errors import ConvergenceError, warn
from hatmatrix.regression.glm.likelihood import Likelihood
from hatmatrix.regression.numerics.solver import Solution
from hatmatrix.regression.numerics.threads import limit_blas_threads

_TOLERANCE = 1e-7  # in standard errors
_MAX_QUICK_STEPS, _MAX_DOUBLINGS = 12, 30


@limit_blas_threads()
def compute_profile_limits(
    likelihood: Likelihood, solution: Solution, index: int, level: float
) -> tuple[float, float]:
    """Find where the deviance, minimised over the other coefficients, rises by χ²₁(level).

    `likelihood` is on the columns X R⁻¹, for which the information matrix is the identity, and
    centred so that the estimate is zero. `index` counts the non-aliased coefficients.
    """
    z = -special.ndtri(compute_alpha(level) / 2)
    std_error = np.linalg.norm(solution.R_inverse[index])
    direction = solution.R_inverse[index] / std_error
    low, high = (_find_distance(likelihood, sign * direction, z) for sign in (-1, 1))
    return float(solution.coef[index] - low * std_error), float(
        solution.coef[index] + high * std_error
    )


def _find_distance(likelihood: Likelihood, direction: np.ndarray, z: float) -> float:
    """Return the limit's distance from the estimate along `direction`, in standard errors.

    Venzon and Moolgavkar's iteration starts from the Wald limit, and converges in a few steps
    when the deviance is nearly quadratic. Otherwise the limit is bracketed.
    """
    target, coef, last_size = likelihood.deviance_at_zero + z**2, z * direction, z
    for _ in range(_MAX_QUICK_STEPS):
        point = likelihood.evaluate(coef, with_information=False)
        squared_distance = target - point.deviance + point.score @ point.score
        if not 0 < squared_distance < np.inf:
            break
        step = point.score + np.sqrt(squared_distance) * direction
        coef, size = coef + step, float(np.linalg.norm(step))
        if size > last_size / 2:
            break
        if size**2 / last_size < _TOLERANCE:  # The error that remains, at this rate of convergence.
            return coef @ direction
        last_size = size
    try:
        return _bracket_distance(likelihood, direction, target, z)
    except ConvergenceError:
        warn(
            "A profile-likelihood limit did not converge and is NaN: the data are nearly separated."
        )
        return np.nan


def _bracket_distance(
    likelihood: Likelihood, direction: np.ndarray, target: float, z: float
) -> float:
    others = likelihood.X @ np.linalg.qr(direction[:, None], mode="complete").Q[:, 1:]
    column, start = likelihood.X @ direction, np.zeros(others.shape[1])

    def compute_excess(distance: float) -> float:
        nonlocal start
        restricted = replace(likelihood, X=others, offset=likelihood.offset + distance * column)
        point = restricted.maximise(start, tolerance=1e-6)
        start = point.coef
        return point.deviance - target

    inner, outer = 0.0, z / 4
    for _ in range(_MAX_DOUBLINGS):
        if compute_excess(outer) > 0:
            return optimize.brentq(compute_excess, inner, outer, xtol=_TOLERANCE / 100)
        inner, outer = outer, 1.5 * outer
    raise ConvergenceError
