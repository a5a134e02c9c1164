"""The summary of a fit, as text for a terminal and as HTML for Jupyter."""

from dataclasses import dataclass
from html import escape

import pandas as pd

from hatmatrix.regression.distributions import f_tail
from hatmatrix.regression.estimates import Estimates
from hatmatrix.regression.fitted_model import FittedModel
from hatmatrix.regression.reporting.table import Table, format_estimate, format_p_value
from hatmatrix.regression.reporting.tables import compute_f_statistic, tidy


@dataclass(frozen=True, repr=False)
class Summary:
    """A title, a table of formatted cells and notes, for `print` or notebook display."""

    title: str
    table: Table
    notes: list[str]

    def __repr__(self) -> str:
        return "\n".join([self.title, "", self.table.to_string(), "", *self.notes])

    def to_latex(self) -> str:
        """Return the coefficient table and the notes as LaTeX."""
        return self.table.copy().set_note("\n".join(self.notes)).to_latex()

    def _repr_html_(self) -> str:
        notes = "<br>".join(map(escape, self.notes))
        table = self.table.to_html(border=0)
        return f"<div><p><strong>{escape(self.title)}</strong></p>{table}<p>{notes}</p></div>"


def _describe_rows(fit: FittedModel) -> str:
    rows = f"Rows used: {fit.nobs}"
    if fit.n_dropped:
        rows += f" ({fit.n_dropped} dropped for missing values)"
    if unweighted := len(fit.index) - fit.nobs:
        rows += f" ({unweighted} more with weight zero)"
    return rows


def _build_notes(fit: Estimates) -> list[str]:
    notes = [
        f"Residual standard error: {format_estimate(fit.sigma)} on "
        f"{fit.df_residual} degrees of freedom",
    ]
    if fit.df_model:
        f = compute_f_statistic(fit)
        p = f_tail(f, fit.df_model, fit.df_residual)
        kind = "R-squared" if fit.has_intercept else "R-squared (uncentred: no intercept)"
        notes += [
            f"{kind}: {fit.r_squared:.4f}, adjusted: {fit.adj_r_squared:.4f}",
            f"F statistic: {format_estimate(f)} on {fit.df_model} and {fit.df_residual} "
            f"degrees of freedom, p-value: {format_p_value(p)}",
        ]
    if fit.rss <= fit.rounding_sum_sq:
        notes.append("The fit is essentially perfect, so the tests reflect only rounding error.")
    return notes


def summary(fit: Estimates) -> Summary:
    """Summarise the coefficients, their 95% intervals, the rows used and the goodness of fit.

    :returns: A `Summary`, to print or to display in a notebook.
    """
    return build_summary(fit, tidy(fit), "t", _build_notes(fit))


def build_summary(fit: FittedModel, terms: Table, statistic_name: str, notes: list[str]) -> Summary:
    """Format `terms`, a table from `tidy`, with the rows used, `notes` and the fit's caveats."""
    numbers = pd.DataFrame(terms).set_index("term").rename_axis(None)
    table = Table(numbers.map(format_estimate).assign(p_value=numbers.p_value.map(format_p_value)))
    table.columns = ["Estimate", "Std. error", statistic_name, "p-value", "2.5%", "97.5%"]
    title = f"{fit.title}: {fit.formula}"
    if fit.model_frame.weights is not None:
        title += f", weighted by {fit.model_frame.weights_expression or 'the weights given'}"
    aliased = f"Aliased, so not estimated: {', '.join(fit.aliased)}" if fit.aliased else ""
    return Summary(
        title, table, list(filter(None, [_describe_rows(fit), *notes, aliased, fit.note]))
    )
