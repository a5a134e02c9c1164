"""The Box-Cox profile log-likelihood, for choosing a power of the response."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from hatmatrix.regression.errors import ModelError, warn
from hatmatrix.regression.estimates import Estimates
from hatmatrix.regression.numerics.threads import limit_blas_threads
from hatmatrix.regression.reporting.table import Table, build_table


@limit_blas_threads()
def profile_box_cox(fit: Estimates, powers: ArrayLike | None = None) -> Table:
    """Compute the log-likelihood of the model for (y^λ - 1) / λ, as `MASS::boxcox`.

    With y divided by its geometric mean, it is -(n / 2) log RSS(λ) plus a constant. The powers
    within 1.92 of the maximum form a 95% confidence interval.

    :param powers: The values of λ, where 0 means log y; by default -2 to 2 in steps of 0.05.
    :returns: A DataFrame: power, and log_lik relative to its maximum over `powers`.
    """
    frame, used = fit.model_frame, fit.sqrt_weights > 0
    powers = np.arange(-40, 41) / 20 if powers is None else np.array(powers, dtype=float, ndmin=1)
    if powers.ndim > 1 or not powers.size or not np.isfinite(powers).all():
        raise ModelError("powers must be a list of finite numbers, such as [-1, 0, 0.5, 1].")
    if (y := frame.y[used]).min() <= 0:
        raise ModelError(
            f"Box-Cox needs a positive response, but the minimum of {fit.response} is "
            f"{y.min():g}. Add a constant to it."
        )
    if frame.design.formula.offsets:
        raise ModelError("An offset is on the untransformed scale. Remove it for Box-Cox.")
    if frame.weights is not None:
        warn("This profile weights the transformed response, which MASS::boxcox does not.")
    y, sqrt_weights = y / np.exp(np.log(y).mean()), fit.sqrt_weights[used]
    Q = fit.solution.orthogonalise(frame.X)[used] * sqrt_weights[:, None]

    def compute_rss(power: float) -> float:
        z = sqrt_weights * special.boxcox(y, power)
        return np.sum((z - Q @ (Q.T @ z)) ** 2)

    log_lik = -fit.nobs / 2 * np.log([compute_rss(power) for power in powers])
    return build_table({"power": powers, "log_lik": log_lik - log_lik.max()})
