"""The attributes that least squares, robust and generalised linear fits share."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from hatmatrix.regression.errors import ModelError, format_suggestion
from hatmatrix.regression.model_frame import ModelFrame
from hatmatrix.regression.numerics.solver import Solution
from hatmatrix.regression.reporting.table import TermSeries
from hatmatrix.regression.spellings import build_attribute_error

# A leverage this close to one is one: the row alone determines a coefficient.
_UNIT_LEVERAGE_THRESHOLD = 1 - 1e-10


class FittedModel:
    """A model frame with its solution. Each Series or DataFrame returned is a copy."""

    title = "Linear model"
    note = ""  # A caveat that is displayed with the fit and its tables.

    def __init__(self, formula: str, model_frame: ModelFrame, solution: Solution) -> None:
        self.formula = formula
        self.model_frame = model_frame
        self.solution = solution
        self.response = model_frame.design.formula.response
        self.has_intercept = model_frame.design.formula.intercept
        self.nobs = model_frame.nobs
        self.n_dropped = model_frame.dropped_count
        self.rank = len(solution.kept)
        self.df_model = self.rank - self.has_intercept
        self.df_residual = self.nobs - self.rank

    def __repr__(self) -> str:
        estimates = self.coef.rename_axis(None).to_string(float_format="{:.6g}".format)
        return f"{self.title}: {self.formula}\n{estimates}\n{self.note}".rstrip()

    if not TYPE_CHECKING:  # A type checker would otherwise accept any attribute name.

        def __getattr__(self, name: str) -> object:
            raise build_attribute_error(type(self), name)

    @property
    def terms(self) -> list[str]:
        """The labels of the formula's terms, without the intercept. A factor is one term."""
        return self.model_frame.design.term_labels

    @property
    def dispersion(self) -> float:
        """The factor that scales (X'WX)⁻¹ to the covariance of the estimates."""
        return 1.0

    @property
    def working_weights(self) -> np.ndarray:
        """The diagonal of W in (X'WX)⁻¹."""
        return self.model_frame.row_weights

    @cached_property
    def sqrt_weights(self) -> np.ndarray:
        """√w for each row, which is 1 throughout if there are no weights."""
        weights = self.model_frame.weights
        return (
            np.broadcast_to(1.0, len(self.model_frame.y)) if weights is None else np.sqrt(weights)
        )

    @property
    def aliased(self) -> list[str]:
        """The terms that cannot be estimated, being combinations of earlier ones."""
        if self.rank == len(self.model_frame.design.names):
            return []
        kept = set(self.solution.kept.tolist())
        return [name for j, name in enumerate(self.model_frame.design.names) if j not in kept]

    @property
    def coef(self) -> pd.Series:
        """The estimates, by term."""
        return self._index_by_term(self.solution.coef, "estimate")

    @property
    def std_error(self) -> pd.Series:
        """The standard errors, by term."""
        return self._index_by_term(
            np.sqrt(self.dispersion * self.solution.unscaled_variances), "std_error"
        )

    @property
    def vcov(self) -> pd.DataFrame:
        """The estimated covariance matrix of the estimates, s² (X'WX)⁻¹."""
        names, kept = self.model_frame.design.names, self.solution.kept
        matrix = np.full((len(names), len(names)), np.nan)
        matrix[np.ix_(kept, kept)] = self.dispersion * self.solution.xtx_inverse
        return pd.DataFrame(matrix, index=names, columns=names)

    @property
    def data(self) -> pd.DataFrame:
        """The rows of the data that were used."""
        return self.model_frame.data.iloc[self.model_frame.rows].copy(deep=False)

    @property
    def X(self) -> pd.DataFrame:
        """The design matrix."""
        return pd.DataFrame(
            self.model_frame.X, self.index, self.model_frame.design.names, copy=True
        )

    @property
    def y(self) -> pd.Series:
        """The response, after any transformation in the formula."""
        return self._index_by_row(self.model_frame.y, self.response)

    @property
    def weights(self) -> pd.Series | None:
        """The weights, if there are any."""
        return (
            None
            if self.model_frame.weights is None
            else self._index_by_row(self.model_frame.weights, "weights")
        )

    @property
    def fitted(self) -> pd.Series:
        """The fitted values, ŷ."""
        return self._index_by_row(self.model_frame.y - self.solution.resid, "fitted")

    @property
    def resid(self) -> pd.Series:
        """The residuals, y - ŷ."""
        return self._index_by_row(self.solution.resid, "resid")

    @property
    def hat(self) -> pd.Series:
        """The leverages: the diagonal of the hat matrix."""
        return self._index_by_row(self.leverage, "hat")

    @cached_property
    def leverage(self) -> np.ndarray:
        """`hat` as an array, computed without forming the hat matrix."""
        h = self.solution.compute_quadratic_form(self.model_frame.X)
        h *= self.working_weights
        h[h > _UNIT_LEVERAGE_THRESHOLD] = 1
        return h

    @cached_property
    def index(self) -> pd.Index:
        """The labels of the rows that were used."""
        return self.model_frame.data.index[self.model_frame.rows]

    def expand_aliased(self, values: np.ndarray) -> np.ndarray:
        """Insert NaN for each aliased coefficient along the last axis of `values`."""
        result = np.full((*values.shape[:-1], len(self.model_frame.design.names)), np.nan)
        result[..., self.solution.kept] = values
        return result

    def get_term_index(self, term: str) -> int:
        """Return the index of `term` among the non-aliased coefficients."""
        names = self.model_frame.design.names
        if term not in names:
            raise ModelError(
                f"The model has no coefficient {term!r}. {format_suggestion(term, names)}"
            )
        if term in self.aliased:
            raise ModelError(f"{term} is aliased, so it has no estimate. Drop a redundant term.")
        return int(np.searchsorted(self.solution.kept, names.index(term)))

    def _index_by_term(self, values: np.ndarray, name: str) -> pd.Series:
        terms = pd.Index(self.model_frame.design.names, name="term")
        return TermSeries(self.expand_aliased(values), terms, name=name)

    def _index_by_row(self, values: np.ndarray, name: str) -> pd.Series:
        return pd.Series(values, self.index, name=name, copy=True)
