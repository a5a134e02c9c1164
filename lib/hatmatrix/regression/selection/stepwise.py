"""Stepwise selection by AIC or BIC."""

from typing import Any

import numpy as np

from hatmatrix.regression.errors import ModelError, require_choice
from hatmatrix.regression.fit import Fit
from hatmatrix.regression.formula.terms import format_formula
from hatmatrix.regression.inference.submodels import Submodels
from hatmatrix.regression.linear_model import lm
from hatmatrix.regression.numerics.threads import limit_blas_threads
from hatmatrix.regression.reporting.table import Table
from hatmatrix.regression.selection.criteria import compute_criteria, require_searchable
from hatmatrix.regression.spellings import check_arguments

MAX_TERMS = 200
_MIN_IMPROVEMENT = 1e-7


class SelectedFit(Fit):
    """The `Fit` that `select_stepwise` chose. `terms` lists the selected terms.

    `path` has one row per step: step, action, term, rss, adj_r_squared, cp, aic, bic.
    """

    note = (
        "The p-values and intervals ignore the selection of the terms, so they are too optimistic."
    )
    path: Table


@check_arguments
@limit_blas_threads()
def select_stepwise(
    formula: str,
    data: Any,
    *,
    direction: str = "backward",
    criterion: str = "aic",
    weights: Any = None,
    subset: Any = None,
) -> SelectedFit:
    """Add or drop one term at a time while the criterion improves, as R's `step` does.

    A term is never in the model without the candidate terms that it contains (marginality).
    Every model uses the full model's complete rows.

    :param formula: An R formula with all the candidate terms.
    :param data: A pandas or polars frame, or a dict of columns.
    :param direction: "backward" or "both", from the full model; or "forward", from no terms.
    :param criterion: "aic" or "bic".
    :param weights: As for `lm`.
    :param subset: The rows to use, as for `lm`.
    :returns: A `SelectedFit`: a `Fit` with the selected `terms` and the search's `path`.
    """
    require_choice("direction", direction, ["backward", "forward", "both"])
    require_choice("criterion", criterion := str(criterion).lower(), ["aic", "bic"])
    full = lm(formula, data, weights=weights, subset=subset)
    require_searchable(full)
    if len(full.terms) > MAX_TERMS:
        raise ModelError(
            f"{len(full.terms)} terms is over the limit of {MAX_TERMS}. Use fit_lasso."
        )
    selected, path = _search_steps(full, direction, criterion)
    frame, candidates = full.model_frame, full.model_frame.design.formula
    terms = sorted((candidates.terms[j] for j in selected), key=len)
    rows = np.arange(len(frame.data))[frame.rows] if full.n_dropped else frame.subset
    chosen = lm(
        format_formula(candidates, terms), frame.data, weights=frame.weights_source, subset=rows
    )
    fit = SelectedFit(chosen.formula, chosen.model_frame, chosen.solution)
    fit.path, fit.n_dropped = Table(path), full.n_dropped
    return fit


def _search_steps(
    full: Fit, direction: str, criterion: str
) -> tuple[list[int], list[dict[str, Any]]]:
    """Return the indices of the selected terms, and a record of each step."""
    submodels, labels = Submodels(full), full.terms
    terms = [set(term) for term in full.model_frame.design.formula.terms]
    selected = [] if direction == "forward" else list(range(len(terms)))
    rss, rank = submodels.compute_rss(selected)
    path = [{"step": 0, "action": "start", "term": "", **compute_criteria(full, rss, rank)}]
    while True:
        moves = {}
        for j, term in enumerate(terms):
            if j in selected:
                if direction != "forward" and not any(term < terms[k] for k in selected):
                    moves[j] = [k for k in selected if k != j]
            elif direction != "backward" and all(
                k in selected for k, other in enumerate(terms) if other < term
            ):
                moves[j] = [*selected, j]
        results = {j: submodels.compute_rss(move) for j, move in moves.items()}
        scores = {j: compute_criteria(full, *result) for j, result in results.items()}
        # As in R, a wholly aliased term is dropped first, the last of them before the others.
        aliased = [j for j in moves if j in selected and results[j][1] == rank]
        threshold: Any = path[-1][criterion]
        improving = [j for j in moves if scores[j][criterion] < threshold - _MIN_IMPROVEMENT]
        if not (aliased or improving):
            return selected, path
        j = aliased[-1] if aliased else min(improving, key=lambda k: round(scores[k][criterion], 9))
        action = "drop" if j in selected else "add"
        path.append({"step": len(path), "action": action, "term": labels[j], **scores[j]})
        selected, rank = moves[j], results[j][1]
