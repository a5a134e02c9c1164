"""Scaling, polynomials and splines. Each stores its fitted parameters in `state`."""

from itertools import product
from math import prod
from typing import Any

import numpy as np
lazy from scipy.interpolate import BSpline

from hatmatrix.regression.errors import ModelError
from hatmatrix.regression.formula.factors import State, as_bool
from hatmatrix.regression.formula.values import Basis, Factor, Value, as_numbers

_MAX_DEGREE = 50


def _drop_missing(x: np.ndarray) -> np.ndarray:
    if np.isinf(x).any():
        raise ModelError("some values are infinite, as the log of zero is. Leave out those rows.")
    if np.isnan(x).all():
        raise ModelError("every value is missing. Leave it out of the formula.")
    return x[~np.isnan(x)]


def _build_numbered_basis(columns: np.ndarray) -> Basis:
    return Basis(columns, [str(j + 1) for j in range(columns.shape[1])])


def scale(state: State, x: Value, center: Value | bool = True, scale: Value | bool = True) -> Value:
    def resolve_option(option: Value | bool, estimate: float, neutral: float) -> Any:
        if isinstance(option, bool | Factor):
            return estimate if as_bool(option) else neutral
        return as_numbers(option)

    x = as_numbers(x)
    if not state:
        observed = _drop_missing(x)
        state["centre"] = resolve_option(center, observed.mean(), 0.0)
        spread = np.sqrt(np.sum((observed - state["centre"]) ** 2) / (len(observed) - 1))
        state["spread"] = resolve_option(scale, spread, 1.0)
    return (x - state["centre"]) / state["spread"]


def compute_orthogonal_polynomials(state: State, x: np.ndarray, degree: int) -> np.ndarray:
    """Orthonormal polynomials of degrees 1 to `degree`, by the three-term recurrence."""
    observed = ~np.isnan(x)
    if not state:
        state.update(mean=x[observed].mean(), first=observed.sum() ** -0.5, centres=[], norms=[0.0])
    x, centres, norms = x - state["mean"], state["centres"], state["norms"]
    columns = [np.zeros_like(x), np.full_like(x, state["first"])]
    for j in range(degree):
        is_fitting = j == len(centres)
        if is_fitting:
            centres.append(np.sum(x * columns[-1] ** 2, where=observed))
        column = (x - centres[j]) * columns[-1] - norms[j] * columns[-2]
        if is_fitting:
            norms.append(np.sqrt(np.sum(column**2, where=observed)))
        columns.append(column / norms[j + 1])
    return np.array(columns[2:]).T


def poly(state: State, x: Value, *more: Any, degree: Any = 1, raw: Value | bool = False) -> Basis:
    """poly(x, 2), or poly(x, z, degree = 2) for all products up to that total degree."""
    if more and np.ndim(more[-1]) == 0:
        degree, more = more[-1], more[:-1]
    if np.size(degree) != 1 or not 1 <= degree <= _MAX_DEGREE or degree % 1:
        raise ModelError(f"the degree must be a whole number from 1 to {_MAX_DEGREE}.")
    bases = [
        _compute_powers(state.setdefault(str(j), {}), as_numbers(value), int(degree), as_bool(raw))
        for j, value in enumerate([x, *more])
    ]
    if not more:
        return _build_numbered_basis(bases[0])
    all_powers = (powers[::-1] for powers in product(range(int(degree) + 1), repeat=len(bases)))
    chosen = [powers for powers in all_powers if 0 < sum(powers) <= degree]
    columns = [
        prod(basis[:, power - 1] for basis, power in zip(bases, powers, strict=True) if power)
        for powers in chosen
    ]
    return Basis(np.array(columns).T, [".".join(map(str, powers)) for powers in chosen])


def _compute_powers(state: State, x: np.ndarray, degree: int, raw: bool) -> np.ndarray:
    if raw:
        return np.array([x**power for power in range(1, degree + 1)]).T
    if not state and degree >= (distinct := len(np.unique(_drop_missing(x)))):
        raise ModelError(f"the degree must be below the number of distinct values, {distinct}.")
    return compute_orthogonal_polynomials(state, x, degree)


def _build_splines(
    state: State, x: np.ndarray, interior_knot_count: int, knots: Any, boundary: Any, degree: int
) -> Any:
    """Build B-splines on `knots`, or on `interior_knot_count` quantiles of x."""
    if not state:
        observed = _drop_missing(x)
        low, high = (observed.min(), observed.max()) if boundary is None else np.sort(boundary)
        if knots is None:
            inside = observed[(low <= observed) & (observed <= high)]
            knots = np.quantile(inside, np.linspace(0, 1, max(interior_knot_count, 0) + 2)[1:-1])
        state["knots"] = np.sort(np.r_[[low, high] * (degree + 1), knots])
    return BSpline(state["knots"], np.eye(len(state["knots"]) - degree - 1), degree)


def bs(
    state: State,
    x: Value,
    df: Any = 0,
    knots: Any = None,
    degree: Any = 3,
    Boundary_knots: Any = None,
) -> Basis:
    x = as_numbers(x)
    splines = _build_splines(state, x, int(df - degree), knots, Boundary_knots, int(degree))
    return _build_numbered_basis(splines(x)[:, 1:])


def ns(state: State, x: Value, df: Any = 1, knots: Any = None, Boundary_knots: Any = None) -> Basis:
    x = as_numbers(x)
    splines = _build_splines(state, x, int(df) - 1, knots, Boundary_knots, 3)
    boundary = state["knots"][[0, -1]]
    inside = np.clip(x, *boundary)
    extrapolated = splines(inside) + (x - inside)[:, None] * splines(inside, nu=1)
    # Keep the combinations of splines whose second derivative is zero at both ends.
    rotation = np.linalg.qr(splines(boundary, nu=2)[:, 1:].T, mode="complete").Q
    return _build_numbered_basis(extrapolated[:, 1:] @ rotation[:, 2:])
