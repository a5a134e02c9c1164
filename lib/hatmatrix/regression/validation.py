"""Validation of a model's variables: complete rows, finite values and usable factors."""

from unicodedata import normalize

import numpy as np

from hatmatrix.regression.errors import ModelError, format_list, warn
from hatmatrix.regression.formula.evaluate import Evaluator
from hatmatrix.regression.formula.syntax import Call, Expression, Name
from hatmatrix.regression.formula.terms import Formula, get_predictors
from hatmatrix.regression.formula.values import (
    Basis,
    Factor,
    Value,
    diagnose_numeric_text,
    is_missing,
)


def is_complete(value: Value) -> bool:
    """Test in one pass whether every entry is present and finite."""
    if isinstance(value, Factor):
        return value.codes.min(initial=0) >= 0
    entries = value.columns.ravel("K") if isinstance(value, Basis) else value
    with np.errstate(all="ignore"):
        return bool(np.isfinite(entries @ entries))


def reject_infinite(label: str, value: Value, rows: np.ndarray, evaluator: Evaluator) -> None:
    if isinstance(value, Factor):
        return
    infinite = np.isinf(value.columns).any(axis=1) if isinstance(value, Basis) else np.isinf(value)
    if (infinite := infinite & rows).any():
        remedy = "Look for a division by zero, and correct or leave out those rows."
        if "log" in label:
            remedy = "The log of zero is -Inf: leave out those rows, or add a constant, log(x + 1)."
        raise ModelError(f"{label} is infinite in {evaluator.format_rows(infinite)}. {remedy}")


def find_complete_rows(
    formula: Formula, values: dict[str, Value], evaluator: Evaluator, subset: np.ndarray | None
) -> np.ndarray | slice:
    """Return the positions of the rows, in `subset` if given, that have no missing value."""
    incomplete = {label: value for label, value in values.items() if not is_complete(value)}
    if not incomplete:
        return slice(None) if subset is None else subset
    missing = {label: is_missing(value) for label, value in incomplete.items()}
    selected = np.zeros(len(evaluator.data), dtype=bool)
    selected[slice(None) if subset is None else subset] = True
    complete = selected & ~np.logical_or.reduce(list(missing.values()))
    used = {formula.response, *get_predictors(formula)}
    for label, value in incomplete.items():
        if label not in used:
            continue
        reject_infinite(label, value, complete, evaluator)
        expr = formula.variables[label]
        if (
            isinstance(expr, Call)
            and (undefined := selected & evaluator.find_undefined_rows(expr, value)).any()
        ):
            warn(
                f"{label} is undefined in {evaluator.format_rows(undefined)}, left out of the fit."
            )
    if not complete.any():
        counts = format_list(f"{label} {rows.sum()}" for label, rows in missing.items())
        raise ModelError(
            f"No rows are left once those with missing values are dropped (missing: {counts}). "
            "Leave out the variables that are mostly missing."
        )
    return np.flatnonzero(complete) if subset is None else subset[complete[subset]]


def _warn_if_locale_dependent(label: str, levels: list[str]) -> None:
    """Warn if R, in a dictionary-order locale, would choose another reference level."""
    first = min(levels, key=lambda level: (normalize("NFD", level).casefold(), level.swapcase()))
    if first != levels[0]:
        warn(
            f"The reference level of {label} is {levels[0]!r}, the first by code point; R in most "
            f'locales uses {first!r}. To choose, write relevel({label}, ref = "{first}").'
        )


def validate_factor(label: str, expr: Expression, factor: Factor) -> Factor:
    """Return `factor` without unused levels, or raise if it cannot be a predictor."""
    if factor.kind == "logical":
        return factor
    if isinstance(expr, Name) and (problem := diagnose_numeric_text(factor)):
        raise ModelError(f"Cannot use {label}: {problem}")
    levels = factor.get_used_levels()
    if len(levels) == 1:
        raise ModelError(
            f"{label} has only one level, {levels[0]!r}, in the rows used, so there is nothing "
            "to compare it with. Leave it out of the formula."
        )
    if len(levels) == len(factor.codes):
        raise ModelError(
            f"{label} has a different level in each of the {len(levels)} rows, like an ID, so it "
            f"would fit them all exactly. Leave it out; after a dot, write . - {label}."
        )
    if isinstance(expr, Name) and factor.kind == "text":
        _warn_if_locale_dependent(label, levels)
    return factor if levels == factor.levels else factor.recode_levels(levels)
