"""The arguments of a function question as JSON, from which each call gets a new copy."""

from typing import Any

import numpy as np
import pandas as pd

from hatmatrix.checking.verdict import sanitize_line

MAX_CALL_LENGTH = 300


def pack_argument(argument: Any) -> Any:
    match argument:
        case pd.DataFrame():
            return {"frame": [[name, column.tolist()] for name, column in argument.items()]}
        case pd.Series():
            return {"series": argument.tolist()}
        case np.ndarray():
            return {"array": argument.tolist()}
        case np.generic():
            return argument.item()
        case list():
            return [pack_argument(item) for item in argument]
        case tuple():
            return {"tuple": pack_argument(list(argument))}
        case set() | frozenset():
            return {"set": pack_argument(sorted(argument, key=repr))}
        case dict():
            return {"dict": [pack_argument(list(pair)) for pair in argument.items()]}
        case None | str() | int() | float():
            return argument
    raise TypeError(
        f"An argument cannot be a {type(argument).__name__}. Use numbers, text, lists, tuples, "
        "sets, dictionaries, arrays, Series or DataFrames."
    )


def unpack_argument(packed: Any) -> Any:
    match packed:
        case {"frame": columns}:
            return pd.DataFrame(dict(columns))
        case {"series": values}:
            return pd.Series(values)
        case {"array": values}:
            return np.array(values)
        case {"tuple": items}:
            return tuple(unpack_argument(items))
        case {"set": items}:
            return set(unpack_argument(items))
        case {"dict": pairs}:
            return dict(unpack_argument(pairs))
        case list():
            return [unpack_argument(item) for item in packed]
    return packed


def format_call(name: str, packed_arguments: Any) -> str:
    """Return the call as one line of Python, abbreviated if it is long."""
    with np.printoptions(precision=4, threshold=24):
        texts = [_format_argument(unpack_argument(packed)) for packed in packed_arguments]
    return sanitize_line(f"{name}({', '.join(texts)})", MAX_CALL_LENGTH)


def _format_argument(argument: Any) -> str:
    if isinstance(argument, pd.DataFrame):
        return f"DataFrame({argument.to_dict('list')})"
    if isinstance(argument, pd.Series):
        return f"Series({argument.tolist()})"
    return " ".join(repr(argument).split()) if isinstance(argument, np.ndarray) else repr(argument)
