"""Encoding one answer as JSON inside the student's kernel, which holds no key.

A request is {"name": the variable, "kind": the kind of question}. For a function it also has
"calls", the arguments of each call; "without", the names of forbidden library functions; and
"python_results", whether the results are Python values rather than arrays.
"""

import dis
import json
import warnings
from collections.abc import Callable, Mapping
from difflib import get_close_matches
from types import CodeType, ModuleType
from typing import Any

import numpy as np
from IPython import get_ipython
from IPython.display import display
from IPython.utils.capture import capture_output

from hatmatrix.checking.arguments import unpack_argument
from hatmatrix.checking.encoding import (
    BLANK,
    MAX_TEXT_LENGTH,
    Encoded,
    encode_unsupported,
    encode_value,
)
from hatmatrix.checking.figures import encode_plot
from hatmatrix.checking.labels import extract_terms
from hatmatrix.checking.python_values import encode_python_value
from hatmatrix.checking.sample import normalise_id
from hatmatrix.checking.shortcuts import record_library_calls

ANSWER_MIME = "application/vnd.hatmatrix.answer+json"
MAX_ANSWER_BYTES = 900_000
MIN_SIMILARITY = 0.8
SHELL_NAMES = {"In", "Out", "exit", "quit", "open", "get_ipython"}


def emit(request: str) -> None:
    """Display the requested answer for the grader to collect."""
    display({ANSWER_MIME: capture_answer(json.loads(request), get_ipython().user_ns)}, raw=True)


def capture_answer(request: Mapping[str, Any], namespace: Mapping[str, Any]) -> Encoded:
    """Encode the variable of `namespace` that `request` names. Never raises."""
    try:
        with capture_output(), warnings.catch_warnings(action="ignore"):
            answer = _encode_answer(request, namespace)
        text = json.dumps(answer, allow_nan=False)
    except BaseException as error:
        return encode_unsupported(f"something that could not be read ({type(error).__name__})")
    if len(text) > MAX_ANSWER_BYTES:
        return encode_unsupported("too large to check")
    # A lone surrogate in a student's text would stop the kernel from sending the message.
    return json.loads(json.dumps(answer, ensure_ascii=False).encode(errors="replace"))


def _encode_answer(request: Mapping[str, Any], namespace: Mapping[str, Any]) -> Encoded:
    value = namespace.get(request["name"], ...)
    if value is Ellipsis:
        similar_names = _find_similar_names(request["name"], namespace)
        return BLANK | {"similar": similar_names} if similar_names else BLANK
    if request["kind"] == "plot":
        return encode_plot(value)
    if request["kind"] == "function" and callable(value):
        return _encode_calls(request, value)
    if request["kind"] == "terms":
        return encode_python_value(extract_terms(value))
    if request["kind"] in ("value", "text", "choices"):
        return encode_python_value(value)
    if request["kind"] == "identity":
        student_id = normalise_id(value)
        return encode_value(student_id) if student_id else encode_unsupported("not an ID")
    if request["kind"] == "choice" and isinstance(value, int | np.integer):
        return encode_value(str(value))
    return encode_value(value)


def _find_similar_names(name: str, namespace: Mapping[str, Any]) -> list[str]:
    """Return the variables that may be a misspelling of `name`."""
    names = {
        other.casefold().replace("_", ""): other
        for other, value in namespace.items()
        if other[:1] != "_" and other not in SHELL_NAMES
        if value is not Ellipsis and not isinstance(value, ModuleType)
    }
    matches = get_close_matches(name.casefold().replace("_", ""), names, cutoff=MIN_SIMILARITY)
    return [names[match] for match in matches]


def _encode_calls(request: Mapping[str, Any], function: Callable) -> Encoded:
    encode = encode_python_value if request.get("python_results") else encode_value
    with record_library_calls(request.get("without", ())) as shortcuts:
        results = [_call_function(function, arguments, encode) for arguments in request["calls"]]
    if shortcuts:
        return {"type": "shortcut", "what": shortcuts[0]}
    if all(result == BLANK for result in results) and _is_stub(function):
        return BLANK
    uses_xor = _uses_xor(getattr(function, "__code__", None))
    return {"type": "calls", "results": results} | ({"uses_xor": True} if uses_xor else {})


def _uses_xor(code: object) -> bool:
    """Return whether `code` applies ^, which a student may have meant as a power."""
    if not isinstance(code, CodeType):
        return False
    operators = {step.argrepr for step in dis.get_instructions(code) if step.opname == "BINARY_OP"}
    return bool(operators & {"^", "^="}) or any(map(_uses_xor, code.co_consts))


def _is_stub(function: Callable) -> bool:
    """Return whether `function` reads no variable, as when its body is still `...`."""
    steps = dis.get_instructions(function)
    return not any("LOAD_FAST" in step.opname or step.opname == "LOAD_GLOBAL" for step in steps)


def _call_function(function: Callable, arguments: list[Any], encode: Callable) -> Encoded:
    try:
        result = function(*map(unpack_argument, arguments))
    except Exception as error:
        return {"type": "error", "text": f"{type(error).__name__}: {error}"[:MAX_TEXT_LENGTH]}
    return BLANK if result is None or result is Ellipsis else encode(result)
