"""The `weights` and `subset` options, which have one entry for each row."""

from typing import Any

import numpy as np
import pandas as pd

from hatmatrix.regression.errors import ModelError
from hatmatrix.regression.formula.evaluate import Evaluator
from hatmatrix.regression.formula.frames import convert_column
from hatmatrix.regression.formula.syntax import Name, build_expression, parse
from hatmatrix.regression.formula.values import Factor, Value, require_numbers


def read_row_option(name: str, option: Any, evaluator: Evaluator) -> Value:
    """Read the option `name` from a column name, an expression, or one value per row."""
    index = evaluator.data.index
    if isinstance(option, str):
        is_column = option in evaluator.labels
        return evaluator.evaluate_variable(
            Name(option) if is_column else build_expression(parse(option))
        )
    if np.shape(option) != (len(index),):
        raise ModelError(
            f"{name} must be a column name, or {len(index)} numbers or values, one for each row; "
            f"its shape is {np.shape(option)}."
        )
    if isinstance(option, pd.Series) and not option.index.equals(index):
        raise ModelError(
            f"{name} and the data have different indexes. Put it in a column of the data, or "
            f"pass {name}.to_numpy() if they are in the same order."
        )
    return convert_column(pd.Series(option))


def read_weights(weights: Any, evaluator: Evaluator) -> np.ndarray:
    """Read weights from a column name, an expression such as "1/x", or one number per row."""
    value = read_row_option("weights", weights, evaluator)
    if isinstance(value, Factor) and value.kind == "logical":
        raise ModelError("weights must be numeric, not Boolean. To select rows, use subset=.")
    result = require_numbers("The weights", value)
    if (invalid := (result < 0) | np.isinf(result)).any():
        raise ModelError(
            f"The weight is negative or infinite in {evaluator.format_rows(invalid)}. "
            "Correct it, or make it 0 to leave a row out."
        )
    return result


def read_subset(subset: Any, evaluator: Evaluator) -> np.ndarray:
    """Convert a Boolean mask, a logical expression or row positions to row positions."""
    row_count = len(evaluator.data)
    if not isinstance(subset, str) and np.ndim(subset) == 1:
        positions = np.array(subset)
        if positions.dtype.kind in "iu":
            return _validate_positions(positions, row_count)
    mask = read_row_option("subset", subset, evaluator)
    if not (isinstance(mask, Factor) and mask.kind == "logical"):
        raise ModelError(
            'subset must be a Boolean mask, integer row positions, or a test: "x > 0".'
        )
    if not (mask.codes == 1).any():
        raise ModelError("subset selects no rows. Check its condition.")
    return np.flatnonzero(mask.codes == 1)


def _validate_positions(positions: np.ndarray, row_count: int) -> np.ndarray:
    if not len(positions) or positions.min() < 0 or positions.max() >= row_count:
        raise ModelError(
            f"subset's row positions must be from 0 to {row_count - 1}. To exclude rows or to "
            "select them by index label, pass a Boolean mask, such as ~data.index.isin(labels)."
        )
    if len(positions) == row_count > 4 and positions.max() <= 1:
        raise ModelError("subset holds only 0 and 1. If it is a mask, pass subset == 1.")
    return positions
