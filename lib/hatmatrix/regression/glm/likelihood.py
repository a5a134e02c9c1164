"""A GLM's deviance with its derivatives, and its minimisation by Newton's method."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hatmatrix.regression.errors import ConvergenceError
from hatmatrix.regression.glm.families import Family
from hatmatrix.regression.numerics.solver import iterate_row_blocks

_MAX_ITERATIONS, _MAX_HALVINGS = 100, 40
# The largest change in any row's linear predictor at convergence. The estimates' relative error is
# about its square, and the standard errors' is under half of it.
_TOLERANCE = 2e-7
_PLATEAU = 1e-9  # A smaller gain in deviance from a large step indicates separation.
PILOT_ROWS = 30_000
_MAX_PILOT_STEPS, _PILOT_TOLERANCE = 8, 1e-14


class Point(NamedTuple):
    """The deviance at `coef`, with the score X'w(y - μ) and the information X'WX."""

    coef: np.ndarray
    deviance: float
    score: np.ndarray
    information: np.ndarray


class DivergenceError(ConvergenceError):
    """The deviance decreases without limit along `direction`."""

    direction: np.ndarray


@dataclass(frozen=True)
class Likelihood:
    """The likelihood of a GLM whose design matrix X has full rank and is well conditioned."""

    family: Family
    X: np.ndarray
    y: np.ndarray
    weights: np.ndarray
    offset: np.ndarray

    @cached_property
    def _saturated_kernel(self) -> np.ndarray:
        return self.family.compute_saturated_kernel(self.y)

    @cached_property
    def deviance_at_zero(self) -> float:
        """The deviance when every coefficient is zero."""
        return self.evaluate(np.zeros(self.X.shape[1]), with_information=False).deviance

    @np.errstate(over="ignore", invalid="ignore")
    def evaluate(self, coef: np.ndarray, with_information: bool = True) -> Point:
        """Compute the deviance and its derivatives in one pass over blocks of rows."""
        deviance, score, information = 0.0, np.zeros(len(coef)), np.zeros((len(coef), len(coef)))
        for rows in iterate_row_blocks(self.X):
            X, y, w = self.X[rows], self.y[rows], self.weights[rows]
            eta = X @ coef + self.offset[rows]
            cumulant, mu, variance = self.family.compute_cumulant(eta)
            deviance += 2 * float(w @ (self._saturated_kernel[rows] - y * eta + cumulant))
            score += (w * (y - mu)) @ X
            if with_information:
                weighted = X.T * np.sqrt(w * variance)
                information += weighted @ weighted.T
        return Point(coef, deviance, score, information)

    @np.errstate(over="ignore", invalid="ignore")
    def _compute_score(self, coef: np.ndarray) -> np.ndarray:
        score = np.zeros(len(coef))
        for rows in iterate_row_blocks(self.X, min_rows=8192):
            mu = self.family.compute_mean(self.X[rows] @ coef + self.offset[rows])
            score += (self.weights[rows] * (self.y[rows] - mu)) @ self.X[rows]
        return score

    def _guess_from_sample(self, stride: int) -> np.ndarray:
        """Fit every `stride`-th row, then take steps on all rows with that fit's information.

        Such a step needs only the score, which costs a quarter of a full evaluation.
        """
        arrays = (
            np.asfortranarray(each[::stride])
            for each in (self.X, self.y, self.weights, self.offset)
        )
        pilot = Likelihood(self.family, *arrays).maximise(tolerance=0.1)
        coef, information, last_gain = pilot.coef, stride * pilot.information, np.inf
        for _ in range(_MAX_PILOT_STEPS):
            score = self._compute_score(coef)
            step = _solve_information(information, score)
            if not (gain := step @ score) < last_gain / 4:
                return pilot.coef
            coef, last_gain = coef + step, gain
            if gain < _PILOT_TOLERANCE * self.weights.sum():
                break
        return coef

    def _guess_coef(self) -> np.ndarray:
        """Start from a sample of the rows if there are many, or else from R's first IRLS step."""
        if (stride := len(self.y) // PILOT_ROWS) > 2:
            with suppress(ConvergenceError):
                return self._guess_from_sample(stride)
        eta = self.family.apply_link(self.family.guess_mean(self.y, self.weights))
        _, mu, variance = self.family.compute_cumulant(eta)
        working_response = variance * (eta - self.offset) + (self.y - mu)
        information = (self.X.T * (self.weights * variance)) @ self.X
        return _solve_information(information, (self.weights * working_response) @ self.X)

    def maximise(self, start: np.ndarray | None = None, tolerance: float = _TOLERANCE) -> Point:
        """Return the maximum likelihood estimate, or raise a ConvergenceError."""
        point = self.evaluate(self._guess_coef() if start is None else start)
        for _ in range(_MAX_ITERATIONS):
            step = _solve_information(point.information, point.score)
            change = self.X @ step
            largest_change = max(change.max(initial=0), -change.min(initial=0))
            if largest_change <= tolerance:
                return point._replace(coef=point.coef + step)
            if step @ point.score < _PLATEAU * self.weights.max() and largest_change > 0.1:
                self._raise_if_separating(step)
                self._raise_if_separating(point.coef)
            point = self._search_line(point, step)
        raise ConvergenceError(
            f"The fit did not converge in {_MAX_ITERATIONS} iterations. Rescale the predictors, "
            "or use fewer terms."
        )

    def _search_line(self, point: Point, step: np.ndarray) -> Point:
        """Halve `step` until the deviance does not increase, beyond rounding error."""
        rounding = 1e-12 * (point.deviance + np.abs(self.weights @ self.y) + 1)
        for halvings in range(_MAX_HALVINGS):
            candidate = self.evaluate(point.coef + step / 2**halvings)
            if candidate.deviance <= point.deviance + rounding:
                return candidate
        raise ConvergenceError("The fit did not converge: no step lowers the deviance.")

    def _raise_if_separating(self, direction: np.ndarray) -> None:
        """Raise if `direction` moves means only towards responses on the boundary."""
        used = self.weights > 0
        change, y = (self.X @ direction)[used], self.y[used]
        tolerance = 1e-7 * np.abs(change).max()
        is_allowed_up, is_allowed_down = y == self.family.upper_bound, y == 0
        if (
            tolerance
            and is_allowed_up[change > tolerance].all()
            and is_allowed_down[change < -tolerance].all()
        ):
            error = DivergenceError()
            error.direction = direction
            raise error


def _solve_information(information: np.ndarray, score: np.ndarray) -> np.ndarray:
    with suppress(np.linalg.LinAlgError):
        if np.isfinite(step := np.linalg.solve(information, score)).all():
            return step
    raise ConvergenceError(
        "The fit did not converge: the information matrix is singular, as under separation. "
        "Use fewer terms, or merge sparse levels."
    )
