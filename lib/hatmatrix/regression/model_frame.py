"""The model frame: a formula's variables, evaluated, validated and without incomplete rows."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from hatmatrix.regression.design import Design, build_design
from hatmatrix.regression.errors import ModelError
from hatmatrix.regression.formula.evaluate import Evaluator, TransformStates
from hatmatrix.regression.formula.frames import as_frame
from hatmatrix.regression.formula.syntax import find_names
from hatmatrix.regression.formula.terms import Formula, expand_formula, get_predictors
from hatmatrix.regression.formula.values import (
    Factor,
    Value,
    as_numbers,
    require_numbers,
    take_rows,
)
from hatmatrix.regression.numerics.absorption import GroupedMatrix
from hatmatrix.regression.row_options import read_subset, read_weights
from hatmatrix.regression.validation import find_complete_rows, validate_factor


@dataclass(frozen=True)
class ModelFrame:
    """The arrays that a solver needs, and the state that transforms new rows identically."""

    matrix: np.ndarray | GroupedMatrix
    y: np.ndarray
    offset: np.ndarray | float
    weights: np.ndarray | None
    design: Design
    transform_states: TransformStates
    data: pd.DataFrame  # as given
    rows: np.ndarray | slice  # the positions in `data` that are used
    subset: np.ndarray | None  # the positions selected, before incomplete rows are dropped
    weights_source: str | np.ndarray | None  # an expression, or one weight per row of `data`
    response_levels: list[str] | None  # if the response is a factor

    @cached_property
    def X(self) -> np.ndarray:
        """The dense design matrix."""
        return self.matrix.to_dense() if isinstance(self.matrix, GroupedMatrix) else self.matrix

    @cached_property
    def nobs(self) -> int:
        """The number of rows of positive weight."""
        return len(self.y) if self.weights is None else int(np.count_nonzero(self.weights))

    @property
    def dropped_count(self) -> int:
        """The number of selected rows that have a missing value."""
        return len(self.data if self.subset is None else self.subset) - len(self.y)

    @property
    def row_weights(self) -> np.ndarray:
        """`weights`, or 1 for each row if there are none."""
        return np.broadcast_to(1.0, len(self.y)) if self.weights is None else self.weights

    @property
    def weights_expression(self) -> str | None:
        """The column name or expression that gave the weights, if any."""
        return self.weights_source if isinstance(self.weights_source, str) else None

    def get_input_columns(self) -> list[str]:
        """Return the names of the data columns that the predictors and offsets use."""
        expressions = get_predictors(self.design.formula).values()
        names = dict.fromkeys(name for expr in expressions for name in find_names(expr))
        in_data = {str(label) for label in self.data.columns}
        return [name for name in names if name in in_data]

    def evaluate_predictors(self) -> dict[str, Value]:
        """Return the value of each predictor variable in the rows used, by label."""
        evaluator = Evaluator(self.data.iloc[self.rows], self.transform_states)
        variables = get_predictors(self.design.formula)
        return {label: evaluator.evaluate_variable(expr) for label, expr in variables.items()}


def sum_offsets(formula: Formula, values: dict[str, Value]) -> np.ndarray | float:
    return sum((require_numbers(label, values[label]) for label in formula.offsets), start=0.0)


def _build_matrix(
    design: Design, values: dict[str, Value], row_count: int
) -> np.ndarray | GroupedMatrix:
    term = design.find_absorbable_term()
    if term is None:
        return design.build_matrix(values, row_count)
    factor = values[design.formula.terms[term][0]]
    assert isinstance(factor, Factor)
    is_level_column = (design.assign == term) | (design.assign < 0)
    covariates = design.build_matrix_without(term, values, row_count)
    return GroupedMatrix(covariates, factor.codes, is_level_column, design.formula.intercept)


def _read_numeric_response(label: str, value: Value) -> tuple[np.ndarray, list[str] | None]:
    return require_numbers(f"The response {label}", value).copy(), None


def build_model_frame(
    source: str,
    data: Any,
    weights: Any = None,
    subset: Any = None,
    read_response: Callable[[str, Value], tuple[np.ndarray, list[str] | None]] | None = None,
) -> ModelFrame:
    """Evaluate the formula `source` on all rows, then select the complete rows of `subset`.

    That order is R's. `read_response` converts the response to numbers and their level names.
    """
    if not isinstance(source, str):
        raise ModelError('The formula comes first, in quotes, as in lm("y ~ x", data).')
    evaluator = Evaluator(as_frame(data), transform_states={})
    formula = expand_formula(source, evaluator.labels)
    if len(evaluator.data) == 0:
        raise ModelError("The data have no rows. Check any filter that was applied to them.")
    values = {label: evaluator.evaluate_variable(expr) for label, expr in formula.variables.items()}
    if weights is not None:
        values["(weights)"] = all_weights = read_weights(weights, evaluator).copy()
        weights = weights if isinstance(weights, str) else all_weights
    subset = None if subset is None else read_subset(subset, evaluator)
    rows = find_complete_rows(formula, values, evaluator, subset)
    if isinstance(rows, np.ndarray):
        values = {label: take_rows(value, rows) for label, value in values.items()}

    y, levels = (read_response or _read_numeric_response)(
        formula.response, values[formula.response]
    )
    used = {}
    for label, expr in get_predictors(formula).items():
        value = values[label]
        used[label] = validate_factor(label, expr, value) if isinstance(value, Factor) else value
    design = build_design(formula, used)
    if not design.names:
        raise ModelError(f"{source} has nothing to estimate. Add a predictor or the intercept, 1.")
    return ModelFrame(
        matrix=_build_matrix(design, used, len(y)),
        y=y,
        offset=sum_offsets(formula, used),
        weights=None if weights is None else as_numbers(values["(weights)"]),
        design=design,
        transform_states=evaluator.transform_states,
        data=evaluator.data.copy(deep=False),
        rows=rows,
        subset=subset,
        weights_source=weights,
        response_levels=levels,
    )
