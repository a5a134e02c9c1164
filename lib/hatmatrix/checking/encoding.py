"""Encoding Python values as JSON, for answers and references alike.

Every value becomes a dict whose "type" is one of

    blank     nothing was answered; "similar" lists variables that may be a misspelling
    numbers   "shape", flat "values" (None where not finite), and the "rows" of a Series
    table     "rows" (the index), "names" and "columns"
    python    an ordinary Python "value" (see `python_values`)
    text      "text"
    model     a fitted model's "signature" and its estimates
    plot      "panels" (see `figures`)
    calls     a function's "results" (see `capture`)
    shortcut  a function that calls one it may not, with "what" that is (see `shortcuts`)
    other     anything else, with "what" it is in words
"""

import math
from collections.abc import Mapping
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

Encoded = dict[str, Any]

MAX_VALUE_COUNT = 20_000
MAX_TEXT_LENGTH = 200
BLANK: Encoded = {"type": "blank"}


def encode_unsupported(what: str) -> Encoded:
    return {"type": "other", "what": what[:MAX_TEXT_LENGTH]}


def encode_value(value: Any) -> Encoded:
    """Return `value` as JSON data of one of the types above."""
    if value is Ellipsis:
        return BLANK
    if value is None:
        return encode_unsupported("None, which is what print() and plt.show() return")
    if isinstance(value, str | bool | np.bool_):
        return {"type": "text", "text": str(value)[:MAX_TEXT_LENGTH]}
    if _is_number(value):
        return {"type": "numbers", "shape": [], "values": [_encode_scalar(value)]}
    if type(value).__module__.startswith("polars.") and hasattr(value, "to_dict"):
        value = pd.DataFrame(value.to_dict(as_series=False))
    if isinstance(value, pd.DataFrame):
        return _encode_table(value)
    if isinstance(value, pd.Series):
        return _encode_series(value)
    if isinstance(value, Mapping):
        flat = all(np.ndim(item) == 0 for item in value.values())
        return (
            _encode_series(pd.Series(dict(value)))
            if flat
            else _encode_table(pd.DataFrame(dict(value)))
        )
    if type(value).__name__ in ("Summary", "SimpleTable"):
        return encode_unsupported(
            "a printed summary, whose numbers are rounded text. The table itself is `fit.tidy()`, "
            "or `fit.summary2().tables[1]` in statsmodels"
        )
    if hasattr(value, "df_residual") or hasattr(value, "fittedvalues"):
        return _encode_model(value)
    if isinstance(value, list | tuple):
        return _encode_sequence(value)
    if hasattr(value, "__array__"):
        return _encode_array(np.asarray(value))
    if callable(value):
        return encode_unsupported("a function or method that has not been called")
    if hasattr(value, "fit"):
        return encode_unsupported(
            "a model that is not fitted, or is from neither hatmatrix nor statsmodels"
        )
    return encode_unsupported(f"an object of type {type(value).__name__}")


def get_shape(encoded: Encoded) -> list[int]:
    """Return the shape of encoded numbers or of a table, without the axes of length 1."""
    is_table = "names" in encoded
    sizes = [len(encoded["rows"]), len(encoded["names"])] if is_table else encoded.get("shape", [])
    return [size for size in sizes if size != 1]


def _is_number(value: Any) -> bool:
    return isinstance(value, Real | Decimal) and not isinstance(value, bool)


def _encode_scalar(value: Any) -> float | str | None:
    if isinstance(value, bool | np.bool_) or _is_number(value):
        return float(value) if math.isfinite(value) else None
    return None if value is None or value is pd.NA else str(value)[:MAX_TEXT_LENGTH]


def _encode_oversized(shape: tuple[int, ...]) -> Encoded:
    return encode_unsupported(f"too large to check, with shape {shape}")


def _encode_array(array: np.ndarray) -> Encoded:
    if array.size > MAX_VALUE_COUNT:
        return _encode_oversized(array.shape)
    values = [_encode_scalar(item) for item in array.ravel().tolist()]
    if any(isinstance(item, str) for item in values):
        if len(values) == 1:
            return {"type": "text", "text": values[0]}
        return encode_unsupported("a collection that holds something other than numbers")
    return {"type": "numbers", "shape": list(array.shape), "values": values}


def _encode_labels(index: pd.Index) -> list[str]:
    return [str(label)[:MAX_TEXT_LENGTH] for label in index]


def _encode_series(series: pd.Series) -> Encoded:
    is_text = np.array([isinstance(item, str) for item in series])
    if is_text.any() and not is_text.all():  # a table's row, with its name among the numbers
        series = series[~is_text]
    encoded = _encode_array(series.to_numpy())
    return (
        encoded | {"rows": _encode_labels(series.index)}
        if encoded["type"] == "numbers"
        else encoded
    )


def _encode_table(frame: pd.DataFrame) -> Encoded:
    if frame.size > MAX_VALUE_COUNT:
        return _encode_oversized(frame.shape)
    return {
        "type": "table",
        "rows": _encode_labels(frame.index),
        "names": _encode_labels(frame.columns),
        "columns": [
            [_encode_scalar(item) for item in column.tolist()] for _, column in frame.items()
        ],
    }


def _encode_sequence(items: list | tuple) -> Encoded:
    """Stack items of one shape; concatenate items of different shapes."""
    if items and all(item is Ellipsis for item in items):
        return BLANK
    if len(items) > MAX_VALUE_COUNT:
        return _encode_oversized((len(items),))
    parts = [np.asarray(item) for item in items]
    if len({part.shape for part in parts}) > 1:
        return _encode_array(np.concatenate([part.ravel() for part in parts]))
    return _encode_array(np.stack(parts) if parts else np.empty(0))


def _encode_model(fit: Any) -> Encoded:
    """Encode a linear or generalised linear fit, from hatmatrix or statsmodels.

    The signature is the same however the terms are named, ordered or coded, and holds nothing
    that a later question is likely to ask for.
    """
    if hasattr(fit, "df_residual"):
        fitted, resid, df = fit.fitted, fit.resid, fit.df_residual
        coef, vcov, dispersion = fit.coef, fit.vcov, fit.dispersion
        optional = ("rss", "r_squared", "adj_r_squared")
    else:
        # Logit's and Poisson's `fittedvalues` are on the link scale, and a GLM has no `resid`.
        fitted = fit.fittedvalues if hasattr(fit, "ssr") else fit.predict()
        resid, df = fit.model.endog - np.asarray(fitted), fit.df_resid
        coef, vcov, dispersion = fit.params, fit.cov_params(), fit.scale
        optional = ("ssr", "rsquared", "rsquared_adj")
    fitted, resid = np.asarray(fitted, dtype=float), np.asarray(resid, dtype=float)
    observed = fitted + resid
    # What a GLM does not report is computed as for least squares.
    unexplained = resid @ resid / np.sum((observed - observed.mean()) ** 2)
    defaults = resid @ resid, 1 - unexplained, 1 - unexplained * (len(resid) - 1) / np.float64(df)
    reported = (getattr(fit, *pair) for pair in zip(optional, defaults, strict=True))
    summary = np.sqrt(dispersion), *reported
    return {
        "type": "model",
        "signature": [
            _encode_scalar(len(resid)),
            _encode_scalar(len(resid) - df),
            _encode_scalar(np.abs(observed).sum() + np.abs(observed - observed.mean()).sum()),
            _encode_scalar(np.abs(resid).sum()),
        ],
        "coef": _encode_series(pd.Series(coef)),
        "vcov": _encode_array(np.asarray(vcov)),
        "summary": [_encode_scalar(number) for number in summary],
    }
