"""Tail areas and critical values of the t and F distributions. Each takes numbers or arrays."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from hatmatrix.regression.errors import ModelError


def _unwrap_scalar(result: Any) -> Any:
    return float(result) if np.ndim(result) == 0 else result


def compute_alpha(level: float) -> float:
    if not 0 < level < 1:
        raise ModelError(f"The level must be between 0 and 1, such as 0.95 for 95%, not {level}.")
    return 1 - level


def _validate_df(df: ArrayLike) -> np.ndarray:
    """Return df as an array. Reject a probability, which is the first argument of R's qt and qf."""
    df = np.asarray(df, dtype=float)
    if any(value < 1 and value != 0 for value in df.flat):
        raise ModelError(
            f"The degrees of freedom come first and must be at least 1, not {df}. "
            "R's qt(0.975, 30) is t_critical(30, level=0.95)."
        )
    return df


def t_tail(t: ArrayLike, df: ArrayLike) -> Any:
    """Compute the upper tail area of the t distribution: R's pt(t, df, lower.tail = FALSE).

    :param t: The statistic.
    :param df: The degrees of freedom.
    :returns: P(T > t), as a float or an array.
    """
    return _unwrap_scalar(special.stdtr(np.asarray(df), -np.asarray(t)))


def t_p_value(t: ArrayLike, df: ArrayLike) -> Any:
    """Compute the two-sided p-value of a t statistic.

    :param t: The statistic.
    :param df: The degrees of freedom.
    :returns: The area beyond ±t, as a float or an array.
    """
    return 2 * t_tail(np.abs(np.asarray(t)), df)


def t_critical(df: ArrayLike, level: float = 0.95) -> Any:
    """Compute the two-sided critical value of t: R's qt(1 - (1 - level) / 2, df).

    :param df: The degrees of freedom, at least 1.
    :param level: The confidence level, between 0 and 1.
    :returns: The value c with P(-c < T < c) = level.
    """
    return _unwrap_scalar(-special.stdtrit(_validate_df(df), compute_alpha(level) / 2))


def f_tail(f: ArrayLike, df1: ArrayLike, df2: ArrayLike) -> Any:
    """Compute the p-value of an F test: R's pf(f, df1, df2, lower.tail = FALSE).

    :param f: The statistic.
    :param df1: The numerator degrees of freedom.
    :param df2: The denominator degrees of freedom.
    :returns: P(F > f), as a float or an array.
    """
    return _unwrap_scalar(special.fdtrc(np.asarray(df1), np.asarray(df2), np.maximum(f, 0)))


def f_critical(df1: ArrayLike, df2: ArrayLike, level: float = 0.95) -> Any:
    """Compute the critical value of F: R's qf(level, df1, df2).

    :param df1: The numerator degrees of freedom, at least 1.
    :param df2: The denominator degrees of freedom, at least 1.
    :param level: The confidence level, between 0 and 1.
    :returns: The value c with P(F < c) = level.
    """
    return _unwrap_scalar(
        special.fdtri(_validate_df(df1), _validate_df(df2), 1 - compute_alpha(level))
    )
