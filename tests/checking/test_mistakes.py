"""Each known mistake is made here with NumPy, SciPy or statsmodels, and must be recognised."""

import numpy as np
import pytest
import statsmodels.formula.api as smf
from scipy import stats
from statsmodels.stats.outliers_influence import OLSInfluence
from tests.checking.scoring import score_answer

import hatmatrix as hm
from hatmatrix.checking import hints
from hatmatrix.checking import mistakes as m

CARS = hm.load("mtcars")[:12]
X, Y, N = CARS["hp"].to_numpy(), CARS["mpg"].to_numpy(), 12
LINE, PEER = hm.lm("mpg ~ hp", CARS), smf.ols("mpg ~ hp", CARS).fit()
LOGGED, CROSSED = hm.lm("log(mpg) ~ cyl", CARS), hm.lm("mpg ~ hp * vs", CARS)
TWO = hm.lm("mpg ~ hp + qsec", CARS)
B, SE, R = PEER.params["hp"], PEER.bse["hp"], np.corrcoef(X, Y)[0, 1]
NEW = CARS[:1].assign(hp=100)
AT_NEW, INFLUENCE = PEER.get_prediction(NEW), OLSInfluence(PEER)

SLOPE = "number", B, m.slope(LINE)
INTERCEPT = "number", PEER.params.iloc[0], m.intercept(LINE)
CORRELATION = "number", R, m.correlation(LINE)
R_SQUARED = "number", R**2, m.r_squared(LINE)
SIGMA = "number", np.sqrt(PEER.scale), m.sigma(LINE)
MSE = "number", PEER.scale, m.mse(LINE)
STD_ERROR = "number", SE, m.std_error(LINE, "hp")
P_VALUE = "p_value", PEER.pvalues["hp"], m.p_value(LINE, "hp")
INTERVAL = "interval", PEER.conf_int().loc["hp"], m.coefficient_interval(LINE, "hp")
STUDENTISED = "number", INFLUENCE.resid_studentized_external[6], m.studentised(LINE, 6)


def build_interval(multiplier):
    return B - multiplier * SE, B + multiplier * SE


CASES = [
    (SLOPE, np.polyfit(Y, X, 1)[0], hints.X_AND_Y_SWAPPED),
    (INTERCEPT, np.polyfit(Y, X, 1)[1], hints.X_AND_Y_SWAPPED),
    (SLOPE, np.polyfit(X, Y, 1)[1], hints.OTHER_COEFFICIENT),
    (SLOPE, smf.ols("mpg ~ hp - 1", CARS).fit().params, hints.NO_INTERCEPT),
    (R_SQUARED, smf.ols("mpg ~ hp - 1", CARS).fit().rsquared, hints.NO_INTERCEPT),
    (SLOPE, R, hints.CORRELATION_FOR_SLOPE),
    (SLOPE, np.cov(X, Y)[0, 1] / np.var(X), hints.MIXED_DIVISORS),
    (
        ("array", PEER.resid, m.residual(LINE.resid)),
        PEER.fittedvalues - Y,
        hints.RESIDUAL_REVERSED,
    ),
    (CORRELATION, PEER.rsquared, hints.R_SQUARED_FOR_R),
    (CORRELATION, np.sqrt(PEER.rsquared), hints.SIGN_OF_R_LOST),
    (R_SQUARED, abs(R), hints.R_FOR_R_SQUARED),
    (R_SQUARED, PEER.rsquared_adj, hints.ADJUSTED_FOR_PLAIN),
    (("number", PEER.rsquared_adj, m.adj_r_squared(LINE)), R**2, hints.PLAIN_FOR_ADJUSTED),
    (SIGMA, np.std(PEER.resid), hints.DIVIDED_BY_N),
    (MSE, PEER.resid.var(), hints.DIVIDED_BY_N_MINUS_1),
    (MSE, np.sqrt(PEER.scale), hints.STANDARD_ERROR_FOR_VARIANCE),
    (STD_ERROR, PEER.cov_params().loc["hp", "hp"], hints.VARIANCE_FOR_STANDARD_ERROR),
    (STD_ERROR, SE / np.sqrt(N), hints.DIVIDED_BY_ROOT_N_AGAIN),
    (INTERVAL, build_interval(stats.t.ppf(0.975, N - 1)), hints.WRONG_DEGREES_OF_FREEDOM),
    (INTERVAL, build_interval(1.96), hints.Z_FOR_T),
    (INTERVAL, build_interval(stats.t.ppf(0.95, N - 2)), hints.ONE_TAILED_QUANTILE),
    (P_VALUE, stats.t.cdf(B / SE, N - 2), hints.ONE_TAIL),
    (P_VALUE, 2 * PEER.pvalues["hp"], hints.DOUBLED_AGAIN),
    (
        ("interval", AT_NEW.conf_int(obs=True), m.response_interval(LINE, NEW, "prediction")),
        AT_NEW.conf_int(),
        hints.CONFIDENCE_FOR_PREDICTION,
    ),
    (
        ("number", 100 * np.expm1(LOGGED.coef["cyl"]), m.percent_change(LOGGED, "cyl")),
        100 * np.polyfit(CARS["cyl"], np.log(Y), 1)[0],
        hints.LOG_COEFFICIENT_AS_PERCENT,
    ),
    (
        ("number", CROSSED.coef[["hp", "hp:vs"]].sum(), m.group_slope(CROSSED, "hp", "hp:vs")),
        smf.ols("mpg ~ hp * vs", CARS).fit().params["hp"],
        hints.INTERACTION_IGNORED,
    ),
    (STUDENTISED, PEER.resid_pearson[6], hints.LEVERAGE_IGNORED),
    (STUDENTISED, INFLUENCE.resid_studentized_internal[6], hints.INTERNAL_FOR_EXTERNAL),
    (
        ("number", INFLUENCE.resid_studentized_internal[6], m.studentised(LINE, 6, external=False)),
        INFLUENCE.resid_studentized_external[6],
        hints.EXTERNAL_FOR_INTERNAL,
    ),
    (
        ("number", TWO.vif()["vif"][0], m.vif(TWO, "hp")),
        1 / (1 - smf.ols("hp ~ qsec - 1", CARS).fit().rsquared),
        hints.VIF_WITHOUT_INTERCEPT,
    ),
]


@pytest.mark.parametrize("question, answer, hint", CASES, ids=[case[2].label for case in CASES])
def test_the_mistake_is_recognised_exact_or_rounded(question, answer, hint):
    kind, right, known = question
    to_four_digits = np.vectorize(lambda number: float(f"{number:.4g}"))
    for given in answer, to_four_digits(answer):
        verdict = score_answer(kind, given, right, mistakes=known)
        assert (verdict.credit, verdict.mistake, verdict.message) == (0, hint.label, hint.question)


def test_every_hint_asks_a_question():
    for hint in vars(hints).values():
        assert not isinstance(hint, hints.Hint) or "?" in hint.question


def test_a_lines_mistakes_need_a_line():
    with pytest.raises(ValueError, match="one predictor"):
        m.slope(TWO)
