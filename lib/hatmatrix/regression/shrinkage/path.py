"""`fit_ridge` and `fit_lasso`, and the path of estimates that they return."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from hatmatrix.regression.errors import ModelError, require_choice
from hatmatrix.regression.model_frame import ModelFrame, build_model_frame
from hatmatrix.regression.new_rows import read_new_rows
from hatmatrix.regression.numerics.threads import limit_blas_threads
from hatmatrix.regression.reporting.table import Table, TermSeries, build_table
from hatmatrix.regression.selection.folds import Seed, assign_folds
from hatmatrix.regression.shrinkage.moments import Moments
from hatmatrix.regression.shrinkage.solvers import decompose_correlations, solve_lasso, solve_ridge
from hatmatrix.regression.shrinkage.validation import cross_validate_path
from hatmatrix.regression.spellings import (
    build_attribute_error,
    check_arguments,
    check_method_arguments,
)

_PENALTY_COUNT = 100


@check_method_arguments
class PenaltyPath:
    """Ridge or lasso estimates at each of `penalties`, on the predictors' original scale."""

    @limit_blas_threads()
    def __init__(
        self, method: str, formula: str, frame: ModelFrame, penalties: ArrayLike | None
    ) -> None:
        if not (frame.design.formula.intercept and frame.design.formula.terms and frame.nobs > 1):
            raise ModelError(f"The {method} needs an intercept, a predictor and two or more rows.")
        self.method, self.formula, self.model_frame = method, formula, frame
        self.nobs, self.n_dropped = frame.nobs, frame.dropped_count
        self.moments = Moments.from_model_frame(frame)
        self.penalties = (
            self._choose_penalties() if penalties is None else _read_penalties(penalties)
        )
        self._coef = self._solve_path(self.moments, self.penalties)

    def _choose_penalties(self) -> np.ndarray:
        """Span the path, on a log scale, from slopes of about zero to about least squares."""
        if self.method == "ridge":
            return np.geomspace(1e3, 1e-4, _PENALTY_COUNT)
        largest = np.abs(self.moments.covariances).max() or 1.0
        ratio = 1e-4 if self.nobs > len(self.moments.scales) else 1e-2  # glmnet's
        return largest * np.geomspace(1, ratio, _PENALTY_COUNT)

    def _solve_path(self, moments: Moments, penalties: np.ndarray) -> np.ndarray:
        solve = solve_ridge if self.method == "ridge" else solve_lasso
        return moments.unstandardise(solve(moments, penalties))

    def __repr__(self) -> str:
        rows = np.unique(np.linspace(0, len(self.penalties) - 1, 8).round().astype(int))
        title = (
            f"{self.method.capitalize()} path of {len(self.penalties)} penalties: {self.formula}"
        )
        return f"{title}\n{self.glance().iloc[rows].to_string(float_format='{:.4g}'.format)}"

    if not TYPE_CHECKING:  # A type checker would otherwise accept any attribute name.

        def __getattr__(self, name: str) -> object:
            raise build_attribute_error(type(self), name)

    @property
    def coef(self) -> pd.DataFrame:
        """The estimates, with one row per term and one column per penalty."""
        terms = pd.Index(self.model_frame.design.names, name="term")
        return pd.DataFrame(self._coef, terms, pd.Index(self.penalties, name="penalty"), copy=True)

    def get_coef(self, penalty: float) -> pd.Series:
        """Return the estimates at one `penalty`, which need not be on the path, by term."""
        if np.ndim(penalty):
            raise ModelError("penalty must be one number.")
        on_path = np.flatnonzero(self.penalties == penalty)
        coef = (
            self._coef[:, on_path]
            if len(on_path)
            else self._solve_path(self.moments, _read_penalties(penalty))
        )
        return TermSeries(coef[:, 0], self.coef.index, name="estimate")

    def tidy(self) -> Table:
        """Return a DataFrame with one row per penalty and term: penalty, term, estimate."""
        names = self.model_frame.design.names
        columns = {
            "penalty": np.repeat(self.penalties, len(names)),
            "term": names * len(self.penalties),
            "estimate": self._coef.flatten("F"),
        }
        return build_table(columns)

    def glance(self) -> Table:
        """Return a DataFrame with one row per penalty: penalty, df, r_squared.

        df is the number of non-zero slopes for the lasso, and Σd / (d + λ) for ridge, where d is
        an eigenvalue of the predictors' correlation matrix.
        """
        moments = self.moments
        slopes = self._coef[1:] * np.nan_to_num(moments.scales, posinf=0)[:, None]
        explained = np.vecdot(slopes.T, 2 * moments.covariances - slopes.T @ moments.correlations)
        df = np.count_nonzero(slopes, axis=0)
        if self.method == "ridge":
            eigenvalues = decompose_correlations(moments)[0][:, None]
            df = np.sum(eigenvalues / (eigenvalues + self.penalties), axis=0)
        r_squared = explained / (moments.y_variance or np.nan)
        return build_table({"penalty": self.penalties.copy(), "df": df, "r_squared": r_squared})

    def predict(self, new_rows: Any = None, *, penalty: float | None = None) -> Any:
        """Predict the response. A row with a missing predictor gets NaN.

        :param new_rows: A DataFrame or a dict of columns; the fitted rows by default.
        :param penalty: One penalty, such as the result of `select_penalty`.
        :returns: A Series; or, without `penalty`, a DataFrame with one column per penalty.
        """
        X, offset, evaluator = read_new_rows(self.model_frame, new_rows)
        if penalty is not None:
            mean = X @ self.get_coef(penalty).to_numpy() + offset
            return pd.Series(mean, evaluator.data.index, name="fit")
        means = X @ self._coef + np.reshape(offset, (-1, 1))
        return pd.DataFrame(means, evaluator.data.index, self.coef.columns)

    @limit_blas_threads()
    def cross_validate(self, *, folds: Any = 10, seed: Seed = 0) -> Table:
        """Estimate the prediction error at each penalty, standardising within each training set.

        :param folds: The number of random folds, "loo", or a label for each row.
        :param seed: The seed of the random folds.
        :returns: A DataFrame: penalty, mse, std_error.
        """
        codes = assign_folds(self.model_frame, folds, seed)
        return cross_validate_path(
            self.model_frame, self.moments, codes, self.penalties, self._solve_path
        )

    def select_penalty(self, *, rule: str = "min", folds: Any = 10, seed: Seed = 0) -> float:
        """Choose a penalty by cross-validation.

        :param rule: "min" for the least mse, or "1se" for the largest penalty whose mse is within
            one standard error of that.
        :param folds: The number of random folds, "loo", or a label for each row.
        :param seed: The seed of the random folds.
        :returns: The penalty, for `get_coef` and `predict`.
        """
        require_choice("rule", rule, ["min", "1se"])
        table = self.cross_validate(folds=folds, seed=seed)
        best = table.loc[table.mse.idxmin()]
        return float(table.penalty[table.mse <= best.mse + best.std_error * (rule == "1se")].max())


def _read_penalties(penalties: ArrayLike) -> np.ndarray:
    values = np.array(penalties, ndmin=1)
    if (
        values.dtype.kind not in "iuf"
        or values.ndim > 1
        or not values.size
        or not (np.isfinite(values) & (values >= 0)).all()
    ):
        raise ModelError(f"Penalties must be finite numbers, zero or more, not {penalties!r}.")
    return values.astype(float)


@check_arguments
def fit_lasso(
    formula: str,
    data: Any,
    *,
    penalties: ArrayLike | None = None,
    weights: Any = None,
    subset: Any = None,
) -> PenaltyPath:
    """Minimise RSS / (2n) + λΣ|β| on standardised predictors, as glmnet does.

    :param formula: An R formula, as for `lm`. The intercept is not penalised.
    :param data: A pandas or polars frame, or a dict of columns.
    :param penalties: The values of λ; by default 100, down from the least that zeroes every slope.
    :param weights: As for `lm`.
    :param subset: The rows to fit, as for `lm`.
    :returns: A `PenaltyPath`, with estimates on the original scale.
    """
    return PenaltyPath(
        "lasso", formula, build_model_frame(formula, data, weights, subset), penalties
    )


@check_arguments
def fit_ridge(
    formula: str,
    data: Any,
    *,
    penalties: ArrayLike | None = None,
    weights: Any = None,
    subset: Any = None,
) -> PenaltyPath:
    """Minimise RSS / (2n) + (λ / 2)Σβ² on standardised predictors.

    glmnet's ridge penalty is this λ times the response's standard deviation (with divisor n).

    :param formula: An R formula, as for `lm`. The intercept is not penalised.
    :param data: A pandas or polars frame, or a dict of columns.
    :param penalties: The values of λ; by default 100, from 1,000 down to 0.0001.
    :param weights: As for `lm`.
    :param subset: The rows to fit, as for `lm`.
    :returns: A `PenaltyPath`, with estimates on the original scale.
    """
    return PenaltyPath(
        "ridge", formula, build_model_frame(formula, data, weights, subset), penalties
    )
