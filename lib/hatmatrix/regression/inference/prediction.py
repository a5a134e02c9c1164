"""Predictions for new rows, with confidence and prediction intervals."""

from typing import Any

import numpy as np
import pandas as pd

from hatmatrix.regression.distributions import f_critical, t_critical
from hatmatrix.regression.errors import require_choice, warn
from hatmatrix.regression.fitted_model import FittedModel
from hatmatrix.regression.formula.evaluate import Evaluator
from hatmatrix.regression.formula.syntax import Name, build_expression, find_names, parse
from hatmatrix.regression.new_rows import predict_linear
from hatmatrix.regression.row_options import read_weights


def predict(
    fit: FittedModel,
    new_rows: Any = None,
    interval: str = "confidence",
    level: float = 0.95,
    *,
    weights: Any = None,
    simultaneous: bool = False,
) -> Any:
    """Predict the response. A row with a missing predictor gets NaN.

    :param new_rows: A DataFrame or a dict of columns; the fitted rows by default.
    :param interval: "confidence" for the mean, "prediction" for one new response, or "none".
    :param level: The confidence level, between 0 and 1.
    :param weights: The new rows' weights, for a prediction interval after a weighted fit. By
        default they are computed from `new_rows` as in fitting.
    :param simultaneous: Whether `level` holds jointly: for the whole regression surface
        (Working-Hotelling), or for all the new responses (Scheffé).
    :returns: A DataFrame: fit, std_error (of the mean, as in R), low, high. With
        interval="none", a Series.
    """
    require_choice("interval", interval, ["confidence", "prediction", "none"])
    multiplier = t_critical(fit.df_residual, level)
    mean, X, evaluator = predict_linear(fit, new_rows)
    if interval == "none":
        return pd.Series(mean, evaluator.data.index, name="fit")
    variance = fit.dispersion * fit.solution.compute_quadratic_form(X)
    std_error = np.sqrt(variance)
    if interval == "prediction":
        if new_rows is None and weights is None:
            weights = fit.model_frame.weights
        with np.errstate(divide="ignore"):
            variance = variance + fit.dispersion / _read_new_weights(fit, evaluator, weights)
    if simultaneous:
        dimension = fit.rank if interval == "confidence" else np.isfinite(mean).sum()
        multiplier = np.sqrt(dimension * f_critical(dimension, fit.df_residual, level))
    margin = multiplier * np.sqrt(variance)
    columns = {"fit": mean, "std_error": std_error, "low": mean - margin, "high": mean + margin}
    return pd.DataFrame(columns, evaluator.data.index, copy=False)


def _read_new_weights(fit: FittedModel, evaluator: Evaluator, weights: Any) -> np.ndarray | float:
    source = fit.model_frame.weights_expression
    if weights is None and source is not None:
        expr = Name(source) if source in fit.model_frame.data else build_expression(parse(source))
        if all(name in evaluator.labels for name in find_names(expr)):
            weights = source
    if weights is None:
        if fit.model_frame.weights is not None:
            warn("The fit is weighted, and each new row is taken to have weight 1. Pass weights=.")
        return 1.0
    if isinstance(weights, int | float):
        weights = np.full(len(evaluator.data), weights)
    return read_weights(weights, evaluator)
