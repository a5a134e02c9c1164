"""The estimates and sums of squares of a least squares fit."""

from functools import cached_property

import numpy as np

from hatmatrix.regression.errors import ModelError
from hatmatrix.regression.fitted_model import FittedModel
from hatmatrix.regression.model_frame import ModelFrame


class Estimates(FittedModel):
    """The attributes of a least squares `Fit`."""

    @cached_property
    def weighted_resid(self) -> np.ndarray:
        """√w e: the residuals scaled to a common variance."""
        resid = self.solution.resid
        return resid if self.model_frame.weights is None else self.sqrt_weights * resid

    @cached_property
    def rss(self) -> float:
        """The residual sum of squares, Σwe²."""
        return float(np.sum(self.weighted_resid**2))

    @property
    def mss(self) -> float:
        """The model sum of squares: about the mean, or about zero if there is no intercept."""
        return self.solution.sum_squared_effects(self.has_intercept)

    @property
    def tss(self) -> float:
        """The total sum of squares, MSS + RSS."""
        return self.mss + self.rss

    @property
    def rounding_sum_sq(self) -> float:
        """The largest sum of squares attributable to rounding errors in y."""
        return 1e-28 * (self.solution.sum_squared_effects(False) + self.rss)

    @property
    def sigma(self) -> float:
        """The residual standard error, √(RSS / (n - p - 1))."""
        return (self.rss / self.df_residual) ** 0.5 if self.df_residual else np.nan

    @property
    def dispersion(self) -> float:
        """The estimated error variance, s²."""
        return self.sigma**2

    @property
    def r_squared(self) -> float:
        """R² = MSS / TSS. With no intercept it is uncentred, as in R."""
        return self.mss / self.tss if self.tss > self.rounding_sum_sq else np.nan

    @property
    def adj_r_squared(self) -> float:
        """R² with each sum of squares divided by its degrees of freedom."""
        if not self.df_residual:
            return np.nan
        return 1 - (1 - self.r_squared) * (self.nobs - self.has_intercept) / self.df_residual


def require_fit(*fits: object) -> None:
    """Raise ModelError unless every argument is a fit from `lm`."""
    for fit in fits:
        if not isinstance(fit, Estimates):
            raise ModelError(f"This needs a model from hm.lm, not a {type(fit).__name__}.")


def compute_log_likelihood(frame: ModelFrame, rss: float) -> float:
    """Compute the normal log-likelihood at its maximum, where σ² = RSS / n."""
    n, w = frame.nobs, frame.weights
    log_weights = 0.0 if w is None else np.log(w[w > 0]).sum()
    return (log_weights - n * (np.log(2 * np.pi * rss / n) + 1)) / 2
