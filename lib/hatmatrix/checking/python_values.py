"""Ordinary Python values as JSON: text, Booleans, numbers, lists, sets and dictionaries.

JSON's own types stand for themselves, and a tuple or an array is a list. The others are
{"set": items}, {"dict": pairs}, {"int": digits} beyond 64 bits, {"float": "nan"} or an
infinity, and {"repr": text} for any other type.
"""

import json
import math
from collections.abc import Mapping, Set
from dataclasses import dataclass
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd

from hatmatrix.checking.encoding import MAX_VALUE_COUNT, Encoded
from hatmatrix.checking.tolerance import PUBLISHED_DIGITS

MAX_DEPTH = 30


@dataclass(frozen=True)
class Unsupported:
    """A value of another type, which no reference may hold."""

    text: str

    def __repr__(self) -> str:
        return self.text


def encode_python_value(value: Any) -> Encoded:
    return {"type": "python", "value": _encode_item(value)}


def _encode_item(value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray | pd.Index):
        value = value.tolist()
    elif isinstance(value, pd.DataFrame):
        value = value.to_dict("list")
    elif isinstance(value, pd.Series):
        value = value.tolist() if isinstance(value.index, pd.RangeIndex) else value.to_dict()
    match value:
        case None | bool() | str():
            return value
        case Integral():
            return int(value) if abs(int(value)) < 2**63 else {"int": str(value)}
        case Real() | Decimal():
            return float(value) if math.isfinite(value) else {"float": str(float(value))}
        case Mapping():
            return {
                "dict": [[_encode_item(key), _encode_item(item)] for key, item in value.items()]
            }
        case Set():
            return {"set": sorted(map(_encode_item, value), key=json.dumps)}
        case list() | tuple() | range() if len(value) <= MAX_VALUE_COUNT:
            return [_encode_item(item) for item in value]
    return {"repr": "..." if value is Ellipsis else f"<{type(value).__name__}>"}


def decode_python_value(data: Any, strict: bool = False, depth: int = 0) -> Any:
    """Return the value of the untrusted `data`. With `strict`, refuse an Unsupported one."""

    def decode(item: Any) -> Any:
        return decode_python_value(item, strict, depth + 1)

    if depth > MAX_DEPTH:
        raise ValueError(f"A value is nested more than {MAX_DEPTH} levels deep.")
    match data:
        case None | str() | float():
            return data
        case int() if abs(data) <= 2**63:
            return data
        case list():
            return [decode(item) for item in data]
        case {"int": str(digits)}:
            return int(digits)
        case {"float": str(text)}:
            return float(text)
        case {"dict": list(pairs)}:
            return {_freeze_value(decode(key)): decode(item) for key, item in pairs}
        case {"set": list(items)}:
            return {_freeze_value(decode(item)) for item in items}
        case {"repr": str(text)} if not strict:
            return Unsupported(text)
    raise TypeError(
        "Only text, numbers, Booleans, None, lists, sets and dictionaries are compared."
    )


def _freeze_value(value: Any) -> Any:
    """Return `value` as a dictionary key, with floats rounded as a published reference has them."""
    if isinstance(value, list):
        return tuple(map(_freeze_value, value))
    if isinstance(value, float):
        return float(f"{value:.{PUBLISHED_DIGITS}g}")
    return frozenset(value) if isinstance(value, set) else value
