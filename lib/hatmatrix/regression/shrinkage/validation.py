"""Cross-validation of a path of penalties."""

from collections.abc import Callable

import numpy as np

from hatmatrix.regression.model_frame import ModelFrame
from hatmatrix.regression.new_rows import read_new_rows
from hatmatrix.regression.reporting.table import Table
from hatmatrix.regression.selection.folds import (
    explain_fold_errors,
    is_data_dependent,
    rebuild_without,
    require_refit_count,
    split_folds,
    summarise_errors,
)
from hatmatrix.regression.shrinkage.moments import Moments, compute_cross_products

type Solver = Callable[[Moments, np.ndarray], np.ndarray]


def cross_validate_path(
    frame: ModelFrame, moments: Moments, codes: np.ndarray, penalties: np.ndarray, solve: Solver
) -> Table:
    """Tabulate the mse of `solve` at each of `penalties`, over the folds in `codes`."""
    folds, weights = split_folds(codes), frame.row_weights
    require_refit_count(len(folds))
    must_rebuild = any(map(is_data_dependent, frame.design.formula.variables.values()))
    origin, sums = moments.origin, []
    for rows in folds:
        if must_rebuild:
            with explain_fold_errors():
                training, held_out, y = rebuild_without(frame, rows)
                X, offset, _ = read_new_rows(training, held_out)
            coef = solve(Moments.from_model_frame(training), penalties)
            sums.append(weights[rows] @ ((y - offset)[:, None] - X @ coef) ** 2)
        else:  # The training set's cross-products are the total less the fold's.
            products = compute_cross_products(frame, origin, rows)
            coef = solve(
                Moments.from_cross_products(moments.cross_products, origin, products), penalties
            )
            coef[0] += origin[:-1] @ coef - origin[-1]
            contrast = np.vstack([-coef, np.ones(len(penalties))])  # Z times this is y - Xb.
            sums.append(np.maximum(np.sum(contrast * (products @ contrast), axis=0), 0))
    return summarise_errors(np.array(sums), np.bincount(codes, weights), penalty=penalties.copy())
