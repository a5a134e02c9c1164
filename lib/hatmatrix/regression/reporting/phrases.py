"""Phrases for an increment in a predictor and the associated change in the response."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from hatmatrix.regression.design import Coding
from hatmatrix.regression.fitted_model import FittedModel
from hatmatrix.regression.formula.syntax import Call, Constant, Expression, Name, deparse

_LOG_BASES = {"log": np.e, "log2": 2.0, "log10": 10.0}


def format_significant(value: float, digits: int = 3) -> str:
    """Format `value` to at least `digits` significant figures, keeping every integer digit."""
    if not 1e-5 <= abs(value) < 1e15:
        return f"{value:.{digits}g}"
    return f"{value:.{max(digits - 1 - int(np.floor(np.log10(abs(value)))), 0)}f}"


def join_words(phrase: list[str]) -> str:
    return f"{', '.join(phrase[:-1])} and {phrase[-1]}" if len(phrase) > 1 else "".join(phrase)


def _match_logarithm(expr: Expression) -> tuple[Expression, float] | None:
    """Return (argument, base) if `expr` is a logarithm, and None otherwise."""
    match expr:
        case Call(head, (inner,)) if head in _LOG_BASES:
            return inner, _LOG_BASES[head]
        case Call("log", (inner, Constant(base) | Call("=", (Name("base"), Constant(base))))):
            return inner, float(base)
    return None


@dataclass(frozen=True)
class Response:
    """A response in its own units. If it was logged, differences in the model are ratios."""

    label: str
    name: str
    unit: str
    base: float | None
    verb: str = "is"

    @classmethod
    def from_expression(cls, expr: Expression, units: dict[str, str]) -> Self:
        inner, base = _match_logarithm(expr) or (expr, None)
        unit = f" {units[inner.text]}" if isinstance(inner, Name) and inner.text in units else ""
        name = f"geometric mean of {deparse(inner)}" if base else f"expected {deparse(inner)}"
        return cls(deparse(expr), name, unit, base)

    def format_value(self, b: float) -> str:
        return format_significant(self.base**b if self.base else b) + self.unit

    def _format_size(self, b: float) -> str:
        return (
            f"{format_significant(100 * abs(self.base**b - 1))}%"
            if self.base
            else self.format_value(abs(b))
        )

    def describe_difference(self, b: float) -> str:
        return f"{self._format_size(b)} {'higher' if b >= 0 else 'lower'}"

    def describe_change(self, b: float) -> str:
        direction = "increase" if b >= 0 else "decrease"
        if self.base:
            article = "an" if b >= 0 else "a"
            return f"{article} {direction} of {self._format_size(b)} in the {self.name}"
        return f"an expected {direction} in {self.label} of {self._format_size(b)}"


@dataclass(frozen=True)
class Step:
    """An increment in one variable, which changes its column by `size`."""

    variable: str
    description: str
    between: str
    size: float = 1.0
    is_comparison: bool = False


def _describe_comparison(variable: str, level: str, baseline: str) -> Step:
    phrase = f"when {variable} is {level} than when it is {baseline}"
    return Step(
        variable, phrase, f"{variable} = {level} and {variable} = {baseline}", is_comparison=True
    )


def describe_step(fit: FittedModel, coding: Coding, suffix: str, units: dict[str, str]) -> Step:
    """Choose the increment: a level against the reference, a ratio for a log, or one unit."""
    design, variable = fit.model_frame.design, coding.variable
    if levels := design.levels.get(variable):
        return _describe_comparison(variable, levels[1 + coding.suffixes.index(suffix)], levels[0])
    if variable in design.names:
        x = fit.model_frame.X[:, design.names.index(variable)]
        if ((x == 0) | (x == 1)).all():
            return _describe_comparison(variable, "1", "0")
    expr, size = design.formula.variables[variable], 1.0
    if logarithm := _match_logarithm(expr):
        inner, base = logarithm
        ratio, change = {2: (2, "a doubling of"), 10: (10, "a tenfold increase in")}.get(
            int(base) if base % 1 == 0 else 0, (1.01, "a 1% increase in")
        )
        phrase, size = f"{change} {deparse(inner)}", np.log(ratio) / np.log(base)
    elif isinstance(expr, Call) and expr.head == "scale" and len(expr.args) == 1:
        phrase = f"an increase of one standard deviation in {deparse(expr.args[0])}"
    else:
        unit = units.get(variable.strip("`"), variable)
        phrase = f"a one-unit increase in {variable}" + (f" ({unit})" if unit != variable else "")
    return Step(variable, phrase, variable, size)
