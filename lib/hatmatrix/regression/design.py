"""Design matrix construction, with R's rules for coding factors."""

from dataclasses import dataclass, replace
from itertools import product
from math import prod
from typing import NamedTuple

import numpy as np

from hatmatrix.regression.errors import ModelError, require_cell_count
from hatmatrix.regression.formula.bases import compute_orthogonal_polynomials
from hatmatrix.regression.formula.terms import MAX_COLUMNS, Formula
from hatmatrix.regression.formula.values import Basis, Factor, Value

INTERCEPT = "(Intercept)"
MIN_ABSORBED_COLUMNS = 50


class Coding(NamedTuple):
    """The contrast coding of one variable in one term, with its column name suffixes."""

    variable: str
    suffixes: list[str]
    contrasts: str = "treatment"

    def encode(self, value: Value) -> np.ndarray:
        """Return the coded columns of `value`, transposed to shape (columns, rows)."""
        if isinstance(value, Basis):
            return value.columns.T
        if not isinstance(value, Factor):
            return value[None]
        level_count = len(value.levels)
        if self.contrasts == "treatment":
            return value.codes == np.arange(level_count - len(self.suffixes), level_count)[:, None]
        return _build_contrast_matrix(self.contrasts, level_count).T[:, value.codes]


def _build_contrast_matrix(name: str, levels: int) -> np.ndarray:
    """Return R's contr.poly, contr.sum or contr.helmert matrix, with one row per level."""
    if name == "poly":
        return compute_orthogonal_polynomials({}, np.arange(levels, dtype=float), levels - 1)
    level, column = np.ogrid[:levels, 1:levels]
    if name == "sum":
        return 1.0 * (level == column - 1) - (level == levels - 1)
    return 1.0 * column * (level == column) - (level < column)


@dataclass(frozen=True)
class Design:
    """The specification of a design matrix, built in fitting and reused for new rows."""

    formula: Formula
    levels: dict[str, list[str]]  # of each factor
    codings: list[list[Coding]]  # of each variable of each term
    names: list[str]  # of each column
    assign: np.ndarray  # each column's position in formula.terms; -1 for the intercept

    def build_matrix(self, values: dict[str, Value], row_count: int) -> np.ndarray:
        require_cell_count(row_count, len(self.names))
        transposed = np.empty((len(self.names), row_count))
        start = int(self.formula.intercept)
        transposed[:start] = 1
        for first, *others in self.codings:
            block = first.encode(values[first.variable])
            for coding in others:  # The first variable varies fastest.
                columns = coding.encode(values[coding.variable])
                block = (columns[:, None] * block).reshape(len(columns) * len(block), row_count)
            transposed[start : start + len(block)] = block
            start += len(block)
        return transposed.T

    @property
    def term_labels(self) -> list[str]:
        """The label of each term, such as "x:g"."""
        return [":".join(term) for term in self.formula.terms]

    def find_absorbable_term(self) -> int | None:
        """Return the index of the widest factor main effect, if group means should replace it."""
        widths = {
            index: len(coding.suffixes)
            for index, (coding, *others) in enumerate(self.codings)
            if not others
            and coding.variable in self.levels
            and coding.contrasts == "treatment"
            and len(coding.suffixes) + self.formula.intercept == len(self.levels[coding.variable])
            and len(coding.suffixes) >= MIN_ABSORBED_COLUMNS
        }
        return max(widths, key=widths.__getitem__, default=None)

    def build_matrix_without(
        self, term: int, values: dict[str, Value], row_count: int
    ) -> np.ndarray:
        """Build the design matrix without the intercept and the term at index `term`."""
        columns = np.flatnonzero((self.assign >= 0) & (self.assign != term))
        reduced = replace(
            self,
            formula=replace(self.formula, intercept=False),
            codings=self.codings[:term] + self.codings[term + 1 :],
            names=[self.names[j] for j in columns],
        )
        return reduced.build_matrix(values, row_count)

    def get_column_parts(self, column: int) -> list[tuple[Coding, str]]:
        """Return the (coding, suffix) pairs whose product is the column at index `column`."""
        term = self.assign[column]
        codings = self.codings[term]
        suffixes = _combine_suffixes(codings)[column - np.searchsorted(self.assign, term)]
        return list(zip(codings, suffixes, strict=True))


def _combine_suffixes(codings: list[Coding]) -> list[tuple[str, ...]]:
    return [each[::-1] for each in product(*(coding.suffixes for coding in reversed(codings)))]


def _choose_coding(variable: str, value: Value, contrasts: bool) -> Coding:
    if isinstance(value, Basis):
        return Coding(variable, value.suffixes if len(value.suffixes) > 1 else [""])
    if not isinstance(value, Factor):
        return Coding(variable, [""])
    if not contrasts:
        return Coding(variable, value.levels)
    level_count = len(value.levels)
    name = value.contrasts or ("poly" if value.kind == "ordered" else "treatment")
    if name == "poly":
        suffixes = [".L", ".Q", ".C", *(f"^{k}" for k in range(4, level_count))][: level_count - 1]
    elif value.contrasts is None:
        suffixes = value.levels[1:]
    else:
        suffixes = [str(k + (name == "treatment")) for k in range(1, level_count)]
    return Coding(variable, suffixes, name)


def build_design(formula: Formula, values: dict[str, Value]) -> Design:
    """Choose the coding and the column names of each term.

    A factor drops its reference level if the rest of its term is contained in an earlier term,
    which already spans that column. Without an intercept the first factor keeps all its levels.
    """
    levels = {name: value.levels for name, value in values.items() if isinstance(value, Factor)}
    codings: list[list[Coding]] = []
    has_constant = formula.intercept
    for term_index, term in enumerate(formula.terms):
        codings.append([])
        for variable in term:
            contrasts = False
            if variable in levels:
                rest = set(term) - {variable}
                contained = not rest or any(map(rest.issubset, formula.terms[:term_index]))
                contrasts, has_constant = contained and has_constant, True
            codings[-1].append(_choose_coding(variable, values[variable], contrasts))

    widths = [prod(len(coding.suffixes) for coding in term) for term in codings]
    if sum(widths) > MAX_COLUMNS:
        widest = ":".join(formula.terms[np.argmax(widths)])
        raise ModelError(
            f"The model has {sum(widths):,} columns, over the limit of {MAX_COLUMNS:,}; {widest} "
            f"makes {max(widths):,}. If it is an ID, leave it out; otherwise merge rare levels."
        )
    names = [INTERCEPT] * formula.intercept + [
        ":".join(coding.variable + suffix for coding, suffix in zip(term, suffixes, strict=True))
        for term in codings
        for suffixes in _combine_suffixes(term)
    ]
    assign = np.arange(-1, len(widths)).repeat([formula.intercept, *widths])
    return Design(formula, levels, codings, names, assign)
