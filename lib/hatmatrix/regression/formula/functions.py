"""The R functions that a formula may call, by their R names."""

from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np

from hatmatrix.regression.errors import ModelError, format_suggestion, warn
from hatmatrix.regression.formula import bases, factors
from hatmatrix.regression.formula.operators import OPERATORS, make_elementwise
from hatmatrix.regression.formula.values import (
    Factor,
    Value,
    as_factor,
    as_numbers,
    build_factor,
    build_logical,
    diagnose_numeric_text,
    is_missing,
    parse_number,
)


def _compute_log(x: Value, base: Value | None = None) -> Value:
    return np.log(as_numbers(x)) / (1.0 if base is None else np.log(as_numbers(base)))


def _as_numeric(state: factors.State, x: Value) -> np.ndarray:
    """Parse strings as numbers; convert a factor to its level codes, counted from 1."""
    if not isinstance(x, Factor) or x.kind == "logical":
        return as_numbers(x)
    parsed = np.array([parse_number(level) for level in x.levels])
    if not state:
        has_numbers = diagnose_numeric_text(x) or (x.kind == "text" and np.isfinite(parsed).any())
        state["levels"] = None if x.kind == "character" or has_numbers else x.levels
    if state["levels"] is None:
        return x.map_levels(parsed, np.nan)
    if unseen := [level for level in x.get_used_levels() if level not in state["levels"]]:
        raise ModelError(
            f"level {unseen[0]!r} was not seen in fitting, so it has no level code. "
            f"{format_suggestion(unseen[0], state['levels'])}"
        )
    return x.recode_levels(state["levels"]).map_levels(
        np.arange(len(state["levels"])) + 1.0, np.nan
    )


def _ifelse(test: Value, yes: Value, no: Value) -> Value:
    truth, missing = as_numbers(test) != 0, is_missing(test)
    kinds = {value.kind if isinstance(value, Factor) else "number" for value in (yes, no)}
    if kinds <= {"number", "logical"}:
        chosen = np.where(missing, np.nan, np.where(truth, as_numbers(yes), as_numbers(no)))
        return chosen if "number" in kinds else build_logical(chosen == 1, np.isnan(chosen))
    if kinds & {"factor", "ordered"}:
        raise ModelError("R's ifelse returns a factor's level codes. Wrap it in as.character().")
    yes, no = as_factor(yes), as_factor(no)
    levels = sorted({*yes.levels, *no.levels})
    codes = np.where(truth, yes.recode_levels(levels).codes, no.recode_levels(levels).codes)
    return Factor(np.where(missing, -1, codes), levels, "character")


def _combine_values(*values: Value) -> Value:
    if any(isinstance(value, Factor) and value.kind != "logical" for value in values):
        return build_factor(np.array([w for v in values for w in factors.get_strings(v)]), "text")
    return np.hstack([as_numbers(value) for value in values])


def _build_sequence(start: Any, to: Any, by: Any = 1.0, length_out: Any = None) -> Value:
    if length_out is not None:
        return np.linspace(start, to, int(length_out))
    return np.linspace(start, start + (steps := int((to - start) / by + 1e-10)) * by, steps + 1)


def _reduce_elementwise(choose: np.ufunc, *values: Value) -> Value:
    return reduce(choose, map(as_numbers, values))


def _make_stateful_summary(statistic: Callable[..., Any]) -> Callable[..., Value]:
    """Wrap a statistic such as the mean, so that new rows reuse its fitted value."""

    def summarise(
        state: factors.State, x: Value, *args: Any, na_rm: Any = None, **more: Any
    ) -> Any:
        if not state:
            observed = as_numbers(x)[~is_missing(x)]
            state["value"] = np.asarray(
                statistic(observed, *args, **more) if observed.size else np.nan
            )
        return state["value"]

    return summarise


def _compute_rank(state: factors.State, x: Value) -> Value:
    """Rank x, averaging ties. New values are interpolated among the fitted ranks."""
    if is_missing(x).all():
        return as_numbers(x)
    if not state:
        if is_missing(x).any():
            warn("rank() leaves a missing value missing; R ranks it last and keeps the row.")
        values, counts = np.unique(as_numbers(x)[~is_missing(x)], return_counts=True)
        state.update(values=values, ranks=counts.cumsum() - (counts - 1) / 2)
    ranks = np.interp(as_numbers(x), state["values"], state["ranks"])
    return np.where(is_missing(x), np.nan, ranks)


_ELEMENTWISE = {
    **{
        name: getattr(np, name)
        for name in ["abs", "exp", "expm1", "floor", "log10", "log1p", "log2", "sign"]
    },
    **{
        name: getattr(np, name)
        for name in ["sqrt", "trunc", "sin", "cos", "tan", "sinh", "cosh", "tanh"]
    },
    **{"asin": np.arcsin, "acos": np.arccos, "atan": np.arctan, "asinh": np.arcsinh},
    "ceiling": np.ceil,
    "offset": np.asarray,
}

# These take their fitted state as the first argument.
STATEFUL_FUNCTIONS: dict[str, Callable[..., Value]] = {
    "factor": factors.factor,
    "as.factor": factors.factor,
    "droplevels": factors.factor,
    "ordered": factors.ordered,
    "as.ordered": factors.ordered,
    "cut": factors.cut,
    "scale": bases.scale,
    "poly": bases.poly,
    "polym": bases.poly,
    "bs": bases.bs,
    "ns": bases.ns,
    "rank": _compute_rank,
    "as.numeric": _as_numeric,
    "as.double": _as_numeric,
    "as.integer": lambda state, x: np.trunc(_as_numeric(state, x)),
    "mean": _make_stateful_summary(lambda x: x.mean()),
    "median": _make_stateful_summary(lambda x: np.median(x)),
    "sd": _make_stateful_summary(lambda x: x.std(ddof=1)),
    "var": _make_stateful_summary(lambda x: x.var(ddof=1)),
    "min": _make_stateful_summary(lambda x: x.min()),
    "max": _make_stateful_summary(lambda x: x.max()),
    "sum": _make_stateful_summary(lambda x: x.sum()),
    "quantile": _make_stateful_summary(
        lambda x, probs=(0, 0.25, 0.5, 0.75, 1): np.quantile(x, probs)
    ),
}

FUNCTIONS: dict[str, Callable[..., Value]] = {
    "I": OPERATORS[""],
    "log": _compute_log,
    **STATEFUL_FUNCTIONS,
    **{name: make_elementwise(function) for name, function in _ELEMENTWISE.items()},
    "round": lambda x, digits=0: np.round(as_numbers(x), int(digits)),
    "pmin": partial(_reduce_elementwise, np.minimum),
    "pmax": partial(_reduce_elementwise, np.maximum),
    "ifelse": _ifelse,
    "is.na": lambda x: build_logical(is_missing(x)),
    "as.logical": lambda x: build_logical(as_numbers(x) != 0, is_missing(x)),
    "as.character": factors.as_character,
    "relevel": factors.relevel,
    "interaction": factors.interaction,
    "C": factors.set_contrasts,
    "c": _combine_values,
    "seq": _build_sequence,
}

CONSTANTS: dict[str, Value] = {
    **dict.fromkeys(["TRUE", "T"], build_logical(True)),
    **dict.fromkeys(["FALSE", "F"], build_logical(False)),
    "NA": build_logical(False, missing=True),
    "Inf": np.array(np.inf),
    "pi": np.array(np.pi),
    **{f"contr.{name}": Factor(np.array(0), [name], "text") for name in factors.CONTRASTS},
}
