"""The DataFrame and Series subclasses in which results are returned."""

import re
from functools import cache
from html import escape
from typing import Any, Self

import numpy as np
import pandas as pd
from pandas.api.internals import create_dataframe_from_blocks

from hatmatrix.regression.errors import format_suggestion
from hatmatrix.regression.spellings import UnknownTermError

_LATEX_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": "$<$", ">": "$>$", "|": "$|$", "[": "{[}", "]": "{]}", "*": "{*}"}
)


def format_estimate(value: float) -> str:
    """Format `value` to four significant figures, or as an integer if it has more digits."""
    if np.isnan(value):
        return "NaN"
    return f"{value:.0f}" if 1000 <= abs(value) < 1e9 else f"{value:#.4g}"


def format_p_value(p: float) -> str:
    """Format `p` to three significant figures."""
    return "< 1e-300" if p < 1e-300 else "NaN" if np.isnan(p) else f"{p:#.3g}"


def _format_cell(value: Any, column: object) -> str:
    if isinstance(value, tuple):
        return ", ".join(map(str, value))
    if pd.isna(value):
        return ""
    if not isinstance(value, float):
        return str(value)
    if column == "p_value":
        return "< 0.001" if value < 0.001 else f"{value:.3f}"
    return f"{value:.0f}" if column == "df" and value.is_integer() else format_estimate(value)


def _escape_latex(text: object) -> str:
    escaped = str(text).translate(_LATEX_ESCAPES)
    if match := re.fullmatch(r"(.*?)(-?\d+(?:\.\d+)?)e([-+]\d+)(\)?)", escaped):
        return rf"{match[1]}${match[2]} \times 10^{{{int(match[3])}}}${match[4]}"
    return re.sub(r"^-(?=\d)", "$-$", escaped)


def _escape_markdown(text: object) -> str:
    return re.sub(r"([\\`*_|<>\[\]$~^])", r"\\\1", " ".join(str(text).splitlines()))


class Table(pd.DataFrame):
    """A DataFrame that displays its `note`, and exports readable LaTeX and Markdown."""

    _metadata = ["_note"]
    _note = ""

    @property
    def _constructor(self) -> type[Table]:
        return Table

    def set_note(self, note: str) -> Self:
        """Set the text that is displayed below the table, and return the table."""
        self._note = note
        return self

    def __repr__(self) -> str:
        with pd.option_context("display.max_columns", 20):  # A terminal's default hides columns.
            return "\n".join(filter(None, [super().__repr__(), self._note]))

    def _repr_html_(self) -> str | None:
        html = super()._repr_html_()
        return f"{html}<p>{escape(self._note)}</p>" if html and self._note else html

    def _has_labelled_index(self) -> bool:
        return self.index.name is not None or self.index.dtype.kind != "i"

    def _format_cells(self) -> pd.DataFrame:
        rows = self.itertuples(index=False, name=None)
        cells = [list(map(_format_cell, row, self.columns, strict=True)) for row in rows]
        return pd.DataFrame(cells, self.index, self.columns)

    def to_latex(self, buf: Any = None, **options: Any) -> Any:
        """Write a booktabs table, with escaped names and p-values below 0.001 as "< 0.001".

        :param buf: A path or file to write to.
        :param options: Those of pandas' `to_latex`, such as `caption`. With `escape`,
            `float_format`, `formatters` or `columns`, pandas formats the cells.
        :returns: The LaTeX, unless `buf` is given.
        """
        options.setdefault("index", self._has_labelled_index())
        if options.keys() & {"escape", "float_format", "formatters", "columns"}:
            return super().to_latex(buf, **{"escape": True} | options)
        cells = (
            self._format_cells().map(_escape_latex).rename_axis(index=[None] * self.index.nlevels)
        )
        cells = cells.rename(index=_escape_latex, columns=_escape_latex)
        width = cells.shape[1] + options["index"] * self.index.nlevels
        options.setdefault("column_format", "l" + "r" * (width - 1))
        notes = "".join(
            rf"\multicolumn{{{width}}}{{l}}{{\footnotesize {_escape_latex(line)}}} \\" + "\n"
            for line in self._note.splitlines()
        )
        text = cells.to_latex(**options).replace("\\bottomrule\n", "\\bottomrule\n" + notes)
        if buf is None:
            return text
        with pd.io.common.get_handle(buf, "w", encoding="utf-8") as handles:
            handles.handle.write(text)
        return None

    def to_markdown(self, *args: Any, **options: Any) -> Any:
        """Return a Markdown table, formatted as in `to_latex`. Any arguments go to pandas."""
        if args or options:
            return super().to_markdown(*args, **options)
        cells = self._format_cells()
        if self._has_labelled_index():
            cells = cells.reset_index(names=[name or "" for name in self.index.names])
        rows = [cells.columns, *cells.itertuples(index=False, name=None)]
        header, *lines = [f"| {' | '.join(map(_escape_markdown, row))} |" for row in rows]
        alignment = "|:--|" + "--:|" * (cells.shape[1] - 1)
        return "\n".join([header, alignment, *lines, "", _escape_markdown(self._note)]).rstrip()


def build_table(columns: dict[str, Any], note: str = "", index: pd.Index | None = None) -> Table:
    """Build a `Table` that takes ownership of the arrays in `columns`."""
    table = Table(columns, index, copy=False)
    return table.set_note(note) if note else table


@cache
def _build_labels(labels: tuple[str, ...]) -> pd.Index:
    return pd.Index(labels, dtype=pd.StringDtype(na_value=np.nan))


def build_term_table(terms: list[str], columns: dict[str, np.ndarray], note: str = "") -> Table:
    """Build a `Table` of `terms` and float `columns`.

    It is assembled from blocks, since pandas' constructor takes longer than a small fit.
    """
    labels = _build_labels(("term", *columns)).view()
    blocks = [
        (
            labels.dtype.construct_array_type()._from_sequence(terms, dtype=labels.dtype),
            np.array([0]),
        ),
        (np.array(list(columns.values())), np.arange(1, len(labels))),
    ]
    table = create_dataframe_from_blocks(blocks, pd.RangeIndex(len(terms)), labels)
    table.__class__ = Table  # Table(table) would copy every block's metadata.
    return table.set_note(note) if note else table


class TermSeries(pd.Series):
    """A Series indexed by coefficient name, which suggests the right name for a wrong one."""

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, str) and key not in self.index:
            advice = format_suggestion(key, self.index)
            raise UnknownTermError(f"The model has no coefficient {key!r}. {advice}")
        return super().__getitem__(key)
