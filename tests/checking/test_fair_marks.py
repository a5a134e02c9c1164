"""Right answers in unusual forms are accepted, and wrong ones get the hint that fits."""

from decimal import Decimal

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import polars as pl
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats
from tests.assignments.harness import load_solved
from tests.checking.scoring import score_answer, score_variables

import hatmatrix as hm
from hatmatrix.checking import hints
from hatmatrix.checking.key import Key
from hatmatrix.checking.mistakes import own
from hatmatrix.checking.personal import PersonalKey

CARS = hm.load("mtcars")
FIT = hm.lm("mpg ~ wt", CARS)
TIDY = FIT.tidy()


@pytest.mark.parametrize(
    "kind, answer, reference",
    [
        ("interval", (Decimal("1.25"), Decimal("2.5")), (1.25, 2.5)),
        ("table", pl.DataFrame(TIDY.to_dict("list")), TIDY),
        ("array", pl.Series(FIT.resid.tolist()), FIT.resid),
        ("table", TIDY.rename(columns={"conf_low": "ci_lower", "conf_high": "CI upper"}), TIDY),
        ("interval", pd.Series({"fit": 2, "Lower CI": 1.5, "upper bound": 2.5}), (1.5, 2.5)),
        ("model", smf.glm("mpg ~ wt", CARS).fit(), FIT),
    ],
)
def test_accepted_forms(kind, answer, reference):
    assert score_answer(kind, answer, reference).status == "correct"


@pytest.mark.parametrize(
    "formula, family, peer_family, discrete",
    [
        ("am ~ wt", "binomial", sm.families.Binomial(), smf.logit),
        ("carb ~ hp", "poisson", sm.families.Poisson(), smf.poisson),
    ],
)
def test_a_glm_from_either_library(formula, family, peer_family, discrete):
    fit = hm.fit_glm(formula, CARS, family=family)
    for peer in smf.glm(formula, CARS, family=peer_family).fit(), discrete(formula, CARS).fit():
        assert score_answer("model", peer, fit).credit == 1
    linear = score_answer("model", hm.lm(formula, CARS), fit)
    assert linear.credit == 0 and "family" in linear.message


def score_plot(x, y, reference=("am", "mpg"), labels=("Gearbox", "Economy"), draw="scatter"):
    axes = plt.subplots()[1]
    getattr(axes, draw)(x, y)
    axes.set(xlabel=labels[0], ylabel=labels[1])
    plt.close("all")
    return score_answer("plot", axes, CARS[reference[0]], CARS[reference[1]])


@pytest.mark.parametrize("seed", range(5))
def test_jitter_is_accepted_but_other_data_are_not(seed):
    noise = np.random.default_rng(seed).uniform(-1, 1, size=(2, 32))
    x, y = (CARS["am"] + 0.3 * noise[0]).to_numpy(), CARS["mpg"].to_numpy()
    assert score_plot(x, y).credit == score_plot(x[::-1], y[::-1]).credit == 1
    assert score_plot(CARS["wt"] + 0.1 * noise[0], y + 0.5 * noise[1], ("wt", "mpg")).credit == 1
    assert score_plot(x, y + 1).credit == score_plot(CARS["vs"] + 0.3 * noise[0], y).credit == 0
    assert score_plot(CARS["wt"], FIT.fitted, ("wt", "mpg")).credit == 0


def test_plot_hints():
    def score(**options):
        return score_plot(CARS["wt"], CARS["mpg"], ("wt", "mpg"), **options)

    assert score(labels=("Weight", "Miles per gallon")).message == "Correct."
    assert score(labels=("Miles per gallon", "Weight")).mistake == "axis labels swapped"
    unsure = score(labels=("Economy", "Weight"))
    assert unsure.credit == 1 and "may be swapped" in unsure.message
    assert "`scatter`" in score(draw="plot").message


def test_a_reversed_interval_is_pointed_out():
    solved, code = load_solved("hw4-sparrows"), "raw_interval = (2.677, 0.6124)"
    assert "reversed" in solved.score_code("raw_interval", code).message
    assert "reversed" in solved.run_self_check("raw_interval", code).message


@pytest.mark.parametrize("digits", [3, 4, 5])
def test_a_rounded_wrong_divisor_is_wrong(digits):
    code = f"mse = float(f'{{np.var(residuals, ddof=1):.{digits}g}}')"
    assert load_solved("hw1-least-squares").score_code("mse", code).status == "wrong"


def test_rounding_is_named_before_a_nearby_mistake():
    verdict = load_solved("hw1-least-squares").score_code("slope", "slope = 0.73")
    assert verdict.message == hints.ROUNDED_TOO_FAR.question


def test_the_exam_refuses_another_multiplier_on_every_sample():
    exam = load_solved("exam").key
    for number in range(30):
        question = exam.build_student_key(f"s{number}").questions["prototype_interval"]
        low, high = question.expected_values[0]
        margin = np.array([-1, 1]) * (high - low) / 2 / stats.t.ppf(0.975, 117)
        for multiplier in (1.96, 2):
            ends = [float(f"{end:.3g}") for end in (low + high) / 2 + multiplier * margin]
            assert not question.is_accepted(np.array(ends))


@pytest.mark.parametrize("inputs", [[2.5, 3.5, 4.5], [2, 3, 4], [np.ones(3), np.arange(3.0)]])
def test_xor_for_a_power(inputs):
    assert "**" in score_answer("function", lambda x: x ^ 2, np.square, inputs=inputs).message


def test_the_cause_is_named():
    assert "tidy()" in score_answer("table", FIT.summary(), TIDY).message
    with pytest.raises(ValueError, match=r"Join them with \+"):
        hm.lm("mpg ~ am & wt", CARS)


def test_an_open_function_is_shown_one_failing_call():
    options = {"inputs": [[1, 5], [4, 2, 3]], "open": True}
    verdict = score_answer("function", lambda items: items[-1], max, **options)
    assert "`x([4, 2, 3])` returns 3" in verdict.message


def test_a_misspelt_name_but_not_another_question():
    key = Key()
    key.number("mean_mass", 1.5)
    key.number("mean_mass2", 2.5)
    assert "You set `meanMas`" in score_variables(key, meanMas=1.5)["mean_mass"].message
    assert "You set" not in score_variables(key, mean_mass2=2.5)["mean_mass"].message


@pytest.mark.parametrize("reference", [12.345, 12, [12.345, 2.5], np.array([1.5, 2.5])])
def test_a_power_of_ten_is_described(reference):
    kind = "array" if np.ndim(reference) else "number"
    verdict = score_answer(kind, np.multiply(reference, 1000), reference)
    assert verdict.message == hints.POWER_OF_TEN.question


def test_a_tolerance_problem_on_one_sample_needs_more_digits():
    def build_key(digits):
        @PersonalKey
        def key(key, student_id):
            mistake = own(2.0754 if student_id == "example31" else 3, "n − 1", "Is it?")
            key.number("rse", 2.0841, digits=digits, mistakes=mistake)

        return key

    (problem,) = build_key(3).find_problems()
    assert "digits=4" in problem.message
    assert build_key(4).find_problems() == []
    credits = [score_answer("number", x, 2.0841, digits=4).credit for x in (2.08, 2.084)]
    assert credits == [0, 1]
