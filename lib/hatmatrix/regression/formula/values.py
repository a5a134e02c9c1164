"""The values that variables take: arrays of floats (NaN where missing), factors and bases."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from hatmatrix.regression.errors import ModelError, format_list

# "text" is a column of strings, which R may read as a factor. "character" is a computed string.
Kind = Literal["text", "character", "factor", "ordered", "logical"]


@dataclass(frozen=True)
class Factor:
    """Categorical values, as indices into `levels`. A code of -1 is a missing value.

    `kind` is "text" for a column of strings and "character" for computed strings.
    """

    codes: np.ndarray
    levels: list[str]
    kind: Kind = "factor"
    contrasts: str | None = None  # as chosen by C()

    def map_levels(self, values: Iterable[Any], missing: Any) -> np.ndarray:
        """Map each row to its level's entry in `values`, or to `missing`."""
        return np.array([*values, missing])[self.codes]

    def recode_levels(self, levels: Sequence[str]) -> Factor:
        """Recode to `levels`. Rows of any other level become missing."""
        code_by_level = {level: code for code, level in enumerate(levels)}
        codes = self.map_levels((code_by_level.get(level, -1) for level in self.levels), -1)
        return replace(self, codes=codes, levels=list(levels))

    def count_levels(self) -> np.ndarray:
        return np.bincount(self.codes + 1, minlength=len(self.levels) + 1)[1:]

    def get_used_levels(self) -> list[str]:
        return [
            level for level, count in zip(self.levels, self.count_levels(), strict=True) if count
        ]


@dataclass(frozen=True)
class Basis:
    """Several columns from one variable, as poly() makes. `suffixes` end their names."""

    columns: np.ndarray
    suffixes: list[str]


Value = np.ndarray | Factor | Basis


def format_number(number: float, digits: int = 15) -> str:
    """A number as R prints it: in fixed notation unless scientific is shorter."""
    if not np.isfinite(number):
        return "Inf" if number > 0 else "-Inf"
    mantissa, exponent = f"{number + 0.0:.{digits - 1}e}".split("e")
    mantissa = mantissa.rstrip("0").rstrip(".") if "." in mantissa else mantissa
    decimals = max(len(mantissa.partition(".")[2]) - int(exponent), 0)
    return min(f"{number + 0.0:.{decimals}f}", f"{mantissa}e{exponent}", key=len)


def format_level(value: object) -> str:
    """The name of the level that a value belongs to."""
    if isinstance(value, bool | np.bool_):
        return str(value).upper()
    if isinstance(value, float | np.floating):
        return str(int(value)) if float(value).is_integer() else format_number(float(value))
    return str(value)


def build_logical(truth: Any, missing: Any = False) -> Factor:
    return Factor(np.where(missing, -1, np.asarray(truth, dtype=int)), ["FALSE", "TRUE"], "logical")


def build_factor(values: Any, kind: Kind) -> Factor:
    """A factor whose levels are the distinct values, sorted."""
    codes, distinct = pd.factorize(values)
    distinct = distinct.tolist()
    ordered = sorted(distinct, key=format_level if kind == "text" else None)
    found = Factor(codes, [format_level(value) for value in distinct], kind)
    return found.recode_levels(list(dict.fromkeys(map(format_level, ordered))))


def as_factor(value: Value) -> Factor:
    if isinstance(value, Factor):
        return value
    return build_factor(np.atleast_1d(as_numbers(value)), "factor")


def as_numbers(value: Value) -> np.ndarray:
    """The value for arithmetic, in which TRUE is 1 and FALSE is 0."""
    if isinstance(value, Basis):
        raise ModelError("it makes several columns, where one is needed.")
    if not isinstance(value, Factor):
        return value
    if value.kind == "logical":
        return value.map_levels([0.0, 1.0], np.nan)
    raise ModelError(
        diagnose_numeric_text(value)
        or f"it holds categories ({format_list(value.levels, 4)}), not numbers."
    )


def is_missing(value: Value) -> np.ndarray:
    if isinstance(value, Factor):
        return value.codes < 0
    return np.isnan(value.columns).any(axis=1) if isinstance(value, Basis) else np.isnan(value)


def take_rows(value: Value, rows: np.ndarray) -> Value:
    if isinstance(value, Factor):
        return replace(value, codes=value.codes[rows])
    return replace(value, columns=value.columns[rows]) if isinstance(value, Basis) else value[rows]


def parse_number(text: str) -> float:
    """Parse `text` as a float, or return NaN."""
    try:
        return float(text)
    except ValueError:
        return np.nan


def diagnose_numeric_text(factor: Factor) -> str | None:
    """Return an error message if most entries of a text factor are numbers, else None."""
    if factor.kind != "text":
        return None
    stripped = (level.strip("$£€% ").replace(",", "") for level in factor.levels)
    numeric = np.array([np.isfinite(parse_number(level)) for level in stripped], dtype=bool)
    if not numeric.any() or factor.count_levels()[numeric].sum() <= factor.count_levels().sum() / 2:
        return None
    others = [repr(level) for level in factor.levels if np.isnan(parse_number(level))]
    cause = f", because of entries such as {format_list(others, 5)}" if others else ""
    return (
        f"it holds numbers stored as text{cause}. Correct any such entries and convert the "
        "column with pd.to_numeric, or wrap it in factor() if the numbers are only labels."
    )


def require_numbers(label: str, value: Value) -> np.ndarray:
    """Return `value` as floats, or raise a ModelError that names `label`."""
    try:
        return as_numbers(value)
    except ModelError as error:
        raise ModelError(f"{label} must be numeric, but {error}") from None
