"""R's arithmetic, comparisons and logic, in which a missing value stays missing."""

from collections.abc import Callable
from functools import partial

import numpy as np

from hatmatrix.regression.errors import ModelError
from hatmatrix.regression.formula.values import (
    Factor,
    Value,
    as_factor,
    as_numbers,
    build_logical,
    is_missing,
)


def make_elementwise(function: Callable[..., np.ndarray]) -> Callable[[Value], Value]:
    return lambda x: function(as_numbers(x))


def _make_binary(function: Callable[..., np.ndarray]) -> Callable[[Value, Value], Value]:
    return lambda x, y: function(as_numbers(x), as_numbers(y))


def _apply_signed(function: np.ufunc, x: Value, y: Value | None = None) -> Value:
    return function(0.0, as_numbers(x)) if y is None else function(as_numbers(x), as_numbers(y))


def _is_categorical(value: Value) -> bool:
    return isinstance(value, Factor) and value.kind != "logical"


def _compare_values(test: np.ufunc, x: Value, y: Value) -> Factor:
    missing = is_missing(x) | is_missing(y)
    if not (_is_categorical(x) or _is_categorical(y)):
        return build_logical(test(as_numbers(x), as_numbers(y)), missing)
    x, y = as_factor(x), as_factor(y)
    levels = sorted({*x.levels, *y.levels})
    if test not in (np.equal, np.not_equal):
        ranked = x if x.kind == "ordered" else y
        if ranked.kind != "ordered" or len(levels) > len(ranked.levels):
            raise ModelError("only numbers, or levels of an ordered factor, are larger or smaller.")
        levels = ranked.levels
    return build_logical(
        test(x.recode_levels(levels).codes, y.recode_levels(levels).codes), missing
    )


def _not(x: Value) -> Factor:
    return build_logical(as_numbers(x) == 0, is_missing(x))


def _and(x: Value, y: Value) -> Factor:
    false = (as_numbers(x) == 0) | (as_numbers(y) == 0)
    return build_logical(~false, (is_missing(x) | is_missing(y)) & ~false)


def _in(x: Value, table: Value) -> Factor:
    if not (_is_categorical(x) or _is_categorical(table)):
        return build_logical(np.isin(as_numbers(x), as_numbers(table)))
    return build_logical(as_factor(x).recode_levels(as_factor(table).get_used_levels()).codes >= 0)


def _build_range(first: Value, last: Value) -> Value:
    start, stop = as_numbers(first).item(), as_numbers(last).item()
    return start + np.sign(stop - start) * np.arange(np.floor(abs(stop - start)) + 1)


OPERATORS: dict[str, Callable[..., Value]] = {
    "+": partial(_apply_signed, np.add),
    "-": partial(_apply_signed, np.subtract),
    "*": _make_binary(np.multiply),
    "/": _make_binary(np.divide),
    "^": _make_binary(pow),
    "%%": _make_binary(np.mod),
    "%/%": _make_binary(np.floor_divide),
    "==": partial(_compare_values, np.equal),
    "!=": partial(_compare_values, np.not_equal),
    "<": partial(_compare_values, np.less),
    "<=": partial(_compare_values, np.less_equal),
    ">": partial(_compare_values, np.greater),
    ">=": partial(_compare_values, np.greater_equal),
    "!": _not,
    "&": _and,
    "|": lambda x, y: _not(_and(_not(x), _not(y))),
    "%in%": _in,
    ":": _build_range,
    "": lambda x: x,
}
