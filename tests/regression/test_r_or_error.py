"""An input gives R's number, an error or a warning: never another number silently."""

import pandas as pd
import pytest
from pytest import approx

import hatmatrix as hm

MTCARS = hm.load("mtcars")
CATEGORICAL = MTCARS.astype({"cyl": "category"})


@pytest.mark.parametrize(
    "term",
    [
        "as.numeric(as.character(cyl))",
        "as.integer(as.character(factor(cyl)))",
        'as.double(ifelse(cyl == 4, "4", ifelse(cyl == 6, "6", "8")))',
    ],
)
def test_strings_are_parsed_as_numbers(term):
    # coef(lm(mpg ~ cyl, mtcars))[2]
    assert hm.lm(f"mpg ~ {term}", CATEGORICAL).coef.iloc[1] == approx(-2.875790139)


@pytest.mark.parametrize("data", [MTCARS, CATEGORICAL, MTCARS.astype({"cyl": str})])
@pytest.mark.parametrize("new_value", [[8], [8.0], ["8"], pd.Categorical([8])])
@pytest.mark.parametrize("term", ["as.numeric(cyl)", "as.numeric(factor(cyl))", "factor(cyl)"])
def test_a_prediction_does_not_depend_on_the_new_columns_dtype(data, new_value, term):
    fit = hm.lm(f"mpg ~ {term}", data)
    assert fit.predict({"cyl": new_value}).fit.item() == approx(fit.fitted[4])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: hm.lm("mpg ~ I(2 < wt < 4)", MTCARS), "cannot be chained"),
        (lambda: hm.lm("mpg ~ (vs == am == 1)", MTCARS), "cannot be chained"),
        (lambda: hm.lm("mpg ~ ifelse(am, cyl, 0)", CATEGORICAL), "level codes"),
        (lambda: hm.lm("mpg ~ as.numeric(cyl)", CATEGORICAL).predict({"cyl": 5}), "not seen"),
        (lambda: hm.lm("mpg ~ wt", MTCARS, weights=MTCARS.am == 1), "subset="),
        (lambda: hm.lm("mpg ~ wt", MTCARS).tidy(conf_int=0.9), "conf_level=0.9"),
        (lambda: hm.t_critical(0.975), "degrees of freedom come first"),
        (lambda: hm.f_critical(0.95, 3), "degrees of freedom come first"),
    ],
)
def test_ambiguous_input_is_an_error(call, message):
    with pytest.raises(hm.ModelError, match=message):
        call()


@pytest.mark.parametrize(
    "call",
    [
        lambda fit: fit.tidy(0.9),
        lambda fit: hm.lm("mpg ~ wt", MTCARS, MTCARS.carb),
        lambda fit: hm.simulate.bootstrap(fit, 100, 1),
        lambda fit: hm.plots.t_density(2.5, 3, 20),
    ],
)
def test_ambiguous_options_are_keyword_only(call):
    with pytest.raises(TypeError):
        call(hm.lm("mpg ~ wt", MTCARS))


def test_times_count_seconds_and_durations_use_difftime_units():
    times = pd.to_datetime([3600, 7200, 18_000], unit="s")
    fit = hm.lm("y ~ x", {"x": times, "y": [1, 2, 5]})
    assert fit.coef["x"] == approx(1 / 3600)
    assert fit.predict({"x": pd.to_datetime(["1970-01-02"])}).fit.item() == approx(24)
    hours = times - pd.Timestamp(0)
    assert hm.lm("y ~ x", {"x": hours, "y": [1, 2, 5]}).coef["x"] == approx(1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: hm.lm("y ~ g", {"g": list("aaZZ"), "y": [1, 2, 3, 5]}), "most locales uses 'a'"),
        (lambda: hm.lm("y ~ rank(x)", {"x": [1, None, 2, 4], "y": [1, 2, 3, 5]}), "ranks it last"),
        (lambda: hm.lm("mpg ~ 0 + wt + hp", MTCARS).vif(), "car::vif"),
    ],
)
def test_a_departure_from_r_is_announced(call, message):
    with pytest.warns(hm.ModelWarning, match=message):
        call()
