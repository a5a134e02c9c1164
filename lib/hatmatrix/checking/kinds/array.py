"""Questions answered by a vector or a matrix."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from hatmatrix.checking import hints
from hatmatrix.checking.diagnosis import diagnose_scale
from hatmatrix.checking.encoding import Encoded
from hatmatrix.checking.hints import Hint
from hatmatrix.checking.kinds.base import (
    Grid,
    Kind,
    PartComparison,
    create_form_error,
    describe_shape,
    encode_numbers,
    format_list,
    format_numbers,
    read_grid,
    require_finite,
)
from hatmatrix.checking.labels import find_row_orders
from hatmatrix.checking.tolerance import (
    MIN_DIGITS,
    compute_absolute_tolerance,
    is_close,
    remove_noise,
    rounded,
)


@dataclass(frozen=True)
class Array(Kind):
    """A vector or matrix. Rows and columns go by name where both sides have names."""

    name = "array"

    shape: Sequence[int]
    any_column_order: bool = False

    def read_answer(self, answer: Encoded) -> Grid:
        expected_form = describe_shape(self.shape)
        grid = read_grid(answer, expected_form)
        values = grid.values.squeeze()
        if list(values.shape) != list(self.shape):
            raise create_form_error(answer, expected_form)
        if values.ndim == 2:
            return Grid(require_finite(values), grid.rows, grid.columns)
        labels = grid.rows if len(grid.rows) == values.size else grid.columns
        return Grid(require_finite(values), labels if values.ndim == 1 else ())

    def _iterate_alignments(self, submitted: Grid, reference: Grid) -> Iterator[np.ndarray]:
        values = submitted.values
        if values.ndim not in (1, 2):
            yield values
            return
        for rows in find_row_orders(submitted.rows, reference.rows, len(values)):
            if values.ndim == 1:
                yield values[rows]
                continue
            for columns in find_row_orders(submitted.columns, reference.columns, values.shape[1]):
                yield values[np.ix_(rows, columns)]
            if self.any_column_order:
                distance = np.abs(values[rows][:, :, None] - reference.values[:, None, :]).sum(0)
                yield values[np.ix_(rows, distance.argmin(axis=0))]

    def is_match(self, submitted: Grid, reference: Grid, alternatives: Sequence[Grid] = ()) -> bool:
        return bool(self._compare_entries(submitted, reference).all())

    def _compare_entries(self, submitted: Grid, reference: Grid) -> np.ndarray:
        """Return whether each entry is right, in the alignment that has the most right."""
        floor = compute_absolute_tolerance(reference.values)
        alignments = self._iterate_alignments(submitted, reference)
        return max((is_close(values, reference.values, floor) for values in alignments), key=np.sum)

    def compare_parts(self, submitted: Grid, reference: Grid) -> PartComparison:
        is_right = np.atleast_1d(self._compare_entries(submitted, reference))
        if np.ptp(submitted.values) == 0 < np.ptp(reference.values):  # a placeholder, such as zeros
            return PartComparison(0.0, "")
        positions = (np.argwhere(~is_right) + 1).tolist()
        if is_right.ndim > 1:
            noun, names = (
                "as (row, column)",
                [str(tuple(position)) for position in positions],
            )
        elif reference.rows and set(reference.rows) == set(submitted.rows):
            noun, names = "by label", [reference.rows[index - 1] for (index,) in positions]
        else:
            noun, names = "counting from 1", [str(index) for (index,) in positions]
        summary = f"{is_right.sum()} of {is_right.size} entries are right."
        return PartComparison(
            float(is_right.mean()), f"{summary} Wrong, {noun}: {format_list(names)}."
        )

    def round_value(self, value: Grid, extra_digits: int) -> Grid:
        return replace(value, values=rounded(value.values, MIN_DIGITS + extra_digits))

    def format_value(self, value: Grid) -> str:
        return format_numbers(value.values)

    def diagnose_error(self, submitted: Grid, reference: Grid) -> Hint | None:
        def is_match(values: np.ndarray, _: np.ndarray) -> bool:
            return self.is_match(replace(submitted, values=values), reference)

        if hint := diagnose_scale(submitted.values, reference.values, is_match):
            return hint
        sorted_grids = [Grid(np.sort(grid.values, axis=None)) for grid in (submitted, reference)]
        return hints.WRONG_ORDER if self.is_match(sorted_grids[0], sorted_grids[1]) else None

    def extract_numbers(self, value: Grid) -> np.ndarray:
        return value.values.ravel()

    def to_argument(self, value: Grid, reference: Grid) -> np.ndarray:
        return next(self._iterate_alignments(value, reference))

    def normalize_reference(self, reference: Encoded) -> Encoded:
        grid = self.read_answer(reference)
        values = remove_noise(grid.values)
        if not grid.columns:
            return encode_numbers(values) | {"rows": list(grid.rows)}
        columns = values.T.tolist()
        return {"type": "table", "rows": grid.rows, "names": grid.columns, "columns": columns}
