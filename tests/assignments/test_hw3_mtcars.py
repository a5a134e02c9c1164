from tests.assignments.harness import (
    assert_all_made,
    assert_hint,
    load_solved,
    parametrize_mistakes,
)

ID = "hw3-mtcars"

AROUND_AM = (
    "gap_interval = with_weight.coef['am'] + np.array([-1, 1]) * with_weight.std_error['am']"
)
MISTAKES = {
    "manual_mpg": {
        "difference given as a mean": "manual_mpg = by_gearbox.coef['am']",
        "baseline group's mean": "manual_mpg = cars.query('am == 0')['mpg'].mean()",
    },
    "gearbox_r2": {
        "adjusted R² for R²": "gearbox_r2 = by_gearbox.glance()['adj_r_squared']",
        "r given as R²": "gearbox_r2 = cars['mpg'].corr(cars['am'])",
        "RSS/TSS for R²": "gearbox_r2 = by_gearbox.rss / by_gearbox.tss",
        "intercept omitted": "gearbox_r2 = hm.lm('mpg ~ am - 1', cars).r_squared",
    },
    "gap_meaning": {
        "association read as cause": "gap_meaning = 'a'",
        "mean read as every case": "gap_meaning = 'b'",
        "held constant what is not in the model": "gap_meaning = 'd'",
    },
    "weight_gap": {
        "groups reversed": "weight_gap = mean_weight[0] - mean_weight[1]",
        "pounds for thousands": "weight_gap = 1000 * (mean_weight[1] - mean_weight[0])",
    },
    "with_weight": {"interaction included": "with_weight = hm.lm('mpg ~ wt * am', cars)"},
    "adjusted_gap": {
        "slope and intercept exchanged": "adjusted_gap = with_weight.coef.iloc[0]",
        "another term's row": "adjusted_gap = with_weight.coef.iloc[2]",
        "weight not held constant": "adjusted_gap = by_gearbox.coef['am']",
    },
    "gap_interval": {
        "z for t": f"{AROUND_AM} * 1.96",
        "one-tailed quantile": f"from scipy import stats\n{AROUND_AM} * stats.t.ppf(0.95, 29)",
        "wrong degrees of freedom": f"{AROUND_AM} * hm.t_critical(len(cars) - 1)",
        "weight not held constant": "gap_interval = gearbox_table.iloc[1, -2:]",
    },
    "owed_to_weight": {
        "gearbox changed too": """
two = with_weight.predict({'am': [1, 0], 'wt': [mean_weight[1], mean_weight[0]]})['fit']
owed_to_weight = two[0] - two[1]""",
        "slope alone": "owed_to_weight = with_weight.coef['wt']",
    },
    "adjust_r2": {
        "R² squared again": "def adjust_r2(r, n, p): return r * r - (1 - r * r) * p / (n - p - 1)",
        "intercept not counted": "def adjust_r2(r, n, p): return 1 - (1 - r) / (n - p) * (n - 1)",
        "adjustment upside down": "def adjust_r2(r, n, p): return 1 - (1 - r) * (1 - p / (n - 1))",
    },
    "manual_slope": {
        "interaction ignored": "manual_slope = crossed.coef['wt']",
        "interaction alone": "manual_slope = crossed.coef['am:wt']",
    },
    "percent_change": {
        "log coefficient read as a percentage": "percent_change = 100 * logged.coef['wt']",
        "what remains, for the change": "percent_change = 100 * np.exp(logged.coef['wt'])",
    },
}

WITH_STATSMODELS = {
    "by_gearbox": """
import statsmodels.api as sm
import statsmodels.formula.api as smf
by_gearbox = smf.ols('mpg ~ C(am)', cars).fit()""",
    "gearbox_table": "gearbox_table = by_gearbox.summary2().tables[1]",
    "manual_mpg": "manual_mpg = by_gearbox.params.sum()",
    "gearbox_r2": "gearbox_r2 = round(by_gearbox.rsquared, 3)",
    "weight_plot": "weight_plot = cars.plot.scatter('wt', 'mpg', c='am', cmap='viridis')",
    "weight_gap": "weight_gap = round(np.polyfit(cars.am, cars.wt, 1)[0], 2)",
    "with_weight": "with_weight = sm.OLS(cars.mpg, sm.add_constant(cars[['wt', 'am']])).fit()",
    "adjusted_gap": "adjusted_gap = with_weight.params[['am']]",
    "gap_interval": "gap_interval = with_weight.conf_int().loc['am']",
    "owed_to_weight": "owed_to_weight = -5.35 * weight_gap",
    "manual_slope": "manual_slope = smf.ols('mpg ~ wt', cars[cars.am == 1]).fit().params['wt']",
    "percent_change": """
percent_change = 100 * np.expm1(smf.ols('np.log(mpg) ~ wt + am', cars).fit().params['wt'])""",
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
        "manual_mpg": "manual_mpg = 17.1 + 7.24",
        "owed_to_weight": "owed_to_weight = -5.35 * -1.36",
        "manual_slope": "manual_slope = -3.79 - 5.30",
        "percent_change": "percent_change = 100 * (np.exp(-0.287) - 1)",
    }
    assert load_solved(ID).get_statuses(typed) == {}
    assert load_solved(ID).run_self_check("manual_mpg", typed["manual_mpg"]).status == "correct"


def test_a_wrong_model_loses_its_point_once():
    assert load_solved(ID).get_statuses(
        {"with_weight": "with_weight = hm.lm('mpg ~ am * wt', cars)"}
    ) == {
        "with_weight": "wrong",
        "adjusted_gap": "followed_through",
        "gap_interval": "followed_through",
        "owed_to_weight": "followed_through",
    }


def test_the_table_of_a_wrong_model_follows_through():
    statuses = load_solved(ID).get_statuses(
        {"by_gearbox": "by_gearbox = hm.lm('mpg ~ am', cars[1:])"}
    )
    assert (statuses["by_gearbox"], statuses["gearbox_table"]) == ("wrong", "followed_through")
