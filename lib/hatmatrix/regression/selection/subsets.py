"""Best subset selection, by branch and bound."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from hatmatrix.regression.design import Design
from hatmatrix.regression.errors import ModelError
from hatmatrix.regression.formula.frames import as_frame
from hatmatrix.regression.formula.terms import expand_formula
from hatmatrix.regression.inference.submodels import Submodels
from hatmatrix.regression.linear_model import lm
from hatmatrix.regression.numerics.threads import limit_blas_threads
from hatmatrix.regression.reporting.table import Table
from hatmatrix.regression.selection.criteria import compute_criteria, require_searchable
from hatmatrix.regression.spellings import check_arguments

MAX_TERMS = 30
_BATCH_CELLS = 2**19
_PIVOT_TOLERANCE = 1e-11


@check_arguments
@limit_blas_threads()
def select_subsets(formula: str, data: Any, *, weights: Any = None, subset: Any = None) -> Table:
    """Find the subset of terms with the least RSS at each size, as `leaps::regsubsets` does.

    A factor enters whole, as one term. An interaction with a factor enters only after the
    lower-order terms that its coding relies on. All subsets use the full model's complete rows.

    :param formula: An R formula with at most 30 candidate terms.
    :param data: A pandas or polars frame, or a dict of columns.
    :param weights: As for `lm`.
    :param subset: The rows to use, as for `lm`.
    :returns: A DataFrame with one row per size: size, terms (a tuple of labels), rss,
        adj_r_squared, cp, aic, bic.
    """
    data = as_frame(data)
    term_count = len(expand_formula(str(formula), list(map(str, data.columns))).terms)
    if term_count > MAX_TERMS:
        raise ModelError(
            f"Best subsets of {term_count} terms is over the limit of {MAX_TERMS}. Use "
            "select_stepwise or fit_lasso, or fewer candidates."
        )
    full = lm(formula, data, weights=weights, subset=subset)
    require_searchable(full)
    submodels, labels = Submodels(full), full.terms
    search = _Search(submodels, _find_prerequisites(full.model_frame.design))
    rows = []
    for mask in search.run():
        terms = [j for j in range(term_count) if mask >> j & 1]
        criteria = compute_criteria(full, *submodels.compute_rss(terms))
        rows.append({"size": len(terms), "terms": tuple(labels[j] for j in terms), **criteria})
    return Table(rows)


def _find_prerequisites(design: Design) -> list[int]:
    """For each term, return a bit mask of the terms without which its factors' coding changes."""
    bits = {frozenset(term): 1 << j for j, term in enumerate(design.formula.terms)}
    return [
        sum(bits.get(term - {name}, 0) for name in term if name in design.levels) for term in bits
    ]


@dataclass(frozen=True)
class _Nodes:
    """A batch of partial subsets, in which the leading terms have been included or excluded."""

    masks: np.ndarray  # one bit for each included term
    R: np.ndarray  # the R factor of the undecided columns and y, adjusted for the included terms


class _Search:
    """Decides one term at a time. RSS with every undecided term included bounds each branch."""

    def __init__(self, submodels: Submodels, prerequisites: list[int]) -> None:
        self.submodels, self.prerequisites = submodels, prerequisites
        self.norms = np.hypot.reduce(submodels.R, axis=0)
        self.order: list[int] = []
        self.best_rss, self.best_masks = np.zeros(len(prerequisites) + 2), [0]
        for size in range(1, len(prerequisites) + 1):  # Forward selection gives the first bounds.
            mask = self.best_masks[-1]
            self.best_rss[size], term = min(
                (submodels.compute_rss([*self.order, j])[0], j)
                for j, required in enumerate(prerequisites)
                if not mask >> j & 1 and mask & required == required
            )
            self.order.append(term)
            self.best_masks.append(mask | 1 << term)

    def run(self) -> list[int]:
        """Return the bit mask of the best subset of each size, from 1."""
        columns = np.append(self.submodels.get_columns(self.order), -1)
        R = np.linalg.qr(self.submodels.R[None, :, columns], mode="r")
        self._search_branch(_Nodes(np.zeros(1, dtype=np.int64), self._include_term(R, -1)), 0)
        return self.best_masks[1:]

    def _include_term(self, R: np.ndarray, term: int) -> np.ndarray:
        """Adjust the later columns for the leading ones, which are those of `term`."""
        for norm in self.norms[:-1][self.submodels.assign == term]:
            is_aliased = np.abs(R[:, 0, 0]) <= _PIVOT_TOLERANCE * norm
            adjusted = R[:, 1:, 1:].copy()
            adjusted[is_aliased] = np.linalg.qr(R[is_aliased, :, 1:], mode="r")
            R = adjusted
        return R

    def _search_branch(self, nodes: _Nodes, depth: int) -> None:
        if depth == len(self.order):
            return
        term = self.order[depth]
        is_allowed = nodes.masks & self.prerequisites[term] == self.prerequisites[term]
        included = _Nodes(
            nodes.masks[is_allowed] | 1 << term, self._include_term(nodes.R[is_allowed], term)
        )
        self._record_best(included)
        width = np.count_nonzero(self.submodels.assign == term)
        masks = np.concatenate([included.masks, nodes.masks])
        R = np.concatenate([included.R, np.linalg.qr(nodes.R[:, :, width:], mode="r")])
        thresholds = np.maximum.accumulate(self.best_rss[::-1])[::-1]
        kept = np.flatnonzero(R[:, -1, -1] ** 2 < thresholds[np.bitwise_count(masks) + 1])
        batch_size = max(_BATCH_CELLS // R[0].size, 1)
        for start in range(0, len(kept), batch_size):
            batch = kept[start : start + batch_size]
            self._search_branch(_Nodes(masks[batch], R[batch]), depth + 1)

    def _record_best(self, nodes: _Nodes) -> None:
        rss, sizes = np.sum(nodes.R[:, :, -1] ** 2, axis=1), np.bitwise_count(nodes.masks)
        for j in np.flatnonzero(rss < self.best_rss[sizes]):
            if rss[j] < self.best_rss[sizes[j]]:
                self.best_rss[sizes[j]], self.best_masks[sizes[j]] = rss[j], int(nodes.masks[j])
