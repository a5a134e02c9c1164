"""Weighted means and cross-products, which are all that ridge and the lasso need of the data."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from hatmatrix.regression.model_frame import ModelFrame

# A column is constant if its variance is this small, relative to its mean square about `origin`.
_CONSTANT_TOLERANCE = 1e-12


def compute_cross_products(
    frame: ModelFrame, origin: np.ndarray, rows: np.ndarray | None = None
) -> np.ndarray:
    """Compute Z'WZ over `rows`, all by default, where Z is [X y] less `origin`."""
    selection = slice(None) if rows is None else rows
    y = (frame.y - frame.offset)[selection]
    Z_transposed = np.empty((len(origin), len(y)))
    X_transposed = frame.X.T if rows is None else frame.X.T.take(rows, axis=1)
    np.subtract(X_transposed, origin[:-1, None], out=Z_transposed[:-1])
    Z_transposed[-1] = y - origin[-1]
    if frame.weights is not None:
        Z_transposed *= np.sqrt(frame.weights[selection])
    return Z_transposed @ Z_transposed.T


@dataclass(frozen=True)
class Moments:
    """The means and scales of [X y] without the intercept, and the standardised cross-products."""

    origin: np.ndarray  # near the means of [X y], so that the cross-products lose no digits
    cross_products: np.ndarray  # about `origin`, with the intercept column
    means: np.ndarray
    scales: np.ndarray  # of the predictors, with divisor n; infinite for a constant one
    correlations: np.ndarray  # X'X / n
    covariances: np.ndarray  # X'y / n
    y_variance: float

    @classmethod
    def from_cross_products(
        cls, total: np.ndarray, origin: np.ndarray, held_out: np.ndarray | float = 0.0
    ) -> Self:
        """Standardise `total`, the cross-products about `origin`, less those of a held-out fold."""
        products = total - held_out
        means = products[0, 1:] / products[0, 0]
        covariance = products[1:, 1:] / products[0, 0] - np.outer(means, means)
        variances = covariance.diagonal()[:-1]
        is_constant = variances <= _CONSTANT_TOLERANCE * total.diagonal()[1:-1] / total[0, 0]
        scales = np.sqrt(np.where(is_constant, np.inf, variances))
        return cls(
            origin=origin,
            cross_products=products,
            means=means + origin[1:],
            scales=scales,
            correlations=covariance[:-1, :-1] / np.outer(scales, scales),
            covariances=covariance[:-1, -1] / scales,
            y_variance=max(covariance[-1, -1], 0),
        )

    @classmethod
    def from_model_frame(cls, frame: ModelFrame) -> Self:
        shares = frame.row_weights / frame.row_weights.sum()
        origin = np.r_[0, (shares @ frame.X)[1:], shares @ (frame.y - frame.offset)]
        return cls.from_cross_products(compute_cross_products(frame, origin), origin)

    def unstandardise(self, slopes: np.ndarray) -> np.ndarray:
        """Convert standardised `slopes`, a column per penalty, to an intercept and raw slopes."""
        slopes = slopes / self.scales[:, None] + 0.0  # Adding zero turns -0.0 into 0.0.
        return np.vstack([self.means[-1] - self.means[:-1] @ slopes, slopes])
