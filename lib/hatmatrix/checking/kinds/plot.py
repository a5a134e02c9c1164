"""Questions answered by a scatter plot, with its lines and axis labels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.polynomial import polynomial

from hatmatrix.checking import hints
from hatmatrix.checking.encoding import MAX_TEXT_LENGTH, Encoded
from hatmatrix.checking.figures import MAX_LINES, MAX_PANELS
from hatmatrix.checking.hints import Hint
from hatmatrix.checking.kinds.base import (
    Kind,
    MalformedAnswerError,
    create_form_error,
    read_grid,
    read_strings,
    require_finite,
)
from hatmatrix.checking.kinds.plot_matching import (
    count_swapped_labels,
    has_same_points,
    is_jittered,
)
from hatmatrix.checking.tolerance import remove_noise

# Shares of the data's range, since a plot is right when it looks right.
LINE_TOLERANCE = 0.01
MIN_LINE_SPAN = 0.2


@dataclass(frozen=True)
class Panel:
    points: np.ndarray
    lines: list[np.ndarray]  # vertices in an answer; a polynomial's coefficients in a reference
    labels: Sequence[str] = ("", "")  # of the axes; the names of the variables in a reference


@dataclass(frozen=True)
class Plot(Kind):
    """Any one panel of a figure may be the answer, and it may have extra lines and marks."""

    name = "plot"

    lines: int

    def read_answer(self, answer: Encoded) -> list[Panel]:
        if answer["type"] == "scatter":  # as a key describes a plot
            lines = [_read_coordinates(line).ravel() for line in answer["lines"][:MAX_LINES]]
            x_name, y_name = read_strings(answer.get("names", ["", ""]))
            points = _read_coordinates(answer["points"]).reshape(-1, 2)
            return [Panel(points, lines, (x_name, y_name))]
        if answer["type"] != "plot":
            raise create_form_error(answer, "a plot (its Axes or Figure)")
        panels = [
            variant
            for panel in answer["panels"][:MAX_PANELS]
            for variant in _read_panel_variants(panel)
        ]
        drawn = [panel for panel in panels if len(panel.points)]
        if not drawn and any(len(line) > 2 for panel in panels for line in panel.lines):
            raise MalformedAnswerError(
                "The plot has lines but no points. Did you use `plot`, which joins the points, "
                "where `scatter` belongs?"
            )
        if not drawn:
            raise MalformedAnswerError(
                "The plot has no points. Did you keep the Axes that you drew on?"
            )
        if not (drawn := [panel for panel in drawn if len(panel.lines) >= self.lines]):
            raise MalformedAnswerError("The plot lacks a line. Did you draw it on the same Axes?")
        if not (drawn := [panel for panel in drawn if all(panel.labels)]):
            raise MalformedAnswerError(
                "An axis has no label. Could a reader tell what each one shows?"
            )
        return drawn

    def is_match(
        self,
        submitted: list[Panel],
        reference: list[Panel],
        alternatives: Sequence[list[Panel]] = (),
    ) -> bool:
        expected = reference[0]
        # Jitter is allowed, unless the points are exactly those of another candidate.
        others = [each[0] for each in alternatives if each is not reference]
        return any(
            _has_lines(panel, expected)
            and count_swapped_labels(panel.labels, expected.labels) < 2
            and (
                has_same_points(panel.points, expected.points)
                or is_jittered(panel.points, expected.points)
                and not any(has_same_points(panel.points, other.points) for other in others)
            )
            for panel in submitted
        )

    def find_remark(self, answer: Encoded, references: Sequence[list[Panel]]) -> str:
        panels = self.read_answer(answer)
        is_suspect = references and all(
            count_swapped_labels(panel.labels, references[0][0].labels) for panel in panels
        )
        return "Check the axis labels: they may be swapped." if is_suspect else ""

    def format_value(self, value: list[Panel]) -> str:
        points, lines = len(value[0].points), len(value[0].lines)
        return f"a plot of {points} points and {lines or 'no'} line{'' if lines == 1 else 's'}"

    def diagnose_error(self, submitted: list[Panel], reference: list[Panel]) -> Hint | None:
        expected = reference[0].points
        for panel in submitted:
            if has_same_points(panel.points, expected) or is_jittered(panel.points, expected):
                return hints.LABELS_SWAPPED if _has_lines(panel, reference[0]) else hints.WRONG_LINE
        if any(has_same_points(panel.points[:, ::-1], expected) for panel in submitted):
            return hints.AXES_SWAPPED
        return hints.WRONG_POINTS

    def extract_numbers(self, value: list[Panel]) -> np.ndarray:
        return np.concatenate([value[0].points.ravel(), *value[0].lines])

    def normalize_reference(self, reference: Encoded) -> Encoded:
        points = self.read_answer(reference)[0].points
        values = np.column_stack([remove_noise(column) for column in points.T]).ravel().tolist()
        return reference | {"points": reference["points"] | {"values": values}}


def _read_coordinates(answer: Encoded) -> np.ndarray:
    return require_finite(read_grid(answer, "a plot of the data").values)


def _read_panel_variants(panel: Encoded) -> list[Panel]:
    """Return the panel as drawn, and without its annotation points."""
    lines = [_read_coordinates(line).reshape(-1, 2) for line in panel["lines"][:MAX_LINES]]
    points, marks = _read_coordinates(panel["points"]).reshape(-1, 2), int(panel.get("marks", 0))
    labels = [str(panel[axis] or "")[:MAX_TEXT_LENGTH] for axis in ("x_label", "y_label")]
    return [Panel(each, lines, labels) for each in [points] + [points[:-marks]] * bool(marks)]


def _has_lines(panel: Panel, expected: Panel) -> bool:
    return all(
        any(_matches_polynomial(line, coefficients, expected.points) for line in panel.lines)
        for coefficients in expected.lines
    )


def _matches_polynomial(line: np.ndarray, coefficients: np.ndarray, points: np.ndarray) -> bool:
    if not len(line):
        return False
    if line.ndim == 1:  # another plot of the key's
        x = np.linspace(points[:, 0].min(), points[:, 0].max())
        line = np.column_stack([x, polynomial.polyval(x, line)])
    x, y = line[np.argsort(line[:, 0])].T
    low, high = max(x[0], points[:, 0].min()), min(x[-1], points[:, 0].max())
    width, height = np.ptp(points, axis=0)
    grid = np.linspace(low, high)
    error = np.abs(np.interp(grid, x, y) - polynomial.polyval(grid, coefficients)).max()
    return bool(high - low >= MIN_LINE_SPAN * width and error <= LINE_TOLERANCE * height)
