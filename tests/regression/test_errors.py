"""Each invalid input gets a message with its cause and its remedy."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
lazy import statsmodels.formula.api as smf

import hatmatrix as hm

MTCARS = hm.load("mtcars")


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("mpg ~ dsip", "no column 'dsip'. Did you mean 'disp'"),
        ("MPG ~ log(hp)", "Did you mean 'mpg'"),
        ("mpg ~ hp - dsip", "Did you mean 'disp'"),
        ("mpg ~ sqr(hp)", "no function sqr.*Did you mean 'sqrt'"),
        ("mpg ~ np.log(hp)", r"Write log\(\) for np.log\(\)"),
        ("mpg ~ C(cyl)", r"write factor\(\)"),
        ("mpg ~ log(hp)^2", r"write I\(log\(hp\)\^2\)"),
        ("mpg ~ hp / 100", r"write I\(hp/100\)"),
        ("mpg ~ hp > 100", r"write I\(hp > 100\)"),
        ("mpg ~ hp + 2", "2 is not a term"),
        ("mpg ~ 'hp'", "without quotes"),
        ("mpg ~ hp, qsec", r"predictors joined by \+"),
        ("mpg ~ hp qsec", "operator is missing.*backticks"),
        ("mpg ~ hp +", "stops short"),
        ("mpg ~ * hp", r"missing before \*"),
        ("mpg ~ log(hp", "parentheses"),
        ("mpg ~ hp)", "parentheses"),
        ("mpg ~ mtcars$hp", "Name columns on their own"),
        ("mpg = hp", "not a whole formula"),
        ("~ hp", "not a whole formula"),
        ("mpg ~ 0", "nothing to estimate"),
        ("mpg ~ .", r"model has a different level in each of the 32 rows.*\. - model"),
        ("model ~ hp", "response model must be numeric"),
        ("mpg ~ log(model)", "categories"),
        ("mpg ~ factor(hp > 0)", "only one level"),
        ("mpg ~ mean(hp)", "a value for each row"),
        ("mpg ~ I(1/vs)", "infinite in 18 rows.*division by zero"),
        ("mpg ~ poly(cyl, 3)", "distinct values, 3"),
        ("mpg ~ poly(hp, 1.5)", "whole number"),
        ("mpg ~ poly(log(vs), 2)", "infinite"),
        ("mpg ~ I(cyl = 4)", "equality is =="),
        ("mpg ~ relevel(factor(cyl), 8)", 'write "8"'),
        ("mpg ~ factor(cyl, labels = c('a', 'b'))", "3 levels but 2 labels"),
        ("cbind(mpg, hp) ~ qsec", "one response at a time"),
        ("mpg ~ factor(qsec) + factor(hp) + poly(disp, 9)", "Too few rows"),
        ("mpg ~ factor(hp):factor(qsec):factor(disp)", "over the limit of 5,000"),
        ("mpg ~ print(hp)", "no function print"),
    ],
)
def test_formula_errors(formula, message):
    with pytest.raises(hm.ModelError, match=message):
        hm.lm(formula, MTCARS)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"x": [], "y": []}, "no rows"),
        ({"x": [1], "y": [2]}, "Too few rows: 2 coefficients.*at least 3 rows"),
        ({"x": [1, 2], "y": [2, 3, 4]}, "one length"),
        ({"x": [np.nan] * 3, "y": [2, 3, 4]}, "No rows are left.*x 3"),
        ({"x": [1, 2, 3], "y": ["$1,200", "$15", "$9"]}, "stored as text.*'\\$1,200'"),
        ({"x": [1j, 2, 3], "y": [2, 3, 4]}, "complex"),
        (pd.DataFrame(np.eye(3), columns=["x", "x", "y"]), "several columns are called 'x'"),
        ("cars.csv", "data frame or a dict"),
    ],
)
def test_data_errors(data, message):
    with pytest.raises(hm.ModelError, match=message):
        hm.lm("y ~ x", data)


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        ("crab", "Did you mean 'carb'"),
        ("model", "must be numeric"),
        ("carb - 2", "negative or infinite in 7 rows"),
        ("0 * carb", "Too few rows"),
        ([1, 2], "32 numbers"),
        (MTCARS.carb[::-1], "different indexes"),
    ],
)
def test_weight_errors(weights, message):
    with pytest.raises(hm.ModelError, match=message):
        hm.lm("mpg ~ hp", MTCARS, weights=weights)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda fit: fit.tidy(conf_level=95), "0.95 for 95%"),
        (lambda fit: fit.tidy(robust=True), "HC3"),
        (lambda fit: fit.predict(interval="predict"), '"prediction"'),
        (lambda fit: fit.predict([30]), "dict of columns"),
        (lambda fit: fit.predict({"WingLength": "long"}), "must be numeric"),
        (lambda fit: fit.predict({"WingLength": np.inf}), "infinite"),
        (lambda fit: fit.interpret("winglength"), "Did you mean 'WingLength'"),
        (lambda fit: hm.lm(fit.data, fit.formula), "formula comes first"),
        (lambda fit: hm.lm("Weight ~ 1", fit.data).vif(), "has none"),
        (lambda fit: hm.lm("Weight ~ 0 + Treatment", fit.data).vif(), "add up to a constant"),
        (lambda fit: hm.lm("Weight ~ 1", fit.data).breusch_pagan(), "needs a predictor"),
    ],
)
def test_argument_errors(sparrow_fit, call, message):
    with pytest.raises(hm.ModelError, match=message):
        call(sparrow_fit)


def test_a_saturated_fit_gives_rs_estimates_and_a_warning_at_the_callers_line():
    with pytest.warns(hm.ModelWarning, match="Too few rows for inference") as caught:
        fit = hm.lm("y ~ x", {"x": [1, 3], "y": [2, 8]})
    assert caught[0].filename == __file__
    assert list(fit.coef) == pytest.approx([-1, 3])
    assert fit.std_error.isna().all()
    assert "NaN" in str(fit.summary())


def test_a_constant_response_has_no_r_squared():
    with pytest.warns(hm.ModelWarning, match="same in every row"):
        assert np.isnan(hm.lm("I(0 * mpg + 0.1) ~ hp", MTCARS).r_squared)


def test_rows_made_undefined_by_a_transform_are_named():
    with pytest.warns(hm.ModelWarning, match=r"sqrt\(hp - 60\) is undefined in row 18"):
        assert hm.lm("mpg ~ sqrt(hp - 60)", MTCARS).n_dropped == 1


TOKENS = [
    "hp",
    "cyl",
    "model",
    ".",
    "0",
    "1",
    "2",
    "'a'",
    "TRUE",
    "+",
    "-",
    "*",
    "/",
    ":",
    "^",
    "%in%",
    "==",
    "!",
    "&",
    ",",
    "=",
    "~",
    "(",
    ")",
    ")",
    ")",
    "I(",
    "log(",
    "c(",
    "mean(",
]
TOKENS += ["factor(", "poly(", "cut(", "scale(", "ifelse(", "relevel(", "offset(", "ns(", "C("]


@pytest.mark.filterwarnings("ignore")
@settings(max_examples=400)
@given(st.lists(st.sampled_from(TOKENS), max_size=7))
def test_any_formula_gives_a_fit_or_a_model_error(tokens):
    text = " ".join(tokens)
    try:
        fit = hm.lm(f"mpg ~ {text}{')' * (text.count('(') - text.count(')'))}", MTCARS)
    except hm.ModelError as error:
        assert str(error)
    else:
        assert np.isfinite(fit.fitted).all()


def test_a_model_from_elsewhere_is_named():
    statsmodels_fit = smf.ols("mpg ~ wt", hm.load("mtcars")).fit()
    for use in (hm.plots.diagnostics, hm.simulate.bootstrap, lambda fit: hm.compare(fit, fit)):
        with pytest.raises(hm.ModelError, match="from hm.lm, not a RegressionResultsWrapper"):
            use(statsmodels_fit)
