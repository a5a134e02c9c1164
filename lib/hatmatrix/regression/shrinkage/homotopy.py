"""The exact lasso path, which is piecewise linear in λ (Osborne, Presnell and Turlach, 2000)."""

import numpy as np
from scipy.linalg import blas

_PIVOT_TOLERANCE = 1e-11
_MAX_STEPS_PER_COLUMN = 20


@np.errstate(divide="ignore", invalid="ignore")
def trace_lasso_path(
    gram: np.ndarray, covariances: np.ndarray, penalties: np.ndarray
) -> np.ndarray:
    """Return the slopes at each of the decreasing `penalties`, given X'X / n and X'y / n.

    Between breakpoints, u + λv holds each active slope and each inactive column's covariance with
    the residuals. At a breakpoint a slope reaches zero or a covariance reaches ±λ.
    """
    p = len(covariances)
    tableau = np.asfortranarray(np.column_stack([-gram, covariances]))
    u, pivots, signs = tableau[:, p], tableau.diagonal(), np.zeros(p)
    slopes, solved_count = np.zeros((p, len(penalties))), 0
    for _ in range(_MAX_STEPS_PER_COLUMN * p + 1):
        v = tableau[:, :p] @ signs
        directions = np.sign(u)
        can_enter, can_leave = (signs == 0) & (pivots < -_PIVOT_TOLERANCE), directions * signs < 0
        breakpoints = np.where(can_enter | can_leave, u / (directions * can_enter - v), 0)
        k = breakpoints.argmax()
        while solved_count < len(penalties) and penalties[solved_count] >= breakpoints[k]:
            slopes[:, solved_count] = np.where(signs, u + penalties[solved_count] * v, 0)
            solved_count += 1
        if solved_count == len(penalties):
            break
        signs[k] = 0 if signs[k] else directions[k]
        _exchange_variables(tableau, k)
    return slopes


def _exchange_variables(tableau: np.ndarray, k: int) -> None:
    """Move column `k` into or out of the active set, by a Gauss-Jordan pivot in place."""
    pivot = tableau[k, k]
    column, row = tableau[:, k].copy(), tableau[k] / pivot
    blas.dger(-1.0, column, row, a=tableau, overwrite_a=True)
    tableau[k], tableau[:, k] = -row, column / pivot
    tableau[k, k] = 1 / pivot
