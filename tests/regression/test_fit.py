"""What the reference models leave out: comparisons, other intervals, summaries and sizes."""

import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from tests.regression.agreement import assert_agrees
from threadpoolctl import threadpool_info, threadpool_limits

import hatmatrix as hm


def test_compare_is_rs_anova_of_two_models(mtcars):
    # anova(lm(mpg ~ cyl, mtcars), lm(mpg ~ factor(cyl) + hp, mtcars))
    table = hm.compare(hm.lm("mpg ~ cyl", mtcars), hm.lm("mpg ~ factor(cyl) + hp", mtcars))
    assert list(table.columns) == [
        "model",
        "df_residual",
        "rss",
        "df",
        "sum_sq",
        "statistic",
        "p_value",
    ]
    assert_agrees(
        table.iloc[1, 1:], [28, 277.167725172, 2, 31.1665099737, 1.57424945261, 0.22495348641]
    )


@pytest.mark.parametrize(
    ("smaller", "larger", "message"),
    [
        ("body_mass_g ~ year", "body_mass_g ~ year + sex", r"different rows \(342 and 333\)"),
        ("log(body_mass_g) ~ 1", "body_mass_g ~ year", "differ in their response"),
        ("body_mass_g ~ year", "body_mass_g ~ 1", "Swap them"),
        ("body_mass_g ~ year", "body_mass_g ~ species", "not nested"),
        ("body_mass_g ~ offset(year)", "body_mass_g ~ species", "not nested"),
    ],
)
def test_compare_refuses_what_the_f_test_cannot_compare(penguins, smaller, larger, message):
    with pytest.raises(hm.ModelError, match=message):
        hm.compare(hm.lm(smaller, penguins), hm.lm(larger, penguins))


def test_an_offset_tests_a_slope_other_than_zero(sparrows, sparrow_fit):
    test = hm.compare(hm.lm("Weight ~ offset(0.5 * WingLength)", sparrows), sparrow_fit)
    t = (sparrow_fit.coef.iloc[1] - 0.5) / sparrow_fit.std_error.iloc[1]
    assert test.statistic[1] == approx(t**2)


@pytest.mark.parametrize(
    ("kind", "expected"),
    {
        "HC0": [2.0454234644, 0.012923194482],
        "HC1": [2.11250427029, 0.013347017869],
        "HC2": [2.59213482607, 0.0171636156115],
        "HC3": [3.40296179115, 0.0232664751232],
    }.items(),
)
def test_robust_errors_of_a_weighted_fit(mtcars, kind, expected):
    # sqrt(diag(sandwich::vcovHC(lm(mpg ~ hp, mtcars, weights = carb), kind)))
    assert_agrees(hm.lm("mpg ~ hp", mtcars, weights="carb").tidy(robust=kind).std_error, expected)


def test_hc3_is_nan_at_a_leverage_of_one():
    with pytest.warns(hm.ModelWarning, match="leverage is one in row 7") as caught:
        assert hm.lm("y4 ~ x4", hm.load("anscombe")).tidy(robust="HC3").std_error.isna().all()
    assert caught[0].filename == __file__


def test_the_users_thread_setting_is_restored(sparrow_fit):
    with threadpool_limits(2):
        before = threadpool_info()
        hm.lm(sparrow_fit.formula, sparrow_fit.data).tidy(robust="HC3")
        assert threadpool_info() == before


def test_tidy_at_another_level_or_without_intervals(sparrow_fit):
    # confint(lm(Weight ~ WingLength, sparrows), level = 0.9)[2, ]
    assert_agrees(sparrow_fit.tidy(conf_level=0.9).iloc[1, -2:], [0.409830807751, 0.524977146716])
    assert sparrow_fit.tidy(conf_int=False).columns[-1] == "p_value"


def test_breusch_pagan_of_a_weighted_fit_is_on_the_weighted_residuals(mtcars):
    fit = hm.lm("mpg ~ hp", mtcars, weights="carb")
    expected = 32 * (mtcars.carb * fit.resid**2).corr(mtcars.hp) ** 2
    with pytest.warns(hm.ModelWarning, match="bptest's statistic differs"):
        assert fit.breusch_pagan().statistic.item() == approx(expected)


def test_prediction_intervals_of_a_weighted_fit_use_the_new_weights(mtcars):
    fit = hm.lm("mpg ~ hp", mtcars, weights="1/disp")
    own = fit.predict({"hp": 100, "disp": 200}, "prediction").iloc[0]
    spread = np.sqrt(own.std_error**2 + 200 * fit.sigma**2)
    assert own.high - own.fit == approx(hm.t_critical(30) * spread)
    assert fit.predict({"hp": 100}, "prediction", weights=1 / 200).high.item() == approx(own.high)
    pd.testing.assert_frame_equal(
        fit.predict(None, "prediction"), fit.predict(mtcars, "prediction")
    )
    with pytest.warns(hm.ModelWarning, match="weight 1"):
        fit.predict({"hp": 100}, "prediction")


def test_new_rows_may_be_a_column_a_row_or_nothing(mtcars):
    fit = hm.lm("mpg ~ hp", mtcars)
    assert list(fit.predict(mtcars.hp).fit) == approx(list(fit.fitted))
    assert fit.predict(mtcars.loc[4]).fit[4] == approx(fit.fitted[4])
    assert hm.lm("mpg ~ poly(hp, 2) * factor(cyl)", mtcars).predict(mtcars[:0]).shape == (0, 4)


def test_predicting_an_empty_cell_warns(mtcars):
    with pytest.warns(hm.ModelWarning, match="Aliased"):
        fit = hm.lm("mpg ~ factor(cyl) * factor(gear)", mtcars)
    with pytest.warns(hm.ModelWarning, match="cannot determine the prediction for row 1:"):
        fit.predict({"cyl": [8, 8], "gear": [3, 4]})


def test_augment_says_when_it_replaces_a_column(sparrow_fit):
    with pytest.warns(hm.ModelWarning, match="replaces the data's own fitted"):
        assert hm.lm(sparrow_fit.formula, sparrow_fit.augment()).augment().columns.is_unique


def test_the_manuals_example_runs(capsys):
    page = (Path(__file__).parents[2] / "docs" / "library.md").read_text(encoding="utf-8")
    exec(page.split("```python")[1].split("```")[0], {})
    assert "0.467 grams" in capsys.readouterr().out


def test_summary_as_text_and_as_html(sparrows, sparrow_fit):
    text = " ".join(str(sparrow_fit.summary()).split())
    assert "WingLength 0.4674 0.03472 13.46 2.62e-25 0.3986 0.5362" in text
    assert "1.400 on 114 degrees" in text
    assert "181.3 on 1 and 114" in text
    marked_up = sparrows.rename(columns={"WingLength": "<b>"})
    html = hm.lm("Weight ~ `<b>`", marked_up).summary()._repr_html_()
    assert "<table" in html
    assert "<b>" not in html


def test_summary_gives_rs_f_test_without_an_intercept(sparrows):
    fit = hm.lm("Weight ~ 0 + WingLength", sparrows)
    assert f"F statistic: {fit.tidy().statistic.item() ** 2:.0f} on 1 and 115" in str(fit.summary())


@pytest.mark.parametrize("shift", [0, 1e6], ids=["plain", "refined"])
def test_memory_stays_within_three_design_matrices(shift):
    rows = 100_000
    data = pd.DataFrame(np.random.default_rng(0).normal(shift, 1, (rows, 21))).add_prefix("x")
    data.iloc[0, 1] = np.nan
    hm.lm("x0 ~ x1", data[:9])
    tracemalloc.start()
    hm.lm("x0 ~ .", data, weights=np.full(rows, 2.0)).augment()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3 * rows * 21 * 8
