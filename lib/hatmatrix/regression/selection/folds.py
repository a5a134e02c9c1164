"""Assignment of rows to folds, and the model frames that are rebuilt within each fold."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from hatmatrix.regression.errors import ModelError
from hatmatrix.regression.formula.evaluate import Evaluator
from hatmatrix.regression.formula.functions import STATEFUL_FUNCTIONS
from hatmatrix.regression.formula.syntax import Call, Expression
from hatmatrix.regression.formula.terms import format_formula
from hatmatrix.regression.formula.values import as_factor, as_numbers
from hatmatrix.regression.model_frame import ModelFrame, build_model_frame
from hatmatrix.regression.reporting.table import Table, build_table
from hatmatrix.regression.row_options import read_row_option

MAX_REFITS = 10_000
Seed = int | np.random.Generator | None
_FACTOR_FUNCTIONS = {"factor", "as.factor", "droplevels"}


def assign_folds(frame: ModelFrame, folds: Any, seed: Seed) -> np.ndarray:
    """Return each row's fold, counted from 0, from a count, "loo" or one label per row."""
    row_count = len(frame.y)
    if isinstance(folds, str) and folds.lower() == "loo":
        folds = row_count
    if np.ndim(folds) == 0 and not isinstance(folds, str):
        if not isinstance(folds, int | np.integer) or not 2 <= folds <= row_count:
            raise ModelError(
                f'folds must be a count from 2 to the {row_count} complete rows, "loo", or a '
                f"label for each row, not {folds!r}."
            )
        codes = np.arange(row_count) % folds
        return codes if folds == row_count else np.random.default_rng(seed).permutation(codes)
    is_per_used_row = np.shape(folds) == (row_count,) and row_count != len(frame.data)
    evaluator = Evaluator(frame.data.iloc[frame.rows] if is_per_used_row else frame.data, {})
    codes = as_factor(read_row_option("folds", folds, evaluator)).codes
    codes = codes if is_per_used_row else codes[frame.rows]
    if codes.min() < 0 or codes.min() == codes.max():
        raise ModelError("folds must have a label for every row used, and at least two labels.")
    return np.unique(codes, return_inverse=True)[1]


def split_folds(codes: np.ndarray) -> list[np.ndarray]:
    """Return the row positions of each fold."""
    return np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1])


def require_refit_count(count: int) -> None:
    if count > MAX_REFITS:
        raise ModelError(
            f"This needs {count:,} refits, over the limit of {MAX_REFITS:,}. Use folds=10."
        )


def is_data_dependent(expr: Expression, is_nested: bool = False) -> bool:
    """Test whether a row's value depends on other rows, as knots, scales and level codes do."""
    if not isinstance(expr, Call):
        return False
    head = expr.head.rpartition("::")[2]
    if head in STATEFUL_FUNCTIONS and (is_nested or head not in _FACTOR_FUNCTIONS):
        return True
    return any(is_data_dependent(arg, is_nested=True) for arg in expr.args)


def rebuild_without(frame: ModelFrame, held_out: np.ndarray) -> tuple[ModelFrame, Any, np.ndarray]:
    """Rebuild `frame` without the rows `held_out`; also return those rows' data and response."""
    data, formula = frame.data.iloc[frame.rows], frame.design.formula
    rows = np.delete(np.arange(len(data)), held_out)
    weights = None if frame.weights is None else frame.weights[rows]
    training = build_model_frame(format_formula(formula), data.iloc[rows], weights)
    evaluator = Evaluator(data.iloc[held_out], training.transform_states)
    y = as_numbers(evaluator.evaluate_variable(formula.variables[formula.response]))
    return training, evaluator.data, y


@contextmanager
def explain_fold_errors() -> Iterator[None]:
    try:
        yield
    except ModelError as error:
        raise ModelError(
            f"One fold cannot be predicted from the other rows. {error} Merge rare levels, or pass "
            "folds= as labels that spread each level over several folds."
        ) from None


def summarise_errors(sums: np.ndarray, weights: np.ndarray, **columns: Any) -> Table:
    """Tabulate mse and std_error from each fold's total weight and sums of squared errors.

    `sums` has a row per fold and a column per model. The standard error is cv.glmnet's.
    """
    sums, weights = sums[weights > 0], weights[weights > 0]
    mse = sums.sum(axis=0) / weights.sum()
    variance = weights @ (sums / weights[:, None] - mse) ** 2 / weights.sum()
    return build_table(columns | {"mse": mse, "std_error": np.sqrt(variance / (len(weights) - 1))})
