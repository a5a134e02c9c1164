"""The lack-of-fit F test, which uses replicated predictor values to estimate pure error."""

import numpy as np
import pandas as pd

from hatmatrix.regression.distributions import f_tail
from hatmatrix.regression.errors import ModelError
from hatmatrix.regression.estimates import Estimates
from hatmatrix.regression.formula.values import Basis, Factor
from hatmatrix.regression.reporting.table import Table, build_table


def test_lack_of_fit(fit: Estimates) -> Table:
    """Test the model against one with a separate mean for each distinct row of predictors.

    F = ((RSS - SSPE) / (c - p - 1)) / (SSPE / (n - c)), for c distinct rows and pure error SSPE.

    :returns: A one-row DataFrame: statistic, df (of the numerator), p_value.
    """
    used = fit.sqrt_weights > 0
    cells = np.unique(_number_cells(fit)[used], return_inverse=True)[1]
    w, e = fit.model_frame.row_weights[used], fit.solution.resid[used]
    cell_weights = np.bincount(cells, w)
    cell_means = np.bincount(cells, w * e) / cell_weights
    df, df_pure_error = len(cell_means) - fit.rank, fit.nobs - len(cell_means)
    if not df_pure_error:
        raise ModelError("The test needs replicates: rows with the same value of every predictor.")
    if df <= 0:
        raise ModelError(
            "The model already has a separate mean for each distinct row of predictors, so it "
            "cannot lack fit."
        )
    pure_error, lack_of_fit = w @ (e - cell_means[cells]) ** 2, cell_weights @ cell_means**2
    with np.errstate(divide="ignore", invalid="ignore"):
        f = (lack_of_fit / df) / (pure_error / df_pure_error)
    return build_table({"statistic": [f], "df": [df], "p_value": [f_tail(f, df, df_pure_error)]})


def _number_cells(fit: Estimates) -> np.ndarray:
    """Give rows with the same predictor values the same integer."""
    columns = [np.zeros(len(fit.model_frame.y))]
    for label, value in fit.model_frame.evaluate_predictors().items():
        if isinstance(value, Basis):  # Rounded, since BLAS may round equal rows differently.
            scale = np.abs(value.columns).max(axis=0)
            columns.extend(np.round(value.columns / np.where(scale, scale, 1), 12).T)
        elif label not in fit.model_frame.design.formula.offsets:
            columns.append(value.codes if isinstance(value, Factor) else value)
    return (
        pd.DataFrame(np.transpose(columns)).groupby(list(range(len(columns)))).ngroup().to_numpy()
    )
