"""Executing a key.py."""

import runpy
import traceback
from pathlib import Path

from hatmatrix.checking.key import Key
from hatmatrix.checking.key_errors import (
    LOADING,
    InvalidKeyError,
    KeyProblem,
    describe_exception,
    find_error_line,
)


def load_key(path: Path) -> Key:
    """Return the `key` that the file `path` defines. Raise InvalidKeyError with all its errors."""
    key, problems = load_partial_key(path)
    if problems:
        locations = (f"{path}, line {each.line}" if each.line else path for each in problems)
        pairs = zip(locations, problems, strict=True)
        raise InvalidKeyError("\n".join(f"Correct {at}. {each.message}" for at, each in pairs))
    return key


def load_partial_key(path: Path) -> tuple[Key, list[KeyProblem]]:
    """Return the valid questions of the key at `path`, and its errors."""
    path, problems = path.resolve(), list[KeyProblem]()
    try:
        with LOADING.set((str(path), problems)):
            key = runpy.run_path(str(path)).get("key")
        if not isinstance(key, Key):
            message = "It defines no key. Write `key = Key()`, then declare the questions."
            problems.append(KeyProblem(None, message))
    except Exception as error:
        line = find_error_line(error, str(path))
        problems.append(KeyProblem(None, describe_exception(error), line))
        key = _recover_key(error)
    key = key if isinstance(key, Key) else Key()
    key.assignment = path.parent.name
    return key, problems


def _recover_key(error: Exception) -> object:
    """Return the key as it was when `error` stopped its file."""
    scopes = (frame.f_locals for frame, _ in traceback.walk_tb(error.__traceback__))
    return next((scope["key"] for scope in scopes if isinstance(scope.get("key"), Key)), None)
