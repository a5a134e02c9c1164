import numpy as np
from tests.assignments.harness import (
    assert_all_made,
    assert_hint,
    load_solved,
    parametrize_mistakes,
)

ID = "hw2-matrix"

MISTAKES = {
    "X": {"columns in another order": "X = hm.design_matrix(cars.displacement, cars.weight)"},
    "estimate": {
        "inverse left out": "def estimate(X, y): return (X.T @ X) @ (X.T @ y)",
        "inverted entry by entry": "def estimate(X, y): return (X.T @ X) ** -1 @ X.T @ y",
    },
    "beta_hat": {
        "slopes exchanged": "beta_hat = hm.lm('mpg ~ displacement + weight', cars).coef.to_numpy()"
    },
    "new_mpg": {
        "leading 1 left out": "new_mpg = np.array([2400, 200]) @ beta_hat[1:]",
        "new row out of order": "new_mpg = np.array([1, 200, 2400]) @ beta_hat",
        "thousands for pounds": "new_mpg = np.array([1, 2.4, 200]) @ beta_hat",
    },
    "rse": {
        "RSS divided by n": "rse = e.std()",
        "RSS divided by n − 1": "rse = e.std(ddof=1)",
        "RSS divided by n − 2": "rse = np.sqrt(e @ e / (len(y) - 2))",
        "variance for standard error": "rse = e @ e / 27",
    },
    "fourth_column": {
        "constant column": "fourth_column = 'b'",
        "shifted column": "fourth_column = 'c'",
        "rescaled column": "fourth_column = 'd'",
    },
    "hat_matrix": {
        "inverse left out": "def hat_matrix(X): return X @ (X.T @ X) @ X.T",
        "inverted entry by entry": "def hat_matrix(X): return X @ (X.T @ X) ** -1 @ X.T",
        "I − H for H": "def hat_matrix(X): return np.eye(len(X)) - X @ np.linalg.pinv(X)",
    },
    "leverage": {
        "rows summed": "leverage = H @ np.ones(30)",
        "leverage for a line": """
d = cars['weight'] - cars['weight'].mean()
leverage = 1 / 30 + d**2 / sum(d**2)""",
    },
    "granada_shift": {
        "diagonal entry used": "granada_shift = -10 * leverage.max()",
        "direction lost": "granada_shift = 10 * H[top, granada]",
        "weight alone": "granada_shift = H[top, granada]",
    },
    "after_correction": {
        "change thought to leave the plane": "after_correction = 'a'",
        "H and I − H confused": "after_correction = 'b'",
        "leverage thought to use y": "after_correction = 'd'",
    },
    "top_sd": {
        "error for residual": "top_sd = rse",
        "variance given": "top_sd = rse**2 * (1 - leverage[top])",
        "root of σ² alone": "top_sd = rse * (1 - leverage[top])",
        "fitted value's spread": "top_sd = np.sqrt(rse**2 * leverage[top])",
    },
    "engine_without": {
        "weight not held constant": "engine_without = np.polyfit(X[others, 2], y[others], 1)[0]",
        "slope and intercept exchanged": "engine_without = estimate(X[others], y[others])[0]",
        "another term's row": "engine_without = estimate(X[others], y[others])[1]",
        "car not removed": "engine_without = estimate(X, y)[2]",
    },
}

WITH_STATSMODELS = {
    "X": """
import statsmodels.api as sm
X = sm.add_constant(cars[['weight', 'displacement']])
fit = sm.OLS(cars.mpg, X).fit()""",
    "estimate": "def estimate(X, y): return np.linalg.inv(X.T @ X) @ X.T @ y.reshape(-1, 1)",
    "beta_hat": "beta_hat = fit.params",
    "new_mpg": "new_mpg = fit.predict([1, 2400, 200]).round(1)",
    "rse": "rse = round(fit.scale**0.5, 2)",
    "design_plot": "design_plot = cars.plot.scatter('weight', 'displacement')",
    "hat_matrix": """
def hat_matrix(X):
    Q = np.linalg.qr(X)[0]
    return Q @ Q.T""",
    "leverage": "leverage = fit.get_influence().summary_frame()['hat_diag'].sort_values()",
    "granada_shift": """
lowered = cars.mpg - 10 * (cars.index == leverage.idxmax())
granada_shift = (sm.OLS(lowered, X).fit().fittedvalues - fit.fittedvalues)['ford granada l']""",
    "top_sd": "top_sd = rse * (1 - round(leverage.max(), 3)) ** 0.5",
    "engine_without": """
rest = cars.index.drop(leverage.idxmax())
engine_without = round(sm.OLS(cars.mpg[rest], X.loc[rest]).fit().params['displacement'], 4)""",
}


@parametrize_mistakes(MISTAKES)
def test_a_mistake_gets_its_hint(name, label, code):
    assert_hint(ID, name, label, code)


def test_every_known_mistake_is_made():
    assert_all_made(ID, MISTAKES)


def test_statsmodels_and_valid_rounding_earn_full_marks():
    assert load_solved(ID).get_statuses(WITH_STATSMODELS) == {}


def test_numbers_typed_in_to_three_digits_earn_full_marks():
    typed = {
        "beta_hat": "beta_hat = np.array([60.6, -0.0136, 0.0356])",
        "top_sd": "top_sd = 3.82 * np.sqrt(1 - 0.483)",
    }
    assert load_solved(ID).get_statuses(typed) == {}


def test_a_wrong_divisor_loses_its_points_once():
    wrong = {"rse": "rse = np.std(y - X @ beta_hat, ddof=2)"}
    assert load_solved(ID).get_statuses(wrong) == {"rse": "wrong", "top_sd": "followed_through"}


def test_a_design_in_other_units_loses_its_point_once():
    wrong = {"X": "X = hm.design_matrix(cars.weight / 1000, cars.displacement)"}
    assert load_solved(ID).get_statuses(wrong) == {
        "X": "wrong",
        **dict.fromkeys(["XtX", "beta_hat", "new_mpg"], "followed_through"),
    }


def test_a_design_with_the_wrong_column_loses_its_point_once():
    wrong = {"X": "X = hm.design_matrix(cars.weight, cars.horsepower)"}
    later = ["XtX", "beta_hat", "new_mpg", "rse", "leverage", "granada_shift", "top_sd"]
    assert load_solved(ID).get_statuses(wrong) == {
        "X": "wrong",
        **dict.fromkeys([*later, "engine_without"], "followed_through"),
    }


def test_a_wrong_solver_loses_its_points_once():
    wrong = {
        "estimate": MISTAKES["estimate"]["inverted entry by entry"],
        "engine_without": """
engine_without = np.linalg.lstsq(np.delete(X, top, 0), np.delete(y, top))[0][2]""",
    }
    assert load_solved(ID).get_statuses(wrong) == {
        "estimate": "wrong",
        **dict.fromkeys(["beta_hat", "new_mpg", "rse", "top_sd"], "followed_through"),
    }


def test_a_wrong_hat_matrix_loses_its_points_once():
    wrong = {"hat_matrix": MISTAKES["hat_matrix"]["I − H for H"]}
    later = ["leverage", "granada_shift", "top_sd", "engine_without"]
    assert load_solved(ID).get_statuses(wrong) == {
        "hat_matrix": "wrong",
        **dict.fromkeys(later, "followed_through"),
    }


def test_the_data_support_the_choices():
    X, H, cars = (load_solved(ID).variables[name] for name in ("X", "H", "cars"))
    offered = [cars.cylinders, cars.year, cars.weight + 150, cars.displacement / 61]
    ranks = [np.linalg.matrix_rank(np.column_stack([X, column])) for column in offered]
    assert ranks == [4, 3, 3, 3]
    assert np.allclose(H @ cars.weight, cars.weight)


def test_the_new_car_may_be_marked_on_the_plot():
    code = WITH_STATSMODELS["design_plot"] + "\ndesign_plot.scatter(2400, 200)"
    assert load_solved(ID).score_code("design_plot", code).status == "correct"
