"""Standardised and studentised residuals, and Cook's distance."""

import numpy as np

from hatmatrix.regression.estimates import Estimates


@np.errstate(divide="ignore", invalid="ignore")
def standardise_residuals(fit: Estimates) -> np.ndarray:
    """r = e / (s √(1 - h)), which is undefined where the leverage is one."""
    h = fit.leverage
    return np.where(h < 1, fit.weighted_resid / (fit.sigma * np.sqrt(1 - h)), np.nan)


@np.errstate(divide="ignore", invalid="ignore")
def studentise_residuals(r: np.ndarray, df: int) -> np.ndarray:
    """Convert standardised residuals r to externally studentised ones, on `df` residual df."""
    return r * np.sqrt(((df - 1) or np.nan) / (df - r**2))


@np.errstate(divide="ignore", invalid="ignore")
def compute_cooks_distance(r: np.ndarray, h: np.ndarray, coefficients: int) -> np.ndarray:
    """D = r² h / ((p + 1)(1 - h)): the scaled change in fitted values when a row is deleted."""
    return r**2 * h / (coefficients * (1 - h))
