"""Simulations agree with refitting one draw at a time, and with the theory."""

import numpy as np
import pytest
from pytest import approx
from scipy import stats

import hatmatrix as hm

DRAWS = 20_000
MONTE_CARLO_TOLERANCE = 0.04  # At least four standard errors of each estimate below.


@pytest.fixture
def fit(mtcars):
    return hm.lm("mpg ~ hp + offset(qsec)", mtcars, weights="carb")


def test_each_draw_is_a_refit_to_new_errors(fit):
    errors = np.random.default_rng(3).standard_normal((4, 32)) * fit.sigma
    estimates = hm.simulate.sampling_distribution(fit, draws=4, seed=3)
    intervals = hm.simulate.coverage(fit, "hp", draws=4, level=0.8, seed=3)
    for draw, error in enumerate(errors):
        data = fit.data.assign(mpg=fit.fitted + error / np.sqrt(fit.weights))
        refit = hm.lm(fit.formula, data, weights="carb").tidy(conf_level=0.8)
        assert list(estimates.iloc[draw]) == approx(list(refit.estimate))
        assert list(intervals.iloc[draw, 1:3]) == approx(list(refit.iloc[1, -2:]))


def test_each_bootstrap_draw_is_a_refit_to_resampled_rows(fit):
    estimates = hm.simulate.bootstrap(fit, draws=4, seed=3)
    for draw, rows in enumerate(np.random.default_rng(3).integers(32, size=(4, 32))):
        refit = hm.lm(fit.formula, fit.data.iloc[rows], weights="carb")
        assert estimates.iloc[draw].to_dict() == approx(refit.coef.to_dict())


def test_estimates_vary_as_vcov_says(fit):
    draws = hm.simulate.sampling_distribution(fit, draws=DRAWS, seed=1)
    assert draws.cov().to_numpy() == approx(fit.vcov.to_numpy(), rel=MONTE_CARLO_TOLERANCE)


def test_intervals_cover_at_their_level(fit):
    table = hm.simulate.coverage(fit, "hp", draws=DRAWS, level=0.5, seed=1)
    truth = fit.coef["hp"]
    assert table.covers.equals((table.conf_low <= truth) & (truth <= table.conf_high))
    assert table.covers.mean() == approx(0.5, rel=MONTE_CARLO_TOLERANCE)


def test_the_null_statistic_is_t_and_not_normal(mtcars):
    t = hm.simulate.null_distribution(hm.lm("mpg ~ hp", mtcars[:6]), "hp", DRAWS, seed=1).statistic
    assert stats.kstest(t, stats.t(4).cdf).pvalue > 0.01 > stats.kstest(t, stats.norm.cdf).pvalue


def test_a_resample_that_misses_a_level_is_nan(mtcars):
    with pytest.warns(hm.ModelWarning, match="resamples had aliased columns"):
        draws = hm.simulate.bootstrap(hm.lm("mpg ~ I(carb == 8)", mtcars), draws=DRAWS, seed=1)
    assert draws.iloc[:, 1].isna().mean() == approx((31 / 32) ** 32, rel=MONTE_CARLO_TOLERANCE)


@pytest.mark.parametrize("draws", [0, 2.5, 10**9])
def test_draws_must_be_a_sensible_count(fit, draws):
    with pytest.raises(hm.ModelError, match="whole number from 1"):
        hm.simulate.bootstrap(fit, draws=draws)
