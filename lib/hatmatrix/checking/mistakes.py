"""Known mistakes, as functions of the model. Each function is named after what was asked for.

    key.number("slope", fit.coef["wt"], "3.2", mistakes=mistakes.slope(fit))

Their wording is in `hints`. The key drops any that its data cannot tell apart.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
lazy from scipy.special import ndtr, ndtri

from hatmatrix.checking import hints
from hatmatrix.checking.hints import Hint
lazy from hatmatrix.regression.distributions import t_critical, t_p_value
lazy from hatmatrix.regression.fit import Fit

INTERCEPT = "(Intercept)"


@dataclass(frozen=True)
class Mistake:
    value: Any  # what a student who makes it would answer
    hint: Hint
    may_be_accepted: bool = False  # whether release allows it to round to the right answer


def own(value: Any, label: str, question: str) -> Mistake:
    """Return a custom mistake: its wrong `value`, its `label` in the class report, and the hint
    `question`.
    """
    return Mistake(value, Hint(label, question))


def omit(known: list[Mistake], label: str) -> list[Mistake]:
    """Return the `known` mistakes, except those with this `label`."""
    return [mistake for mistake in known if mistake.hint.label != label]


# A line with one predictor


def _get_line_data(fit: Fit) -> tuple[np.ndarray, np.ndarray, float]:
    """The predictor, the response and their correlation."""
    if len(fit.coef) != 2 or not fit.has_intercept:
        raise ValueError(f"These mistakes need an intercept and one predictor, not {fit.formula}.")
    x, y = fit.X.iloc[:, 1].to_numpy(), fit.y.to_numpy()
    return x, y, np.corrcoef(x, y)[0, 1]


def slope(fit: Fit) -> list[Mistake]:
    x, y, r = _get_line_data(fit)
    a, b = fit.coef
    return [
        Mistake(r**2 / b, hints.X_AND_Y_SWAPPED),
        Mistake(a, hints.OTHER_COEFFICIENT),
        Mistake(x @ y / (x @ x), hints.NO_INTERCEPT),
        Mistake(r, hints.CORRELATION_FOR_SLOPE),
        Mistake(b * fit.nobs / (fit.nobs - 1), hints.MIXED_DIVISORS),
    ]


def intercept(fit: Fit) -> list[Mistake]:
    x, y, r = _get_line_data(fit)
    b = fit.coef.iloc[1]
    return [
        Mistake(b, hints.OTHER_COEFFICIENT),
        Mistake(x.mean() - r**2 / b * y.mean(), hints.X_AND_Y_SWAPPED),
    ]


def correlation(fit: Fit) -> list[Mistake]:
    r = _get_line_data(fit)[2]
    return [Mistake(r**2, hints.R_SQUARED_FOR_R)] + [Mistake(-r, hints.SIGN_OF_R_LOST)] * int(r < 0)


# Coefficients


def coefficient(fit: Fit, term: str) -> list[Mistake]:
    return [
        Mistake(value, hints.OTHER_COEFFICIENT if INTERCEPT in (other, term) else hints.OTHER_TERM)
        for other, value in fit.coef.items()
        if other != term
    ]


def percent_change(fit: Fit, term: str) -> list[Mistake]:
    """For 100(exp(b) − 1), with a logged response."""
    return [Mistake(100 * fit.coef[term], hints.LOG_COEFFICIENT_AS_PERCENT)]


def group_slope(fit: Fit, term: str, interaction: str) -> list[Mistake]:
    """For the slope of `term` where `interaction` adds to it."""
    return [
        Mistake(fit.coef[term], hints.INTERACTION_IGNORED),
        Mistake(fit.coef[interaction], hints.INTERACTION_ALONE),
    ]


# Residuals and accuracy


def residual(expected: Any) -> list[Mistake]:
    """For one residual or a vector of them."""
    return [Mistake(-expected, hints.RESIDUAL_REVERSED)]


def _list_divisor_mistakes(fit: Fit, expected: float, power: float) -> list[Mistake]:
    """For a quantity that is proportional to MSE ** power."""
    divisors = {hints.DIVIDED_BY_N: fit.nobs, hints.DIVIDED_BY_N_MINUS_1: fit.nobs - 1}
    return [
        Mistake(expected * (fit.df_residual / n) ** power, hint) for hint, n in divisors.items()
    ]


def mse(fit: Fit) -> list[Mistake]:
    root = Mistake(fit.sigma, hints.STANDARD_ERROR_FOR_VARIANCE)
    return [*_list_divisor_mistakes(fit, fit.sigma**2, power=1), root]


def sigma(fit: Fit) -> list[Mistake]:
    """For the residual standard error."""
    square = Mistake(fit.sigma**2, hints.VARIANCE_FOR_STANDARD_ERROR)
    return [*_list_divisor_mistakes(fit, fit.sigma, power=0.5), square]


def r_squared(fit: Fit) -> list[Mistake]:
    return [
        Mistake(fit.adj_r_squared, hints.ADJUSTED_FOR_PLAIN),
        Mistake(np.sqrt(fit.r_squared), hints.R_FOR_R_SQUARED),
        Mistake(1 - fit.r_squared, hints.UNEXPLAINED_SHARE),
        Mistake(
            _compute_uncentered_r_squared(fit.X.drop(columns=INTERCEPT), fit.y), hints.NO_INTERCEPT
        ),
    ]


def adj_r_squared(fit: Fit) -> list[Mistake]:
    return [Mistake(fit.r_squared, hints.PLAIN_FOR_ADJUSTED)]


def _compute_uncentered_r_squared(X: Any, y: Any) -> float:
    fitted = X.to_numpy() @ np.linalg.lstsq(X, y)[0]
    return (fitted @ fitted) / (y @ y)


# Inference


def std_error(fit: Fit, term: str) -> list[Mistake]:
    expected = fit.std_error[term]
    return [
        Mistake(expected**2, hints.VARIANCE_FOR_STANDARD_ERROR),
        Mistake(expected / np.sqrt(fit.nobs), hints.DIVIDED_BY_ROOT_N_AGAIN),
        *_list_divisor_mistakes(fit, expected, power=0.5),
    ]


def t_statistic(fit: Fit, term: str) -> list[Mistake]:
    """Each wrong standard error, carried into t."""
    return [Mistake(fit.coef[term] / wrong.value, wrong.hint) for wrong in std_error(fit, term)]


def p_value(fit: Fit, term: str) -> list[Mistake]:
    t = abs(fit.coef[term] / fit.std_error[term])
    expected = t_p_value(t, fit.df_residual)
    return [
        Mistake(expected / 2, hints.ONE_TAIL),
        Mistake(expected * 2, hints.DOUBLED_AGAIN),
        Mistake(2 * ndtr(-t), hints.NORMAL_P_VALUE),
        Mistake(t_p_value(t, fit.nobs - 1), hints.WRONG_DEGREES_OF_FREEDOM),
        Mistake(t_p_value(t, fit.nobs), hints.WRONG_DEGREES_OF_FREEDOM),
    ]


def critical_t(fit: Fit, level: float = 0.95) -> list[Mistake]:
    return [
        Mistake(ndtri((1 + level) / 2), hints.Z_FOR_T),
        Mistake(t_critical(fit.df_residual, 2 * level - 1), hints.ONE_TAILED_QUANTILE),
        Mistake(t_critical(fit.nobs - 1, level), hints.WRONG_DEGREES_OF_FREEDOM),
        Mistake(t_critical(fit.nobs, level), hints.WRONG_DEGREES_OF_FREEDOM),
    ]


def _build_interval(center: float, margin: float) -> tuple[float, float]:
    return center - margin, center + margin


def _list_multiplier_mistakes(
    fit: Fit, center: float, spread: float, level: float
) -> list[Mistake]:
    multipliers = critical_t(fit, level)
    if level == 0.95 and abs(t_critical(fit.df_residual) - 2) > 0.015:  # else 2 is t, rounded
        multipliers.append(Mistake(2.0, hints.Z_FOR_T, may_be_accepted=True))
    return [replace(t, value=_build_interval(center, t.value * spread)) for t in multipliers]


def coefficient_interval(fit: Fit, term: str, level: float = 0.95) -> list[Mistake]:
    return _list_multiplier_mistakes(fit, fit.coef[term], fit.std_error[term], level)


def response_interval(fit: Fit, row: Any, interval: str, level: float = 0.95) -> list[Mistake]:
    """For `fit.predict(row, interval=interval, level=level)`, at one new row."""
    predicted = fit.predict(row).iloc[0]
    center, of_mean = predicted["fit"], predicted["std_error"]
    of_case = np.hypot(of_mean, fit.sigma)
    expected, other, hint = {
        "prediction": (of_case, of_mean, hints.CONFIDENCE_FOR_PREDICTION),
        "confidence": (of_mean, of_case, hints.PREDICTION_FOR_CONFIDENCE),
    }[interval]
    confused = Mistake(_build_interval(center, t_critical(fit.df_residual, level) * other), hint)
    return [confused, *_list_multiplier_mistakes(fit, center, expected, level)]


# Diagnostics


def studentised(fit: Fit, row: Any, external: bool = True) -> list[Mistake]:
    """For the studentised residual of the row with that index label, or its standardised one."""
    residuals = fit.augment().loc[row]
    return [
        Mistake(residuals["resid"] / fit.sigma, hints.LEVERAGE_IGNORED),
        Mistake(residuals["std_resid"], hints.INTERNAL_FOR_EXTERNAL)
        if external
        else Mistake(residuals["stud_resid"], hints.EXTERNAL_FOR_INTERNAL),
    ]


def vif(fit: Fit, term: str) -> list[Mistake]:
    explained = _compute_uncentered_r_squared(fit.X.drop(columns=[INTERCEPT, term]), fit.X[term])
    return [Mistake(1 / (1 - explained), hints.VIF_WITHOUT_INTERCEPT)]
