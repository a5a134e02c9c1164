"""Analysis of variance tables, with Type I or Type II sums of squares."""

import numpy as np

from hatmatrix.regression.distributions import f_tail
from hatmatrix.regression.errors import require_choice
from hatmatrix.regression.estimates import Estimates
from hatmatrix.regression.inference.submodels import Submodels, find_type_2_terms
from hatmatrix.regression.reporting.table import Table, build_table


@np.errstate(divide="ignore", invalid="ignore")
def anova(fit: Estimates, *, type: int = 1) -> Table:
    """Compute the analysis of variance table.

    :param type: 1 tests each term after those before it, as R's `anova`. 2 tests each term after
        all that do not contain it, as `car::Anova`.
    :returns: A DataFrame: term, df, sum_sq, mean_sq, statistic, p_value.
    """
    require_choice("type", type, [1, 2])
    terms, df, sum_sq = _compute_type_1(fit) if type == 1 else _compute_type_2(fit)
    f, labels = (sum_sq / df) / fit.sigma**2, fit.terms
    columns = {
        "term": [*(labels[j] for j in terms), "Residuals"],
        "df": np.append(df, fit.df_residual),
        "sum_sq": np.append(sum_sq, fit.rss),
        "mean_sq": np.append(sum_sq / df, fit.sigma**2),
        "statistic": np.append(f, np.nan),
        "p_value": np.append(f_tail(f, df, fit.df_residual), np.nan),
    }
    return build_table(columns, fit.note)


def _compute_type_1(fit: Estimates) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A term's sequential sum of squares is the sum of its squared effects, Q'y."""
    slopes = slice(int(fit.has_intercept), None)
    assign = fit.model_frame.design.assign[fit.solution.kept][slopes]
    terms, df = np.unique(assign, return_counts=True)
    return terms, df, np.bincount(assign, weights=fit.solution.effects[slopes] ** 2)[terms]


def _compute_type_2(fit: Estimates) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Enter each term last, after the terms that do not contain it."""
    terms, submodels = fit.model_frame.design.formula.terms, Submodels(fit)
    df, sum_sq = np.zeros(len(terms), dtype=int), np.full(len(terms), np.nan)
    for j in range(len(terms)):
        others = find_type_2_terms(terms, j)
        solution = submodels.solve([*others, j])
        effects = solution.effects[solution.kept >= len(submodels.get_columns(others))]
        if len(effects):
            df[j], sum_sq[j] = len(effects), effects @ effects
    return np.arange(len(terms)), df, sum_sq
