"""However the data are held, the fit is the same."""

import datetime
import pickle
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest
from pandas.testing import assert_frame_equal
from pytest import approx

import hatmatrix as hm

FORMULA = "body_mass_g ~ flipper_length_mm + sex + late"


@pytest.fixture
def data(penguins):
    return penguins.assign(late=(penguins.year > 2007).astype(object).mask(penguins.index == 0))


def as_lists(data):
    return {name: [None if pd.isna(v) else v for v in column] for name, column in data.items()}


FORMS = {
    "object": lambda d: d.astype(object),
    "nullable": lambda d: d.convert_dtypes(),
    "nullable as object": lambda d: d.convert_dtypes().astype(object),
    "arrow": lambda d: d.convert_dtypes(dtype_backend="pyarrow"),
    "float32": lambda d: d.astype({"flipper_length_mm": "float32", "body_mass_g": "float32"}),
    "sparse": lambda d: d.astype({"flipper_length_mm": "Sparse[float]"}),
    "decimal": lambda d: d.assign(body_mass_g=d.body_mass_g.map(Decimal, na_action="ignore")),
    "unused level": lambda d: d.assign(sex=pd.Categorical(d.sex, ["other", "female", "male"])),
    "repeated index": lambda d: d.set_index("species", drop=False),
    "two-level index": lambda d: d.set_index(["island", "year"]),
    "dict of lists": as_lists,
    "dict of arrays": lambda d: {name: column.to_numpy() for name, column in d.items()},
    "polars": lambda d: pl.DataFrame(as_lists(d)),
    "polars categorical": lambda d: pl.DataFrame(as_lists(d)).cast({"sex": pl.Categorical}),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_table_gives_the_same_fit(data, form):
    expected, fit = hm.lm(FORMULA, data), hm.lm(FORMULA, FORMS[form](data))
    assert list(fit.coef.index) == ["(Intercept)", "flipper_length_mm", "sexmale", "lateTRUE"]
    assert_frame_equal(fit.tidy(), expected.tidy())
    assert list(fit.augment().cooks_d) == approx(list(expected.augment().cooks_d))
    assert list(fit.predict(FORMS[form](data)).fit.dropna()) == approx(list(expected.fitted))


def test_categories_keep_their_order(data):
    enum = pl.DataFrame(as_lists(data)).cast({"sex": pl.Enum(["male", "female"])})
    categorical = data.assign(sex=pd.Categorical(data.sex, ["male", "female"]))
    for table in (enum, categorical):
        assert hm.lm("body_mass_g ~ sex", table).coef.index[1] == "sexfemale"


def test_an_ordered_categorical_gets_polynomial_contrasts(mtcars):
    fit = hm.lm("mpg ~ cyl", mtcars.assign(cyl=pd.Categorical(mtcars.cyl, ordered=True)))
    assert list(fit.coef.index) == ["(Intercept)", "cyl.L", "cyl.Q"]
    assert fit.predict({"cyl": 6}).fit.item() == approx(mtcars.mpg[mtcars.cyl == 6].mean())


def test_small_integers_do_not_overflow():
    x = np.array([10, 50, 90, 120], dtype="int8")
    assert hm.lm("y ~ 0 + I(x^2)", {"x": x, "y": x.astype(float) ** 2}).coef.item() == approx(1)


def test_dates_and_durations_count_days():
    days = [datetime.date(1970, 1, day) for day in (1, 2, 5, 9)]
    stamps = pd.to_datetime(days)
    for x in (days, stamps, stamps.tz_localize("UTC"), stamps - stamps[0]):
        assert list(hm.lm("y ~ x", {"x": x, "y": [1, 3, 9, 17]}).coef) == approx([1, 2])


def test_dotted_keyword_and_backticked_names(mtcars):
    names = {"mpg": "yield", "hp": "Sepal.Length", "qsec": "time (s)", "disp": "in", "drat": 7}
    formula = "log(yield) ~ sqrt(Sepal.Length) + I(`time (s)`^2) + `in` + `7`"
    fit = hm.lm(formula, mtcars.rename(columns=names))
    assert list(fit.coef.index[1:]) == ["sqrt(Sepal.Length)", "I(`time (s)`^2)", "`in`", "`7`"]
    plain = hm.lm("log(mpg) ~ sqrt(hp) + I(qsec^2) + disp + drat", mtcars)
    assert list(fit.coef) == approx(list(plain.coef))


def test_a_sum_of_over_a_thousand_terms():
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(9, 1200))).add_prefix("x")
    fit = hm.lm(f"x0 ~ . - ({' + '.join(data.columns[3:])})", data)
    assert list(fit.coef.index) == ["(Intercept)", "x1", "x2"]


def test_changing_the_data_or_a_result_leaves_the_fit_alone(sparrows, sparrow_fit):
    before = sparrow_fit.augment().copy()
    sparrows["Weight"] = 0.0
    for result in (
        sparrow_fit.resid,
        sparrow_fit.hat,
        sparrow_fit.y,
        sparrow_fit.X,
        sparrow_fit.coef,
        sparrow_fit.augment().iloc[:, 3:],
    ):
        result.iloc[0] = 99.0
    assert_frame_equal(sparrow_fit.augment(), before)


def test_a_fit_survives_pickling(mtcars):
    fit = hm.lm("mpg ~ poly(hp, 2) + factor(cyl)", mtcars)
    assert_frame_equal(pickle.loads(pickle.dumps(fit)).predict(mtcars), fit.predict(mtcars))
