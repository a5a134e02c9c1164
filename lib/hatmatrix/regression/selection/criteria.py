"""The criteria and the checks that the subset and stepwise searches share."""

import numpy as np

from hatmatrix.regression.errors import ModelError
from hatmatrix.regression.estimates import Estimates, compute_log_likelihood


@np.errstate(divide="ignore", invalid="ignore")
def compute_criteria(full: Estimates, rss: float, rank: int) -> dict[str, float]:
    """Compute the criteria of a submodel of `full` that has this `rss` and `rank`.

    Mallows's Cp uses the error variance of `full`. AIC and BIC are those of `glance`.
    """
    n, deviance = full.nobs, -2 * compute_log_likelihood(full.model_frame, rss)
    return {
        "rss": rss,
        "adj_r_squared": 1 - (rss / (n - rank)) / (full.tss / (n - full.has_intercept)),
        "cp": rss / full.sigma**2 - n + 2 * rank,
        "aic": deviance + 2 * (rank + 1),
        "bic": deviance + np.log(n) * (rank + 1),
    }


def require_searchable(full: Estimates) -> None:
    """Raise ModelError unless the submodels of `full` can be scored on its own columns."""
    if not full.terms:
        raise ModelError(
            f"{full.formula} has no terms to select. List the candidates, or use y ~ ."
        )
    if not full.df_residual or full.rss <= full.rounding_sum_sq:
        raise ModelError("The full model fits exactly, so no criterion is finite. Use fit_lasso.")
    if not full.has_intercept and len(full.model_frame.design.levels) > 1:
        raise ModelError(
            "Selection among several factors needs the intercept. Remove the 0 or - 1."
        )
