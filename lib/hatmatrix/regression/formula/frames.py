"""Converts input data to a pandas DataFrame, and its columns to formula values."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from hatmatrix.regression.errors import ModelError
from hatmatrix.regression.formula.values import (
    Factor,
    Value,
    build_factor,
    build_logical,
    format_level,
)

_NUMERIC = {"integer", "floating", "mixed-integer-float", "decimal", "empty"}


def as_frame(data: Any) -> pd.DataFrame:
    """A pandas frame from a pandas or polars frame, a dict of columns, or a single row."""
    if isinstance(data, pd.DataFrame):
        return data
    if isinstance(data, pd.Series):
        return data.to_frame().T.infer_objects()
    if hasattr(data, "get_columns"):
        data = {column.name: _convert_polars_column(column) for column in data.get_columns()}
    if not isinstance(data, Mapping):
        raise ModelError(
            "The data must be a data frame or a dict of columns, such as {'x': [1, 2, 3]}, "
            f"not {type(data).__name__}."
        )
    lengths = {
        name: len(column) for name, column in data.items() if pd.api.types.is_list_like(column)
    }
    if len(set(lengths.values())) > 1:
        raise ModelError(f"The columns must all be of one length, but they have {lengths}.")
    return pd.DataFrame(dict(data), index=None if lengths else [0], copy=False)


def _convert_polars_column(column: Any) -> Any:
    # Column by column, because polars' own to_pandas needs pyarrow.
    if type(column.dtype).__name__ == "Enum":
        return pd.Categorical(column.to_numpy(), categories=column.dtype.categories.to_list())
    return column.to_numpy()


def _convert_time(column: pd.Series, state: dict[str, Any]) -> np.ndarray:
    """Convert to R's unit: days for a Date, seconds for a POSIXct, difftime's for a duration."""
    if column.dtype.kind == "m":
        shortest, candidates = column.abs().min(), ["D", "h", "min"]
        unit = next((each for each in candidates if shortest >= pd.Timedelta(1, each)), "s")
        is_whole_days = (column.dt.floor("D") == column)[column.notna()].all()
    else:
        column = pd.to_datetime(column, utc=column.dtype.kind != "M")
        unit, is_whole_days = "s", (column.dt.normalize() == column)[column.notna()].all()
        if state.setdefault("time_unit", "D" if is_whole_days else unit) == "D":
            column = column.dt.tz_localize(None)
        column = pd.to_datetime(column, utc=True) - pd.Timestamp(0, tz="UTC")
    unit = state.setdefault("time_unit", "D" if is_whole_days else unit)
    return (column / pd.Timedelta(1, unit)).to_numpy(dtype=float, na_value=np.nan)


def convert_column(column: pd.Series, state: dict[str, Any] | None = None) -> Value:
    """Convert numbers and times to floats, and anything else to a factor.

    `state` stores the time unit chosen in fitting, for new rows.
    """
    dtype = column.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        levels = [format_level(level) for level in dtype.categories]
        codes = column.array.codes.astype(np.intp)
        return Factor(codes, levels, "ordered" if dtype.ordered else "factor")
    if isinstance(dtype, np.dtype) and dtype.kind in "iuf":
        return np.asarray(column.values, dtype=float)
    inferred_type = pd.api.types.infer_dtype(column, skipna=True)
    if dtype.kind in "iuf" or inferred_type in _NUMERIC:
        return column.to_numpy(dtype=float, na_value=np.nan)
    if dtype.kind == "b" or inferred_type == "boolean":
        return build_logical(column.to_numpy(dtype=bool, na_value=False), column.isna().to_numpy())
    if dtype.kind in "mM" or inferred_type in ("date", "datetime"):
        return _convert_time(column, {} if state is None else state)
    if dtype.kind == "c":
        raise ModelError("it holds complex numbers. Use their real part or their modulus.")
    return build_factor(column, "text")
