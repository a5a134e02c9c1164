"""Linear regression as R does it, for a course in Python.

>>> import hatmatrix as hm
>>> fit = hm.lm("Weight ~ WingLength", hm.load("sparrows"))
>>> round(fit.r_squared, 3)
0.614

Every import is lazy: a name's module is loaded on first use.
"""

from typing import TYPE_CHECKING

lazy import hatmatrix.plots as plots
lazy from hatmatrix.checking import check
lazy from hatmatrix.datasets import DATASETS, describe, load
lazy from hatmatrix.regression.distributions import (
    f_critical,
    f_tail,
    t_critical,
    t_p_value,
    t_tail,
)
lazy from hatmatrix.regression.errors import (
    ConvergenceError,
    ModelError,
    ModelWarning,
    SeparationError,
)
lazy from hatmatrix.regression.fit import Fit
lazy from hatmatrix.regression.glm.fit import GLMFit, fit_glm
lazy from hatmatrix.regression.inference import simulate
lazy from hatmatrix.regression.inference.comparison import compare
lazy from hatmatrix.regression.linear_model import lm
lazy from hatmatrix.regression.remedies.robust import RobustFit, fit_robust
lazy from hatmatrix.regression.reporting.model_table import tabulate_models
lazy from hatmatrix.regression.selection.cross_validation import cross_validate
lazy from hatmatrix.regression.selection.stepwise import SelectedFit, select_stepwise
lazy from hatmatrix.regression.selection.subsets import select_subsets
lazy from hatmatrix.regression.shrinkage.path import PenaltyPath, fit_lasso, fit_ridge
lazy from hatmatrix.regression.spellings import build_module_error
lazy from hatmatrix.regression.textbook import (
    covariance,
    design_matrix,
    hat_matrix,
    mean_interval,
    normal_equations,
    simple_least_squares,
    sums_of_squares,
)

__all__ = [
    "ConvergenceError",
    "DATASETS",
    "Fit",
    "GLMFit",
    "ModelError",
    "ModelWarning",
    "PenaltyPath",
    "RobustFit",
    "SelectedFit",
    "SeparationError",
    "check",
    "compare",
    "covariance",
    "cross_validate",
    "describe",
    "design_matrix",
    "f_critical",
    "f_tail",
    "fit_glm",
    "fit_lasso",
    "fit_ridge",
    "fit_robust",
    "hat_matrix",
    "lm",
    "load",
    "mean_interval",
    "normal_equations",
    "plots",
    "select_stepwise",
    "select_subsets",
    "simple_least_squares",
    "simulate",
    "sums_of_squares",
    "t_critical",
    "t_p_value",
    "t_tail",
    "tabulate_models",
]


def __dir__() -> list[str]:
    return __all__


if not TYPE_CHECKING:  # A type checker would otherwise accept any attribute name.

    def __getattr__(name: str) -> object:
        if name.startswith("_"):
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        raise build_module_error(name, __all__)
