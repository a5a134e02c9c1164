import pytest
from tests.assignments.harness import (
    assert_all_made,
    assert_hint,
    load_solved,
    parametrize_mistakes,
)

ID = "hw5-diagnostics"

PLOT = """
figure, draft_plot = plt.subplots()
draft_plot.scatter({})
draft_plot.set(xlabel='Fitted', ylabel='Residual')"""
STUDENTISE = """
def studentise(X, y):
    h = np.diag(X @ np.linalg.pinv(X))
    e = y - X @ np.linalg.lstsq(X, y)[0]
    df = len(y) - X.shape[1]
    s, s_without = np.sqrt(e @ e / df), np.sqrt((e @ e - e**2 / (1 - h)) / (df - 1))
    return {}"""
INTERNAL = STUDENTISE.format("e / s / np.sqrt(1 - h)")
UNCENTRED = "def inflation(Z): return np.diag(np.linalg.inv(Z.T @ Z)) * (Z**2).sum(axis=0)"
SQUARES = "hm.lm('e2 ~ displacement {} weight', auto.assign(e2=crossed.resid**2)).r_squared"
RMSE = "test_rmse = np.sqrt(np.mean(({}) ** 2))"

MISTAKES = {
    "draft_plot": {
        "residual reversed": PLOT.format("draft.fitted, draft.fitted - auto.mpg"),
        "residuals against the response": PLOT.format("auto.mpg, draft.resid"),
    },
    "curve_slope": {
        "square left out": "curve_slope = np.polyfit(auto.displacement, auto.mpg, 1)[0]",
        "slope at zero": "curve_slope = quadratic.coef['displacement']",
        "square not differentiated": "curve_slope = linear + square * 300",
        "height for slope": "curve_slope = quadratic.coef @ [1, 300, 300**2]",
    },
    "crossed": {
        "interaction left out": "crossed = hm.lm('mpg ~ weight + displacement', auto)",
        "main effects left out": "crossed = hm.lm('mpg ~ I(weight * displacement)', auto)",
    },
    "light_change": {
        "interaction ignored": "light_change = 50 * crossed.coef.iloc[1]",
        "interaction alone": "light_change = 50 * 2500 * crossed.coef.iloc[3]",
        "slope alone": "light_change = light_slope",
    },
    "studentise": {
        "internally for externally studentised": INTERNAL,
        "residual scaled without leverage": STUDENTISE.format("e / s"),
        "residual reversed": STUDENTISE.format("-e / s_without / np.sqrt(1 - h)"),
    },
    "outlier_p": {
        "no Bonferroni correction": "outlier_p = hm.t_p_value(sizes.max(), 387)",
        "one tail for two": "outlier_p = 392 * hm.t_tail(sizes.max(), 387)",
        "internally for externally studentised": (
            "outlier_p = 392 * hm.t_p_value(rows['std_resid'].max(), 387)"
        ),
        "p-value from the normal": (
            "from scipy import stats\noutlier_p = 392 * 2 * stats.norm.sf(sizes.max())"
        ),
    },
    "lever_cooks": {
        "leverage for influence": "lever_cooks = crossed.hat.max()",
        "most influential row": "lever_cooks = rows['cooks_d'].max()",
        "intercept not counted": (
            "lever_cooks = lever['std_resid'] ** 2 / 3 * lever['hat'] / (1 - lever['hat'])"
        ),
    },
    "spread_stat": {
        "p-value for statistic": "spread_stat = crossed.breusch_pagan()['p_value']",
        "R² alone": f"spread_stat = {SQUARES.format('*')}",
        "interaction left out": f"spread_stat = 392 * {SQUARES.format('+')}",
    },
    "robust_t": {
        "usual standard error": "robust_t = crossed.tidy()['statistic'].iloc[3]",
        "another robust standard error": """
A = np.linalg.pinv(crossed.X)
robust_t = crossed.coef.iloc[3] / np.sqrt(A[3] ** 2 @ crossed.resid**2)""",
    },
    "logged_p": {
        "response not logged": "logged_p = crossed.breusch_pagan()['p_value']",
        "lower tail": """
from scipy import stats
logged_p = stats.chi2.cdf(logged.breusch_pagan()['statistic'], 3)""",
        "interaction left out": (
            "logged_p = hm.lm('log(mpg) ~ weight + displacement', auto).breusch_pagan()['p_value']"
        ),
    },
    "test_rmse": {
        "test data used in fitting": RMSE.format("test.mpg - np.exp(logged.fitted[test.index])"),
        "training error": RMSE.format("train.mpg - np.exp(early.fitted)"),
        "left on the log scale": RMSE.format("np.log(test.mpg) - early.predict(test)['fit']"),
        "root not taken": "test_rmse = np.mean(misses**2)",
        "mean miss removed": "test_rmse = np.std(misses)",
    },
    "inflation": {
        "VIF without an intercept": UNCENTRED,
        "VIF upside down": "def inflation(Z): return 1 / np.diag(np.linalg.inv(np.corrcoef(Z.T)))",
    },
    "limit_factor": {
        "VIF for its root": "limit_factor = factors[1]",
        "all the rows used": (
            "limit_factor = inflation(credit[['Income', 'Limit', 'Rating']].to_numpy())[1] ** 0.5"
        ),
        "VIF without an intercept": (
            "limit_factor = (1 - hm.lm('Limit ~ 0 + Income + Rating', debtors).r_squared) ** -0.5"
        ),
    },
    "bank_advice": {
        "collinearity read as bias": "bank_advice = 'a'",
        "collinearity read as unequal variance": "bank_advice = 'c'",
        "VIF read as about the response": "bank_advice = 'd'",
    },
}

WITH_STATSMODELS = {
    "draft_plot": """
import statsmodels.formula.api as smf
from scipy import stats
from statsmodels.stats.diagnostic import het_breuschpagan
line = smf.ols('mpg ~ displacement', auto).fit()
draft_plot = auto.assign(fitted=line.fittedvalues, miss=line.resid).plot.scatter('fitted', 'miss')
""",
    "curve_slope": """
curve = np.polyfit(auto.displacement, auto.mpg, 2)
curve_slope = round(np.polyval(np.polyder(curve), 300), 4)""",
    "crossed": "crossed = smf.ols('mpg ~ weight * displacement', auto).fit()",
    "light_change": """
two = crossed.predict(auto.head(2).assign(displacement=[100, 150], weight=2500))
light_change = round(two[1] - two[0], 2)""",
    "studentise": STUDENTISE.format("list(e / s_without / np.sqrt(1 - h))"),
    "outlier_p": "outlier_p = crossed.outlier_test()['bonf(p)'].min()",
    "lever_cooks": """
influence = crossed.get_influence()
lever_cooks = round(influence.cooks_distance[0][influence.hat_matrix_diag.argmax()], 5)""",
    "spread_stat": "spread_stat = round(het_breuschpagan(crossed.resid, crossed.model.exog)[0], 1)",
    "robust_t": "robust_t = crossed.model.fit(cov_type='HC3').tvalues.iloc[-1]",
    "logged_p": """
logged = smf.ols('np.log(mpg) ~ weight * displacement', auto).fit()
logged_p = round(het_breuschpagan(logged.resid, logged.model.exog)[1], 3)""",
    "test_rmse": """
late = auto.query('year > 79')
early = smf.ols('np.log(mpg) ~ weight * displacement', auto.drop(late.index)).fit()
test_rmse = round(((late.mpg - np.exp(early.predict(late))) ** 2).mean() ** 0.5, 2)""",
    "inflation": "def inflation(Z): return np.diag(np.linalg.inv(np.corrcoef(Z.T)))",
    "limit_factor": """
auxiliary = smf.ols('Limit ~ Income + Rating', credit.query('Balance > 0')).fit()
limit_factor = round((1 - auxiliary.rsquared) ** -0.5, 1)""",
}


@parametrize_mistakes(MISTAKES)
def test_a_mistake_gets_its_hint(name, label, code):
    assert_hint(ID, name, label, code)


def test_every_known_mistake_is_made():
    assert_all_made(ID, MISTAKES)


def test_statsmodels_and_valid_rounding_earn_full_marks():
    assert load_solved(ID).get_statuses(WITH_STATSMODELS) == {}


@pytest.mark.parametrize(
    "name, code",
    [
        ("draft_plot", "draft_plot = hm.plots.residuals_vs_fitted(draft)"),
        ("curve_slope", "curve_slope = -0.138 + 2 * 0.000169 * 300"),
        ("curve_slope", "curve_slope = -0.137889 + 2 * 0.000169 * 300"),
        ("light_change", "light_change = 50 * (-0.0783 + 2500 * 1.74e-5)"),
        ("outlier_p", "outlier_p = 392 * hm.t_p_value(4.52, 387)"),
        ("outlier_p", "outlier_p = 392 * hm.t_p_value(4.525, 387)"),
        ("limit_factor", "limit_factor = np.sqrt(130)"),
    ],
)
def test_other_valid_methods_are_right(name, code):
    assert load_solved(ID).score_code(name, code).status == "correct"


def test_a_wrong_function_loses_its_points_once():
    assert load_solved(ID).get_statuses({"studentise": INTERNAL, "inflation": UNCENTRED}) == {
        "studentise": "wrong",
        "outlier_p": "followed_through",
        "inflation": "wrong",
        "limit_factor": "followed_through",
    }


def test_a_wrong_model_is_followed_into_its_slope():
    wrong = {"crossed": "crossed = hm.lm('mpg ~ displacement * weight', auto.head(300))"}
    solved = load_solved(ID)
    answers = solved.answers | {
        name: solved.capture_answer(
            name, wrong["crossed"] + "\nlight_change = crossed.coef @ [0, 50, 0, 50 * 2500]"
        )
        for name in ["crossed", "light_change"]
    }
    assert solved.key.score_answers(answers)["light_change"].status == "followed_through"


def test_a_model_without_the_interaction_is_followed_through_the_diagnostics():
    additive = {
        "crossed": "crossed = hm.lm('mpg ~ weight + displacement', auto)",
        "light_change": "light_change = ...",
        "robust_t": "robust_t = ...",
        "logged_p": """
logged_p = hm.lm('log(mpg) ~ weight + displacement', auto).breusch_pagan()['p_value']""",
        "test_rmse": """
train, test = auto.query('year < 80'), auto.query('year > 79')
early = hm.lm('log(mpg) ~ weight + displacement', train)
"""
        + RMSE.format("test.mpg - np.exp(early.predict(test)['fit'])"),
    }
    followed = ["outlier_p", "lever_cooks", "spread_stat", "logged_p", "test_rmse"]
    assert load_solved(ID).get_statuses(additive) == {
        "crossed": "wrong",
        "light_change": "unanswered",
        "robust_t": "unanswered",
        **dict.fromkeys(followed, "followed_through"),
    }


def test_a_missing_intercept_is_named_when_the_total_is_centred():
    code = "def inflation(Z): return np.diag(np.linalg.inv(Z.T @ Z)) * len(Z) * Z.var(axis=0)"
    assert_hint(ID, "inflation", "VIF without an intercept", code)
