import hatmatrix as hm
from hatmatrix.checking import mistakes
from hatmatrix.checking.key import Key

starwars = hm.load("starwars")
all_humans = starwars[starwars["species"] == "Human"]
fit = hm.lm("mass ~ height", all_humans)
humans = fit.data


def get_slope(fit):
    """The slope of a student's line, even if it is of height on mass."""
    return fit.coef["mass" if "mass" in fit.coef else "height"]


key = Key()

columns = mistakes.own(starwars.shape[1], "columns counted", "Did you count columns, not rows?")
cells = mistakes.own(starwars.size, "cells counted", "Did you count every cell, not the rows?")
key.number("n_characters", len(starwars), "1.1", open=True, mistakes=[columns, cells])
key.table("humans", humans[["height", "mass"]], "1.3", open=True)
everyone = mistakes.own(starwars["mass"].mean(), "all species", "Is that the mean of humans alone?")
key.number("mean_mass", fit.y.mean(), "1.2", open=True, mistakes=[everyone])

key.model("fit", fit, "1.3", open=True)
key.number(
    "slope",
    fit.coef["height"],
    "2.4",
    open=True,
    mistakes=mistakes.coefficient(fit, "height"),
    follows=get_slope,
)
key.choice(
    "slope_meaning",
    "b",
    "2.4",
    hints={
        "a": ("slope read as a level", "Does a slope describe one human, or a difference?"),
        "c": ("x and y swapped", "Which variable does the line predict?"),
        "d": ("slope read as exact", "Do all the points lie on the line?"),
    },
)
key.plot("picture", humans["height"], humans["mass"], "1.1", lines=[fit.coef], open=True)

key.function(
    "line_at",
    lambda intercept, slope, x: intercept + slope * x,
    "1.4",
    inputs=lambda rng: tuple(rng.uniform(2, 20, size=3).round(1)),
    open=True,
    mistakes=mistakes.own(
        lambda intercept, slope, x: slope + intercept * x,
        "slope and intercept exchanged",
        "Which of the two coefficients multiplies x?",
    ),
)
key.number(
    "passenger_mass",
    fit.predict({"height": 185})["fit"],
    "1.4",
    mistakes=mistakes.own(
        185 * fit.coef["height"], "intercept left out", "Where is the intercept?"
    ),
    follows=lambda fit, slope: fit.coef["(Intercept)"] + slope * 185,
)
key.written(
    "advice",
    "1.2",
    rubric=[
        (0.5, "The prediction in kilograms: about 89, or the student's own."),
        (0.5, "The scatter about the line, taken from the plot: anything from 10 to 40 kg."),
    ],
)
