"""Results that have misled users of other regression libraries."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import hatmatrix as hm


def test_intercept_is_the_default_and_uncentred_r_squared_is_labelled(sparrows, sparrow_fit):
    assert sparrow_fit.r_squared == approx(sparrows.Weight.corr(sparrows.WingLength) ** 2)
    assert "uncentred" not in str(sparrow_fit.summary())
    assert "uncentred" in str(hm.lm("Weight ~ 0 + WingLength", sparrows).summary())


@pytest.mark.parametrize("square", ["horsepower^2", "horsepower**2"])
def test_a_square_needs_i_and_is_then_a_power(square):
    auto = hm.load("auto")
    with pytest.raises(hm.ModelError, match=r"write I\(horsepower\^2\)"):
        hm.lm(f"mpg ~ horsepower + {square}", auto)
    assert hm.lm(f"mpg ~ horsepower + I({square})", auto).r_squared == approx(0.688, abs=5e-4)


@pytest.mark.parametrize("term", ["horsepower", "log(horsepower)", "poly(horsepower, 2)"])
def test_numbers_read_as_text_show_the_invalid_entries(term):
    auto = hm.load("auto").astype({"horsepower": str})
    auto.loc[[3, 40], "horsepower"] = "?"
    with pytest.raises(hm.ModelError, match=r"horsepower.*stored as text.*'\?'.*pd.to_numeric"):
        hm.lm(f"mpg ~ {term}", auto)


def test_aic_and_bic_count_sigma_as_r_does(sparrow_fit):
    model = sparrow_fit.glance().iloc[0]
    assert model.aic + 2 * model.log_lik == approx(2 * 3)
    assert model.bic + 2 * model.log_lik == approx(np.log(116) * 3)


@pytest.mark.parametrize("rows", [30, 300_000])
@pytest.mark.parametrize("shift", [2, 1e6])
def test_collinear_columns_are_named_and_get_no_inference(rows, shift):
    x, y = np.random.default_rng(0).normal(size=(2, rows))
    for data in ({"a": x, "b": x + shift, "y": y}, {"a": x + shift, "b": x, "y": y}):
        with pytest.warns(hm.ModelWarning, match="Aliased, so estimated as NaN: b"):
            fit = hm.lm("y ~ a + b", data)
        assert fit.tidy().iloc[2, 1:].isna().all()
        assert fit.coef["a"] == approx(np.polyfit(x, y, 1)[0], rel=1e-5)


def test_a_single_new_row_gets_its_constant(sparrow_fit):
    assert sparrow_fit.predict({"WingLength": [1]}).fit.item() == approx(sparrow_fit.coef.sum())


def test_new_columns_are_matched_by_name(mtcars):
    fit = hm.lm("mpg ~ hp + qsec + disp", mtcars)
    assert list(fit.predict(mtcars[["disp", "qsec", "hp"]]).fit) == approx(list(fit.fitted))
    with pytest.raises(hm.ModelError, match="lack hp, disp"):
        fit.predict(mtcars[["qsec"]])


def test_an_unseen_level_is_named_beside_the_known_ones(penguins):
    fit = hm.lm("body_mass_g ~ species", penguins.astype({"species": "category"})[:200])
    with pytest.raises(hm.ModelError, match="not seen.*'Chinstrap'.*Adelie, Gentoo"):
        fit.predict({"species": ["Adelie", "Chinstrap"]})


def test_missing_values_are_counted_and_predicted_as_nan(penguins):
    fit = hm.lm("body_mass_g ~ bill_depth_mm + sex", penguins)
    assert "Rows used: 333 (11 dropped for missing values)" in str(fit.summary())
    predicted = fit.predict(penguins)
    assert predicted.index.equals(penguins.index)
    assert predicted[penguins.sex.isna()].isna().all(axis=None)
    pd.testing.assert_series_equal(predicted.fit.dropna(), fit.fitted, check_names=False)


@pytest.mark.parametrize("formula", ["y ~ log(x)", "log(x) ~ y"])
def test_the_log_of_zero_names_the_term_and_rows(formula):
    data = pd.DataFrame({"x": [1, 0, 2, 0, 5], "y": [1, 2, 4, 3, 5]}, index=list("abcde"))
    with pytest.raises(
        hm.ModelError, match=r"log\(x\) is infinite in 2 rows \(b, d\).*log of zero"
    ):
        hm.lm(formula, data)


@pytest.mark.parametrize("term", ["I( hp-mean( hp ) )", "exp(scale(log(hp)))", "poly(scale(hp),2)"])
def test_a_prediction_is_the_same_alone_or_in_a_batch(mtcars, term):
    fit = hm.lm(f"mpg ~ {term}", mtcars)
    assert fit.predict(mtcars[5:6]).fit[5] == approx(fit.fitted[5])
    assert fit.predict(mtcars[:9]).fit[5] == approx(fit.fitted[5])


@pytest.mark.filterwarnings("ignore:The model has no intercept")
@pytest.mark.parametrize("intercept", ["1", "0"])
def test_vif_is_always_on_centred_columns(mtcars, intercept):
    vif = hm.lm(f"mpg ~ {intercept} + hp + qsec", mtcars).vif().vif
    assert list(vif) == approx([1 / (1 - mtcars.hp.corr(mtcars.qsec) ** 2)] * 2)
