"""The interface of a kind of question, and validation of untrusted encoded answers."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, ClassVar

import numpy as np

from hatmatrix.checking.encoding import MAX_TEXT_LENGTH, MAX_VALUE_COUNT, Encoded
from hatmatrix.checking.hints import Hint
from hatmatrix.checking.python_values import Unsupported, decode_python_value
from hatmatrix.checking.verdict import sanitize_line

MAX_LISTED = 6
TYPE_DESCRIPTIONS = {
    type(None): "None",
    bool: "True or False",
    int: "a number",
    float: "a number",
    str: "text",
    list: "a list",
    set: "a set",
    dict: "a dictionary",
}


class MalformedAnswerError(Exception):
    """The answer does not have the required form. The message is for the student."""

    def __init__(self, message: str, partial_value: Any = None) -> None:
        """`partial_value` holds the readable parts, which may earn partial credit."""
        super().__init__(message)
        self.partial_value = partial_value


@dataclass(frozen=True)
class PartComparison:
    credit: float  # the share of the parts that are right
    description: str  # which parts are wrong; it reveals no expected value


@dataclass(frozen=True)
class Kind:
    """A kind of question. Its fields describe the answer's form, and are released."""

    name: ClassVar[str]

    def read_answer(self, answer: Encoded) -> Any:
        """Return the value of `answer` for the other methods, or raise MalformedAnswerError."""
        raise NotImplementedError

    def is_match(self, submitted: Any, reference: Any, alternatives: Sequence[Any] = ()) -> bool:
        """Return whether `submitted` matches `reference`, rather than one of `alternatives`."""
        raise NotImplementedError

    def format_value(self, value: Any) -> str:
        raise NotImplementedError

    def diagnose_error(self, submitted: Any, reference: Any) -> Hint | None:
        """Return a hint for a wrong answer that is not a known mistake."""
        return None

    def compare_parts(self, submitted: Any, reference: Any) -> PartComparison:
        """Return the partial credit of a wrong answer."""
        return PartComparison(0.0, "")

    def describe_failure(self, name: str, submitted: Any, reference: Any) -> str:
        """Return details of a wrong answer that only an open question may show."""
        return ""

    def find_remark(self, answer: Encoded, references: Sequence[Any]) -> str:
        """Return a caution about a readable `answer`, which costs no points."""
        return ""

    def round_value(self, value: Any, extra_digits: int) -> Any:
        """Return `value` rounded to `extra_digits` more than the fewest digits allowed."""
        return value

    def is_rounding(self, submitted: Any, exact: Any) -> bool:
        """Return whether `submitted` is `exact`, correctly rounded."""
        return False

    def extract_numbers(self, value: Any) -> np.ndarray:
        """Return the numbers that `value` reveals."""
        return np.empty(0)

    def to_argument(self, value: Any, reference: Any) -> Any:
        """Return `value` as a `follows` function receives it, or None if it cannot be followed."""
        return None

    def normalize_reference(self, reference: Encoded) -> Encoded:
        """Return the key's `reference` without noise and without fields that are not compared."""
        return reference

    def get_form(self) -> dict[str, Any]:
        return {"kind": self.name} | asdict(self)

    def get_request(self) -> dict[str, Any]:
        return {"kind": self.name}


@dataclass(frozen=True)
class Grid:
    """Numbers, with the labels of their rows and columns where they have any."""

    values: np.ndarray
    rows: Sequence[str] = ()
    columns: Sequence[str] = ()


def read_grid(answer: Encoded, expected_form: str) -> Grid:
    """A number, vector, matrix or table. A table's first column of text labels its rows."""
    if answer["type"] == "numbers":
        values = read_floats(answer["values"]).reshape([int(n) for n in answer["shape"][:8]])
        grid = Grid(values, read_strings(answer.get("rows", [])))
    elif answer["type"] == "table":
        rows, numeric, is_text = read_strings(answer["rows"]), [], []
        for name, column in zip(read_strings(answer["names"]), answer["columns"], strict=True):
            if any(isinstance(cell, str) for cell in column):
                is_text.append(read_strings([cell or "" for cell in column]))
            else:
                numeric.append((name, read_floats(column)))
        values = np.array([column for _, column in numeric]).reshape(len(numeric), len(rows)).T
        grid = Grid(values, is_text[0] if is_text else rows, [name for name, _ in numeric])
    else:
        raise create_form_error(answer, expected_form)
    if grid.rows and len(grid.rows) != len(grid.values):
        raise ValueError("The labels do not match the rows.")
    return grid


def read_floats(items: Any) -> np.ndarray:
    if not isinstance(items, list) or len(items) > MAX_VALUE_COUNT:
        raise TypeError("Not a list of numbers.")
    if not set(map(type, items)) <= {int, float, type(None)}:
        raise TypeError("Not a list of numbers.")
    return np.array(items, dtype=float)


def read_strings(items: Any) -> list[str]:
    if not isinstance(items, list) or len(items) > MAX_VALUE_COUNT or set(map(type, items)) - {str}:
        raise TypeError("Not a list of labels.")
    return [item[:MAX_TEXT_LENGTH] for item in items]


def require_finite(values: np.ndarray) -> np.ndarray:
    if not np.isfinite(values).all():
        raise MalformedAnswerError(
            "Your answer holds NaN or infinity. Is a value missing, or did you divide by zero?"
        )
    return values


def create_form_error(answer: Encoded, expected_form: str) -> MalformedAnswerError:
    return MalformedAnswerError(
        f"This should be {expected_form}, but yours is {describe_answer(answer)}."
    )


def describe_answer(answer: Encoded) -> str:
    match answer:
        case {"type": "numbers", "shape": [*shape]}:
            return describe_shape([int(n) for n in shape[:8]])
        case {"type": "table", "rows": [*rows], "names": [*names]}:
            return f"a table of {len(rows)} × {len(names)}"
        case {"type": "text", "text": str(text)}:
            return f'the text "{sanitize_line(text, 40)}"'
        case {"type": "other", "what": str(what)}:
            return sanitize_line(what)
        case {"type": "python", "value": data}:
            return describe_type(decode_python_value(data))
        case {"type": "model"}:
            return "a whole fitted model"
        case {"type": "blank"}:
            return "None"
    return "something else"


def describe_type(value: Any) -> str:
    if isinstance(value, Unsupported):
        return f"an object of type {sanitize_line(value.text.strip('<>'), 40)}"
    return TYPE_DESCRIPTIONS[type(value)]


def format_list(items: Sequence[object]) -> str:
    """Return the first MAX_LISTED of `items`, separated by commas."""
    listed = ", ".join(sanitize_line(str(item), 40) for item in items[:MAX_LISTED])
    return listed + (f" and {len(items) - MAX_LISTED} more" if len(items) > MAX_LISTED else "")


def describe_shape(shape: Sequence[int]) -> str:
    sizes = [size for size in shape if size != 1]
    if len(sizes) > 1:
        return f"a {' × '.join(map(str, sizes))} matrix"
    return f"a vector of {sizes[0]} numbers" if sizes else "a single number"


def format_numbers(values: np.ndarray) -> str:
    first = ", ".join(f"{number:.6g}" for number in values.ravel()[:6])
    return f"{first}, … ({describe_shape(values.shape)})" if values.size > 6 else first


def encode_numbers(values: np.ndarray) -> Encoded:
    return {"type": "numbers", "shape": list(values.shape), "values": values.ravel().tolist()}


def read_python_value(answer: Encoded) -> Any:
    return decode_python_value(answer["value"]) if answer["type"] == "python" else None
