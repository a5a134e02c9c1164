"""What algebra says of every least squares fit."""

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import hatmatrix as hm

TOLERANCE = {"rtol": 1e-8, "atol": 1e-8}
FORMULA = "y ~ x * g + z"


@st.composite
def generate_data(draw):
    rng, n = np.random.default_rng(draw(st.integers(0, 2**32))), draw(st.integers(15, 60))
    x = rng.normal(draw(st.floats(-50, 50)), draw(st.floats(0.5, 10)), n)
    y = draw(st.floats(-5, 5)) * x + rng.standard_t(3, n)
    g = np.resize(["a", "b", "c"], n)
    return pd.DataFrame(
        {"x": x, "y": y, "z": rng.normal(size=n), "g": g, "w": 1 + rng.poisson(1, n)}
    )


@given(generate_data(), st.floats(0.01, 1), st.floats(0, 7))
def test_six_properties_of_the_fitted_line(data, distance, angle):
    fit = hm.lm("y ~ x", data)
    e, (b0, b1) = fit.resid, fit.coef
    other = b0 + distance * np.cos(angle) + (b1 + distance * np.sin(angle)) * data.x
    assert_allclose(e.sum(), 0, **TOLERANCE)
    assert e @ e < ((data.y - other) ** 2).sum()
    assert_allclose(fit.fitted.sum(), data.y.sum(), **TOLERANCE)
    assert_allclose(data.x @ e, 0, **TOLERANCE)
    assert_allclose(fit.fitted @ e, 0, **TOLERANCE)
    assert_allclose(b0 + b1 * data.x.mean(), data.y.mean(), **TOLERANCE)


@given(generate_data())
def test_hat_matrix_projects_onto_the_columns(data):
    fit = hm.lm("y ~ x + z + g", data)
    H = hm.hat_matrix(fit.X)
    assert_allclose(H, H.T, **TOLERANCE)
    assert_allclose(H @ H, H, **TOLERANCE)
    assert_allclose(H @ fit.X.to_numpy(), fit.X, **TOLERANCE)
    assert_allclose(H @ data.y, fit.fitted, **TOLERANCE)
    assert_allclose(np.trace(H), 5, **TOLERANCE)
    assert_allclose(np.diag(H), fit.hat, **TOLERANCE)
    assert fit.hat.between(1 / len(data), 1).all()


@given(generate_data())
def test_the_steps_by_hand_give_the_fit(data):
    fit, X = hm.lm("y ~ x + z", data), hm.design_matrix(data.x, data.z)
    assert_allclose(hm.normal_equations(X, data.y), fit.coef, **TOLERANCE)
    assert_allclose(hm.covariance(X, fit.sigma), fit.vcov, **TOLERANCE)
    assert_allclose(
        hm.sums_of_squares(data.y, fit.fitted), (fit.tss, fit.mss, fit.rss), **TOLERANCE
    )
    assert_allclose(hm.simple_least_squares(data.x, data.y), hm.lm("y ~ x", data).coef, **TOLERANCE)


@given(generate_data(), st.integers(0, 100))
def test_row_order_does_not_matter(data, seed):
    a, b = (hm.lm(FORMULA, d, weights="w") for d in (data, data.sample(frac=1, random_state=seed)))
    pd.testing.assert_frame_equal(a.tidy(), b.tidy(), **TOLERANCE)
    pd.testing.assert_frame_equal(a.augment(), b.augment().sort_index(), **TOLERANCE)


@given(generate_data(), st.integers(-40, 40), st.integers(-40, 40))
def test_units_do_not_matter(data, x_power, y_power):
    a = hm.lm(FORMULA, data)
    b = hm.lm(FORMULA, data.assign(x=data.x * 10.0**x_power, y=data.y * 10.0**y_power))
    assert_allclose(b.coef["x"] / 10.0 ** (y_power - x_power), a.coef["x"], **TOLERANCE)
    assert_allclose(b.tidy().statistic, a.tidy().statistic, **TOLERANCE)
    assert_allclose(b.r_squared, a.r_squared, **TOLERANCE)
    assert_allclose(b.hat, a.hat, **TOLERANCE)
    assert_allclose(b.vif().vif, a.vif().vif, **TOLERANCE)


@given(generate_data())
def test_deletion_diagnostics_match_deleting_the_row(data):
    fit, without = (hm.lm(FORMULA, rows, weights="w") for rows in (data, data.iloc[1:]))
    row, new = fit.augment().iloc[0], without.predict(data)
    spread = np.sqrt(new.std_error[0] ** 2 + without.sigma**2 / row.w)
    assert_allclose(row.stud_resid, (row.y - new.fit[0]) / spread, **TOLERANCE)
    moved = data.w @ (fit.fitted - new.fit) ** 2
    assert_allclose(row.cooks_d, moved / (fit.rank * fit.sigma**2), **TOLERANCE)


@given(generate_data())
def test_comparing_by_one_term_squares_its_t(data):
    larger = hm.lm(FORMULA, data, weights="w")
    test = hm.compare(hm.lm("y ~ x * g", data, weights="w"), larger).iloc[-1]
    z = larger.tidy().set_index("term").loc["z"]
    assert_allclose([test.statistic, test.p_value], [z.statistic**2, z.p_value], rtol=1e-7)
