"""Algebraic identities of the methods beyond lm, on seeded random data."""

import pickle
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import optimize, stats

import hatmatrix as hm
from hatmatrix.regression import design
from hatmatrix.regression.shrinkage import solvers

TOLERANCE = {"rtol": 1e-7, "atol": 1e-9}
for_seeds = given(st.integers(0, 2**32))
few_examples = settings(max_examples=8, derandomize=True, deadline=None)
pytestmark = pytest.mark.filterwarnings("ignore:Aliased")


def generate_data(seed, row_count=30):
    rng = np.random.default_rng(seed)
    data = pd.DataFrame(
        rng.normal(size=(row_count, 4)) @ rng.normal(size=(4, 4)) + 5, columns=list("abcd")
    )
    data += rng.normal(0, 0.3, data.shape)
    y = data.a - data.b + rng.normal(0, 2, row_count)
    return data.assign(y=y, g=np.resize(list("pqr"), row_count), w=rng.integers(1, 4, row_count))


def standardise_predictors(fit):
    X, w = fit.X.to_numpy()[:, 1:], fit.weights.to_numpy() / fit.weights.sum()
    scales = np.sqrt(w @ (X - w @ X) ** 2)
    return (X - w @ X) / scales, scales, w


@pytest.mark.parametrize(
    "terms", ["a * g + offset(b)", "poly(a, 2) + scale(b)", "ns(a, 3)", "scale(a):b"]
)
@settings(few_examples, max_examples=2)
@for_seeds
def test_cross_validation_equals_refitting(terms, seed):
    data = generate_data(seed, 18)
    for folds, labels in [("loo", np.arange(18)), (np.arange(18) % 4,) * 2]:
        predictions = pd.concat(
            hm.lm(f"y ~ {terms}", data[labels != k], weights="w").predict(data[labels == k], "none")
            for k in set(labels)
        )
        actual = hm.cross_validate(f"y ~ {terms}", data, folds=folds, weights="w").mse
        assert_allclose(actual, data.w @ (data.y - predictions) ** 2 / data.w.sum(), **TOLERANCE)


@few_examples
@for_seeds
def test_ridge_equals_augmented_least_squares(seed):
    data, formula = generate_data(seed), "y ~ a * g + b + offset(c)"
    Z, scales, w = standardise_predictors(hm.lm(formula, data, weights="w"))
    path = hm.fit_ridge(formula, data, penalties=[0.3, 0, 20], weights="w")
    for penalty in path.penalties:
        augmented = np.vstack([np.sqrt(w)[:, None] * Z, np.sqrt(penalty) * np.eye(len(scales))])
        slopes = np.linalg.lstsq(augmented, np.r_[np.sqrt(w) * (data.y - data.c), 0 * scales])[0]
        assert_allclose(path.get_coef(penalty).iloc[1:], slopes / scales, **TOLERANCE)
        assert_allclose(w @ path.predict(data, penalty=penalty), w @ data.y, **TOLERANCE)


@few_examples
@for_seeds
def test_lasso_meets_its_optimality_conditions(seed):
    data, formula = generate_data(seed), "y ~ a + b + c + d + g + I(a + b)"
    Z, _, w = standardise_predictors(hm.lm(formula, data, weights="w"))
    path = hm.fit_lasso(formula, data, weights="w")
    resid = data.y.to_numpy()[:, None] - path.predict().to_numpy()
    gradient, signs = (Z.T * w) @ resid / path.penalties, np.sign(path.coef.to_numpy()[1:])
    assert not signs[:, 0].any()
    assert_allclose(np.where(signs, gradient, 0), signs, atol=1e-5)
    assert np.abs(gradient).max() <= 1 + 1e-5
    assert_allclose(
        1 - w @ resid**2 / np.cov(data.y, aweights=w, ddof=0), path.glance().r_squared, **TOLERANCE
    )


@pytest.mark.parametrize("terms", ["a + b + g", "ns(a, 3) + b"])
@pytest.mark.parametrize("fit_path", [hm.fit_lasso, hm.fit_ridge])
def test_penalty_cross_validation_equals_refitting(terms, fit_path):
    data, labels, options = (
        generate_data(0),
        np.arange(30) % 4,
        {"penalties": [0.05, 1], "weights": "w"},
    )
    predictions = pd.concat(
        fit_path(f"y ~ {terms}", data[labels != k], **options).predict(data[labels == k])
        for k in range(4)
    )
    expected = data.w @ predictions.sub(data.y, axis=0) ** 2 / data.w.sum()
    path = fit_path(f"y ~ {terms}", data, **options)
    assert_allclose(path.cross_validate(folds=labels).mse, expected, **TOLERANCE)
    assert (
        path.select_penalty(folds=labels)
        == expected.idxmin()
        <= path.select_penalty(rule="1se", folds=labels)
    )


@settings(few_examples, max_examples=5)
@for_seeds
def test_subsets_equal_brute_force(seed):
    data, terms = generate_data(seed), ["a", "b", "g", "poly(c, 2)", "I(a + b)", "d"]
    table = hm.select_subsets(f"y ~ {' + '.join(terms)}", data, weights="w")
    assert list(table["size"]) == [1, 2, 3, 4, 5, 6]
    for row in table.itertuples():
        fits = [
            hm.lm(f"y ~ {' + '.join(each)}", data, weights="w")
            for each in combinations(terms, row.size)
        ]
        assert_allclose(row.rss, min(fit.rss for fit in fits), **TOLERANCE)
        expected = hm.lm(f"y ~ {' + '.join(row.terms)}", data, weights="w").glance().iloc[0]
        assert_allclose(
            [row.aic, row.bic, row.adj_r_squared],
            expected[["aic", "bic", "adj_r_squared"]],
            **TOLERANCE,
        )


@pytest.mark.parametrize(
    "terms",
    [
        "g",
        "a + g + b + offset(c)",
        "0 + g + a",
        "z + g + a",
        "g + z + a",
        "g * a",
        "g + I(a + 1e7)",
    ],
)
@pytest.mark.parametrize("weights", [None, "w", "w * (code != 0) * (code != 7)"])
def test_absorbing_a_factor_equals_the_dense_solver(monkeypatch, terms, weights):
    code = np.arange(300) % 55
    data = generate_data(1, 300).assign(g=pd.Categorical(code), code=code, z=np.sqrt(code))
    absorbed = pickle.loads(pickle.dumps(hm.lm(f"y ~ {terms}", data, weights=weights)))
    monkeypatch.setattr(design, "MIN_ABSORBED_COLUMNS", np.inf)
    dense = hm.lm(f"y ~ {terms}", data, weights=weights)
    assert type(absorbed.solution) is not type(dense.solution)
    assert absorbed.aliased == dense.aliased
    for method in (hm.Fit.tidy, hm.Fit.glance, hm.Fit.anova, hm.Fit.augment, hm.Fit.predict):
        pd.testing.assert_frame_equal(
            method(absorbed), method(dense), rtol=1e-5 if "1e7" in terms else 1e-8, atol=1e-8
        )


@settings(few_examples, max_examples=60)
@for_seeds
def test_separation_is_reported_exactly_when_a_linear_program_finds_it(seed):
    data = generate_data(seed, 15).round()
    data["y"] = data.y > data.y.median()
    signed = hm.lm("d ~ a + b + g", data).X.to_numpy() * np.where(data.y, 1, -1)[:, None]
    if optimize.linprog(-signed.sum(axis=0), -signed, np.zeros(15), bounds=(-1, 1)).fun < -1e-7:
        with pytest.raises(hm.ModelError, match="separation:|two levels") as caught:
            hm.fit_glm("y ~ a + b + g", data)
        assert caught.type is hm.SeparationError or data.y.nunique() == 1
    else:
        fit = hm.fit_glm("y ~ a + b + g", data)
        assert_allclose(fit.resid @ fit.X, 0, atol=1e-9)
        assert fit.tidy().dropna(subset="estimate").eval("conf_low < estimate < conf_high").all()


def test_a_large_glm_equals_its_weighted_rows():
    data = generate_data(2, 50).assign(y=lambda frame: frame.y > 0, w=2000)
    repeated = hm.fit_glm("y ~ a + g", data, subset=np.repeat(np.arange(50), 2000))
    expected = hm.fit_glm("y ~ a + g", data, weights="w").tidy()
    pd.testing.assert_frame_equal(repeated.tidy(), expected, **TOLERANCE)


def test_the_exact_lasso_path_equals_coordinate_descent(monkeypatch):
    data = hm.load("uscrime")
    with monkeypatch.context() as patch:
        patch.delattr(solvers, "_descend_coordinates")
        exact = hm.fit_lasso("y ~ .", data).coef
    monkeypatch.setattr(solvers, "trace_lasso_path", lambda *_: np.zeros((15, 100)))
    assert_allclose(hm.fit_lasso("y ~ .", data).coef, exact, rtol=1e-5, atol=1e-6)


def test_simultaneous_limits_use_scheffes_multiplier():
    data = generate_data(3)
    fit = hm.lm("y ~ a", data)
    band = fit.predict(data[:5], simultaneous=True)
    assert_allclose((band.high - band.fit) / band.std_error, np.sqrt(2 * stats.f.ppf(0.95, 2, 28)))
    band = fit.predict(data[:5], "prediction", simultaneous=True)
    assert_allclose(
        (band.high - band.fit) / np.hypot(band.std_error, fit.sigma),
        np.sqrt(5 * stats.f.ppf(0.95, 5, 28)),
    )
