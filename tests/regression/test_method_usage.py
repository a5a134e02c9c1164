"""Errors, caveats, other libraries' spellings, and export of the methods beyond lm."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import hatmatrix as hm

MTCARS = hm.load("mtcars")
FIT = hm.lm("mpg ~ wt * am + I(hp^2)", MTCARS)
WIDE = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 32))).add_prefix("x")


@pytest.mark.parametrize(
    ("call", "spelling"),
    [
        (lambda: FIT.conf_int(), "fit.get_conf_int()"),
        (lambda: FIT.params, "fit.coef"),
        (lambda: FIT.residuals, "fit.resid"),
        (lambda: FIT.pvalues, "fit.tidy().p_value"),
        (lambda: FIT.aic, "fit.glance().aic"),
        (lambda: FIT.plot(), "hm.plots.diagnostics(fit)"),
        (lambda: hm.anova(FIT), "fit.anova()"),
        (lambda: hm.glm, "hm.fit_glm"),
        (lambda: FIT.predict(newdata=MTCARS), "new_rows="),
        (lambda: FIT.tidy(level=0.9), "conf_level="),
        (lambda: FIT.tidy(0.9), "conf_level="),
        (lambda: FIT.anova(typ=2), "type="),
        (lambda: FIT.coef["Intercept"], "mean '(Intercept)'"),
        (lambda: FIT.std_error["am:wt"], "mean 'wt:am'"),
        (lambda: hm.fit_glm("am ~ wt", MTCARS).params, "fit.coef"),
        (lambda: hm.fit_lasso("mpg ~ wt", MTCARS, alpha=1), "penalties="),
    ],
)
def test_another_librarys_spelling_ends_in_one_line_with_ours(call, spelling):
    with pytest.raises((AttributeError, KeyError, TypeError)) as caught:
        call()
    (line,) = caught.value._render_traceback_()
    assert spelling in line
    assert "\n" not in line


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: hm.select_subsets("x0 ~ .", WIDE), "31 terms is over the limit of 30"),
        (lambda: hm.select_stepwise("mpg ~ wt", MTCARS, direction="up"), "direction must be"),
        (lambda: hm.cross_validate("mpg ~ factor(carb)", MTCARS), "One fold.*not seen"),
        (lambda: hm.cross_validate("mpg ~ wt", MTCARS, folds=33), "from 2 to the 32"),
        (lambda: hm.fit_ridge("mpg ~ wt", MTCARS, penalties=[-1]), "zero or more"),
        (lambda: hm.fit_glm("mpg ~ wt", MTCARS), "from 0 to 1"),
        (lambda: hm.fit_glm("mpg ~ wt", MTCARS, family="poisson"), "whole numbers"),
        (lambda: hm.fit_glm("factor(cyl) ~ wt", MTCARS), "two levels"),
        (lambda: hm.fit_glm("am ~ factor(gear)", MTCARS), r"separation: .*factor\(gear\)5"),
        (
            lambda: hm.fit_glm("I(carb * vs) ~ factor(cyl)", MTCARS, family="poisson"),
            r"separation: factor\(cyl\)8 can",
        ),
        (lambda: hm.fit_robust("I(2 * wt) ~ wt", MTCARS), "scale is zero"),
        (lambda: hm.lm("mpg ~ wt", MTCARS, subset=MTCARS.am), "subset == 1"),
        (lambda: hm.lm("mpg ~ wt", MTCARS, subset=[-1]), "from 0 to 31"),
        (lambda: hm.lm("mpg ~ wt", MTCARS, subset=MTCARS.am[::-1] == 1), "different indexes"),
        (lambda: hm.lm("I(mpg - 20) ~ wt", MTCARS).profile_box_cox(), "positive response"),
        (lambda: hm.lm("mpg ~ qsec + wt", MTCARS).test_lack_of_fit(), "needs replicates"),
        (lambda: hm.compare(FIT, hm.fit_glm("am ~ wt", MTCARS)), "same family"),
        (lambda: FIT.update_formula(". ~ . - wtt"), "Did you mean 'wt'"),
        (lambda: FIT.test_hypothesis("wt * am = 0"), "must be linear"),
        (lambda: FIT.test_hypothesis("am:wt = 0"), "Did you mean 'wt:am'"),
        (lambda: FIT.test_hypothesis(["wt = 0", "2 * wt = 1"]), "linearly dependent"),
        (lambda: FIT.compare_levels("am"), r"needs factor\(\)"),
        (lambda: FIT.anova(type=3), "type must be one of 1, 2"),
    ],
)
def test_invalid_input_names_its_cause(call, message):
    with pytest.raises(hm.ModelError, match=message):
        call()


def test_subset_accepts_a_mask_a_test_or_positions():
    expected = hm.lm("mpg ~ wt", MTCARS[MTCARS.am == 1]).coef
    for subset in (MTCARS.am == 1, list(MTCARS.am == 1), "am == 1", np.flatnonzero(MTCARS.am)):
        fit = hm.lm("mpg ~ wt + hp", MTCARS, subset=subset).update_formula(". ~ . - hp")
        assert (list(fit.coef), fit.n_dropped) == (approx(list(expected)), 0)


@pytest.mark.parametrize(
    "equation", ["-2wt = 5", "-2 wt == 5", "wt / 5 + 0.5", "0 = 2 * (wt + 2.5)"]
)
def test_spellings_of_one_hypothesis(equation):
    t = (FIT.coef["wt"] + 2.5) / FIT.std_error["wt"]
    assert FIT.test_hypothesis(equation).statistic.item() == approx(t**2)


def test_conf_int_of_one_term_or_all():
    # confint(lm(mpg ~ wt, mtcars))["wt", ]
    fit = hm.lm("mpg ~ wt", MTCARS)
    assert fit.get_conf_int("wt") == approx((-6.486308, -4.202635))
    assert tuple(fit.get_conf_int().loc["wt"]) == fit.get_conf_int("wt")


def test_a_selected_model_states_its_caveat_wherever_it_shows_p_values():
    # step(lm(mpg ~ wt + drat + qsec, mtcars), k = log(32))
    fit = hm.select_stepwise("mpg ~ wt + drat + qsec", MTCARS, criterion="bic")
    assert (fit.terms, list(fit.path.term)) == (["wt", "qsec"], ["", "drat"])
    shown = [
        fit,
        fit.summary(),
        fit.tidy(),
        fit.tidy().round(2)._repr_html_(),
        fit.anova().to_latex(),
        fit.interpret("wt"),
        hm.tabulate_models(fit),
    ]
    assert all("ignore the selection" in str(each) for each in shown)


def test_a_glm_is_interpreted_as_an_odds_ratio():
    fit = hm.fit_glm("lfp ~ k5 + wc", hm.load("mroz"))
    percentage = 100 * (np.exp(fit.coef["wcyes"]) - 1)
    assert f"odds of lfp = yes are {percentage:.0f}% higher when wc is yes" in fit.interpret(
        "wcyes"
    )
    assert fit.tidy(exponentiate=True).conf_low.iloc[2] == approx(
        np.exp(fit.get_conf_int("wcyes")[0])
    )
    test = hm.compare(fit.update_formula(". ~ . - wc"), fit)
    assert test.p_value[1] == approx(fit.anova().p_value[1])


def test_latex_escapes_names_and_rounds_p_values(tmp_path):
    latex = FIT.tidy().to_latex()
    assert r"std\_error" in latex
    assert r"I(hp\textasciicircum{}2)" in latex
    assert "$<$ 0.001" in latex
    FIT.tidy().to_latex(tmp_path / "table.tex")
    assert (tmp_path / "table.tex").read_text() == latex


def test_models_are_tabulated_side_by_side():
    table = hm.tabulate_models(hm.lm("mpg ~ wt", MTCARS), FIT, names=["a_1", "b|2"])
    assert table.loc["wt", "a_1"] == "-5.344 (0.5591)"
    assert table.loc["am", "a_1"] == ""
    assert table.to_markdown().startswith(r"|  | a\_1 | b\|2 |")
    assert r"R-squared & 0.7528" in table.to_latex()
