"""Every number that the lecture slides print, at R 4.2.2's value."""

import pytest

import hatmatrix as hm


def approx_r(*values):
    return pytest.approx(values[0] if len(values) == 1 else values, rel=1e-10, abs=0)


def test_sparrow_coefficients(sparrow_fit):
    intercept, slope = sparrow_fit.tidy().drop(columns="term").itertuples(index=False)
    assert intercept[:4] == approx_r(1.365489621956, 0.957308742937, 1.42638373673, 0.156490480727)
    assert slope[:4] == approx_r(
        0.467403977234, 0.0347175595667, 13.463042421946, 2.62194021918e-25
    )
    assert intercept[4:] == approx_r(-0.530931624588, 3.2619108685)
    assert slope[4:] == approx_r(0.398628759127, 0.53617919534)


def test_sparrow_glance(sparrow_fit):
    assert sparrow_fit.glance().iloc[0].to_dict() == approx_r(
        {
            "r_squared": 0.613891128626,
            "adj_r_squared": 0.610504208701,
            "sigma": 1.39959494671,
            "statistic": 181.253511255,
            "p_value": 2.62194021918e-25,
            "df": 1,  # The slides' 2 is from an older broom.
            "log_lik": -202.585361808,
            "aic": 411.170723617,
            "bic": 419.43149419,
            "deviance": 223.310725694,
            "df_residual": 114,
            "nobs": 116,
        }
    )


def test_prediction_at_30_uses_unrounded_coefficients(sparrow_fit):
    assert sparrow_fit.predict({"WingLength": 30}).fit.item() == approx_r(15.387608939)


def test_t_distribution():
    assert hm.t_critical(114) == approx_r(1.980992297976)
    assert hm.t_tail(-1.5, 18) == approx_r(0.924524773908)
    assert hm.t_tail(1.5, 18) == approx_r(0.0754752260921)
    assert hm.t_p_value(1.5, 18) == approx_r(0.150950452184)


def test_starwars_humans():
    fit = hm.lm("mass ~ height", hm.load("starwars").query("species == 'Human'"))
    assert tuple(fit.coef) == approx_r(-116.58259065971, 1.11038404924)


def test_mtcars_exercise(mtcars):
    fit = hm.lm("mpg ~ am", mtcars)
    assert (*fit.coef, fit.r_squared) == approx_r(17.14736842105, 7.24493927126, 0.359798943425)


def test_bids_example():
    """On the line 9.5 + 2.1 x the mean at 45 is 104, so a response of 108 is 4 above it."""
    fit = hm.lm("y ~ x", {"x": [25, 25, 45, 45], "y": [61, 63, 108, 100]})
    assert (*fit.coef, fit.fitted[2], fit.resid[2]) == approx_r(9.5, 2.1, 104, 4)
