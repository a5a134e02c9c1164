from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from tests.checking.scoring import score_answer

import hatmatrix as hm
from hatmatrix.checking import hints, mistakes

PREDICTION = 15.387608939  # R, for the sparrows at 30 mm
references = st.builds(
    lambda size, power, sign: sign * size * 10.0**power,
    st.floats(1, 9.9999),
    st.integers(-8, 12),
    st.sampled_from([-1, 1]),
)


@pytest.mark.parametrize(
    "answer",
    [
        PREDICTION,
        np.float32(PREDICTION),
        np.array(PREDICTION),
        np.array([[PREDICTION]]),
        [PREDICTION],
        (np.array([PREDICTION]),),
        pd.Series({"fit": PREDICTION}),
        pd.Series([PREDICTION], dtype="Float64"),
        pd.DataFrame({"term": ["x"], "estimate": [PREDICTION]}),
        Decimal("15.39"),
        Fraction(77, 5),
        15.38,
    ],
    ids=lambda answer: type(answer).__name__,
)
def test_every_accepted_form_of_a_number(answer):
    assert score_answer("number", answer, PREDICTION).status == "correct"


@pytest.mark.parametrize(
    "answer, fragment",
    [
        ("15.39", 'the text "15.39"'),
        (None, "None"),
        (True, "True"),
        (np.nan, "NaN"),
        (pd.NA, "NAType"),
        ([15.39, 15.39], "a vector of 2 numbers"),
        (pd.Series([15.39]).mean, "has not been called"),
        (np.zeros((900, 900)), "too large"),
        (10**400, "could not be read"),
        (15.39 + 0j, "complex"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_the_wrong_form_is_described(answer, fragment):
    verdict = score_answer("number", answer, PREDICTION)
    assert (verdict.status, verdict.credit) == ("malformed", 0)
    assert fragment in verdict.message


@given(references, st.integers(3, 12))
def test_rounding_to_three_or_more_digits_passes(reference, digits):
    assert score_answer("number", float(f"{reference:.{digits}g}"), reference).credit == 1


@given(references, st.floats(-0.00099, 0.00099))
def test_a_tenth_of_a_percent_passes(reference, error):
    assert score_answer("number", reference * (1 + error), reference).credit == 1


@given(references, st.floats(0.0051, 10), st.sampled_from([-1, 1]))
def test_more_than_any_rounding_fails(reference, error, sign):
    assert score_answer("number", reference * (1 + sign * error), reference).credit == 0


@pytest.mark.parametrize(
    "answer, reference, credit",
    [(1.12, 1.125, 1), (1.13, 1.125, 1), (1.01, 1.0149, 1), (1.02, 1.0149, 0), (1.012, 1.0149, 0)],
)
def test_only_a_correct_rounding_may_exceed_a_tenth_of_a_percent(answer, reference, credit):
    assert score_answer("number", answer, reference).credit == credit


@pytest.mark.parametrize(
    "answer, hint",
    [
        (15, hints.ROUNDED_TOO_FAR),
        (-PREDICTION, hints.WRONG_SIGN),
        (100 * PREDICTION, hints.PERCENT_FOR_PROPORTION),
        (15.45, hints.NEARLY),
        (3, hints.UNRECOGNISED),
    ],
)
def test_hints_that_need_no_model(answer, hint):
    assert score_answer("number", answer, PREDICTION).message == hint.question


def test_counts_and_zeros_are_exact_but_for_floating_point():
    assert [score_answer("number", n, 1234).credit for n in (1234.0000000001, 1233, 1230)] == [
        1,
        0,
        0,
    ]
    assert [score_answer("number", x, 0).credit for x in (0, -3e-11, 0.001)] == [1, 1, 0]


@pytest.mark.parametrize(
    "answer, status",
    [
        (2.62e-25, "correct"),
        (1e-9, "wrong"),
        (0, "wrong"),
        (1.31e-25, "wrong"),
        (2.0, "malformed"),
    ],
)
def test_p_values_are_compared_relatively(answer, status):
    assert score_answer("p_value", answer, 2.62194021918e-25).status == status


LOW, HIGH = 0.398628759127, 0.53617919534  # R, for the sparrows' slope


@pytest.mark.parametrize(
    "answer",
    [
        (LOW, HIGH),
        [HIGH, LOW],
        np.array([[0.3986, 0.5362]]),
        (np.array([LOW]), HIGH),
        {"lower": LOW, "upper": HIGH},
        pd.DataFrame({"fit": [0.467], "std_error": 0.03, "low": LOW, "high": HIGH}),
        (LOW * 0.9992, HIGH * 1.0008),
    ],
    ids=lambda answer: type(answer).__name__,
)
def test_every_accepted_form_of_an_interval(answer):
    assert score_answer("interval", answer, (LOW, HIGH)).status == "correct"


@given(st.floats(-500, 500), st.floats(0.01, 5), st.integers(3, 150))
def test_an_interval_made_with_z_fails_however_near_its_ends(centre, std_error, df):
    margins = np.array([-std_error, std_error])
    right = centre + stats.t.ppf(0.975, df) * margins
    assert score_answer("interval", centre + 1.96 * margins, right).credit == 0


@given(st.floats(-500, 500), st.floats(0.01, 5), st.integers(3, 8))
def test_an_interval_may_be_rounded(centre, margin, digits):
    right = (centre - margin, centre + margin)
    assert (
        score_answer("interval", [float(f"{end:.{digits}g}") for end in right], right).credit == 1
    )


def test_with_many_rows_the_model_tells_z_from_t():
    fit = hm.lm("mpg ~ horsepower", hm.load("auto"))
    right, known = fit.tidy().iloc[1], mistakes.coefficient_interval(fit, "horsepower")
    margins = np.array([-1, 1]) * right["std_error"]
    with_z, with_t = (
        score_answer("interval", right["estimate"] + multiplier * margins, right, mistakes=known)
        for multiplier in (1.96, 1.97)
    )
    assert (with_z.mistake, with_t.status) == ("z for t", "correct")


def test_an_interval_may_be_built_from_rounded_parts():
    right = (0.612424, 2.677149)
    assert score_answer("interval", 1.64 + np.array([-1.98, 1.98]) * 0.521, right).credit == 1
    assert score_answer("interval", 1.65 + np.array([-1.98, 1.98]) * 0.521, right).credit == 0


def test_an_end_near_zero_is_not_held_to_a_share_of_itself():
    assert score_answer("interval", (0.0031, 1.9969), (0.003, 1.997)).credit == 1


def test_coefficients_go_by_name_in_either_librarys_spelling():
    cars = hm.load("mtcars")
    right = hm.lm("mpg ~ log(hp) * factor(cyl) + I(qsec^2)", cars).coef
    peer = smf.ols("mpg ~ I(qsec ** 2) + C(cyl) * np.log(hp)", cars).fit().params
    assert score_answer("array", peer, right).status == "correct"
    assert score_answer("array", peer.to_numpy(), right).mistake == "wrong order"
    assert score_answer("array", right.set_axis(right.index[::-1]), right).credit == 0


def test_every_accepted_form_of_a_vector():
    resid = hm.lm("mpg ~ hp", hm.load("mtcars")).resid
    for answer in resid.tolist(), resid.to_numpy()[:, None], resid.sort_values(), resid.round(3):
        assert score_answer("array", answer, resid).status == "correct"
    assert score_answer("array", resid.round(1), resid).credit == 0
    assert score_answer("array", -resid, resid).mistake == "wrong sign"
    assert "a vector of 32 numbers" in score_answer("array", resid[1:], resid).message


def test_small_entries_count_but_noise_does_not():
    right = np.array([[40.0, 1e-15], [-2e-16, 3e-7]])
    assert score_answer("array", [[40, 0], [1e-13, 3e-7]], right).credit == 1
    assert score_answer("array", [[40, 0], [0, 6e-7]], right).credit == 0
    assert score_answer("array", [1e-10, -4e-9], np.zeros(2)).credit == 1


def test_a_design_matrix_may_have_its_ones_last():
    X = hm.design_matrix([2, 4, 9], [1, 0, 0])
    assert score_answer("array", X[:, ::-1], X, any_column_order=True).credit == 1
    assert score_answer("array", X[:, [1, 1, 2]], X, any_column_order=True).credit == 0
    assert score_answer("array", X[:, ::-1], X).credit == 0
