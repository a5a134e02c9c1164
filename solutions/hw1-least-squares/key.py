from itertools import product

import numpy as np

import hatmatrix as hm
from hatmatrix.checking import hints, mistakes
from hatmatrix.checking.key import Key
from hatmatrix.checking.mistakes import Mistake, own
from hatmatrix.checking.shortcuts import MODEL_FITTERS

TO_MENS_SCALE = 1.08

galton = hm.load("galton")
galton["midparent"] = (galton["father"] + TO_MENS_SCALE * galton["mother"]) / 2
galton["child"] = galton["height"].mask(galton["sex"] == "F", TO_MENS_SCALE * galton["height"])
x, y = galton["midparent"].to_numpy(), galton["child"].to_numpy()
fit = hm.lm("child ~ midparent", galton)
intercept, slope = fit.coef


def generate_points(rng):
    """So few that dividing by n instead of n − 1 shows."""
    x = rng.uniform(1, 9, size=rng.integers(6, 12)).round(1)
    return x, (12 + 2 * x + rng.normal(0, 2, size=len(x))).round(1)


def generate_line_and_points(rng):
    return round(rng.uniform(3, 8), 1), round(rng.uniform(1.2, 1.8), 2), *generate_points(rng)


def compute_residuals(b0, b1, x, y):
    return y - b0 - b1 * x


def rss(b0, b1, x, y):
    return hm.sums_of_squares(y, b0 + b1 * x)[2]


key = Key()

# Like parent, like child?

key.plot(
    "heights_plot",
    x,
    y,
    "1.1",
    lines=[(0, 1)],
    open=True,
    mistakes=own(
        (x, y, [fit.coef]), "best line drawn", "Is that the obvious rule, or a fitted line?"
    ),
)
key.function(
    "rss",
    rss,
    "3.1",
    inputs=generate_line_and_points,
    applied_to=(0, 1, x, y),
    open=True,
    mistakes=[
        own(
            lambda *given: compute_residuals(*given).sum() ** 2,
            "added before squaring",
            "Did you square each miss, or only their total?",
        ),
        own(
            lambda *given: np.mean(compute_residuals(*given) ** 2),
            "mean for sum",
            "Did you average the squares? RSS is their total.",
        ),
        own(
            lambda b0, b1, x, y: rss(b0, -b1, x, y),
            "brackets left out",
            "Did you subtract the whole height of the line, or only its intercept?",
        ),
    ],
)
key.number(
    "rule_rss",
    rss(0, 1, x, y),
    "3.1",
    follows=lambda rss: rss,
    mistakes=[
        Mistake(rss(1, 0, x, y), hints.OTHER_COEFFICIENT),
        own(fit.rss, "best line scored", "Did you score the obvious rule, or the best line?"),
    ],
)
grid_line = min(product(range(41), np.arange(40, 101) / 100), key=lambda line: rss(*line, x, y))
key.array(
    "grid_line",
    grid_line,
    "3.1",
    mistakes=[
        Mistake(grid_line[::-1], hints.OTHER_COEFFICIENT),
        own((intercept, slope), "not on the grid", "Is your line one of those on the grid?"),
    ],
)

# The line by formula


def compute_intercept(b1, x, y):
    return y.mean() - b1 * x.mean(), b1


key.function(
    "least_squares",
    hm.simple_least_squares,
    "3.2",
    inputs=generate_points,
    applied_to=(x, y),
    without=[*MODEL_FITTERS, "polyfit", "lstsq", "simple_least_squares", "normal_equations"],
    open=True,
    mistakes=[
        Mistake(lambda x, y: hm.simple_least_squares(x, y)[::-1], hints.OTHER_COEFFICIENT),
        Mistake(lambda x, y: hm.simple_least_squares(y, x), hints.X_AND_Y_SWAPPED),
        Mistake(
            lambda x, y: compute_intercept(np.cov(x, y)[0, 1] / x.var(), x, y), hints.MIXED_DIVISORS
        ),
        Mistake(
            lambda x, y: compute_intercept(np.corrcoef(x, y)[0, 1], x, y),
            hints.CORRELATION_FOR_SLOPE,
        ),
        own(
            lambda x, y: compute_intercept(x @ y / (x @ x), x, y),
            "means not subtracted",
            "Are your two sums made from deviations from the means?",
        ),
    ],
)
unscaled = hm.lm("height ~ midparent", galton).coef
UNSCALED = "unscaled response", "Which column is the response, `height` or `child`?"
key.number(
    "slope",
    slope,
    "3.2",
    open=True,
    follows=lambda least_squares: least_squares[1],
    mistakes=[mistakes.slope(fit), own(unscaled["midparent"], *UNSCALED)],
)
key.number(
    "intercept",
    intercept,
    "3.2",
    open=True,
    # The student's function's intercept, or the one that goes with a slope found in another way.
    follows=lambda least_squares, slope: least_squares[0] + (least_squares[1] - slope) * x.mean(),
    mistakes=[mistakes.intercept(fit), own(unscaled["(Intercept)"], *UNSCALED)],
)
couple = (74 + TO_MENS_SCALE * 68) / 2
scaled, mother_unscaled = fit.predict({"midparent": [couple, (74 + 68) / 2]})["fit"]
key.number(
    "daughter_height",
    scaled / TO_MENS_SCALE,
    "3.4",
    follows=lambda intercept, slope: (intercept + slope * couple) / TO_MENS_SCALE,
    mistakes=[
        own(scaled, "left on the men's scale", "On which scale does the line predict?"),
        own(scaled * TO_MENS_SCALE, "scaled the wrong way", "What undoes multiplying by 1.08?"),
        own(
            mother_unscaled / TO_MENS_SCALE,
            "mother not scaled",
            "Did you work out this couple's midparent height as the first cell does?",
        ),
        own(mother_unscaled, "nobody scaled", "Where do the women's heights need Galton's 1.08?"),
    ],
)

# What the line leaves over

key.array(
    "residuals",
    fit.resid,
    "3.4",
    follows=lambda intercept, slope: compute_residuals(intercept, slope, x, y),
    mistakes=[
        mistakes.residual(fit.resid),
        own(
            galton["height"] - fit.fitted,
            "unscaled response",
            "Which column was the line fitted to, `height` or `child`?",
        ),
    ],
)


def compute_sums_of_squares(b0, b1, x, y):
    return compute_residuals(b0, b1, x, y) @ hm.design_matrix(x, b0 + b1 * x)


key.function(
    "three_sums",
    compute_sums_of_squares,
    "3.5",
    inputs=generate_line_and_points,
    open=True,
    mistakes=[
        Mistake(lambda *given: -compute_sums_of_squares(*given), hints.RESIDUAL_REVERSED),
        own(
            lambda b0, b1, x, y: compute_residuals(b0, b1, x, y) @ hm.design_matrix(x, y),
            "responses for fitted values",
            "Is your third sum weighted by the line's heights, or by the responses?",
        ),
    ],
)
key.choice(
    "fourth_sum",
    "d",
    "3.5",
    hints={
        "a": ("responses for fitted values", "Is property 5 about responses, or fitted values?"),
        "b": ("total variation", "Would that be zero if every point lay on a sloping line?"),
        "c": ("variation along the line", "What do you get if you write each y as ŷ + e?"),
    },
)
key.number(
    "mse",
    fit.sigma**2,
    "3.6",
    follows=lambda residuals: residuals @ residuals / fit.df_residual,
    mistakes=[
        mistakes.mse(fit),
        own(fit.rss, "RSS for MSE", "Did you divide by the degrees of freedom?"),
    ],
)
key.choice(
    "doubtful",
    "b",
    "2.2",
    hints={
        "a": ("level read as spread", "Do the two families differ more in spread, or in sign?"),
        "c": ("property taken for an assumption", "Can that fail for a least-squares line?"),
        "d": ("predictor assumed normal", "Does the model assume anything about the predictor?"),
    },
)

# The columnist's claim

key.number(
    "his_midparent",
    hm.lm("midparent ~ child", galton).predict({"child": 76})["fit"],
    "3.2",
    mistakes=[
        own(
            (76 - intercept) / slope,
            "line solved for x",
            "Did you rearrange the old line? Whose misses was it chosen to make small?",
        ),
        Mistake(intercept + slope * 76, hints.X_AND_Y_SWAPPED),
    ],
)

key.written(
    "reply",
    "3.2",
    rubric=[
        (
            1,
            "The slope, with units and as an average: about 0.73 inches for each inch of "
            "midparent height.",
        ),
        (
            1,
            "The typical miss, in inches: about 2.2 (the RSE), or 1.8 (the mean absolute "
            "residual).",
        ),
        (
            1,
            "Heights are not closing in, with a figure: standard deviations of about 2.6 "
            "inches for sons and 2.3 for their fathers (2.5 over all rows), or the "
            "prediction of 71.6 inches for a son of 76.",
        ),
        (
            1,
            "Why both hold: the slope is about means, and the scatter about the line "
            "refills the extremes.",
        ),
        (
            1,
            "A real limit: Victorian volunteers, only two generations, heights that "
            "families reported themselves, the rough factor of 1.08, or siblings who are "
            "not separate pieces of evidence.",
        ),
    ],
    guidance="Accept the student's own figures where an earlier answer was wrong.",
)
