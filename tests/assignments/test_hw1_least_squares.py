import pytest
from tests.assignments.harness import (
    assert_all_made,
    assert_hint,
    load_solved,
    parametrize_mistakes,
)

ID = "hw1-least-squares"
SLOPE = "np.cov(x, y)[0, 1] / np.var(x, ddof=1)"


def least_squares_with(slope):
    return f"""
def least_squares(x, y):
    b = {slope}
    return np.mean(y) - b * np.mean(x), b"""


def three_sums_with(residual, weight):
    return f"""
def three_sums(a, b, x, y):
    e = {residual}
    return [sum(e), sum(x * e), sum({weight} * e)]"""


MISTAKES = {
    "heights_plot": {
        "best line drawn": """
heights_plot = galton.plot.scatter('midparent', 'child')
heights_plot.plot(x, np.polyval(np.polyfit(x, y, 1), x))"""
    },
    "rss": {
        "added before squaring": "def rss(a, b, x, y): return np.sum(y - a - b * x) ** 2",
        "mean for sum": "def rss(a, b, x, y): return ((y - a - b * x) ** 2).mean()",
        "brackets left out": "def rss(a, b, x, y): return np.sum((y - a + b * x) ** 2)",
    },
    "rule_rss": {
        "slope and intercept exchanged": "rule_rss = rss(1, 0, x, y)",
        "best line scored": "rule_rss = hm.lm('child ~ midparent', galton).rss",
    },
    "grid_line": {
        "slope and intercept exchanged": "grid_line = grid_line[1], grid_line[0]",
        "not on the grid": """
from scipy.optimize import minimize
grid_line = minimize(lambda line: rss(*line, x, y), x0=[0, 0]).x""",
    },
    "least_squares": {
        "slope and intercept exchanged": least_squares_with(SLOPE).replace(
            "np.mean(y) - b * np.mean(x), b", "b, np.mean(y) - b * np.mean(x)"
        ),
        "x and y swapped": least_squares_with(SLOPE).replace("squares(x, y)", "squares(y, x)"),
        "sample covariance over population variance": least_squares_with(
            "np.cov(x, y)[0, 1] / np.var(x)"
        ),
        "correlation given as slope": least_squares_with("np.corrcoef(x, y)[0, 1]"),
        "means not subtracted": least_squares_with("sum(x * y) / sum(x * x)"),
    },
    "slope": {
        "unscaled response": "slope = np.polyfit(x, galton.height, 1)[0]",
        "x and y swapped": "slope = np.polyfit(y, x, 1)[0]",
        "slope and intercept exchanged": "slope = np.polyfit(x, y, 1)[1]",
        "intercept omitted": "slope = sum(x * y) / sum(x * x)",
        "correlation given as slope": "slope = galton['child'].corr(galton['midparent'])",
        "sample covariance over population variance": "slope = np.cov(x, y)[0, 1] / np.var(x)",
    },
    "intercept": {
        "unscaled response": "intercept = np.polyfit(x, galton.height, 1)[1]",
        "slope and intercept exchanged": "intercept = np.polyfit(x, y, 1)[0]",
        "x and y swapped": "intercept = np.polyfit(y, x, 1)[1]",
    },
    "daughter_height": {
        "left on the men's scale": "daughter_height = intercept + slope * couple",
        "scaled the wrong way": "daughter_height = 1.08 * (intercept + slope * couple)",
        "mother not scaled": "daughter_height = (intercept + slope * 71) / 1.08",
        "nobody scaled": "daughter_height = intercept + slope * 71",
    },
    "residuals": {
        "residual reversed": "residuals = intercept + slope * x - y",
        "unscaled response": "residuals = galton['height'] - intercept - slope * x",
    },
    "three_sums": {
        "residual reversed": three_sums_with("a + b * x - y", "(a + b * x)"),
        "responses for fitted values": three_sums_with("y - a - b * x", "y"),
    },
    "fourth_sum": {
        "responses for fitted values": "fourth_sum = 'a'",
        "total variation": "fourth_sum = 'b'",
        "variation along the line": "fourth_sum = 'c'",
    },
    "mse": {
        "RSS divided by n": "mse = np.mean(residuals**2)",
        "RSS divided by n − 1": "mse = np.var(residuals, ddof=1)",
        "standard error for variance": "mse = hm.lm('child ~ midparent', galton).sigma",
        "RSS for MSE": "mse = sum(residuals**2)",
    },
    "doubtful": {
        "level read as spread": "doubtful = 'a'",
        "property taken for an assumption": "doubtful = 'c'",
        "predictor assumed normal": "doubtful = 'd'",
    },
    "his_midparent": {
        "line solved for x": "his_midparent = (76 - intercept) / slope",
        "x and y swapped": "his_midparent = np.polyval(np.polyfit(x, y, 1), 76)",
    },
}

WITH_STATSMODELS = {
    "heights_plot": """
heights_plot = galton.plot.scatter('midparent', 'child')
heights_plot.axline((70, 70), slope=1)""",
    "rule_rss": "rule_rss = round(((galton.child - galton.midparent) ** 2).sum())",
    "grid_line": """
a, b = np.meshgrid(np.arange(41), np.arange(0.4, 1.005, 0.01))
best = ((y - a[..., None] - b[..., None] * x) ** 2).sum(axis=-1).argmin()
grid_line = [a.flat[best], b.flat[best]]""",
    "least_squares": least_squares_with("np.corrcoef(x, y)[0, 1] * y.std() / x.std()"),
    "slope": """
import statsmodels.formula.api as smf
fit = smf.ols('child ~ midparent', galton).fit()
slope = fit.params[['midparent']]""",
    "intercept": "intercept = round(fit.params['Intercept'], 1)",
    "daughter_height": "daughter_height = fit.params @ [1, 73.72] / 1.08",
    "residuals": "residuals = fit.resid.round(3)",
    "three_sums": three_sums_with("y - a - b * x", "(a + b * x)"),
    "mse": "mse = round(fit.mse_resid, 2)",
    "his_midparent": """
his_midparent = round(smf.ols('midparent ~ child', galton).fit().params @ [1, 76], 1)""",
}


@parametrize_mistakes(MISTAKES)
def test_a_mistake_gets_its_hint(name, label, code):
    assert_hint(ID, name, label, code)


def test_every_known_mistake_is_made():
    assert_all_made(ID, MISTAKES)


def test_statsmodels_and_valid_rounding_earn_full_marks():
    assert load_solved(ID).get_statuses(WITH_STATSMODELS) == {}


def test_coefficients_typed_in_to_three_digits_earn_full_marks():
    typed = {
        "slope": "slope = 0.729",
        "intercept": "intercept = 18.8",
        "his_midparent": "his_midparent = 44.5 + 0.357 * 76",
    }
    assert load_solved(ID).get_statuses(typed) == {}


def test_a_wrong_formula_loses_its_points_once():
    wrong = {
        "least_squares": MISTAKES["least_squares"]["correlation given as slope"],
        "his_midparent": "his_midparent = np.polyval(np.polyfit(y, x, 1), 76)",
    }
    later = ["slope", "intercept", "daughter_height", "residuals", "mse"]
    assert load_solved(ID).get_statuses(wrong) == {
        "least_squares": "wrong",
        **dict.fromkeys(later, "followed_through"),
    }


def test_a_wrong_slope_is_followed_into_the_intercept():
    wrong = {
        "slope": MISTAKES["slope"]["x and y swapped"],
        "intercept": "intercept = y.mean() - slope * x.mean()",
    }
    statuses = load_solved(ID).get_statuses(wrong)
    assert (statuses["slope"], statuses["intercept"]) == ("wrong", "followed_through")


def test_a_wrong_score_loses_its_points_once():
    wrong = {"rss": MISTAKES["rss"]["mean for sum"]}
    assert load_solved(ID).get_statuses(wrong) == {"rss": "wrong", "rule_rss": "followed_through"}


def test_the_data_support_the_choices():
    variables = load_solved(ID).variables
    e, family = variables["residuals"], variables["galton"]["family"]
    assert variables["y"] @ e == pytest.approx(e @ e)
    low, high = e[family == "135"], e[family == "46"]
    assert len(low) == len(high) == 8
    assert (low < 0).sum() >= 7 and (high > 0).sum() >= 7
