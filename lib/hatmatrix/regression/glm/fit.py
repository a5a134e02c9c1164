"""`fit_glm`, and the `GLMFit` that it returns."""

import math
from typing import Any

import numpy as np

from hatmatrix.datasets import get_units
from hatmatrix.regression.errors import require_choice, warn
from hatmatrix.regression.formula.update import apply_update
from hatmatrix.regression.glm import tables
from hatmatrix.regression.glm.estimates import GLMEstimates
from hatmatrix.regression.glm.families import FAMILIES
from hatmatrix.regression.linear_model import warn_if_aliased
from hatmatrix.regression.model_frame import build_model_frame
from hatmatrix.regression.numerics.threads import limit_blas_threads
from hatmatrix.regression.reporting.interpretation import describe_estimate
from hatmatrix.regression.reporting.phrases import Response
from hatmatrix.regression.reporting.summary import Summary, build_summary
from hatmatrix.regression.reporting.table import format_estimate
from hatmatrix.regression.reporting.tables import get_conf_int
from hatmatrix.regression.spellings import check_arguments, check_method_arguments


@check_method_arguments
class GLMFit(GLMEstimates):
    """A logistic or Poisson regression, as returned by `fit_glm`.

    By term: `coef`, `std_error`, `vcov`. By row: `y`, `fitted`, `resid`, `hat`, `X`, `data`.
    Others: `family`, `deviance`, `null_deviance`, `nobs`, `df_residual`.
    """

    tidy = tables.tidy
    glance = tables.glance
    augment = tables.augment
    predict = tables.predict
    anova = tables.anova
    get_conf_int = get_conf_int

    def _describe_outcome(self) -> str:
        levels = self.model_frame.response_levels
        return f"{self.response} = {levels[1] if levels else 1}"

    def interpret(
        self, term: str, level: float = 0.95, *, units: dict[str, str] | None = None
    ) -> str:
        """Describe a coefficient in sentences, as an effect on the odds or the expected count.

        :param term: A coefficient's name, as in `tidy`.
        :param level: The confidence level, between 0 and 1.
        :param units: Units by column, such as {"age": "years"}.
        :returns: The sentences, as one string.
        """
        response = Response(f"log({self.response})", f"expected {self.response}", "", math.e)
        if self.family == "binomial":
            odds = f"odds of {self._describe_outcome()}"
            response = Response(f"log {odds}", odds, "", math.e, verb="are")
        limits = self.get_profile_limits(self.get_term_index(term), level)
        return describe_estimate(
            self, term, limits, level, response, get_units(self.data) | (units or {})
        )

    def summary(self) -> Summary:
        """Return the coefficients and the deviances, to print or to display in a notebook."""
        scale = (
            f"log odds of {self._describe_outcome()}" if self.family == "binomial" else "log mean"
        )
        notes = [
            f"Estimates are on the scale of the {scale}, with profile-likelihood intervals",
            f"Deviance: {format_estimate(self.deviance)} on {self.df_residual} degrees of freedom",
            f"Null deviance: {format_estimate(self.null_deviance)} on "
            f"{self.nobs - self.has_intercept} degrees of freedom",
            f"AIC: {format_estimate(self.glance().aic.item())}",
        ]
        return build_summary(self, self.tidy(), "z", notes)

    def update_formula(self, change: str) -> GLMFit:
        """Fit an edited formula to the same data, family, weights and subset.

        :param change: A formula in which `.` stands for the current side, such as ". ~ . - age".
        :returns: A new `GLMFit`.
        """
        frame = self.model_frame
        formula = apply_update(frame.design.formula, change, list(map(str, frame.data.columns)))
        return fit_glm(
            formula,
            frame.data,
            family=self.family,
            weights=frame.weights_source,
            subset=frame.subset,
        )


@check_arguments
@limit_blas_threads()
def fit_glm(
    formula: str, data: Any, *, family: str = "binomial", weights: Any = None, subset: Any = None
) -> GLMFit:
    """Fit a logistic or Poisson regression by maximum likelihood, as R's `glm` does.

    :param formula: An R formula, as for `lm`. A binomial response is 0 and 1, Boolean, a factor
        whose second level is the success, or a proportion.
    :param data: A pandas or polars frame, or a dict of columns.
    :param family: "binomial", with the logit link, or "poisson", with the log link.
    :param weights: Prior weights; for a proportion, the number of trials.
    :param subset: The rows to fit, as for `lm`.
    :returns: A `GLMFit`.
    :raises SeparationError: If an estimate is infinite.
    :raises ConvergenceError: If the iteration does not converge.
    """
    require_choice("family", family, FAMILIES)
    frame = build_model_frame(formula, data, weights, subset, FAMILIES[family].read_response)
    successes = frame.row_weights * frame.y
    if family == "binomial" and np.abs(successes - np.rint(successes)).max() > 1e-3:
        warn("The numbers of successes are not whole. Pass the numbers of trials as weights=.")
    fit = GLMFit(formula, frame, family)
    warn_if_aliased(fit)
    return fit
