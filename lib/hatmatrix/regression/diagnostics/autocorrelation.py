"""The Durbin-Watson test, with its exact p-value."""

import numpy as np
lazy from scipy import fft, integrate, optimize

from hatmatrix.regression.errors import ModelError, require_choice
from hatmatrix.regression.estimates import Estimates
from hatmatrix.regression.numerics.threads import limit_blas_threads
from hatmatrix.regression.reporting.table import Table, build_table


@limit_blas_threads()
def test_autocorrelation(fit: Estimates, *, alternative: str = "greater") -> Table:
    """Test for first-order autocorrelation by d = Σ(eᵢ - eᵢ₋₁)² / Σeᵢ², as `lmtest::dwtest`.

    The rows must be in time order. A weighted fit uses its weighted residuals.

    :param alternative: The sign of the autocorrelation: "greater", "less" or "two.sided".
    :returns: A one-row DataFrame: statistic, p_value. The p-value is exact for normal errors.
    """
    require_choice("alternative", alternative, ["greater", "less", "two.sided"])
    if fit.df_residual < 2 or fit.rss <= fit.rounding_sum_sq:
        raise ModelError("The test needs non-zero residuals with at least 2 degrees of freedom.")
    used = fit.sqrt_weights > 0
    e = fit.weighted_resid[used]
    d = np.sum(np.diff(e) ** 2) / (e @ e)
    Q = (fit.solution.orthogonalise(fit.model_frame.X) * fit.sqrt_weights[:, None])[used]
    # The numerator is e'Ae. A has these eigenvalues, and the cosine basis as its eigenvectors.
    eigenvalues = 2 - 2 * np.cos(np.pi * np.arange(len(e)) / len(e))
    Q = fft.dct(Q, axis=0, norm="ortho")
    if d < 2:
        lower = _compute_negative_probability(eigenvalues - d, Q)
        upper = 1 - lower
    else:
        upper = _compute_negative_probability(d - eigenvalues, Q)
        lower = 1 - upper
    p_values = {"greater": lower, "less": upper, "two.sided": 2 * min(lower, upper)}
    return build_table({"statistic": [d], "p_value": [p_values[alternative]]})


def _compute_negative_probability(nu: np.ndarray, Q: np.ndarray) -> float:
    """Compute P(Σ νᵢuᵢ² < 0), where u is standard normal, projected off the columns of Q.

    This inverts the moment generating function along a line through its saddlepoint, where the
    integrand does not oscillate and a small probability keeps its relative accuracy.
    """

    def compute_log_integrand(s: complex) -> complex:
        diagonal = 1 - 2 * s * nu
        projected = np.linalg.eigvals((Q.T / diagonal) @ Q)
        return -(np.log(diagonal).sum() + np.log(projected).sum()) / 2 - np.log(-s)

    if nu.min() >= 0:
        return 0.0
    bounds = (0.999 / (2 * nu.min()), 0)
    centre = optimize.minimize_scalar(lambda s: compute_log_integrand(s).real, bounds=bounds).x
    peak = compute_log_integrand(centre).real
    if np.exp(peak) == 0:
        return 0.0
    width = min(abs(centre), (2 * np.sum((nu / (1 - 2 * centre * nu))[1:-1] ** 2)) ** -0.5)
    area, *_ = integrate.quad(
        lambda u: np.exp(compute_log_integrand(centre + 1j * width * u) - peak).real,
        0,
        np.inf,
        limit=200,
        full_output=True,
    )
    return float(np.clip(np.exp(peak) * width * area / np.pi, 0, 1))
