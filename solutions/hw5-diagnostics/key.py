from contextlib import suppress

import numpy as np

import hatmatrix as hm
from hatmatrix.checking import hints, mistakes
from hatmatrix.checking.key import Key
from hatmatrix.checking.mistakes import Mistake, own
from hatmatrix.checking.shortcuts import MODEL_FITTERS
from hatmatrix.checking.tolerance import rounded

auto, credit = hm.load("auto"), hm.load("credit")
draft = hm.lm("mpg ~ displacement", auto)
quadratic = hm.lm("mpg ~ displacement + I(displacement^2)", auto)
crossed = hm.lm("mpg ~ displacement * weight", auto)
logged = hm.lm("log(mpg) ~ displacement * weight", auto)
cars = crossed.augment()
PRODUCT = "displacement:weight"


def fit_matrix(y, Z, intercept=True):
    """The fit of a vector on the columns of a matrix."""
    columns = {f"z{j}": column for j, column in enumerate(Z.T)}
    return hm.lm("y ~ ." if intercept else "y ~ 0 + .", {"y": y, **columns})


def refit_model(model, response="mpg", rows=auto):
    """A student's `crossed` in full, with whichever of its three terms they included."""
    terms = []
    for term in ["displacement", "weight", PRODUCT]:
        with suppress(KeyError):  # their coefficients are found in any library's spelling
            terms += [term] if np.isfinite(model.coef[term]) else []
    return hm.lm(f"{response} ~ {' + '.join(terms)}", rows)


key = Key()

# The shape of the mean

key.plot(
    "draft_plot",
    draft.fitted,
    draft.resid,
    "11.1",
    open=True,
    mistakes=[
        Mistake((draft.fitted, -draft.resid, []), hints.RESIDUAL_REVERSED),
        own(
            (auto["mpg"], draft.resid, []),
            "residuals against the response",
            "Are those the observed values along the bottom, rather than the fitted ones?",
        ),
    ],
)

_, linear, square = quadratic.coef
key.number(
    "curve_slope",
    linear + 2 * square * 300,
    "7.1",
    open=True,
    also=[b + 2 * rounded(square, 3) * 300 for b in (linear, rounded(linear, 3))],
    mistakes=[
        own(linear, "slope at zero", "Is that one coefficient alone? Where is that the slope?"),
        own(linear + square * 300, "square not differentiated", "What is the derivative of x²?"),
        own(
            draft.coef["displacement"],
            "square left out",
            "Does your fit have three coefficients? In a formula, a square goes inside I().",
        ),
        own(
            quadratic.predict({"displacement": 300})["fit"],
            "height for slope",
            "Is that the height of the curve, rather than its slope?",
        ),
    ],
)
key.model(
    "crossed",
    crossed,
    "7.3",
    open=True,
    mistakes=[
        own(
            hm.lm("mpg ~ displacement + weight", auto),
            "interaction left out",
            "Does your model let the slope depend on the weight?",
        ),
        own(
            hm.lm(f"mpg ~ {PRODUCT}", auto),
            "main effects left out",
            "Did you write : for *? An interaction needs its main effects.",
        ),
    ],
)


def compute_light_car_slope(fit):
    return fit.coef["displacement"] + 2500 * fit.coef[PRODUCT]


key.number(
    "light_change",
    50 * compute_light_car_slope(crossed),
    "7.3",
    follows=lambda crossed: 50 * compute_light_car_slope(crossed),
    mistakes=[
        Mistake(50 * crossed.coef["displacement"], hints.INTERACTION_IGNORED),
        Mistake(50 * 2500 * crossed.coef[PRODUCT], hints.INTERACTION_ALONE),
        own(compute_light_car_slope(crossed), "slope alone", "How far apart are the two engines?"),
    ],
)

# Unusual cars


def generate_design_and_response(rng):
    X = hm.design_matrix(*rng.normal(size=(rng.integers(1, 4), rng.integers(9, 15))))
    return X, X.sum(axis=1) + rng.standard_t(3, size=len(X))


def scaled(column):
    return lambda X, y: fit_matrix(y, X, intercept=False).augment()[column].to_numpy()


def divide_by_sigma(X, y):
    fit = fit_matrix(y, X, intercept=False)
    return fit.resid.to_numpy() / fit.sigma


def compute_bonferroni_p(residuals, df=crossed.df_residual - 1):
    return crossed.nobs * hm.t_p_value(np.abs(residuals).max(), df)


key.function(
    "studentise",
    scaled("stud_resid"),
    "11.2",
    inputs=generate_design_and_response,
    applied_to=(crossed.X.to_numpy(), crossed.y.to_numpy()),
    without=MODEL_FITTERS,
    open=True,
    mistakes=[
        Mistake(scaled("std_resid"), hints.INTERNAL_FOR_EXTERNAL),
        Mistake(divide_by_sigma, hints.LEVERAGE_IGNORED),
        Mistake(lambda X, y: -scaled("stud_resid")(X, y), hints.RESIDUAL_REVERSED),
    ],
)


def find_largest_residual(studentise, crossed):
    submitted = refit_model(crossed)
    if len(submitted.coef) == 4:
        return compute_bonferroni_p(studentise)
    return compute_bonferroni_p(submitted.augment()["stud_resid"], submitted.df_residual - 1)


outlier_p = compute_bonferroni_p(cars["stud_resid"])
key.p_value(
    "outlier_p",
    outlier_p,
    "11.2",
    also=[compute_bonferroni_p(rounded(cars["stud_resid"], digits)) for digits in (3, 4)],
    follows=find_largest_residual,
    mistakes=[
        own(
            outlier_p / crossed.nobs,
            "no Bonferroni correction",
            "How many cars did you search to find this one?",
        ),
        Mistake(outlier_p / 2, hints.ONE_TAIL),
        Mistake(compute_bonferroni_p(cars["std_resid"]), hints.INTERNAL_FOR_EXTERNAL),
        Mistake(compute_bonferroni_p(cars["stud_resid"], df=1e9), hints.NORMAL_P_VALUE),
    ],
)

lever = cars.loc[cars["hat"].idxmax()]
key.number(
    "lever_cooks",
    lever["cooks_d"],
    "11.4",
    follows=lambda crossed: refit_model(crossed).augment().nlargest(1, "hat")["cooks_d"],
    mistakes=[
        own(lever["hat"], "leverage for influence", "Is that the car's leverage itself?"),
        own(
            cars["cooks_d"].max(),
            "most influential row",
            "Did you pick the car by its Cook's distance, rather than by its leverage?",
        ),
        own(
            lever["cooks_d"] * 4 / 3,
            "intercept not counted",
            "Did you divide by p? Cook's distance counts the intercept too.",
        ),
    ],
)

# Unequal spread

predictors = crossed.X.to_numpy()[:, 1:]
spread = crossed.breusch_pagan().iloc[0]
key.number(
    "spread_stat",
    spread["statistic"],
    "11.3",
    open=True,
    follows=lambda crossed: refit_model(crossed).breusch_pagan()["statistic"],
    mistakes=[
        own(spread["p_value"], "p-value for statistic", "Is that the test's p-value?"),
        own(spread["statistic"] / crossed.nobs, "R² alone", "Did you multiply R² by n?"),
        own(
            crossed.nobs * fit_matrix(crossed.resid**2, predictors[:, :2]).r_squared,
            "interaction left out",
            "Did you regress the squared residuals on the product column too?",
        ),
    ],
)


def compute_interaction_t(robust):
    return crossed.tidy(robust=robust).set_index("term").loc[PRODUCT, "statistic"]


OTHER_VERSION = (
    "another robust standard error",
    "Is that HC3? It enlarges each squared residual according to the row's leverage.",
)
key.number(
    "robust_t",
    compute_interaction_t("HC3"),
    "11.3",
    mistakes=[
        own(
            compute_interaction_t(None),
            "usual standard error",
            "Did you ask for robust standard errors?",
        ),
        [own(compute_interaction_t(version), *OTHER_VERSION) for version in ["HC0", "HC1", "HC2"]],
    ],
)

logged_spread = logged.breusch_pagan().iloc[0]
key.p_value(
    "logged_p",
    logged_spread["p_value"],
    "11.3",
    follows=lambda crossed: refit_model(crossed, "log(mpg)").breusch_pagan()["p_value"],
    mistakes=[
        own(1 - logged_spread["p_value"], "lower tail", "Which tail of chi-squared did you take?"),
        own(spread["p_value"], "response not logged", "Did you test the new model, or the old?"),
        own(
            hm.lm("log(mpg) ~ displacement + weight", auto).breusch_pagan()["p_value"],
            "interaction left out",
            "Does your logged model still have the interaction?",
        ),
    ],
)

# Next year's cars

train, test = auto[auto["year"] <= 79], auto[auto["year"] >= 80]
early = hm.lm(logged.formula, train)


def compute_rms(residuals):
    return np.sqrt(np.mean(residuals**2))


def compute_residuals(fit, rows):
    return rows["mpg"] - np.exp(fit.predict(rows)["fit"])


test_rmse = compute_rms(compute_residuals(early, test))
key.number(
    "test_rmse",
    test_rmse,
    "12.5",
    follows=lambda crossed: compute_rms(
        compute_residuals(refit_model(crossed, "log(mpg)", train), test)
    ),
    mistakes=[
        own(
            compute_rms(compute_residuals(logged, test)),
            "test data used in fitting",
            "Had your model already seen the cars that it predicted?",
        ),
        own(
            compute_rms(compute_residuals(early, train)),
            "training error",
            "Which cars did you predict?",
        ),
        own(
            compute_rms(np.log(test["mpg"]) - early.predict(test)["fit"]),
            "left on the log scale",
            "Are your misses in miles per gallon?",
        ),
        own(test_rmse**2, "root not taken", "Is that the mean squared error, before its root?"),
        own(
            compute_residuals(early, test).std(ddof=0),
            "mean miss removed",
            "Is that a standard deviation? It forgives whatever the misses have in common.",
        ),
    ],
)

# The bank's model

BANK = "Balance ~ Income + Limit + Rating"
debtors = credit[credit["Balance"] > 0]
bank = hm.lm(BANK, debtors)


def generate_correlated_columns(rng):
    shared = rng.normal(size=(rng.integers(10, 16), 1))
    return (5 + shared + rng.normal(size=(len(shared), rng.integers(3, 5))),)


def compute_auxiliary_r_squared(Z, intercept=True):
    fits = [fit_matrix(Z[:, j], np.delete(Z, j, axis=1), intercept) for j in range(Z.shape[1])]
    return np.array([fit.r_squared for fit in fits])


def compute_vif_without_intercept(Z):
    """Each regression lacks an intercept, though its R² is measured from the mean."""
    return (Z.var(axis=0) / np.mean(Z**2, axis=0)) / (
        1 - compute_auxiliary_r_squared(Z, intercept=False)
    )


def compute_limit_vif(fit):
    return fit.vif().set_index("term").loc["Limit", "vif"]


key.function(
    "inflation",
    lambda Z: 1 / (1 - compute_auxiliary_r_squared(Z)),
    "11.5",
    inputs=generate_correlated_columns,
    applied_to=(debtors[["Income", "Limit", "Rating"]].to_numpy(),),
    without=MODEL_FITTERS,
    open=True,
    mistakes=[
        Mistake(
            lambda Z: 1 / (1 - compute_auxiliary_r_squared(Z, intercept=False)),
            hints.VIF_WITHOUT_INTERCEPT,
        ),
        Mistake(compute_vif_without_intercept, hints.VIF_WITHOUT_INTERCEPT),
        own(
            lambda Z: 1 - compute_auxiliary_r_squared(Z),
            "VIF upside down",
            "Is that the share of each predictor that is left over? A VIF is never below 1.",
        ),
    ],
)
key.number(
    "limit_factor",
    np.sqrt(compute_limit_vif(bank)),
    "11.5",
    follows=lambda inflation: np.sqrt(inflation[1]),
    mistakes=[
        own(compute_limit_vif(bank), "VIF for its root", "Is that the factor for the variance?"),
        own(
            np.sqrt(compute_limit_vif(hm.lm(BANK, credit))),
            "all the rows used",
            "Did you keep only the customers who owe something?",
        ),
        [Mistake(np.sqrt(wrong.value), wrong.hint) for wrong in mistakes.vif(bank, "Limit")],
    ],
)
key.choice(
    "bank_advice",
    "b",
    "11.5",
    hints={
        "a": ("collinearity read as bias", "Which assumption would collinearity break?"),
        "c": (
            "collinearity read as unequal variance",
            "What fault does HC3 repair? Do the usual standard errors already include the VIF?",
        ),
        "d": ("VIF read as about the response", "What part does the response play in a VIF?"),
    },
)

key.written(
    "review",
    "12.6",
    rubric=[
        (
            2,
            "The line misses a curve: its residuals are positive at both ends. A square, "
            "the interaction or a logarithm is the remedy.",
        ),
        (
            2,
            "The outlier is the Oldsmobile Cutlass Ciera, a diesel (studentised residual "
            "4.5, corrected p = 0.003). Keep it, report both fits, or set all diesels "
            "aside and say so. Nothing for deleting it because it fits badly.",
        ),
        (
            2,
            "The Buick Estate Wagon has the highest leverage (0.13), being light for its "
            "engine, but little influence (Cook's distance 0.003). Check the record; "
            "there is no need to remove it.",
        ),
        (
            2,
            "The spread grows with the mean (Breusch-Pagan 28.9). Either remedy, with a "
            "reason: the logarithm evens it out (p = 0.25); HC3 repairs the tests, though "
            "not prediction intervals.",
        ),
        (
            2,
            "Not for future cars: the RMSE is 8.0 mpg, and the predictions are 6.8 mpg "
            "too low on average. A sensible next step, such as adding the model year.",
        ),
    ],
    guidance=(
        "For an item that is partly there, give it and adjust by -1. Accept the student's own "
        "figures where an earlier answer was wrong."
    ),
)
