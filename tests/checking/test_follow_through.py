import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from tests.checking.scoring import capture_answers, score_variables

import hatmatrix as hm
from hatmatrix.checking import mistakes
from hatmatrix.checking.key import Key

B, SE, T, P = 0.467403977234, 0.0347175595667, 13.463042421946, 2.62194021918e-25  # from R


def compute_p_value(t):
    return 2 * stats.t.sf(abs(t), 114)


KEY = Key()
KEY.number("b", B, "9.1")
KEY.number("se", SE, "9.1")
KEY.number("t", T, "9.1", follows=lambda b, se: b / se)
KEY.p_value("p", P, "9.2", follows=compute_p_value)


def get_statuses(**answers):
    return [verdict.status for verdict in score_variables(KEY, **answers).values()]


@given(st.floats(0.036, 0.4))
def test_a_mistake_costs_its_own_points_only(se):
    assert get_statuses(b=B, se=se, t=B / se, p=compute_p_value(B / se)) == [
        "correct",
        "wrong",
        "followed_through",
        "followed_through",
    ]


def test_the_feedback_names_the_answer_that_was_followed():
    verdict = score_variables(KEY, b=B, se=0.05, t=B / 0.05)["t"]
    assert verdict.credit == 1
    assert "`se`" in verdict.message
    assert "`b`" not in verdict.message


def test_the_right_answer_stays_right_after_a_wrong_one():
    assert get_statuses(b=B, se=0.05, t=T, p=P)[2:] == ["correct", "correct"]


def test_only_one_of_two_wrong_answers_need_have_been_used():
    assert get_statuses(b=3.3, se=0.05, t=B / 0.05)[2] == "followed_through"


def test_a_wrong_method_earns_nothing():
    assert get_statuses(b=B, se=0.05, t=B * 0.05)[2] == "wrong"


@pytest.mark.parametrize("t", [13.5, 13.46, 13.47])
def test_valid_rounding_carries_into_a_later_answer(t):
    assert get_statuses(b=B, se=SE, t=t, p=compute_p_value(t)) == ["correct"] * 4


@pytest.mark.parametrize(
    "answers",
    [
        {"t": 5.5},
        {"b": ..., "se": ..., "t": 0},
        {"b": 0, "se": 0.05, "t": 0},
        {"b": 5.5, "se": 1, "t": 5.5},
        {"b": 1, "se": 1, "t": 1},
        {"b": 2, "se": 2, "t": 1},
        {"b": 4, "se": 2, "t": 2},
        {"b": B, "se": 0, "t": np.inf},
        {"b": np.nan, "se": np.nan, "t": np.nan},
        {"b": B, "se": 1e300, "t": B / 1e300},
    ],
    ids=str,
)
def test_blank_and_degenerate_answers_lead_to_nothing(answers):
    assert score_variables(KEY, **answers)["t"].credit == 0


@pytest.mark.parametrize("t, p", [(0, 1), (1e-4, 1), (1e5, 0)])
def test_a_saturated_p_value_shows_no_method(t, p):
    assert score_variables(KEY, t=t, p=p)["p"].credit == 0


def test_a_constant_vector_leads_to_nothing():
    key = Key()
    key.array("e", [0.5, -1.25, 0.75], "3.4")
    key.number("rss", 2.375, "3.6", follows=lambda e: e @ e)
    assert score_variables(key, e=[2, 2, 2], rss=12)["rss"].credit == 0
    assert score_variables(key, e=[2, 3, 2], rss=17)["rss"].credit == 1


def test_a_right_model_cannot_validate_a_forged_coefficient():
    fit = hm.lm("mpg ~ hp", hm.load("mtcars"))
    key = Key()
    key.model("fit", fit, "3.2")
    key.number("b", fit.coef["hp"], "3.2", follows=lambda fit: fit.coef["hp"])
    answers = capture_answers(key, {"fit": fit, "b": 7.5})
    answers["fit"]["coef"]["values"][1] = 7.5
    assert key.score_answers(answers)["b"].credit == 0


def test_a_known_mistake_is_not_excused_as_rounding():
    key = Key()
    key.number("rss", 1004.0, "3.6")
    mistake = mistakes.own(1004 / 251, "divided by n", "Did you divide by n?")
    key.number("mse", 1004 / 250, "3.6", follows=lambda rss: rss / 250, mistakes=mistake)
    assert score_variables(key, rss=1004, mse=1004 / 251)["mse"].mistake == "divided by n"
    assert score_variables(key, rss=1000, mse=1000 / 250)["mse"].status == "correct"


@pytest.mark.parametrize("pattern", [np.array([1.0, 2.0]), np.array([[1.0, 2.0], [3.0, 5.0]])])
def test_an_array_without_labels_can_follow(pattern):
    key = Key()
    key.number("b", B, "9.1")
    key.array("multiples", B * pattern, "9.1", follows=lambda b: b * pattern)
    assert (
        score_variables(key, b=0.6, multiples=0.6 * pattern)["multiples"].status
        == "followed_through"
    )
