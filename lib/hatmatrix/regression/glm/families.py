"""The binomial and Poisson families, each with its canonical link."""

import numpy as np
from scipy import special

from hatmatrix.regression.errors import ModelError, format_list
from hatmatrix.regression.formula.values import Factor, Value, require_numbers


class Binomial:
    """The logit link. y is 0 or 1, or a proportion whose weight is its number of trials."""

    name, title = "binomial", "Logistic regression"
    upper_bound = 1.0

    def read_response(self, label: str, value: Value) -> tuple[np.ndarray, list[str] | None]:
        """Convert the response to numbers. As in R, a factor's second level is the success."""
        if isinstance(value, Factor):
            levels = value.get_used_levels()
            if len(levels) != 2:
                raise ModelError(
                    f"The response {label} must have two levels, but has {format_list(levels)}. "
                    f'Name the success with a test, such as I({label} == "{levels[-1]}").'
                )
            return value.recode_levels(levels).codes.astype(float), levels
        y = require_numbers(f"The response {label}", value).copy()
        if y.min() < 0 or y.max() > 1:
            raise ModelError(
                f"A binomial response must be from 0 to 1, but {label} runs from {y.min():g} to "
                f'{y.max():g}. For counts, use family="poisson", or proportions with weights=.'
            )
        return y, None

    def guess_mean(self, y: np.ndarray, w: np.ndarray) -> np.ndarray:
        return (w * y + 0.5) / (w + 1)

    def apply_link(self, mu: np.ndarray) -> np.ndarray:
        return special.logit(mu)

    def compute_mean(self, eta: np.ndarray) -> np.ndarray:
        return 1 / (1 + np.exp(-eta))

    def compute_cumulant(self, eta: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return b(η) = log(1 + exp η) and its derivatives: the mean μ and variance μ(1 - μ)."""
        smaller_odds = np.exp(-np.abs(eta))
        larger_probability = 1 / (1 + smaller_odds)
        positive_part = np.maximum(eta, 0)
        mu = np.exp(eta - positive_part) * larger_probability
        cumulant = positive_part - np.log(larger_probability)
        return cumulant, mu, smaller_odds * larger_probability**2

    def compute_saturated_kernel(self, y: np.ndarray) -> np.ndarray:
        """Return yη - b(η) where μ = y."""
        if not (y * (1 - y)).any():
            return np.zeros_like(y)
        return special.xlogy(y, y) + special.xlogy(1 - y, 1 - y)

    def compute_log_likelihood(self, y: np.ndarray, eta: np.ndarray, w: np.ndarray) -> float:
        trials, successes = np.rint(w), np.rint(w * y)
        kernel = successes @ eta - trials @ self.compute_cumulant(eta)[0]
        mixed = (successes > 0) & (successes < trials)
        n, k = trials[mixed], successes[mixed]
        return float(kernel - np.sum(np.log(n + 1) + special.betaln(k + 1, n - k + 1)))


class Poisson:
    """The log link, for counts."""

    name, title = "poisson", "Poisson regression"
    upper_bound = np.inf

    def read_response(self, label: str, value: Value) -> tuple[np.ndarray, list[str] | None]:
        y = require_numbers(f"The response {label}", value).copy()
        if y.min() < 0 or np.abs(y - np.rint(y)).max() > 1e-7:
            raise ModelError(
                f"A Poisson response must be whole numbers, zero or more, and {label} is not. "
                "For a rate, model the count with offset(log(exposure))."
            )
        return y, None

    def guess_mean(self, y: np.ndarray, w: np.ndarray) -> np.ndarray:
        return y + 0.1

    def apply_link(self, mu: np.ndarray) -> np.ndarray:
        return np.log(mu)

    def compute_mean(self, eta: np.ndarray) -> np.ndarray:
        return np.exp(eta)

    def compute_cumulant(self, eta: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return b(η) = exp η and its derivatives, the mean and the variance, which equal it."""
        mu = np.exp(eta)
        return mu, mu, mu

    def compute_saturated_kernel(self, y: np.ndarray) -> np.ndarray:
        """Return yη - b(η) where μ = y."""
        return special.xlogy(y, y) - y

    def compute_log_likelihood(self, y: np.ndarray, eta: np.ndarray, w: np.ndarray) -> float:
        return float(w @ (y * eta - np.exp(eta) - special.gammaln(y + 1)))


type Family = Binomial | Poisson
FAMILIES: dict[str, Family] = {"binomial": Binomial(), "poisson": Poisson()}
