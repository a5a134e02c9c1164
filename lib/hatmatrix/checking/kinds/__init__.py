"""The kinds of question that are marked automatically."""

from typing import Any

from hatmatrix.checking.kinds.array import Array
from hatmatrix.checking.kinds.base import Kind, MalformedAnswerError
from hatmatrix.checking.kinds.choice import Choice, Choices
from hatmatrix.checking.kinds.function import Function
from hatmatrix.checking.kinds.interval import Interval
from hatmatrix.checking.kinds.model import Model
from hatmatrix.checking.kinds.numeric import Count, Number, PValue, TinyNumber
from hatmatrix.checking.kinds.plot import Plot
from hatmatrix.checking.kinds.python_value import PythonValue
from hatmatrix.checking.kinds.table import Table
from hatmatrix.checking.kinds.text import Identity, Terms, Text

__all__ = ["Kind", "MalformedAnswerError", "create_kind"]

KINDS: dict[str, type[Kind]] = {
    kind.name: kind
    for kind in (
        Number,
        Count,
        TinyNumber,
        PValue,
        Interval,
        Array,
        Table,
        Model,
        Choice,
        Choices,
        Text,
        Terms,
        PythonValue,
        Identity,
        Function,
        Plot,
    )
}


def create_kind(form: dict[str, Any]) -> Kind:
    return KINDS[form["kind"]](**{name: value for name, value in form.items() if name != "kind"})
