"""Each student's own sample of a data set, drawn from the ID that they type."""

import hashlib
import unicodedata

lazy import pandas as pd

ID_QUESTION = "student_id"
MAX_ID_LENGTH = 100


def normalise_id(typed: object) -> str | None:
    """Return `typed` case-folded and without whitespace, or None if it is not a valid ID."""
    if not pd.api.types.is_integer(typed) and not isinstance(typed, str):
        return None
    text = "".join(unicodedata.normalize("NFKC", str(typed)).casefold().split())
    usable = len(text) <= MAX_ID_LENGTH and text.isprintable() and any(map(str.isalnum, text))
    return text if usable else None


def own_sample(data: pd.DataFrame, student_id: object, rows: int) -> pd.DataFrame:
    """Return `rows` rows of `data` for `student_id`, in their order; none if the ID is invalid.

    Rows are ranked by a hash, which unlike NumPy's generators is the same in every version.
    """
    if not 0 < rows < len(data):
        raise ValueError(f"A sample of {len(data)} rows needs 0 < rows < {len(data)}, not {rows}.")
    seed = normalise_id(student_id)
    if seed is None:
        return data.iloc[:0]
    ranked = sorted(
        range(len(data)), key=lambda row: hashlib.sha256(f"{seed}:{row}".encode()).digest()
    )
    return data.iloc[sorted(ranked[:rows])]
