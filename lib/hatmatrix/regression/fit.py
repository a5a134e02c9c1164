"""The `Fit` class, which binds each statistic's function as a method."""

from hatmatrix.regression.diagnostics import (
    autocorrelation,
    collinearity,
    heteroscedasticity,
    influence,
    lack_of_fit,
)
from hatmatrix.regression.estimates import Estimates
from hatmatrix.regression.formula.update import apply_update
from hatmatrix.regression.inference import anova, contrasts, hypothesis, prediction
from hatmatrix.regression.remedies import box_cox
from hatmatrix.regression.reporting import interpretation, summary, tables
from hatmatrix.regression.spellings import check_method_arguments
lazy from hatmatrix.regression.linear_model import lm


@check_method_arguments
class Fit(Estimates):
    """A least squares fit, as returned by `lm`.

    By term: `coef`, `std_error`, `vcov`. By row: `y`, `fitted`, `resid`, `hat`, `X`, `data`.
    Numbers: `sigma`, `rss`, `mss`, `tss`, `r_squared`, `adj_r_squared`, `nobs`, `df_residual`.
    """

    tidy = tables.tidy
    glance = tables.glance
    augment = tables.augment
    get_conf_int = tables.get_conf_int
    summary = summary.summary
    interpret = interpretation.interpret
    predict = prediction.predict
    anova = anova.anova
    test_hypothesis = hypothesis.test_hypothesis
    compare_levels = contrasts.compare_levels
    vif = collinearity.vif
    breusch_pagan = heteroscedasticity.breusch_pagan
    test_autocorrelation = autocorrelation.test_autocorrelation
    test_lack_of_fit = lack_of_fit.test_lack_of_fit
    compute_influence = influence.compute_influence
    profile_box_cox = box_cox.profile_box_cox

    def update_formula(self, change: str) -> Fit:
        """Fit an edited formula to the same data, weights and subset, as R's `update` does.

        :param change: A formula in which `.` stands for the current side, such as ". ~ . - hp".
        :returns: A new `Fit`.
        """
        frame = self.model_frame
        formula = apply_update(frame.design.formula, change, list(map(str, frame.data.columns)))
        return lm(formula, frame.data, weights=frame.weights_source, subset=frame.subset)
