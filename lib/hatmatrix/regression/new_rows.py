"""The design matrix of new rows, built with the transforms and levels of a model frame."""

from typing import Any

import numpy as np
import pandas as pd

from hatmatrix.regression.errors import ModelError, format_list, format_suggestion, warn
from hatmatrix.regression.fitted_model import FittedModel
from hatmatrix.regression.formula.evaluate import Evaluator
from hatmatrix.regression.formula.frames import as_frame
from hatmatrix.regression.formula.terms import get_predictors
from hatmatrix.regression.formula.values import (
    Basis,
    Factor,
    Value,
    as_factor,
    is_missing,
    require_numbers,
)
from hatmatrix.regression.model_frame import ModelFrame, sum_offsets
from hatmatrix.regression.validation import is_complete, reject_infinite

_ESTIMABLE_TOLERANCE = 1e-6


def read_new_rows(
    frame: ModelFrame, new_rows: Any
) -> tuple[np.ndarray, np.ndarray | float, Evaluator]:
    """Return the design matrix, offset and evaluator of `new_rows`, or of the fitted rows if None.

    An incomplete row of the matrix is all NaN.
    """
    if new_rows is None:
        return frame.X, frame.offset, Evaluator(frame.data.iloc[frame.rows], frame.transform_states)
    input_columns = frame.get_input_columns()
    if isinstance(new_rows, pd.Series) and new_rows.name in input_columns:
        new_rows = new_rows.to_frame()
    evaluator = Evaluator(as_frame(new_rows), frame.transform_states)
    if missing_columns := [name for name in input_columns if name not in evaluator.labels]:
        raise ModelError(
            f"The new rows lack {format_list(missing_columns, 20)}, which the model needs. "
            f"Their columns are: {format_list(evaluator.labels, 20)}."
        )
    design, row_count = frame.design, len(evaluator.data)
    values, missing = {}, np.zeros(row_count, dtype=bool)
    for label, expr in get_predictors(design.formula).items():
        value = values[label] = _convert_to_fitted_type(
            label, evaluator.evaluate_variable(expr), design.levels.get(label)
        )
        if not is_complete(value):
            reject_infinite(label, value, ~missing, evaluator)
            missing |= is_missing(value)
            if (undefined := evaluator.find_undefined_rows(expr, value)).any():
                warn(
                    f"{label} is undefined in {evaluator.format_rows(undefined)}, predicted as NaN."
                )
    X = design.build_matrix(values, row_count)
    X[missing] = np.nan
    return X, sum_offsets(design.formula, values), evaluator


def _convert_to_fitted_type(label: str, value: Value, levels: list[str] | None) -> Value:
    """Convert `value` to numbers, or to a factor with the fitted `levels`."""
    if levels is None:
        return value if isinstance(value, Basis) else require_numbers(label, value)
    factor: Factor = as_factor(value)
    known = set(levels)
    if unseen := [level for level in factor.get_used_levels() if level not in known]:
        raise ModelError(
            f"{label} has a level that was not seen in fitting, so has no coefficient: "
            f"{format_list(map(repr, unseen))}. {format_suggestion(unseen[0], levels)}"
        )
    return factor.recode_levels(levels)


def find_non_estimable(fit: FittedModel, X: np.ndarray) -> np.ndarray:
    """Return a mask of the rows of X that violate the fitted columns' linear dependencies."""
    if not fit.aliased:
        return np.zeros(len(X), dtype=bool)
    solution, fitted_X = fit.solution, fit.model_frame.X
    aliased = np.setdiff1d(np.arange(X.shape[1]), solution.kept)
    weighted = fit.working_weights[:, None] * fitted_X[:, aliased]
    dependency = solution.R_inverse @ (solution.orthogonalise(fitted_X).T @ weighted)
    kept_X = solution.drop_aliased(X)
    scale = np.abs(kept_X) @ np.abs(dependency) + np.abs(fitted_X[:, aliased]).max(axis=0)
    return (np.abs(X[:, aliased] - kept_X @ dependency) > _ESTIMABLE_TOLERANCE * scale).any(axis=1)


def predict_linear(fit: FittedModel, new_rows: Any) -> tuple[np.ndarray, np.ndarray, Evaluator]:
    """Return the linear predictor Xb + offset of `new_rows`, with their X and evaluator."""
    X, offset, evaluator = read_new_rows(fit.model_frame, new_rows)
    if new_rows is not None and (non_estimable := find_non_estimable(fit, X)).any():
        warn(
            f"The data cannot determine the prediction for {evaluator.format_rows(non_estimable)}:"
            f" it depends on {format_list(fit.aliased)}, aliased and taken as zero. "
            "Drop redundant terms."
        )
    return fit.solution.drop_aliased(X) @ fit.solution.coef + offset, X, evaluator
