"""Errors in a key, and the line of key.py on which each question is declared."""

import sys
import traceback
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from functools import wraps
from typing import Any, Concatenate


class InvalidKeyError(ValueError):
    """An error in the key. The message is for the instructor."""


@dataclass(frozen=True)
class KeyProblem:
    name: str | None  # of the question; None if the key stopped outside a declaration
    message: str
    line: int | None = None


# While a key.py runs: its path, and the errors of its declarations so far.
LOADING: ContextVar[tuple[str, list[KeyProblem]] | None] = ContextVar("loading", default=None)


def describe_exception(error: Exception) -> str:
    return str(error) if isinstance(error, InvalidKeyError) else f"{type(error).__name__}: {error}"


def find_error_line(error: Exception, path: str) -> int | None:
    """Return the innermost line of the file `path` that raised `error`."""
    if isinstance(error, SyntaxError) and error.filename == path:
        return error.lineno
    frames = traceback.extract_tb(error.__traceback__)
    return next((frame.lineno for frame in reversed(frames) if frame.filename == path), None)


def declaration[**P](
    method: Callable[Concatenate[Any, str, P], None],
) -> Callable[Concatenate[Any, str, P], None]:
    """Decorate a method of `Key`, so that loading a key goes on past an invalid declaration."""

    @wraps(method)
    def declare(key: Any, /, *args: Any, **kwargs: Any) -> None:
        name = str(args[0] if args else kwargs.get("name"))
        if (loading := LOADING.get()) is None:
            method(key, *args, **kwargs)
            return
        path, problems = loading
        frames = traceback.walk_stack(sys._getframe())
        line = next((line for frame, line in frames if frame.f_code.co_filename == path), None)
        key.lines[name] = line
        try:
            method(key, *args, **kwargs)
        except Exception as error:
            problems.append(KeyProblem(name, describe_exception(error), line))

    return declare
