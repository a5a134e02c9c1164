"""Least squares with a factor of many levels, whose columns are eliminated by group means.

By the Frisch-Waugh-Lovell theorem, the other coefficients are those of the regression on
deviations from the group means. Each level's intercept then follows from its means.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from hatmatrix.regression.errors import require_cell_count
from hatmatrix.regression.numerics.solver import Solution, compute_r_factor, solve_least_squares

# Above this condition number, aliasing is decided by the dense solver's left-to-right rule.
_MAX_CONDITION = 1e5


@dataclass(frozen=True)
class GroupedMatrix:
    """A design matrix whose intercept and largest factor are stored as one level code per row."""

    covariates: np.ndarray  # all other columns
    codes: np.ndarray
    is_level_column: np.ndarray  # marks the intercept and the factor among the dense columns
    has_intercept: bool

    def to_dense(self) -> np.ndarray:
        require_cell_count(len(self.codes), len(self.is_level_column))
        X = np.zeros((len(self.codes), len(self.is_level_column)), order="F")
        X[:, ~self.is_level_column] = self.covariates
        X[np.arange(len(X)), np.flatnonzero(self.is_level_column)[self.codes]] = 1
        X[:, : int(self.has_intercept)] = 1
        return X


class AbsorbedSolution(Solution):
    """A `Solution` whose square matrices, such as R, are computed only on demand."""

    def __init__(self, matrix: GroupedMatrix, y: np.ndarray, weights: np.ndarray | None) -> None:
        self._matrix, self._weights = matrix, weights
        self._sizes = np.bincount(matrix.codes, weights, matrix.is_level_column.sum())
        deviations = np.vstack([matrix.covariates.T, y])
        self._means = np.array([self._subtract_group_means(row) for row in deviations]).T
        self._within_R = compute_r_factor(deviations[:-1].T, deviations[-1], weights)
        self._variances: np.ndarray | None = None

        R, is_level = self._within_R[:-1, :-1], matrix.is_level_column
        norms = np.hypot.reduce(np.vstack([self._scale_means()[:, :-1], R]), axis=0)
        is_regular = self._sizes.all() and (np.abs(R.diagonal()) * _MAX_CONDITION > norms).all()
        if is_regular and (norms @ np.abs(R_inverse := np.linalg.inv(R)) < _MAX_CONDITION).all():
            self.kept = np.arange(len(is_level))
            self.coef, self._variances = self._solve_full_rank(R_inverse)
        else:
            self.kept, self.coef = self._dense.kept, self._dense.coef
        coef = np.zeros(len(is_level))
        coef[self.kept] = self.coef
        intercepts = coef[is_level]
        intercepts[1:] += intercepts[0] * matrix.has_intercept
        self.resid = y - intercepts[matrix.codes] - matrix.covariates @ coef[~is_level]

    def _subtract_group_means(self, column: np.ndarray) -> np.ndarray:
        """Subtract each group's weighted mean from `column` in place, and return the means."""
        codes, total = self._matrix.codes, np.zeros(len(self._sizes))
        for _ in range(2):  # The second pass removes the rounding error of the first.
            weighted = column if self._weights is None else self._weights * column
            means = np.bincount(codes, weighted, len(total)) / np.where(self._sizes, self._sizes, 1)
            column -= means[codes]
            total += means
        return total

    def _scale_means(self) -> np.ndarray:
        return np.sqrt(self._sizes)[:, None] * self._means

    def _solve_full_rank(self, R_inverse: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the coefficients and the diagonal of (X'WX)⁻¹."""
        slopes = R_inverse @ self._within_R[:-1, -1]
        means, mean_variances = self._means.copy(), 1 / self._sizes
        if self._matrix.has_intercept:  # Each later level is a difference from the reference level.
            means[1:] -= means[0]
            mean_variances[1:] += mean_variances[0]
        is_level = self._matrix.is_level_column
        coef, variances = np.empty((2, len(is_level)))
        coef[~is_level], variances[~is_level] = slopes, np.sum(R_inverse**2, axis=1)
        coef[is_level] = means[:, -1] - means[:, :-1] @ slopes
        variances[is_level] = mean_variances + np.sum((means[:, :-1] @ R_inverse) ** 2, axis=1)
        return coef, variances

    @cached_property
    def _dense(self) -> Solution:
        """Solve a problem with the same cross-products: one row per level, then the within R."""
        level_count = len(self._sizes)
        levels = replace(self._matrix, covariates=self._means[:, :-1], codes=np.arange(level_count))
        within = np.zeros((len(self._within_R), len(levels.is_level_column)))
        within[:, ~levels.is_level_column] = self._within_R[:, :-1]
        X = np.vstack([np.sqrt(self._sizes)[:, None] * levels.to_dense(), within])
        y = np.concatenate([self._scale_means()[:, -1], self._within_R[:, -1]])
        return solve_least_squares(X, y, refine=False)

    def __getattr__(self, name: str) -> Any:
        if name not in ("R", "R_inverse", "effects", "xtx_inverse"):
            raise AttributeError(name)
        return getattr(self._dense, name)

    @property
    def unscaled_variances(self) -> np.ndarray:
        return super().unscaled_variances if self._variances is None else self._variances

    def sum_squared_effects(self, skip_intercept: bool) -> float:
        if self._variances is None:
            return super().sum_squared_effects(skip_intercept)
        means, within = self._means[:, -1], self._within_R[:-1, -1]
        centre = np.average(means, weights=self._sizes) * skip_intercept
        return float(self._sizes @ (means - centre) ** 2 + within @ within)

    def find_near_aliased(self) -> np.ndarray:
        return super().find_near_aliased() if self._variances is None else self.kept[:0]
