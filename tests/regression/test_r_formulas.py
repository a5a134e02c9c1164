"""R's rules for formulas, held to R's own output for each line of reference/formulas.txt."""

import json

import pytest
from tests.regression.agreement import REFERENCE, assert_agrees

import hatmatrix as hm

CASES = [json.loads(line) for line in (REFERENCE / "r_formulas.jsonl").read_text().splitlines()]


@pytest.mark.filterwarnings("ignore::hatmatrix.ModelWarning")
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["formula"])
def test_formula_gives_rs_model(case):
    data = hm.load(case["data"])
    fit = hm.lm(case["formula"], data, weights=case["weights"])
    tidy, glance, anova = fit.tidy(), fit.glance().iloc[0], fit.anova()
    assert list(tidy.term) == case["term"]
    assert list(anova.term) == case["anova_term"]
    assert list(anova.df) == case["anova_df"]
    assert_agrees(anova.sum_sq, case["sum_sq"])
    for name in ["estimate", "std_error"]:
        assert_agrees(tidy[name], case[name], name)
    for name in ["nobs", "sigma", "aic"] + ["r_squared"] * (case["r_squared"] is not None):
        assert_agrees(glance[name], case[name], name)
    for name in ["fitted", "hat", "stud_resid"]:
        assert_agrees(fit.augment().loc[case["row"], name], case[name], name)
    # Alone, a row has no mean, spread or other levels: all must come from the fit.
    assert_agrees([fit.predict(data.loc[[row]]).fit.item() for row in case["row"]], case["fitted"])


@pytest.mark.filterwarnings("ignore:rank")
def test_rank_shares_ties_skips_missing_values_and_is_kept_for_new_rows():
    fit = hm.lm("y ~ rank(x)", {"x": [30, 10, None, 30, 80], "y": [5, 3, 1, 7, 9]})
    assert_agrees(fit.X["rank(x)"], [2.5, 1, 2.5, 4])
    assert_agrees(fit.predict({"x": [80, 20, None]}).fit, [9, 4.5, None])  # 1 + 2 rank(x)
    tied = hm.lm("y ~ 0 + rank(x)", {"x": [3, 3, None, 3], "y": [1, 2, 3, 5]})
    assert_agrees(tied.X["rank(x)"], [2, 2, 2])
