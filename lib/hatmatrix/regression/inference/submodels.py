"""Least squares on subsets of a fit's terms, without another pass over the rows."""

from collections.abc import Iterable, Sequence

import numpy as np

from hatmatrix.regression.estimates import Estimates
from hatmatrix.regression.numerics.solver import Solution, compute_r_factor, solve_least_squares


class Submodels:
    """Solves submodels on R of [X y] = QR, which has the same cross-products as the data."""

    def __init__(self, fit: Estimates) -> None:
        frame, solution = fit.model_frame, fit.solution
        self.assign = frame.design.assign
        if fit.aliased:
            self.R = compute_r_factor(frame.X, frame.y - frame.offset, frame.weights)
        else:
            last_row = np.append(np.zeros(fit.rank), np.sqrt(fit.rss))
            self.R = np.vstack([np.column_stack([solution.R, solution.effects]), last_row])

    def get_columns(self, terms: Iterable[int]) -> np.ndarray:
        """Return the column indices of the intercept and then of each of `terms`."""
        return np.concatenate([np.flatnonzero(self.assign == term) for term in [-1, *terms]])

    def solve(self, terms: Iterable[int]) -> Solution:
        """Solve the model of the intercept, if any, and the terms at these indices."""
        return solve_least_squares(self.R[:, self.get_columns(terms)], self.R[:, -1], refine=False)

    def compute_rss(self, terms: Iterable[int]) -> tuple[float, int]:
        """Return the RSS and the rank of the model of `terms`."""
        solution = self.solve(terms)
        return float(solution.resid @ solution.resid), len(solution.kept)


def find_type_2_terms(terms: Sequence[tuple[str, ...]], index: int) -> list[int]:
    """Return the indices of the terms that do not contain the term at `index`."""
    return [j for j, other in enumerate(terms) if not set(terms[index]) <= set(other)]
