import pytest
from tests.assignments.harness import (
    assert_all_made,
    assert_hint,
    load_solved,
    parametrize_mistakes,
)

ID = "hw4-sparrows"
PRACTICE = ["standard_error", "t_stat", "p_value", "slope_interval", "weight_at_30", "accuracy"]


def standard_error(result):
    return f"""
def standard_error(x, y):
    n, s_xx, s_yy = len(x), len(x) * x.var(), len(x) * y.var()
    rss = s_yy * (1 - np.corrcoef(x, y)[0, 1] ** 2)
    return {result}"""


def accuracy(result):
    return f"""
def accuracy(y, fitted, p):
    n, rss, tss = len(y), ((y - fitted) ** 2).sum(), len(y) * y.var()
    mse, r2 = rss / (n - p - 1), 1 - rss / tss
    return {result}"""


def build_multiplier_mistakes(name, centre, spread, tail=0.975, df=112):
    """The three ways to take the wrong multiple of the right standard error."""
    code = f"from scipy import stats\n{name} = {centre} + np.array([-1, 1]) * {spread} * "
    return {
        "z for t": code + {0.975: "1.96", 0.95: "1.645"}[tail],
        "one-tailed quantile": code + f"stats.t.ppf({2 * tail - 1}, {df})",
    }


AT_BIRD = "with_wings.predict(bird).iloc[0]"
ENLARGED_T = "abs(table.loc['Treatmentenlarged', 'statistic'])"
MISTAKES = {
    "standard_error": {
        "RSS divided by n": standard_error("np.sqrt(rss / n / s_xx)"),
        "RSS divided by n − 1": standard_error("np.sqrt(rss / (n - 1) / s_xx)"),
        "variance for standard error": standard_error("rss / (n - 2) / s_xx"),
        "standard error divided by √n again": standard_error("np.sqrt(rss / (n - 2) / s_xx / n)"),
        "x and y swapped": standard_error("np.sqrt(rss * s_xx / s_yy / (n - 2) / s_yy)"),
    },
    "t_stat": {
        "x and y swapped": "t_stat = slope / standard_error(sparrows.Weight, sparrows.WingLength)",
        "variance for standard error": "t_stat = slope / practice.vcov.iloc[1, 1]",
        "standard error divided by √n again": "t_stat = slope / (slope_se / np.sqrt(116))",
        "RSS divided by n": """
t_stat = slope * np.std(sparrows.WingLength) * 116**0.5 / np.std(practice.resid)""",
    },
    "p_value": {
        "one tail for two": "p_value = hm.t_tail(t_stat, 114)",
        "p-value doubled again": "p_value = 2 * hm.t_p_value(t_stat, 114)",
        "p-value from the normal": "from scipy import stats\np_value = 2 * stats.norm.sf(t_stat)",
        "wrong degrees of freedom": "p_value = 2 * hm.t_tail(t_stat, 115)",
    },
    "slope_interval": build_multiplier_mistakes("slope_interval", "slope", "slope_se", df=114),
    "weight_at_30": {
        "intercept left out": "weight_at_30 = slope * 30",
        "slope and intercept exchanged": "weight_at_30 = np.polyval(practice.coef, 30)",
    },
    "accuracy": {
        "one predictor assumed": accuracy("(rss / (n - 2)) ** 0.5, r2, (n - 2) * r2 / (1 - r2)"),
        "variance for standard error": accuracy("mse, r2, (tss - rss) / p / mse"),
        "wrong degrees of freedom": accuracy(
            "(rss / (n - p)) ** 0.5, r2, r2 / p / ((1 - r2) / (n - p))"
        ),
        "F without its numerator's degrees of freedom": accuracy("mse**0.5, r2, (tss - rss) / mse"),
    },
    "raw_interval": {
        **build_multiplier_mistakes(
            "raw_interval", "by_nest.coef.iloc[2]", "by_nest.std_error.iloc[2]", df=113
        ),
        "another term's row": "raw_interval = by_nest.tidy().iloc[1, -2:]",
    },
    "with_wings": {
        "interaction included": "with_wings = hm.lm('Weight ~ Treatment * WingLength', sparrows)"
    },
    "reduced_interval": {
        **build_multiplier_mistakes(
            "reduced_interval", "table.iloc[3, 0]", "table.iloc[3, 1]", tail=0.95
        ),
        "95% for 90%": "reduced_interval = with_wings.tidy().iloc[3, -2:]",
        "another term's row": "reduced_interval = table.iloc[2, -2:]",
    },
    "enlarged_p": {
        "one tail for two": f"enlarged_p = hm.t_tail({ENLARGED_T}, 112)",
        "p-value doubled again": "enlarged_p = 2 * table.loc['Treatmentenlarged', 'p_value']",
        "p-value from the normal": f"import math\nenlarged_p = math.erfc({ENLARGED_T} / 2**0.5)",
        "another term's row": "enlarged_p = table['p_value'].iloc[-1]",
        "wing length not held constant": "enlarged_p = by_nest.tidy()['p_value'][1]",
    },
    "p_meaning": {
        "p read as the chance of the null": "p_meaning = 'a'",
        "p read as a share of cases": "p_meaning = 'b'",
        "wrong hypothesis assumed": "p_meaning = 'c'",
    },
    "nest_f": {
        "overall F for nested F": "nest_f = with_wings.glance()['statistic']",
        "F without its numerator's degrees of freedom": """
nest_f = (practice.rss - with_wings.rss) / (with_wings.rss / 112)""",
        "wing length not held constant": "nest_f = by_nest.anova()['statistic'][0]",
        "sequential ANOVA in the wrong order": """
nest_f = hm.lm('Weight ~ Treatment + WingLength', sparrows).anova()['statistic'][0]""",
    },
    "mean_interval": {
        **build_multiplier_mistakes(
            "mean_interval", f"{AT_BIRD}['fit']", f"{AT_BIRD}['std_error']"
        ),
        "prediction interval for confidence interval": "mean_interval = bird_interval",
    },
    "bird_interval": {
        **build_multiplier_mistakes(
            "bird_interval",
            f"{AT_BIRD}['fit']",
            f"np.sqrt({AT_BIRD}['std_error'] ** 2 + with_wings.sigma**2)",
        ),
        "confidence interval for prediction interval": "bird_interval = with_wings.predict(bird)",
    },
}

WITH_STATSMODELS = {
    "standard_error": standard_error("np.sqrt(rss / (n - 2) / s_xx)"),
    "t_stat": "t_stat = 13.5",
    "p_value": "from scipy import stats\np_value = 2 * stats.t.sf(t_stat, 114)",
    "slope_interval": "slope_interval = [0.467 - 1.98 * 0.0347, 0.467 + 1.98 * 0.0347]",
    "weight_at_30": "weight_at_30 = 15.38",
    "accuracy": accuracy("[mse**0.5, r2, r2 / p / ((1 - r2) / (n - p - 1))]"),
    "raw_interval": """
import statsmodels.api as sm
import statsmodels.formula.api as smf
raw_interval = smf.ols('Weight ~ Treatment', sparrows).fit().conf_int().iloc[2]""",
    "with_wings": "with_wings = smf.ols('Weight ~ WingLength + C(Treatment)', sparrows).fit()",
    "reduced_interval": "reduced_interval = with_wings.conf_int(0.1).iloc[[2]].round(3)",
    "enlarged_p": "enlarged_p = with_wings.pvalues['C(Treatment)[T.enlarged]']",
    "nest_f": "nest_f = sm.stats.anova_lm(with_wings, typ=2).loc['C(Treatment)', 'F']",
    "mean_interval": """
at_bird = with_wings.get_prediction(sparrows[:1].assign(WingLength=32, Treatment='reduced'))
mean_interval = at_bird.conf_int()""",
    "bird_interval": "bird_interval = at_bird.summary_frame()[['obs_ci_lower', 'obs_ci_upper']]",
}


Z_INTERVAL = MISTAKES["mean_interval"].pop("z for t")


def test_mistakes_without_a_hint_are_still_wrong():
    assert load_solved(ID).score_code("mean_interval", Z_INTERVAL).credit == 0
    assert load_solved(ID).score_code("t_stat", "t_stat = 13.522").credit == 0


@parametrize_mistakes(MISTAKES)
def test_a_mistake_gets_its_hint(name, label, code):
    assert_hint(ID, name, label, code)


def test_every_known_mistake_is_made():
    assert_all_made(ID, MISTAKES)


def test_statsmodels_and_the_slides_rounding_earn_full_marks():
    assert load_solved(ID).get_statuses(WITH_STATSMODELS) == {}


@pytest.mark.parametrize(
    "name, code, status",
    [
        ("p_value", "p_value = 2.62e-25", "correct"),
        ("p_value", "p_value = hm.t_p_value(13.5, 114)", "correct"),
        ("p_value", "p_value = 1e-9", "wrong"),
        ("p_value", "p_value = 0.0", "wrong"),
        ("slope_interval", "slope_interval = (0.399, 0.536)", "correct"),
        ("slope_interval", "slope_interval = (0.399, 0.535)", "wrong"),
        ("slope_interval", "slope_interval = 0.467 + np.array([-1.96, 1.96]) * 0.0347", "wrong"),
    ],
)
def test_the_self_check_and_the_grader_agree_on_typed_numbers(name, code, status):
    solved = load_solved(ID)
    assert (solved.score_code(name, code).status, solved.run_self_check(name, code).status) == (
        status,
        status,
    )


def test_a_wrong_standard_error_loses_its_points_once():
    assert load_solved(ID).get_statuses(
        {"standard_error": standard_error("np.sqrt(rss / n / s_xx)")}
    ) == {
        "standard_error": "wrong",
        "t_stat": "followed_through",
        "p_value": "followed_through",
        "slope_interval": "followed_through",
    }


def test_a_wrong_model_loses_its_points_once():
    crossed = "with_wings = hm.lm('Weight ~ WingLength * Treatment', sparrows)"
    later = ["reduced_interval", "enlarged_p", "nest_f", "mean_interval", "bird_interval"]
    followed = dict.fromkeys(later, "followed_through")
    assert (
        load_solved(ID).get_statuses({"with_wings": crossed}) == {"with_wings": "wrong"} | followed
    )


def test_a_function_that_ignores_its_arguments_leads_to_nothing():
    statuses = load_solved(ID).get_statuses(
        {"standard_error": "def standard_error(x, y): return 0.05"}
    )
    assert statuses["t_stat"] == statuses["slope_interval"] == "wrong"


def test_the_books_own_model_carries_at_most_a_quarter_of_the_automatic_points():
    solved = load_solved(ID)
    automatic = sum(solved.points[name] for name in solved.requests)
    assert sum(solved.points[name] for name in PRACTICE) <= automatic / 4
