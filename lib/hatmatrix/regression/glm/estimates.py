"""The attributes of a fitted GLM."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from hatmatrix.regression.fitted_model import FittedModel
from hatmatrix.regression.glm.families import FAMILIES
from hatmatrix.regression.glm.likelihood import Likelihood
from hatmatrix.regression.glm.profile import compute_profile_limits
from hatmatrix.regression.glm.solver import build_likelihood, solve_glm
from hatmatrix.regression.model_frame import ModelFrame


class GLMEstimates(FittedModel):
    """The maximum likelihood fit of `model_frame` in the named `family`."""

    def __init__(self, formula: str, model_frame: ModelFrame, family: str) -> None:
        self.family, self.distribution = family, FAMILIES[family]
        self.title = self.distribution.title
        solution, self.deviance = solve_glm(self.distribution, model_frame)
        super().__init__(formula, model_frame, solution)
        self._profile_limits: dict[tuple[int, float], tuple[float, float]] = {}

    @cached_property
    def eta(self) -> np.ndarray:
        """The linear predictor, Xb + offset."""
        frame = self.model_frame
        return self.solution.drop_aliased(frame.X) @ self.solution.coef + frame.offset

    @property
    def fitted(self) -> pd.Series:
        """The fitted means: probabilities, or expected counts."""
        return self._index_by_row(self.distribution.compute_cumulant(self.eta)[1], "fitted")

    @property
    def working_weights(self) -> np.ndarray:
        """The diagonal of W in the information matrix X'WX."""
        return self.model_frame.row_weights * self.distribution.compute_cumulant(self.eta)[2]

    @cached_property
    def null_deviance(self) -> float:
        """The deviance of the model with only the intercept and the offset, if any."""
        return solve_glm(self.distribution, self.model_frame, np.arange(int(self.has_intercept)))[1]

    @cached_property
    def _standardised_likelihood(self) -> Likelihood:
        X = self.solution.orthogonalise(self.model_frame.X)
        return replace(build_likelihood(self.distribution, self.model_frame, X), offset=self.eta)

    def get_profile_limits(self, index: int, level: float) -> tuple[float, float]:
        """Return the profile-likelihood interval of the non-aliased coefficient at `index`."""
        if (index, level) not in self._profile_limits:
            limits = compute_profile_limits(
                self._standardised_likelihood, self.solution, index, level
            )
            self._profile_limits[index, level] = limits
        return self._profile_limits[index, level]
