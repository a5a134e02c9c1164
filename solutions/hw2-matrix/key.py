import numpy as np

import hatmatrix as hm
from hatmatrix.checking import mistakes
from hatmatrix.checking.key import Key
from hatmatrix.checking.mistakes import own
from hatmatrix.checking.shortcuts import MODEL_FITTERS

FORMULA = "mpg ~ weight + displacement"

cars = hm.load("auto").query("year == 82").set_index("name")
fit = hm.lm(FORMULA, cars)
X, y, beta_hat = fit.X.to_numpy(), fit.y.to_numpy(), fit.coef.to_numpy()
H = hm.hat_matrix(X)
top, granada = fit.hat.argmax(), cars.index.get_loc("ford granada l")


def generate_design(rng):
    return hm.design_matrix(
        rng.uniform(1, 9, size=(rng.integers(6, 9), rng.integers(1, 4))).round(1)
    )


def generate_design_and_response(rng):
    X = generate_design(rng)
    return X, (X @ rng.uniform(2, 5, size=X.shape[1]) + rng.normal(size=len(X))).round(1)


def select_result(from_function, from_design, right):
    """What the student's function gave, if that is wrong, and else what their X leads to."""
    return from_design if np.allclose(from_function, right) else from_function


def compute_student_hat_matrix(X, hat_matrix):
    return select_result(hat_matrix, hm.hat_matrix(X), right=H)


key = Key()

# Rebuild the fit

ORDER = "columns in another order", "Are the columns in the order that the question gives?"
key.array(
    "X",
    fit.X,
    "4.5",
    open=True,
    mistakes=[own(X[:, [0, 2, 1]], *ORDER), own(X[:, [1, 2, 0]], *ORDER)],
)
key.array("XtX", fit.X.T @ fit.X, "4.3", open=True, follows=lambda X: X.T @ X)
key.function(
    "estimate",
    hm.normal_equations,
    "4.4",
    inputs=generate_design_and_response,
    applied_to=(X, y),
    without=[*MODEL_FITTERS, "lstsq", "normal_equations"],
    open=True,
    mistakes=[
        own(
            lambda X, y: X.T @ X @ X.T @ y,
            "inverse left out",
            "Did you multiply by XᵀX, where you needed to undo it?",
        ),
        own(
            lambda X, y: 1 / (X.T @ X) @ X.T @ y,
            "inverted entry by entry",
            "Did you use 1 / A or A ** -1? Those invert each entry, and not the matrix.",
        ),
    ],
)
key.array(
    "beta_hat",
    fit.coef,
    "4.5",
    open=True,
    follows=lambda X, estimate: select_result(estimate, hm.normal_equations(X, y), right=beta_hat),
    mistakes=own(beta_hat[[0, 2, 1]], "slopes exchanged", "Which column of X is the second?"),
)
new_mpg = fit.predict({"weight": 2400, "displacement": 200})["fit"].item()
key.number(
    "new_mpg",
    new_mpg,
    "4.4",
    follows=lambda beta_hat: beta_hat @ [1, 2400, 200],
    mistakes=[
        own(new_mpg - beta_hat[0], "leading 1 left out", "What multiplies the intercept?"),
        own(
            beta_hat @ [1, 200, 2400],
            "new row out of order",
            "Is your new row in the order of the columns of X?",
        ),
        own(beta_hat @ [1, 2.4, 200], "thousands for pounds", "In which unit is `weight`?"),
    ],
)
key.number(
    "rse",
    fit.sigma,
    "4.5",
    follows=lambda X, beta_hat: np.linalg.norm(y - X @ beta_hat) / np.sqrt(fit.df_residual),
    mistakes=[
        mistakes.sigma(fit),
        own(
            np.sqrt(fit.rss / (fit.nobs - 2)),
            "RSS divided by n − 2",
            "Did you divide RSS by n − 2? That is for a line; count this model's coefficients.",
        ),
    ],
)
key.choice(
    "fourth_column",
    "a",
    "4.5",
    hints={
        "b": ("constant column", "Which values does the year take among these cars?"),
        "c": ("shifted column", "Can you mix that column from the weights and the ones?"),
        "d": ("rescaled column", "Is that column a multiple of one that X already has?"),
    },
)

# Which cars have the most say?

key.plot("design_plot", cars["weight"], cars["displacement"], "5.4", open=True)
key.function(
    "hat_matrix",
    hm.hat_matrix,
    "5.1",
    inputs=lambda rng: (generate_design(rng),),
    applied_to=(X,),
    without=["hat_matrix"],
    open=True,
    mistakes=[
        own(
            lambda X: X @ X.T @ X @ X.T,
            "inverse left out",
            "Did you multiply by XᵀX, where you needed to undo it?",
        ),
        own(
            lambda X: X @ (1 / (X.T @ X)) @ X.T,
            "inverted entry by entry",
            "Did you use 1 / A or A ** -1? Those invert each entry, and not the matrix.",
        ),
        own(
            lambda X: np.eye(len(X)) - hm.hat_matrix(X),
            "I − H for H",
            "Does your matrix turn y into the fitted values, or into the residuals?",
        ),
    ],
)
ONE_PREDICTOR = "leverage for a line", "Did you use the formula for a single predictor?"
key.array(
    "leverage",
    fit.hat,
    "5.4",
    follows=lambda X, hat_matrix: np.diag(compute_student_hat_matrix(X, hat_matrix)),
    mistakes=[
        own(H.sum(axis=1), "rows summed", "Which one entry of its row is a car's own say?"),
        own(hm.lm("mpg ~ weight", cars).hat, *ONE_PREDICTOR),
        own(hm.lm("mpg ~ displacement", cars).hat, *ONE_PREDICTOR),
    ],
)
DIAGONAL = "diagonal entry used", "Which entry of H links two different cars?"
key.number(
    "granada_shift",
    -10 * H[granada, top],
    "5.1",
    follows=lambda X, hat_matrix, leverage: (
        -10 * compute_student_hat_matrix(X, hat_matrix)[granada, leverage.argmax()]
    ),
    mistakes=[
        own(-10 * H[top, top], *DIAGONAL),
        own(-10 * H[granada, granada], *DIAGONAL),
        own(10 * H[granada, top], "direction lost", "Did the top car's figure go up, or down?"),
        own(H[granada, top], "weight alone", "Is that the change for 10 mpg less, or 1 more?"),
    ],
)
key.choice(
    "after_correction",
    "c",
    "5.3",
    hints={
        "a": ("change thought to leave the plane", "Is the correction a mixture of X's columns?"),
        "b": ("H and I − H confused", "What does H do to a column of X, and what does I − H do?"),
        "d": ("leverage thought to use y", "Does y appear in the formula for H?"),
    },
)

# Does the advice stand?

h = fit.hat.max()
key.number(
    "top_sd",
    fit.sigma * np.sqrt(1 - h),
    "5.4",
    follows=lambda rse, leverage: rse * np.sqrt(1 - leverage.max()),
    mistakes=[
        own(fit.sigma, "error for residual", "Does a residual vary as much as an error does?"),
        own(fit.sigma**2 * (1 - h), "variance given", "Is that a variance, in squared units?"),
        own(
            fit.sigma * (1 - h), "root of σ² alone", "Did you take the root of the whole variance?"
        ),
        own(fit.sigma * np.sqrt(h), "fitted value's spread", "Is that for the fitted value?"),
    ],
)


def fit_without(row, X):
    return hm.normal_equations(np.delete(X, row, axis=0), np.delete(y, row))


others = hm.lm(FORMULA, cars.drop(cars.index[top]))
key.number(
    "engine_without",
    others.coef["displacement"],
    "5.4",
    follows=lambda X, leverage: fit_without(leverage.argmax(), X)[2],
    mistakes=[
        mistakes.coefficient(others, "displacement"),
        own(fit.coef["displacement"], "car not removed", "Did your new fit use 29 rows, or 30?"),
        own(
            hm.lm("mpg ~ displacement", others.data).coef["displacement"],
            "weight not held constant",
            "Does your new fit still include weight?",
        ),
    ],
)

key.written(
    "verdict",
    "5.4",
    rubric=[
        (
            1,
            "Both figures, with units and direction: about 3.6 mpg more with all 30 cars, "
            "and 3.9 less without.",
        ),
        (
            1,
            "Names the Oldsmobile Cutlass Ciera, and puts its say down to its predictors: "
            "a very large engine for its weight. No point if its mpg is given as the "
            "reason for its leverage.",
        ),
        (
            1,
            "Leverage is only potential: the car moves the fit because its mpg is also "
            "far above what the others suggest.",
        ),
        (1, "Advises against printing, because the sign rests on one car."),
        (
            1,
            "A sound next step that does not treat the car as a blunder: it is a diesel, "
            "so report it separately or allow for the fuel; or show both fits; or test "
            "more cars with large engines.",
        ),
    ],
    guidance="Accept the student's own figures where an earlier answer was wrong.",
)
