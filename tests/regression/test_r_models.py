"""Every table of the 33 reference models, held to R, broom, car, lmtest and sandwich."""

import json
import warnings

import numpy as np
import pytest
from scipy import stats
from tests.regression.agreement import REFERENCE, assert_agrees

import hatmatrix as hm

CASES = json.loads((REFERENCE / "r_lm.json").read_text())["cases"]
RENAMED = {
    "logLik": "log_lik",
    "cooksd": "cooks_d",
    "rstudent": "stud_resid",
    "sumsq": "sum_sq",
    "meansq": "mean_sq",
}


def parametrize_cases_with(key):
    return pytest.mark.parametrize(
        "case", [c for c in CASES if c[key]], ids=lambda case: case["id"]
    )


def fit_case(case):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        fit = hm.lm(case["formula"], hm.load(case["data"]), weights=case["weights"])
    assert len(caught) == bool(case["aliased"])
    assert all(name in str(caught[0].message) for name in case["aliased"])
    return fit


def assert_table(table, expected):
    expected = {RENAMED.get(k, k.lower().replace(".", "_")): v for k, v in expected.items()}
    assert list(table.columns) == list(expected)
    for name, values in expected.items():
        if name == "term":
            assert list(table.term) == values
        else:
            assert_agrees(table[name], np.atleast_1d(values), name)


def test_there_are_33_models():
    assert len(CASES) == 33


@parametrize_cases_with("tidy")
def test_tidy_glance_and_anova(case):
    fit = fit_case(case)
    assert (fit.rank, fit.aliased, fit.n_dropped) == (
        case["rank"],
        case["aliased"],
        case["n_dropped"],
    )
    assert_table(fit.tidy(), case["tidy"])
    assert_table(fit.anova(), case["anova"])
    glance = case["glance"] | case.get("glance_offset_removed", {})
    if "glance_offset_removed" in case:  # R 4.2.2 counts the offset as explained.
        glance["p.value"] = stats.f.sf(glance["statistic"], glance["df"], glance["df.residual"])
    assert_table(fit.glance(), glance)


@parametrize_cases_with("augment")
def test_augment(case):
    fit, expected = fit_case(case), dict(case["augment"])
    table = fit.augment().head(10)
    assert list(table.index) == expected.pop("row")
    assert list(table.columns[:-6]) == list(fit.data.columns)
    assert_table(table.iloc[:, -6:], expected)


@parametrize_cases_with("predict")
def test_predict(case):
    fit, expected = fit_case(case), case["predict"]
    rows = hm.load(case["data"]).loc[expected["row"]]
    for interval, key in [("confidence", "conf"), ("prediction", "pred")]:
        columns = {"fit": "fit", "std_error": "se.fit", "low": f"{key}.low", "high": f"{key}.high"}
        table = fit.predict(rows, interval=interval)
        assert_table(table, {column: expected[r_column] for column, r_column in columns.items()})


@parametrize_cases_with("vif")
def test_vif(case):
    expected = case["vif"]
    assert_table(
        fit_case(case).vif(),
        {"term": expected["term"], "vif": expected["gvif"], "df": expected["df"]},
    )


@parametrize_cases_with("breusch_pagan")
def test_breusch_pagan(case):
    assert_table(fit_case(case).breusch_pagan(), case["breusch_pagan"])


@parametrize_cases_with("hc3_std.error")
def test_hc3(case):
    assert_agrees(fit_case(case).tidy(robust="HC3").std_error, case["hc3_std.error"])
