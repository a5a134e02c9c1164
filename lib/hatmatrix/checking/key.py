"""An assignment's key: each question declared once, with its answer, mistakes and section.

    key = Key()
    key.number("slope", fit.coef["wt"], "3.2", mistakes=mistakes.slope(fit))
    key.number("at_three", 21.25, "3.4", follows=lambda intercept, slope: intercept + 3 * slope)

docs/writing-assignments.md is the guide.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Unpack

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from hatmatrix.checking.arguments import pack_argument
from hatmatrix.checking.capture import capture_answer
from hatmatrix.checking.encoding import Encoded, encode_value, get_shape
from hatmatrix.checking.function_calls import (
    EXAMPLE_CALL_COUNT,
    Inputs,
    build_calls,
    build_function_kind,
    returns_arrays,
)
from hatmatrix.checking.hints import Hint
from hatmatrix.checking.key_errors import InvalidKeyError, declaration
from hatmatrix.checking.kinds.array import Array
from hatmatrix.checking.kinds.base import describe_type
from hatmatrix.checking.kinds.choice import Choice, Choices
from hatmatrix.checking.kinds.interval import Interval
from hatmatrix.checking.kinds.model import Model
from hatmatrix.checking.kinds.numeric import MIN_MAGNITUDE, Count, Number, PValue, TinyNumber
from hatmatrix.checking.kinds.plot import Plot
from hatmatrix.checking.kinds.python_value import PythonValue
from hatmatrix.checking.kinds.table import Table
from hatmatrix.checking.kinds.text import Terms, Text
from hatmatrix.checking.mark_scheme import MarkScheme, Options
from hatmatrix.checking.mistakes import Mistake
from hatmatrix.checking.python_values import decode_python_value, encode_python_value
from hatmatrix.checking.question import Written
from hatmatrix.checking.tolerance import MAX_DIGITS, MIN_DIGITS

__all__ = ["Key", "InvalidKeyError"]


class Key(MarkScheme):
    """A method for each kind of question. `name` is the student's variable.

    The options are `open`, `mistakes`, `follows` and `also`; see `Options`.
    """

    @declaration
    def number(
        self,
        name: str,
        value: Any,
        section: str | None = None,
        *,
        digits: int = MIN_DIGITS,
        tiny: bool = False,
        **options: Unpack[Options],
    ) -> None:
        """Accept `value` within 10**-digits, or rounded to `digits`. An `int` must be exact."""
        if not tiny:
            _reject_noise(name, value)
        kind = (TinyNumber if tiny else Number)(_check_digits(digits))
        kind = Count() if isinstance(value, int | np.integer) else kind
        self.add_automatic(name, kind, value, section, **options)

    @declaration
    def p_value(
        self,
        name: str,
        value: Any,
        section: str | None = None,
        *,
        digits: int = MIN_DIGITS,
        **options: Unpack[Options],
    ) -> None:
        """Accept the probability `value` as a number, however small it is."""
        self.add_automatic(name, PValue(_check_digits(digits)), value, section, **options)

    @declaration
    def interval(
        self,
        name: str,
        ends: Any,
        section: str | None = None,
        *,
        digits: int = MIN_DIGITS,
        **options: Unpack[Options],
    ) -> None:
        """Accept `ends`, which is (low, high), or one row of `predict` or `tidy`."""
        self.add_automatic(name, Interval(_check_digits(digits)), ends, section, **options)

    @declaration
    def array(
        self,
        name: str,
        values: Any,
        section: str | None = None,
        any_column_order: bool = False,
        *,
        partial_credit: bool = False,
        tiny: bool = False,
        **options: Unpack[Options],
    ) -> None:
        """Accept a vector or matrix. If `values` has labels, labelled answers go by name."""
        if not tiny:
            _reject_noise(name, values)
        kind = Array(get_shape(encode_value(values)), any_column_order)
        self.add_automatic(name, kind, values, section, partial_credit=partial_credit, **options)

    @declaration
    def table(
        self,
        name: str,
        frame: Any,
        section: str | None = None,
        *,
        partial_credit: bool = False,
        **options: Unpack[Options],
    ) -> None:
        """Accept a table that has every numeric column of `frame`."""
        frame = pd.DataFrame(frame)
        columns = [str(column) for column in frame.select_dtypes("number")]
        if not columns:
            raise InvalidKeyError(f"`{name}` has no numeric column. Declare it with key.value.")
        self.add_automatic(
            name,
            Table(columns, len(frame)),
            frame,
            section,
            partial_credit=partial_credit,
            **options,
        )

    @declaration
    def model(
        self, name: str, fit: Any, section: str | None = None, **options: Unpack[Options]
    ) -> None:
        """Accept a fit with the rows, response and fitted values of `fit`, which may be a GLM."""
        self.add_automatic(name, Model(), fit, section, **options)

    @declaration
    def terms(
        self,
        name: str,
        terms: Any,
        section: str | None = None,
        *,
        partial_credit: bool = False,
        **options: Unpack[Options],
    ) -> None:
        """Accept the set of `terms`, which is a list of labels, a formula or a fit."""
        self.add_automatic(
            name,
            Terms(),
            terms,
            section,
            _create_encoder("terms"),
            partial_credit=partial_credit,
            **options,
        )

    @declaration
    def choice(
        self,
        name: str,
        answer: str,
        section: str | None = None,
        options: Iterable[str] = "abcd",
        hints: Mapping[str, tuple[str, str]] | None = None,
        *,
        also: Sequence[Any] = (),
    ) -> None:
        """Accept one of `options`. `hints` gives a (label, question) for each wrong option."""
        mistakes = [Mistake(option, Hint(*words)) for option, words in (hints or {}).items()]
        kind, encoder = Choice(list(map(str, options))), _create_encoder("choice")
        self.add_automatic(name, kind, answer, section, encoder, mistakes=mistakes, also=also)

    @declaration
    def choices(
        self,
        name: str,
        answer: Iterable[str],
        section: str | None = None,
        options: Iterable[str] = "abcd",
        hints: Mapping[str, tuple[str, str]] | None = None,
        *,
        also: Sequence[Any] = (),
        partial_credit: bool = True,
    ) -> None:
        """Accept several of `options`.

        `hints` has a (label, question) for an option, given if it is wrongly chosen or left out,
        or for a whole wrong combination.
        """
        options = list(map(str, options))
        parsed = {chosen: Hint(*words) for chosen, words in (hints or {}).items()}
        mistakes = [Mistake(*item) for item in parsed.items() if item[0] not in options]
        kind = Choices(options, {each: parsed[each] for each in options if each in parsed})
        self.add_automatic(
            name,
            kind,
            answer,
            section,
            encode_python_value,
            partial_credit=partial_credit,
            mistakes=mistakes,
            also=also,
        )

    @declaration
    def text(
        self, name: str, answer: str, section: str | None = None, **options: Unpack[Options]
    ) -> None:
        """Accept the text `answer`, in any letter case and with any outer whitespace."""
        self.add_automatic(name, Text(), answer, section, encode_python_value, **options)

    @declaration
    def value(
        self,
        name: str,
        value: Any,
        section: str | None = None,
        *,
        partial_credit: bool = False,
        **options: Unpack[Options],
    ) -> None:
        """Accept a Boolean, a list, a set, a dictionary, or exact text, equal to `value`."""
        decoded = decode_python_value(encode_python_value(value)["value"])
        kind = PythonValue("" if options.get("also") else describe_type(decoded))
        self.add_automatic(
            name,
            kind,
            value,
            section,
            encode_python_value,
            partial_credit=partial_credit,
            **options,
        )

    @declaration
    def function(
        self,
        name: str,
        reference: Callable[..., Any],
        section: str | None = None,
        inputs: Inputs | None = None,
        applied_to: tuple[Any, ...] | None = None,
        without: Sequence[str] = (),
        *,
        partial_credit: bool = False,
        **options: Unpack[Options],
    ) -> None:
        """Accept a function with the results of `reference`. Each mistake is a wrong function.

        `inputs` lists a tuple of arguments for each call, or is a function that draws one from a
        random generator. `applied_to` adds a call whose result later answers can follow.
        `without` names library functions, such as "polyfit", that the answer may not call.
        """
        calls = build_calls(name, inputs)
        example_count = min(EXAMPLE_CALL_COUNT, max(len(calls) - 1, 1))
        if applied_to is not None:
            calls.append(pack_argument(list(applied_to)))
        python_results = not returns_arrays(name, reference, calls)
        kind, encoder = build_function_kind(reference, calls, without, python_results)
        self_check = build_function_kind(reference, calls[:example_count], without, python_results)
        self.add_automatic(
            name,
            kind,
            reference,
            section,
            encoder,
            self_check,
            partial_credit=partial_credit,
            **options,
        )
        if applied_to is None:
            del self.arguments[name]

    @declaration
    def plot(
        self,
        name: str,
        x: ArrayLike,
        y: ArrayLike,
        section: str | None = None,
        lines: Sequence[ArrayLike] = (),
        **options: Unpack[Options],
    ) -> None:
        """Accept the points (`x`, `y`) on labelled axes, with `lines`: (intercept, slope, ...).

        A mistake, or an entry of `also`, is (x, y, lines).
        """
        self.add_automatic(
            name, Plot(len(lines)), (x, y, lines), section, _encode_scatter, **options
        )

    @declaration
    def written(
        self,
        name: str,
        section: str | None = None,
        rubric: str | Sequence[tuple[float, str]] = "",
        *,
        guidance: str = "",
    ) -> None:
        """Declare a manually marked question.

        `rubric` is text, or a list of (points, text). Markers see `guidance` above its items.
        """
        preamble = _parse_rubric(name, guidance) if guidance else []
        self.add_question(Written(name, section, preamble + _parse_rubric(name, rubric)))


def _parse_rubric(name: str, rubric: Any) -> list[tuple[float | None, str]]:
    if isinstance(rubric, str):
        return [(None, rubric.strip())]
    try:
        return [(float(points), text.strip()) for points, text in rubric]
    except (TypeError, ValueError, AttributeError) as error:
        raise InvalidKeyError(
            f"Give the rubric of `{name}` as text, or as a list of (points, text)."
        ) from error


def _check_digits(digits: int) -> int:
    if digits not in range(MIN_DIGITS, MAX_DIGITS + 1):
        raise InvalidKeyError(f"digits={digits!r} is not from {MIN_DIGITS} to {MAX_DIGITS}.")
    return digits


def _create_encoder(kind_name: str) -> Callable[[Any], Encoded]:
    """Return a function that encodes a value as the student's kernel does for this kind."""
    return lambda value: capture_answer({"name": "value", "kind": kind_name}, {"value": value})


def _encode_scatter(plot: tuple[ArrayLike, ArrayLike, Sequence[ArrayLike]]) -> Encoded:
    x, y, lines = plot
    points = np.column_stack([x, y]).astype(float)
    return {
        "type": "scatter",
        "points": encode_value(points[np.isfinite(points).all(axis=1)]),
        "names": [str(getattr(values, "name", None) or "") for values in (x, y)],
        "lines": [encode_value(np.ravel(line)) for line in lines],
    }


def _reject_noise(name: str, values: Any) -> None:
    sizes = [abs(number or 0) for number in encode_value(values).get("values", [])]
    if 0 < max(sizes, default=0) < MIN_MAGNITUDE:
        raise InvalidKeyError(
            f"`{name}` is no larger than {max(sizes):.1e}, which could be floating-point noise. "
            "If it is zero in theory, give 0; if it is a p-value, declare it with key.p_value; "
            "and if it really is that small, add tiny=True."
        )
