"""Simulation of sampling distributions, by vectorised refits.

Except for `bootstrap`, each function treats the fitted model as the true one: it keeps the design
matrix, draws normal errors with the fit's sigma, and refits.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from hatmatrix.regression.distributions import t_critical
from hatmatrix.regression.errors import ModelError, warn
from hatmatrix.regression.estimates import Estimates, require_fit
from hatmatrix.regression.numerics.threads import limit_blas_threads
from hatmatrix.regression.spellings import check_arguments

__all__ = ["bootstrap", "coverage", "null_distribution", "sampling_distribution"]

MAX_DRAWS = 10**7
_BATCH_CELLS = 2**16
_SINGULARITY_TOLERANCE = 1e-10

Seed = int | np.random.Generator | None


@check_arguments
def sampling_distribution(fit: Estimates, draws: int = 1000, *, seed: Seed = None) -> pd.DataFrame:
    """Simulate the sampling distribution of the coefficients.

    :param fit: A model from `lm`.
    :param draws: The number of simulated samples.
    :param seed: An integer or a NumPy Generator, for reproducible draws.
    :returns: A DataFrame with one row per draw and one column per coefficient.
    """
    require_fit(fit)
    errors, _ = _simulate_refits(fit, draws, seed)
    return _index_by_term(fit, fit.solution.coef + errors)


@check_arguments
def coverage(
    fit: Estimates, term: str, draws: int = 1000, *, level: float = 0.95, seed: Seed = None
) -> pd.DataFrame:
    """Simulate confidence intervals for one coefficient.

    :param fit: A model from `lm`.
    :param term: A coefficient's name, as in `tidy`.
    :param draws: The number of simulated samples.
    :param level: The confidence level, between 0 and 1.
    :param seed: An integer or a NumPy Generator, for reproducible draws.
    :returns: A DataFrame with one row per draw: estimate, conf_low, conf_high, covers.
    """
    require_fit(fit)
    t = t_critical(fit.df_residual, level)
    error, std_error = _simulate_term(fit, term, draws, seed)
    estimate = fit.coef[term] + error
    return pd.DataFrame(
        {
            "estimate": estimate,
            "conf_low": estimate - t * std_error,
            "conf_high": estimate + t * std_error,
            "covers": np.abs(error) <= t * std_error,
        }
    )


@check_arguments
def null_distribution(
    fit: Estimates, term: str, draws: int = 1000, *, seed: Seed = None
) -> pd.DataFrame:
    """Simulate the t statistic of a coefficient whose true value is zero.

    :param fit: A model from `lm`.
    :param term: A coefficient's name, as in `tidy`.
    :param draws: The number of simulated samples.
    :param seed: An integer or a NumPy Generator, for reproducible draws.
    :returns: A DataFrame with one row per draw: estimate, std_error, statistic.
    """
    require_fit(fit)
    estimate, std_error = _simulate_term(fit, term, draws, seed)
    return pd.DataFrame(
        {"estimate": estimate, "std_error": std_error, "statistic": estimate / std_error}
    )


@check_arguments
@limit_blas_threads()
def bootstrap(fit: Estimates, draws: int = 1000, *, seed: Seed = None) -> pd.DataFrame:
    """Refit the model to rows resampled with replacement.

    :param fit: A model from `lm`.
    :param draws: The number of resamples.
    :param seed: An integer or a NumPy Generator, for reproducible draws.
    :returns: A DataFrame with one row per resample and one column per coefficient. A rank-deficient
        resample is NaN.
    """
    require_fit(fit)
    rng = np.random.default_rng(seed)
    Q, resid = _compute_q(fit), fit.weighted_resid[fit.sqrt_weights > 0]
    shifts = []
    for size in _split_batches(draws, Q.size):
        rows = rng.integers(fit.nobs, size=(size, fit.nobs))
        # The normal equations are safe here, because Q's columns are orthonormal.
        resampled = Q.take(rows, axis=0)
        gram, right = resampled.mT @ resampled, resampled.mT @ resid.take(rows)[..., None]
        singular = np.linalg.eigvalsh(gram)[:, 0] < _SINGULARITY_TOLERANCE
        gram[singular], right[singular] = np.eye(fit.rank), np.nan
        shifts.append(np.linalg.solve(gram, right)[..., 0])
    estimates = fit.solution.coef + np.vstack(shifts) @ fit.solution.R_inverse.T
    if failed := np.isnan(estimates[:, 0]).sum():
        warn(f"{failed} of {draws} resamples had aliased columns, and are NaN. Merge rare levels.")
    return _index_by_term(fit, estimates)


def _compute_q(fit: Estimates) -> np.ndarray:
    """Compute Q of the QR factorisation, for the rows of positive weight."""
    if not fit.df_residual:
        raise ModelError(
            "The model fits its rows exactly, so has no errors to draw. Use more rows."
        )
    Q = fit.solution.orthogonalise(fit.model_frame.X) * fit.sqrt_weights[:, None]
    return np.ascontiguousarray(Q[fit.sqrt_weights > 0])


def _split_batches(draws: int, cells_per_draw: int) -> Iterator[int]:
    if not (isinstance(draws, int | np.integer) and 1 <= draws <= MAX_DRAWS):
        raise ModelError(f"draws must be a whole number from 1 to {MAX_DRAWS:,}, not {draws!r}.")
    size = max(_BATCH_CELLS // cells_per_draw, 4)
    return (min(size, draws - start) for start in range(0, draws, size))


@limit_blas_threads()
def _simulate_refits(fit: Estimates, draws: int, seed: Seed) -> tuple[np.ndarray, np.ndarray]:
    """b - β and s for each draw. With y = Xβ + ε, b - β = R⁻¹Q'ε and RSS = |ε|² - |Q'ε|²."""
    rng, Q = np.random.default_rng(seed), _compute_q(fit)
    projections, squared_norms = [], []
    for size in _split_batches(draws, fit.nobs):
        errors = rng.standard_normal((size, fit.nobs))
        projections.append(errors @ Q)
        squared_norms.append(np.vecdot(errors, errors))
    effects = np.vstack(projections)
    rss = np.concatenate(squared_norms) - np.vecdot(effects, effects)
    sigma = fit.sigma * np.sqrt(np.maximum(rss, 0) / fit.df_residual)
    return fit.sigma * effects @ fit.solution.R_inverse.T, sigma


def _simulate_term(
    fit: Estimates, term: str, draws: int, seed: Seed
) -> tuple[np.ndarray, np.ndarray]:
    """b - β and the standard error of one term, for each draw."""
    j = fit.get_term_index(term)
    errors, sigma = _simulate_refits(fit, draws, seed)
    return errors[:, j], sigma * np.sqrt(fit.solution.xtx_inverse[j, j])


def _index_by_term(fit: Estimates, estimates: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(fit.expand_aliased(estimates), columns=fit.model_frame.design.names)
