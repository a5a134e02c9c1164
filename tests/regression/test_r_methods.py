"""The methods beyond lm, compared with R's results in reference/r_methods*.json."""

import json

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose
from tests.regression.agreement import REFERENCE

import hatmatrix as hm

CASES = [
    case
    for name in ("r_methods.json", "r_methods_extra.json")
    for case in json.loads((REFERENCE / name).read_text())["cases"]
]
RELATIVE_TOLERANCE, ITERATIVE_TOLERANCE, ABSOLUTE_P_TOLERANCE = 1e-6, 1e-5, 1e-6


def describe_glm(formula, data, **options):
    fit = hm.fit_glm(formula, data, **options)
    return {
        **fit.augment().head(),
        **fit.tidy(),
        **fit.glance(),
        "type_1": fit.anova().statistic,
        "type_2": fit.anova(type=2).statistic,
        "prediction_error": fit.predict().std_error.head(),
    }


def cross_validate(formula, data, fold_count):
    return hm.cross_validate(formula, data, folds=np.arange(hm.lm(formula, data).nobs) % fold_count)


def cross_validate_lasso(formula, data, penalties):
    path = hm.fit_lasso(formula, data, penalties=penalties)
    return path.cross_validate(folds=np.arange(path.nobs) % 5)


METHODS = {
    "compute_anova_2": lambda *model, **options: hm.lm(*model, **options).anova(type=2),
    "test_hypothesis": lambda *model, hypothesis: hm.lm(*model).test_hypothesis(hypothesis),
    "compare_levels": lambda *model, factor_name: hm.lm(*model).compare_levels(factor_name),
    "test_lack_of_fit": lambda *model: hm.lm(*model).test_lack_of_fit(),
    "compute_influence": lambda *model, **options: hm.lm(*model, **options).compute_influence(),
    "profile_box_cox": lambda *model, powers: hm.lm(*model).profile_box_cox(powers),
    "test_autocorrelation": lambda *model: hm.lm(*model).test_autocorrelation(),
    "fit_robust": lambda *model, **options: hm.fit_robust(*model, **options).tidy(),
    "fit_lasso": lambda *model, **options: hm.fit_lasso(*model, **options).tidy(),
    "fit_subset": lambda *model, subset: hm.lm(*model, subset=subset).tidy(),
    "update_formula": lambda *model, change: hm.lm(*model).update_formula(change).tidy(),
    "compare_models": lambda formula, data, others: hm.compare(
        *(hm.lm(each, data) for each in [formula, *others])
    ),
    "fit_glm": describe_glm,
    "describe_glm": describe_glm,
    "cross_validate": cross_validate,
    "cross_validate_lasso": cross_validate_lasso,
    "select_subsets": hm.select_subsets,
    "select_stepwise": lambda *model: hm.select_stepwise(*model).tidy(),
    "search_stepwise": lambda *model, **options: hm.select_stepwise(*model, **options).tidy(),
}


@pytest.mark.filterwarnings("error", "ignore:Aliased", "ignore:.* is in an interaction")
@pytest.mark.parametrize("library", ["pandas", "polars"])
@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['method']}: {case['formula']}")
def test_method_agrees_with_r(case, library):
    method, data = case["method"].replace("weighted_", ""), hm.load(case["data"])
    data = pl.from_pandas(data) if library == "polars" else data
    actual = METHODS[method](case["formula"], data, **dict(case["options"]))
    for column, expected in case["expected"].items():
        if column in ("term", "contrast"):
            assert list(actual[column]) == expected
            continue
        tolerance = {
            "rtol": ITERATIVE_TOLERANCE
            if "lasso" in method or "robust" in method
            else RELATIVE_TOLERANCE
        }
        if column == "p_value" and method in ("compare_levels", "test_autocorrelation"):
            tolerance = {"rtol": 0, "atol": ABSOLUTE_P_TOLERANCE}
        assert_allclose(
            actual[column], np.array(expected, dtype=float), err_msg=column, **tolerance
        )
