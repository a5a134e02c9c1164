"""R's functions that create factors. Stateful ones store their fitted parameters in `state`."""

from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from hatmatrix.regression.errors import ModelError, format_suggestion
from hatmatrix.regression.formula.values import (
    Factor,
    Value,
    as_factor,
    as_numbers,
    is_missing,
)

State = dict[str, Any]
CONTRASTS = ("treatment", "sum", "helmert", "poly")


def get_strings(value: Value) -> list[str]:
    """Return the entries of a vector such as c("a", "b") or c(4, 6, 8) as level names."""
    factor = as_factor(value)
    return [factor.levels[code] for code in np.atleast_1d(factor.codes)]


def as_bool(value: Value | bool) -> bool:
    """Convert an argument such as raw = TRUE to a bool."""
    return value if isinstance(value, bool) else bool(as_numbers(value))


def align_levels(state: State, factor: Factor) -> Factor:
    """Recode `factor` to the fitted levels in `state`, with unseen levels last."""
    fitted_levels = state.setdefault("levels", factor.levels)
    if fitted_levels == factor.levels:
        return factor
    return factor.recode_levels(list(dict.fromkeys(fitted_levels + factor.levels)))


def _relabel_levels(factor: Factor, labels: Value, count: int) -> Factor:
    names = get_strings(labels)
    if len(names) == 1 < count:
        names = [f"{names[0]}{j + 1}" for j in range(count)]
    if len(names) != count:
        raise ModelError(f"there are {count} levels but {len(names)} labels. Give one for each.")
    names += factor.levels[count:]
    return replace(factor, levels=names).recode_levels(list(dict.fromkeys(names)))


def factor(
    state: State,
    x: Value,
    levels: Value | None = None,
    labels: Value | None = None,
    ordered: Value | bool | None = None,
) -> Factor:
    result = as_factor(x)
    result = result.recode_levels(
        result.get_used_levels() if levels is None else get_strings(levels)
    )
    result = align_levels(state, result)
    if labels is not None:
        result = _relabel_levels(result, labels, len(state["levels"]))
    is_ordered = result.kind == "ordered" if ordered is None else as_bool(ordered)
    return replace(result, kind="ordered" if is_ordered else "factor")


def ordered(
    state: State, x: Value, levels: Value | None = None, labels: Value | None = None
) -> Factor:
    return factor(state, x, levels, labels, ordered=True)


def relevel(x: Value, ref: Value) -> Factor:
    if not isinstance(x, Factor):
        raise ModelError('relevel needs a factor, as in relevel(factor(x), ref = "1").')
    (first,) = get_strings(ref)
    if not isinstance(ref, Factor) and 1 <= int(first) <= len(x.levels):
        first = x.levels[int(first) - 1]  # As in R, a number is a position.
    elif not isinstance(ref, Factor):
        raise ModelError(f'there is no level number {first}. To name a level, write "{first}".')
    if first not in x.levels:
        raise ModelError(f"there is no level {first!r}. {format_suggestion(first, x.levels)}")
    return replace(x.recode_levels(list(dict.fromkeys([first, *x.levels]))), kind="factor")


def set_contrasts(object: Value, contr: Value | None = None) -> Factor:
    """R's C(), as in C(group, contr.sum)."""
    if not isinstance(object, Factor):
        raise ModelError("C() only sets a factor's contrasts. To make a factor, write factor().")
    name = None if contr is None else get_strings(contr)[0].removeprefix("contr.")
    if name not in (None, *CONTRASTS):
        raise ModelError(f"choose from contr.{', contr.'.join(CONTRASTS)}.")
    return replace(object, contrasts=name)


def _compute_break_points(x: np.ndarray, breaks: np.ndarray) -> np.ndarray:
    if breaks.size > 1:
        break_points = np.sort(breaks)
    else:
        break_points = np.linspace(np.nanmin(x), np.nanmax(x), int(breaks.item()) + 1)
        break_points[[0, -1]] += np.ptp(break_points) * np.array([-0.001, 0.001])
    if len(np.unique(break_points)) < len(break_points) or len(break_points) < 2:
        raise ModelError("cut needs a number of intervals, or breaks that all differ.")
    return break_points


def cut(
    state: State,
    x: Value,
    breaks: Value,
    labels: Value | None = None,
    include_lowest: Value | bool = False,
    right: Value | bool = True,
    dig_lab: Any = 3,
    ordered_result: Value | bool = False,
) -> Value:
    x, right = as_numbers(x), as_bool(right)
    if not state:
        state["points"] = _compute_break_points(x, as_numbers(breaks))
    break_points = state["points"]
    for digits in range(int(dig_lab), 18):
        ends = [f"{point + 0.0:.{digits}g}".replace("inf", "Inf") for point in break_points]
        if len(set(ends)) == len(ends):
            break
    if ends[0] == "-Inf" and ends[-1] == "Inf":
        ends[-1] = " Inf"  # R pads it to the same width.
    levels = [f"({a},{b}]" if right else f"[{a},{b})" for a, b in pairwise(ends)]
    codes = np.searchsorted(break_points, x, side="left" if right else "right") - 1
    if as_bool(include_lowest):
        end = 0 if right else -1
        codes[x == break_points[end]] = end % len(levels)
        levels[end] = f"[{levels[end][1:-1]}]"
    codes[codes == len(levels)] = -1
    result = Factor(codes, levels, "ordered" if as_bool(ordered_result) else "factor")
    if isinstance(labels, Factor) and labels.kind == "logical":
        return result.map_levels(np.arange(len(levels)) + 1.0, np.nan)
    return result if labels is None else _relabel_levels(result, labels, len(levels))


def interaction(*factors: Value, sep: Value | None = None) -> Factor:
    joint, *others = map(as_factor, factors)
    separator = "." if sep is None else get_strings(sep)[0]
    for other in others:
        codes = joint.codes + len(joint.levels) * other.codes
        levels = [a + separator + b for b in other.levels for a in joint.levels]
        joint = Factor(np.where(is_missing(joint) | is_missing(other), -1, codes), levels)
    return joint


def as_character(x: Value) -> Factor:
    result = as_factor(x)
    return replace(result.recode_levels(sorted(result.levels)), kind="character")
