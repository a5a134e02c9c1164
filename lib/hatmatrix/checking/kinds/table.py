"""Questions answered by a table, such as `tidy`'s or its counterpart in statsmodels."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from hatmatrix.checking import hints
from hatmatrix.checking.encoding import Encoded
from hatmatrix.checking.hints import Hint
from hatmatrix.checking.kinds.base import (
    Grid,
    Kind,
    MalformedAnswerError,
    PartComparison,
    format_list,
    format_numbers,
    read_grid,
)
from hatmatrix.checking.labels import find_columns, find_row_orders, normalize_term
from hatmatrix.checking.tolerance import compute_absolute_tolerance, is_close, remove_noise


@dataclass(frozen=True)
class Table(Kind):
    """The named columns are required and compared; the answer may have others."""

    name = "table"

    columns: Sequence[str]
    length: int

    def read_answer(self, answer: Encoded) -> Grid:
        expected_form = f"a table with the columns {', '.join(self.columns)}"
        grid = read_grid(answer, expected_form)
        values = grid.values.reshape(len(grid.values) if grid.values.ndim else 1, -1)
        original = Grid(values, grid.rows, grid.columns)
        transposed = Grid(values.T, grid.columns, grid.rows)
        table = min(
            original, transposed, key=lambda candidate: len(self._find_missing_columns(candidate))
        )
        if missing := self._find_missing_columns(table):
            raise MalformedAnswerError(
                f"This should be {expected_form}, but yours has no {', '.join(missing)}.",
                self._pad_columns(table, missing) if len(table.values) == self.length else None,
            )
        if len(table.values) != self.length:
            raise MalformedAnswerError(
                f"The table has {len(table.values)} rows where {self.length} are expected. "
                "Is it made from the rows that the question asks for?"
            )
        return table

    def _find_missing_columns(self, table: Grid) -> list[str]:
        return [name for name in self.columns if not find_columns(name, table.columns)]

    def _pad_columns(self, table: Grid, names: list[str]) -> Grid:
        """Return `table` with the columns `names` added, holding a value that matches nothing."""
        padding = np.full((self.length, len(names)), np.inf)
        return Grid(np.hstack([table.values, padding]), table.rows, [*table.columns, *names])

    def _compare_entries(self, submitted: Grid, reference: Grid) -> np.ndarray:
        """Return whether each entry is right, by column and row, in the best order of rows."""

        def compare_column(name: str, rows: Sequence[int]) -> np.ndarray:
            candidates = (
                _compare_column(name, submitted.values[rows, index], expected)
                for index in find_columns(name, submitted.columns)
                for expected in _get_accepted_columns(name, reference)
            )
            return max(candidates, key=np.sum)

        attempts = (
            np.array([compare_column(name, rows) for name in self.columns])
            for rows in self._iterate_row_orders(submitted, reference)
        )
        return max(attempts, key=np.sum)

    def _find_wrong_columns(self, submitted: Grid, reference: Grid) -> list[str]:
        is_right = self._compare_entries(submitted, reference).all(axis=1)
        return list(compress(self.columns, ~is_right))

    def compare_parts(self, submitted: Grid, reference: Grid) -> PartComparison:
        is_right = self._compare_entries(submitted, reference)
        columns = format_list(self._find_wrong_columns(submitted, reference))
        description = f"{is_right.sum()} of {is_right.size} entries are right. Wrong in: {columns}"
        rows = list(compress(reference.rows, ~is_right.all(axis=0)))
        if len(rows) < self.length and set(rows) <= set(submitted.rows):
            description += f", in the row{'s' * (len(rows) > 1)} {format_list(rows)}"
        return PartComparison(float(is_right.mean()), f"{description}.")

    def _iterate_row_orders(self, submitted: Grid, reference: Grid) -> Iterator[Sequence[int]]:
        """Match rows by label or, if no label is shared, by sorted values."""
        yield from find_row_orders(submitted.rows, reference.rows, self.length)
        names = {normalize_term(row) for row in reference.rows if not row.isdigit()}
        if names.isdisjoint(map(normalize_term, submitted.rows)):
            submitted_order, expected_order = (
                np.lexsort([_get_column(name, table) for name in reversed(self.columns)])
                for table in (submitted, reference)
            )
            yield submitted_order[expected_order.argsort()].tolist()

    def is_match(self, submitted: Grid, reference: Grid, alternatives: Sequence[Grid] = ()) -> bool:
        return not self._find_wrong_columns(submitted, reference)

    def format_value(self, value: Grid) -> str:
        return "; ".join(
            f"{name} {format_numbers(_get_column(name, value))}" for name in self.columns
        )

    def diagnose_error(self, submitted: Grid, reference: Grid) -> Hint | None:
        return hints.create_column_hint(self._find_wrong_columns(submitted, reference)[0])

    def extract_numbers(self, value: Grid) -> np.ndarray:
        return value.values.ravel()

    def normalize_reference(self, reference: Encoded) -> Encoded:
        table = self.read_answer(reference)
        columns = [
            _get_column(name, table)
            if _is_p_value(name)
            else remove_noise(_get_column(name, table))
            for name in self.columns
        ]
        return {
            "type": "table",
            "rows": table.rows or [str(row) for row in range(self.length)],
            "names": list(self.columns),
            "columns": [np.where(np.isnan(column), None, column).tolist() for column in columns],  # type: ignore[call-overload]
        }


def _get_column(name: str, table: Grid) -> np.ndarray:
    return table.values[:, find_columns(name, table.columns)[0]]


def _is_p_value(name: str) -> bool:
    return bool(find_columns("p_value", [name]))


def _get_accepted_columns(name: str, reference: Grid) -> list[np.ndarray]:
    """statsmodels does not count σ as a parameter, so its AIC and BIC are lower than R's."""
    expected = _get_column(name, reference)
    if name == "aic":
        return [expected, expected - 2]
    if name == "bic" and "nobs" in reference.columns:
        return [expected, expected - np.log(_get_column("nobs", reference))]
    return [expected]


def _compare_column(name: str, submitted: np.ndarray, expected: np.ndarray) -> np.ndarray:
    agree = is_close(
        submitted,
        expected,
        floor=0.0 if _is_p_value(name) else compute_absolute_tolerance(expected),
    )
    return agree | (np.isnan(submitted) & np.isnan(expected))
