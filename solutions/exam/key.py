import numpy as np

import hatmatrix as hm
from hatmatrix.checking import hints, mistakes
from hatmatrix.checking.mistakes import Mistake, own
from hatmatrix.checking.personal import PersonalKey, own_sample
from hatmatrix.checking.shortcuts import MODEL_FITTERS
from hatmatrix.checking.tolerance import rounded

auto = hm.load("auto")
PROTOTYPE = {"horsepower": 180, "weight": 2400}

RUBRIC = [
    (
        2,
        "Weight alone has a negative slope, and at a given horsepower a positive one. "
        "The reason: heavier cars tend to have more power, and more power shortens "
        "the time.",
    ),
    (
        2,
        "At a given horsepower, 500 lb more goes with a longer time: the estimate in "
        "seconds, its 99% interval, and no claim that the data prove a cause.",
    ),
    (
        2,
        "Origin: the conclusion follows from their own p-value, which may be on "
        "either side of 0.05. A large one is too little evidence of a difference. "
        'Nothing for "origin has no effect".',
    ),
    (
        2,
        "The prototype: the prediction interval, with the warning that it is an "
        "extrapolation. Its h0 is several times the average leverage (0.025), because "
        "cars so light do not have so much power.",
    ),
    (
        2,
        "One finding from their own residual plots or studentised residuals, such as "
        "a bend or an outlier, with a step that suits it. Nothing for deleting a car "
        "because it fits badly.",
    ),
]
GUIDANCE = (
    "For an item that is partly there, give it and adjust by -1. Every student has "
    "different figures: go by their own, even where an earlier answer was wrong. The "
    "model answer's are for the ID example00."
)


def build_interval(center, std_error, df, level=0.95):
    return center + np.array([-1, 1]) * hm.t_critical(df, level) * std_error


def generate_design_and_response(rng):
    X = hm.design_matrix(*rng.normal(2, 1, size=(rng.integers(1, 4), rng.integers(9, 15))))
    return X, X.sum(axis=1) + 2 * rng.normal(size=len(X))


def standard_errors(X, y, used=None):
    """When RSS is divided by n less `used`, which should be the number of columns."""
    rss = hm.sums_of_squares(y, X @ hm.normal_equations(X, y))[2]
    df = len(y) - (X.shape[1] if used is None else used)
    return np.sqrt(np.diag(hm.covariance(X, np.sqrt(rss / df))))


def get_simple_coefficients(key, cars):
    line = hm.lm("acceleration ~ horsepower", cars)
    backwards = hm.lm("horsepower ~ acceleration", cars)

    def compute_residuals(coefficients):
        """The residuals from a student's line, even if it was fitted the wrong way round."""
        fit = backwards if np.allclose(coefficients, backwards.coef, rtol=0.01) else line
        return (fit.y - fit.X @ coefficients).to_numpy()

    key.array(
        "coefficients",
        line.coef,
        "3.2",
        mistakes=[
            Mistake(backwards.coef.values, hints.X_AND_Y_SWAPPED),
            Mistake(line.coef.values[::-1], hints.OTHER_COEFFICIENT),
        ],
    )
    key.number(
        "car_residual",
        line.resid.iloc[60],
        "3.4",
        follows=lambda coefficients: compute_residuals(coefficients)[60],
        mistakes=[
            mistakes.residual(line.resid.iloc[60]),
            own(line.fitted.iloc[60], "fitted value for residual", "Is that the fitted value?"),
        ],
    )
    key.number(
        "line_rse",
        line.sigma,
        "10.3",
        digits=4,
        follows=lambda coefficients: (
            np.linalg.norm(compute_residuals(coefficients)) / np.sqrt(line.df_residual)
        ),
        mistakes=mistakes.sigma(line),
    )
    key.choice(
        "always_true",
        "c",
        "3.5",
        hints={
            "a": ("assumption read as a property", "Does fitting a line make anything normal?"),
            "b": ("mean read as median", "Could one large residual balance several small ones?"),
            "d": ("residuals read as errors", "Is the fitted line the true line?"),
        },
    )
    key.function(
        "standard_errors",
        standard_errors,
        "8.4",
        inputs=generate_design_and_response,
        without=MODEL_FITTERS,
        mistakes=[
            Mistake(lambda X, y: standard_errors(X, y, used=0), hints.DIVIDED_BY_N),
            Mistake(lambda X, y: standard_errors(X, y, used=1), hints.DIVIDED_BY_N_MINUS_1),
            Mistake(lambda X, y: standard_errors(X, y) ** 2, hints.VARIANCE_FOR_STANDARD_ERROR),
        ],
    )


def compute_500_pound_effect(both, level=0.99):
    return 500 * build_interval(
        both.coef["weight"], both.std_error["weight"], both.df_residual, level
    )


def compute_origin_p_value(fit, cars, origin="factor(origin)"):
    return hm.compare(fit, hm.lm(f"{fit.formula} + {origin}", cars))["p_value"].iloc[-1]


def predict_one_car(both):
    mean, std_error = both.mean_at(PROTOTYPE)
    return build_interval(mean, np.hypot(std_error, both.sigma), both.df_residual)


def find_largest_studentised(residuals):
    return residuals.loc[residuals.abs().idxmax()]


def compute_power_vif(fit):
    return fit.vif().set_index("term").loc["horsepower", "vif"]


def declare_two_predictor_questions(key, cars):
    both = hm.lm("acceleration ~ horsepower + weight", cars)
    crossed = hm.lm("acceleration ~ horsepower * weight", cars)

    def require_same_sample(model):
        """Nothing follows from a model of somebody else's cars."""
        if not np.isclose(model.rss / (1 - model.r_squared), both.tss, rtol=1e-7):
            raise ValueError("The model was fitted to another sample.")
        return model

    def expand_model(model):
        """A student's `both`, where it is one of these two. Any other is not followed."""
        return next(fit for fit in (both, crossed) if np.isclose(fit.rss, model.rss, rtol=1e-7))

    key.model(
        "both",
        both,
        "6.1",
        mistakes=own(crossed, "interaction included", "Did you write * where + would do?"),
    )
    key.choice(
        "weight_meaning",
        "a",
        "6.2",
        hints={
            "b": ("nothing held constant", "What else is in the model?"),
            "c": (
                "association read as cause",
                "Did anyone add weight to a car, and time it again?",
            ),
            "d": ("coefficient read as importance", "What if weight were measured in tons?"),
        },
    )
    key.interval(
        "weight_interval",
        compute_500_pound_effect(both),
        "9.3",
        follows=lambda both: compute_500_pound_effect(require_same_sample(both)),
        mistakes=[
            [
                Mistake(500 * np.array(wrong.value), wrong.hint)
                for wrong in mistakes.coefficient_interval(both, "weight", level=0.99)
            ],
            own(
                compute_500_pound_effect(both, 0.95),
                "95% for 99%",
                "Which level does the question ask for?",
            ),
            own(
                compute_500_pound_effect(both) / 500,
                "slope alone",
                "How far apart are the two weights?",
            ),
        ],
    )
    key.p_value(
        "origin_p",
        compute_origin_p_value(both, cars),
        "10.6",
        follows=lambda both: compute_origin_p_value(expand_model(both), cars),
        mistakes=own(
            compute_origin_p_value(both, cars, "origin"),
            "factor treated as a number",
            "Are the codes 1, 2 and 3 amounts, or names of categories?",
        ),
    )

    key.interval(
        "prototype_interval",
        both.predict(PROTOTYPE, interval="prediction"),
        "10.1",
        follows=lambda both: predict_one_car(require_same_sample(both)),
        mistakes=mistakes.response_interval(both, PROTOTYPE, "prediction"),
    )
    h0 = (both.predict(PROTOTYPE)["std_error"].item() / both.sigma) ** 2
    key.number(
        "prototype_h",
        h0,
        "10.1",
        follows=lambda both: (require_same_sample(both).mean_at(PROTOTYPE)[1] / both.sigma) ** 2,
        mistakes=[
            own(np.sqrt(h0), "root of the leverage", "Is that the square root of the leverage?"),
            own(
                h0 * both.sigma**2,
                "variance for leverage",
                "Is that the variance of the fitted mean? Leverage does not involve σ.",
            ),
        ],
    )

    studentised = both.augment()["stud_resid"]
    key.number(
        "worst_residual",
        find_largest_studentised(studentised),
        "11.2",
        follows=lambda both: find_largest_studentised(expand_model(both).augment()["stud_resid"]),
        mistakes=mistakes.studentised(both, studentised.abs().idxmax()),
    )
    key.number(
        "power_vif",
        compute_power_vif(both),
        "11.5",
        follows=lambda both: compute_power_vif(expand_model(both)),
        mistakes=[
            mistakes.vif(both, "horsepower"),
            Mistake(1 / (1 - cars["horsepower"].corr(cars["weight"])), hints.R_FOR_R_SQUARED),
            own(
                1 / (1 - both.r_squared),
                "the model's own R²",
                "Which R² did you use? The response plays no part in a VIF.",
            ),
        ],
    )


def declare_log_questions(key, cars):
    logged = hm.lm("log(acceleration) ~ log(horsepower) + log(weight)", cars)
    elasticity = logged.coef["log(horsepower)"]
    key.number(
        "percent_change",
        100 * (1.25**elasticity - 1),
        "7.2",
        also=[100 * (1.25 ** rounded(elasticity, 3) - 1)],
        mistakes=[
            own(
                25 * elasticity,
                "elasticity used for a large step",
                "Did you multiply by 25? That is close only for small changes.",
            ),
            own(
                100 * np.expm1(0.25 * elasticity),
                "step not logged",
                "By how much does 25% more power raise the logarithm of power?",
            ),
            own(
                100 * 1.25**elasticity,
                "what remains, for the change",
                "Is that the new time as a percentage of the old, rather than the change?",
            ),
        ],
    )


@PersonalKey
def key(key, student_id):
    cars = own_sample(auto, student_id, rows=120)
    get_simple_coefficients(key, cars)
    declare_two_predictor_questions(key, cars)
    declare_log_questions(key, cars)
    key.written("report", "12.6", rubric=RUBRIC, guidance=GUIDANCE)
