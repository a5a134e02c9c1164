"""Several models side by side."""

from collections.abc import Sequence
from typing import Any

from hatmatrix.regression.errors import ModelError
from hatmatrix.regression.fitted_model import FittedModel
from hatmatrix.regression.reporting.table import Table, format_estimate
from hatmatrix.regression.spellings import check_arguments

_STATISTICS = {"r_squared": "R-squared", "adj_r_squared": "Adjusted R-squared", "aic": "AIC"}


@check_arguments
def tabulate_models(*fits: Any, names: Sequence[str] | None = None) -> Table:
    """Tabulate models side by side, to display or to export by `to_markdown` and `to_latex`.

    :param fits: Models from `lm`, `select_stepwise`, `fit_robust` or `fit_glm`.
    :param names: A heading for each model; "(1)", "(2)" and so on by default.
    :returns: A DataFrame of text with one column per model: each estimate with its standard
        error in parentheses, then the response, the row count and the goodness of fit.
    """
    if not fits or not all(isinstance(fit, FittedModel) for fit in fits):
        raise ModelError("Pass each fitted model as an argument: tabulate_models(fit_1, fit_2).")
    names = [f"({j + 1})" for j in range(len(fits))] if names is None else list(names)
    if len(set(names)) != len(fits) or len(names) != len(fits):
        raise ModelError(f"names must have {len(fits)} distinct entries, one for each model.")
    terms = list(dict.fromkeys(term for fit in fits for term in fit.coef.index))
    rows = [[_format_coefficient(fit, term) for fit in fits] for term in terms]
    footer = {
        "Response": [fit.response for fit in fits],
        "Rows used": [str(fit.nobs) for fit in fits],
    }
    glances = [fit.glance().iloc[0] for fit in fits]
    for column, label in _STATISTICS.items():
        cells = [format_estimate(row[column]) if column in row else "" for row in glances]
        if any(cells):
            footer[label] = cells
    notes = [f"{name}: {fit.note}" for name, fit in zip(names, fits, strict=True) if fit.note]
    table = Table([*rows, *footer.values()], [*terms, *footer], names)
    return table.set_note("\n".join(["Standard errors are in parentheses.", *notes]))


def _format_coefficient(fit: FittedModel, term: str) -> str:
    if term not in fit.model_frame.design.names:
        return ""
    if term in fit.aliased:
        return "aliased"
    return f"{format_estimate(fit.coef[term])} ({format_estimate(fit.std_error[term])})"
