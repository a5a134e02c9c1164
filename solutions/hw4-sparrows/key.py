import numpy as np

import hatmatrix as hm
from hatmatrix.checking import hints, mistakes
from hatmatrix.checking.key import Key
from hatmatrix.checking.mistakes import Mistake, own
from hatmatrix.checking.shortcuts import MODEL_FITTERS

sparrows = hm.load("sparrows")
practice = hm.lm("Weight ~ WingLength", sparrows)
by_nest = hm.lm("Weight ~ Treatment", sparrows)
with_wings = hm.lm("Weight ~ WingLength + Treatment", sparrows)
intercept, slope = practice.coef
REDUCED, ENLARGED = "Treatmentreduced", "Treatmentenlarged"


def get_row(fit, term, level=0.95):
    return fit.tidy(conf_level=level).set_index("term").loc[term]


def build_interval(center, std_error, df, level=0.95):
    return center + np.array([-1, 1]) * hm.t_critical(df, level) * std_error


def generate_points(rng):
    x = rng.uniform(20, 35, size=rng.integers(8, 16))
    return x, 1 + 0.5 * x + rng.normal(size=len(x))


def compute_slope_error(x, y, used=2):
    """The slope's standard error, when RSS is divided by n less `used`."""
    X = hm.design_matrix(x)
    rss = hm.sums_of_squares(y, X @ hm.normal_equations(X, y))[2]
    return np.sqrt(hm.covariance(X, np.sqrt(rss / (len(y) - used)))[1, 1])


def generate_fitted_model(rng):
    p = rng.integers(2, 4)
    X = hm.design_matrix(*rng.normal(size=(p, rng.integers(10, 18))))
    y = 10 + X.sum(axis=1) + rng.normal(size=len(X))
    return y, X @ hm.normal_equations(X, y), p


def accuracy(y, fitted, p):
    tss, mss, rss = hm.sums_of_squares(y, fitted)
    mse = rss / (len(y) - p - 1)
    return np.array([np.sqrt(mse), mss / tss, mss / p / mse])


def compute_accuracy_with_mse(y, fitted, p):
    return accuracy(y, fitted, p) ** [2, 1, 1]


def compute_uncentered_accuracy(y, fitted, p):
    too_small = (len(y) - p - 1) / (len(y) - p)
    return accuracy(y, fitted, p) * [np.sqrt(too_small), 1, 1 / too_small]


key = Key()

# Practice: the book's model, by hand

key.function(
    "standard_error",
    compute_slope_error,
    "8.3",
    inputs=generate_points,
    applied_to=(sparrows["WingLength"].to_numpy(), sparrows["Weight"].to_numpy()),
    without=MODEL_FITTERS,
    open=True,
    mistakes=[
        Mistake(lambda x, y: compute_slope_error(x, y, used=0), hints.DIVIDED_BY_N),
        Mistake(lambda x, y: compute_slope_error(x, y, used=1), hints.DIVIDED_BY_N_MINUS_1),
        Mistake(lambda x, y: compute_slope_error(x, y) ** 2, hints.VARIANCE_FOR_STANDARD_ERROR),
        Mistake(
            lambda x, y: compute_slope_error(x, y) / len(x) ** 0.5, hints.DIVIDED_BY_ROOT_N_AGAIN
        ),
        Mistake(lambda x, y: compute_slope_error(y, x), hints.X_AND_Y_SWAPPED),
    ],
)
key.number(
    "t_stat",
    get_row(practice, "WingLength")["statistic"],
    "9.1",
    open=True,
    follows=lambda standard_error: slope / standard_error,
    mistakes=[
        # To three digits, dividing by n − 1 gives the right answer.
        mistakes.omit(mistakes.t_statistic(practice, "WingLength"), "RSS divided by n − 1"),
        Mistake(
            slope
            / compute_slope_error(sparrows["Weight"].to_numpy(), sparrows["WingLength"].to_numpy()),
            hints.X_AND_Y_SWAPPED,
        ),
    ],
)
key.p_value(
    "p_value",
    get_row(practice, "WingLength")["p_value"],
    "9.2",
    open=True,
    follows=lambda t_stat: hm.t_p_value(t_stat, practice.df_residual),
    mistakes=mistakes.p_value(practice, "WingLength"),
)
key.interval(
    "slope_interval",
    get_row(practice, "WingLength"),
    "9.3",
    open=True,
    follows=lambda standard_error: build_interval(slope, standard_error, practice.df_residual),
    mistakes=mistakes.coefficient_interval(practice, "WingLength"),
)
key.number(
    "weight_at_30",
    practice.predict({"WingLength": 30})["fit"],
    "10.1",
    open=True,
    mistakes=[
        own(30 * slope, "intercept left out", "Where is the intercept in your sum?"),
        Mistake(slope + 30 * intercept, hints.OTHER_COEFFICIENT),
    ],
)
key.function(
    "accuracy",
    accuracy,
    "10.5",
    inputs=generate_fitted_model,
    open=True,
    mistakes=[
        Mistake(compute_accuracy_with_mse, hints.VARIANCE_FOR_STANDARD_ERROR),
        Mistake(compute_uncentered_accuracy, hints.WRONG_DEGREES_OF_FREEDOM),
        own(
            lambda y, fitted, p: accuracy(y, fitted, p) * [1, 1, p],
            "F without its numerator's degrees of freedom",
            "Does your F share the explained sum of squares among the p slopes?",
        ),
        own(
            lambda y, fitted, p: accuracy(y, fitted, 1),
            "one predictor assumed",
            "Did you use the formulas for a line? Where does `p` come in?",
        ),
    ],
)

# Does the nest matter?

key.interval(
    "raw_interval",
    get_row(by_nest, REDUCED),
    "9.3",
    open=True,
    mistakes=[
        mistakes.coefficient_interval(by_nest, REDUCED),
        Mistake(get_row(by_nest, ENLARGED), hints.OTHER_TERM),
    ],
)
key.model(
    "with_wings",
    with_wings,
    "6.3",
    open=True,
    mistakes=own(
        hm.lm("Weight ~ WingLength * Treatment", sparrows),
        "interaction included",
        "Did you write * where + would do?",
    ),
)
key.interval(
    "reduced_interval",
    get_row(with_wings, REDUCED, level=0.90),
    "9.3",
    follows=lambda with_wings: build_interval(
        with_wings.coef[REDUCED], with_wings.std_error[REDUCED], with_wings.df_residual, level=0.90
    ),
    mistakes=[
        mistakes.coefficient_interval(with_wings, REDUCED, level=0.90),
        own(get_row(with_wings, REDUCED), "95% for 90%", "Which level does the question ask for?"),
        Mistake(get_row(with_wings, ENLARGED, level=0.90), hints.OTHER_TERM),
    ],
)
key.p_value(
    "enlarged_p",
    get_row(with_wings, ENLARGED)["p_value"],
    "9.2",
    follows=lambda with_wings: hm.t_p_value(
        with_wings.coef[ENLARGED] / with_wings.std_error[ENLARGED], with_wings.df_residual
    ),
    mistakes=[
        mistakes.p_value(with_wings, ENLARGED),
        Mistake(get_row(with_wings, REDUCED)["p_value"], hints.OTHER_TERM),
        own(
            get_row(by_nest, ENLARGED)["p_value"],
            "wing length not held constant",
            "Does the model that you read include wing length?",
        ),
    ],
)
key.choice(
    "p_meaning",
    "d",
    "9.2",
    hints={
        "a": (
            "p read as the chance of the null",
            "Is a p-value about a hypothesis, or about data?",
        ),
        "b": ("p read as a share of cases", "Is the test about single birds, or about means?"),
        "c": ("wrong hypothesis assumed", "What does a test suppose, for the sake of argument?"),
    },
)
key.number(
    "nest_f",
    hm.compare(practice, with_wings)["statistic"].iloc[-1],
    "10.6",
    follows=lambda with_wings: (
        (practice.rss - with_wings.rss)
        / (practice.df_residual - with_wings.df_residual)
        / with_wings.sigma**2
    ),
    mistakes=[
        own(
            with_wings.glance()["statistic"],
            "overall F for nested F",
            "Does that F test the nests alone, or wing length as well?",
        ),
        own(
            (practice.rss - with_wings.rss) / with_wings.sigma**2,
            "F without its numerator's degrees of freedom",
            "How many coefficients does Treatment add to the model?",
        ),
        own(
            by_nest.glance()["statistic"],
            "wing length not held constant",
            "Do both of the models that you compared include wing length?",
        ),
        own(
            by_nest.mss / 2 / with_wings.sigma**2,
            "sequential ANOVA in the wrong order",
            "An ANOVA table adds terms in order. Did wing length go in before the nests?",
        ),
    ],
)

# A bird in the hand

bird = {"WingLength": 32, "Treatment": "reduced"}
columns = {"WingLength": 32, REDUCED: 1, ENLARGED: 0}


def predict_one_bird(with_wings):
    mean, std_error = with_wings.mean_at(columns)
    return build_interval(mean, np.hypot(std_error, with_wings.sigma), with_wings.df_residual)


key.interval(
    "mean_interval",
    with_wings.predict(bird, interval="confidence"),
    "10.1",
    follows=lambda with_wings: build_interval(*with_wings.mean_at(columns), with_wings.df_residual),
    # To four digits, z gives the right answer. Unrounded, its width is still marked wrong.
    mistakes=mistakes.omit(mistakes.response_interval(with_wings, bird, "confidence"), "z for t"),
)
key.interval(
    "bird_interval",
    with_wings.predict(bird, interval="prediction"),
    "10.1",
    follows=predict_one_bird,
    mistakes=mistakes.response_interval(with_wings, bird, "prediction"),
)

key.written(
    "field_report",
    "9.4",
    rubric=[
        (
            2,
            "The nest matters at a given wing length, on the evidence of the F test (8.5, "
            "p = 0.0004).",
        ),
        (
            2,
            "Reduced nests: about 0.90 g heavier than control birds of the same wing "
            "length, with an interval and its level (90%: 0.35 to 1.44 g). The plain gap, "
            "1.64 g, also reflects their longer wings.",
        ),
        (
            2,
            "Enlarged nests: too little evidence of a difference (p = 0.10), which does "
            'not show that there is none. Nothing for "enlarging has no effect".',
        ),
        (
            2,
            "The colleague needs the prediction interval (14.4 to 19.8 g), which is wide "
            "because one bird scatters about the mean.",
        ),
    ],
    guidance=(
        "For an item that is partly there, give it and adjust by -1. Accept the student's own "
        "figures where an earlier answer was wrong."
    ),
)
