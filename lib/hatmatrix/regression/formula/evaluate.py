"""Evaluates a formula's variables on a DataFrame, calling only the functions in FUNCTIONS."""

from collections.abc import Callable
from dataclasses import replace
from inspect import signature

import numpy as np
import pandas as pd

from hatmatrix.regression.errors import ModelError, format_list, format_suggestion
from hatmatrix.regression.formula.factors import State, align_levels
from hatmatrix.regression.formula.frames import convert_column
from hatmatrix.regression.formula.functions import CONSTANTS, FUNCTIONS, STATEFUL_FUNCTIONS
from hatmatrix.regression.formula.operators import OPERATORS
from hatmatrix.regression.formula.syntax import (
    Call,
    Constant,
    Expression,
    Name,
    deparse,
    find_names,
)
from hatmatrix.regression.formula.values import (
    Basis,
    Factor,
    Value,
    as_factor,
    is_missing,
    parse_number,
)

TransformStates = dict[Expression, State]

_R_EQUIVALENTS = {"center": "scale", "standardize": "scale", "ln": "log"}


class Evaluator:
    """Evaluates expressions on `data`. A fit's `transform_states` reproduce its transforms."""

    def __init__(self, data: pd.DataFrame, transform_states: TransformStates) -> None:
        self.data = data
        self.transform_states = transform_states
        self.labels = {str(label): label for label in data.columns.tolist()}
        self._columns: dict[str, Value] = {}

    def evaluate_variable(self, expr: Expression) -> Value:
        """The value of an expression, with one entry for each row."""
        for name in find_names(expr):
            if name not in self.labels and (name not in CONSTANTS or isinstance(expr, Name)):
                raise ModelError(
                    f"There is no column {name!r}. {format_suggestion(name, self.labels)}"
                )
        try:
            value = self._evaluate_node(expr)
        except (ValueError, TypeError) as error:
            raise ModelError(f"Cannot use {deparse(expr)}: {error}") from None
        entries = value.codes if isinstance(value, Factor) else value
        rows = entries.columns.shape[:-1] if isinstance(entries, Basis) else entries.shape
        if rows != (len(self.data),):
            raise ModelError(f"{deparse(expr)} must have a value for each row. Use a column in it.")
        return value

    def _get_column(self, name: Name) -> Value:
        if name.text not in self._columns:
            position = self.data.columns.get_loc(self.labels[name.text])
            if not isinstance(position, int | np.integer):
                raise ModelError(f"several columns are called {name.text!r}. Rename all but one.")
            state = self.transform_states.setdefault(name, {})
            # Building a Series for each numeric column would be a fifth of a small fit's time.
            array = self.data._get_column_array(position)
            is_numeric = isinstance(array, np.ndarray) and array.dtype.kind in "iuf"
            value = (
                np.asarray(array, dtype=float)
                if is_numeric
                else convert_column(self.data.iloc[:, position], state)
            )
            self._columns[name.text] = _restore_fitted_type(value, state)
        return self._columns[name.text]

    def _evaluate_node(self, expr: Expression) -> Value:
        if isinstance(expr, Name):
            return self._get_column(expr) if expr.text in self.labels else CONSTANTS[expr.text]
        if isinstance(expr, Constant):
            if isinstance(expr.value, str):
                return Factor(np.array(0), [expr.value], "text")
            return np.array(expr.value)
        head = expr.head.rpartition("::")[2]
        function = OPERATORS.get(head) or FUNCTIONS.get(head)
        if function is None:
            raise ModelError(_describe_unknown_function(head))
        args, keywords = [], {}
        for arg in expr.args:
            if isinstance(arg, Call) and arg.head == "=":
                keywords[_match_parameter(function, deparse(arg.args[0]))] = self._evaluate_node(
                    arg.args[1]
                )
            else:
                args.append(self._evaluate_node(arg))
        state = [self.transform_states.setdefault(expr, {})] if head in STATEFUL_FUNCTIONS else []
        with np.errstate(all="ignore"):
            try:
                return function(*state, *args, **keywords)
            except TypeError:
                raise ModelError(
                    f"{expr.head} does not take these arguments. Check their names and number; "
                    "a test for equality is ==."
                ) from None

    def find_undefined_rows(self, expr: Expression, value: Value) -> np.ndarray:
        """Return a mask of rows where `value` is missing but its inputs are not: sqrt(-1)."""
        undefined = is_missing(value)
        for name in find_names(expr):
            if name in self.labels:
                undefined &= ~is_missing(self._get_column(Name(name)))
        return undefined

    def format_rows(self, rows: np.ndarray) -> str:
        """Format the index labels selected by the mask `rows`, for a message."""
        labels = self.data.index[rows]
        return (
            f"row {labels[0]}"
            if len(labels) == 1
            else f"{len(labels)} rows ({format_list(labels, 5)})"
        )


def _restore_fitted_type(value: Value, state: State) -> Value:
    """Convert a column's `value` to the type and levels that it had in fitting."""
    kind = state.setdefault("kind", value.kind if isinstance(value, Factor) else "number")
    if kind in ("number", "logical"):
        if not isinstance(value, Factor) or value.kind == "logical":
            return value
        parsed = value.map_levels(map(parse_number, value.levels), np.nan)
        return value if (np.isnan(parsed) & ~is_missing(value)).any() else parsed
    return replace(align_levels(state, as_factor(value)), kind=kind)


def _match_parameter(function: Callable[..., Value], r_name: str) -> str:
    """Resolve an R argument name, with partial matching as in poly(x, deg = 2)."""
    name = "start" if r_name == "from" else r_name.replace(".", "_")
    matches = [each for each in signature(function).parameters if each.startswith(name)]
    return matches[0] if len(matches) == 1 else name


def _describe_unknown_function(name: str) -> str:
    if name == "cbind":
        return (
            "fit one response at a time, and join predictors with +. For binomial counts, make "
            "the proportion the response and pass the trials as weights=."
        )
    r_name = _R_EQUIVALENTS.get(name, name.rpartition(".")[2])
    if r_name in FUNCTIONS:
        return f"formulas use R's functions. Write {r_name}() for {name}()."
    return (
        f"formulas have no function {name}. Compute the column in the data first, or use "
        f"another function. {format_suggestion(name, FUNCTIONS)}"
    )
