"""Questions answered by a fitted model, linear or generalised, from hatmatrix or statsmodels."""

import copy
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hatmatrix.checking import hints
from hatmatrix.checking.encoding import Encoded
from hatmatrix.checking.hints import Hint
from hatmatrix.checking.kinds.base import (
    Kind,
    create_form_error,
    read_floats,
    read_grid,
    require_finite,
)
from hatmatrix.checking.labels import normalize_term
from hatmatrix.checking.tolerance import rounded

SIGNATURE_TOLERANCE = 1e-5  # nobody rounds a model, so only floating point separates two fits of it


class TermMapping(dict[str, float]):
    """Numbers by term name, in R's or statsmodels' spelling."""

    def __missing__(self, term: str) -> float:
        return {normalize_term(name): value for name, value in self.items()}[normalize_term(term)]


class Estimates:
    """A student's model, as a `follows` function receives it."""

    def __init__(self, answer: Encoded) -> None:
        coef = read_grid(answer["coef"], "a fitted model")
        self.coef = TermMapping(zip(coef.rows, coef.values.ravel().tolist(), strict=True))
        self.sigma, self.rss, self.r_squared, self.adj_r_squared = read_floats(answer["summary"])
        self.nobs, coefficients = read_floats(answer["signature"])[:2]
        self.df_residual = self.nobs - coefficients
        self._vcov = answer["vcov"]

    @property
    def vcov(self) -> np.ndarray:
        return read_grid(self._vcov, "a fitted model").values

    @cached_property
    def std_error(self) -> TermMapping:
        return TermMapping(zip(self.coef, np.sqrt(np.diag(self.vcov)), strict=True))

    def round_estimates(self, digits: int) -> Estimates:
        """Return a copy with `coef` and `std_error` rounded to `digits` significant digits."""
        model = copy.copy(self)
        model.coef, model.std_error = (
            TermMapping({term: float(rounded(number, digits)) for term, number in column.items()})
            for column in (self.coef, self.std_error)
        )
        return model

    def mean_at(self, columns: Mapping[str, float]) -> tuple[float, float]:
        """The fitted mean and its standard error, given the design's columns by term name.

        The intercept and interactions are filled in.
        """
        values = TermMapping({"(Intercept)": 1.0, **columns})
        x = np.array([math.prod(values[part] for part in term.split(":")) for term in self.coef])
        return x @ list(self.coef.values()), np.sqrt(x @ self.vcov @ x)


@dataclass(frozen=True)
class FittedModel:
    signature: np.ndarray  # rows, coefficients, and sums over the response and the residuals
    estimates: Estimates | None  # a reference leaves them out


@dataclass(frozen=True)
class Model(Kind):
    name = "model"

    def read_answer(self, answer: Encoded) -> FittedModel:
        if answer["type"] != "model":
            raise create_form_error(answer, "a fitted model, as hm.lm or hm.fit_glm returns it")
        signature = require_finite(read_floats(answer["signature"]).reshape(4))
        return FittedModel(signature, Estimates(answer) if "coef" in answer else None)

    def is_match(
        self,
        submitted: FittedModel,
        reference: FittedModel,
        alternatives: Sequence[FittedModel] = (),
    ) -> bool:
        return bool(_compare_signatures(submitted, reference).all())

    def format_value(self, value: FittedModel) -> str:
        rows, coefficients = value.signature[:2]
        return f"a model with {coefficients:g} coefficients, fitted to {rows:g} rows"

    def diagnose_error(self, submitted: FittedModel, reference: FittedModel) -> Hint | None:
        rows, coefficients, response, _ = _compare_signatures(submitted, reference)
        if not rows:
            return hints.WRONG_ROWS
        if not response:
            return hints.WRONG_RESPONSE
        return hints.WRONG_PREDICTORS if coefficients else hints.WRONG_NUMBER_OF_TERMS

    def to_argument(self, value: FittedModel, reference: FittedModel) -> Estimates | None:
        return value.estimates

    def normalize_reference(self, reference: Encoded) -> Encoded:
        return {"type": "model", "signature": self.read_answer(reference).signature.tolist()}


def _compare_signatures(submitted: FittedModel, reference: FittedModel) -> np.ndarray:
    return np.isclose(submitted.signature, reference.signature, rtol=SIGNATURE_TOLERANCE, atol=0)
