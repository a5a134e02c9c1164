"""The library's exception and warning classes, and helpers that format their messages."""

import difflib
import warnings
from collections.abc import Iterable
from inspect import currentframe
from itertools import islice
from traceback import walk_stack

MAX_CELLS = 10**9


class ModelError(ValueError):
    """The formula, the data or an argument cannot be used. The message says what to change."""


class ConvergenceError(ModelError):
    """An iterative fit did not converge, so it has no estimates."""


class SeparationError(ConvergenceError):
    """A GLM's maximum likelihood estimate is infinite, because of separation."""


class ModelWarning(UserWarning):
    """There is a result, but it could mislead."""


def warn(message: str) -> None:
    """Issue a ModelWarning whose stack level is the first frame outside the library."""
    modules = (frame.f_globals.get("__name__", "") for frame, _ in walk_stack(currentframe()))
    library_prefixes = ("hatmatrix.regression.", "hatmatrix.plots.", "contextlib", "numpy.")
    level = next(
        (n for n, name in enumerate(modules, 1) if not name.startswith(library_prefixes)), 1
    )
    warnings.warn(message, ModelWarning, stacklevel=level)


def format_list(items: Iterable[object], max_items: int = 8) -> str:
    """Join the first `max_items` items with commas, with an ellipsis for any others."""
    shown = [str(item) for item in islice(items, max_items + 1)]
    return ", ".join(shown[:max_items]) + (", ..." if len(shown) > max_items else "")


def format_suggestion(name: object, choices: Iterable[object]) -> str:
    """Suggest the closest match to `name` in `choices`, if any, and list the choices."""
    names = [str(each) for each in choices]
    by_lower_case = {each.lower(): each for each in names}
    # "b:a" is the interaction "a:b".
    by_lower_case |= {
        str(name).lower(): each
        for each in names
        if sorted(each.split(":")) == sorted(str(name).split(":"))
    }
    if str(name).lower() == "const" and "(Intercept)" in names:
        name = "(Intercept)"
    nearest = difflib.get_close_matches(str(name).lower(), by_lower_case, n=1)
    question = f"Did you mean {by_lower_case[nearest[0]]!r}? " if nearest else ""
    return f"{question}The choices are: {format_list(names, max_items=20)}."


def require_cell_count(row_count: int, column_count: int) -> None:
    """Raise ModelError if a dense matrix of this shape would exceed MAX_CELLS."""
    if row_count * column_count > MAX_CELLS:
        raise ModelError(
            f"{row_count:,} rows by {column_count:,} columns is over the limit of "
            f"{MAX_CELLS:,} cells. Use fewer rows, levels or terms."
        )


def require_choice(name: str, value: object, choices: Iterable[object]) -> None:
    """Raise ModelError unless the option `name` has one of `choices` as its `value`."""
    choices = list(choices)
    if not isinstance(value, str | int | None) or value not in choices:
        listed = format_list(f'"{each}"' if isinstance(each, str) else each for each in choices)
        raise ModelError(f"{name} must be one of {listed}, not {value!r}.")
