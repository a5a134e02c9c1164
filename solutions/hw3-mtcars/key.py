import numpy as np
import pandas as pd

import hatmatrix as hm
from hatmatrix.checking import mistakes
from hatmatrix.checking.key import Key
from hatmatrix.checking.mistakes import own

cars = hm.load("mtcars")
by_gearbox = hm.lm("mpg ~ am", cars)
with_weight = hm.lm("mpg ~ am + wt", cars)
crossed = hm.lm("mpg ~ am * wt", cars)
logged = hm.lm("log(mpg) ~ am + wt", cars)
automatic_mpg, raw_gap = by_gearbox.coef
weight_gap = hm.lm("wt ~ am", cars).coef["am"]


def build_table(by_gearbox):
    coef, std_error = pd.Series(by_gearbox.coef), pd.Series(by_gearbox.std_error)
    t, df = coef / std_error, by_gearbox.df_residual
    return pd.DataFrame(
        {
            "estimate": coef,
            "std_error": std_error,
            "statistic": t,
            "p_value": hm.t_p_value(t, df),
            "conf_low": coef - hm.t_critical(df) * std_error,
            "conf_high": coef + hm.t_critical(df) * std_error,
        }
    )


key = Key()

# The editor's comparison

key.model("by_gearbox", by_gearbox, "6.3", open=True)
key.table("gearbox_table", by_gearbox.tidy(), "6.5", open=True, follows=build_table)
key.number(
    "manual_mpg",
    by_gearbox.predict({"am": 1})["fit"],
    "6.3",
    open=True,
    follows=lambda by_gearbox: by_gearbox.coef["(Intercept)"] + by_gearbox.coef["am"],
    mistakes=[
        own(raw_gap, "difference given as a mean", "Is that a mean, or a gap between two means?"),
        own(automatic_mpg, "baseline group's mean", "Which cars does the intercept describe?"),
    ],
)
key.number(
    "gearbox_r2",
    by_gearbox.r_squared,
    "6.5",
    open=True,
    follows=lambda by_gearbox: by_gearbox.r_squared,
    mistakes=mistakes.r_squared(by_gearbox),
)
key.choice(
    "gap_meaning",
    "c",
    "6.3",
    hints={
        "a": ("association read as cause", "Did anyone change the gearbox of a car?"),
        "b": ("mean read as every case", "Does a coefficient describe each car, or an average?"),
        "d": ("held constant what is not in the model", "Is weight in this model?"),
    },
)

# What else differs between these cars?

key.plot("weight_plot", cars["wt"], cars["mpg"], "6.4", open=True)
key.number(
    "weight_gap",
    weight_gap,
    "6.4",
    mistakes=[
        own(-weight_gap, "groups reversed", "Which group did you subtract from which?"),
        own(1000 * weight_gap, "pounds for thousands", "Which unit does the question ask for?"),
    ],
)
key.model(
    "with_weight",
    with_weight,
    "6.1",
    open=True,
    mistakes=own(crossed, "interaction included", "Did you write * where + would do?"),
)
key.number(
    "adjusted_gap",
    with_weight.coef["am"],
    "6.2",
    follows=lambda with_weight: with_weight.coef["am"],
    mistakes=[
        mistakes.coefficient(with_weight, "am"),
        own(raw_gap, "weight not held constant", "Does the model that you read include weight?"),
    ],
)
key.interval(
    "gap_interval",
    with_weight.tidy().query("term == 'am'"),
    "6.5",
    follows=lambda with_weight: (
        with_weight.coef["am"]
        + np.array([-1, 1]) * hm.t_critical(with_weight.df_residual) * with_weight.std_error["am"]
    ),
    mistakes=[
        mistakes.coefficient_interval(with_weight, "am"),
        own(
            by_gearbox.tidy().query("term == 'am'"),
            "weight not held constant",
            "Does the model that you read include weight?",
        ),
    ],
)
key.number(
    "owed_to_weight",
    with_weight.coef["wt"] * weight_gap,
    "6.4",
    follows=lambda with_weight, weight_gap: with_weight.coef["wt"] * weight_gap,
    mistakes=[
        own(raw_gap, "gearbox changed too", "Do your two cars have the same gearbox?"),
        own(with_weight.coef["wt"], "slope alone", "Do the two cars differ by just 1,000 lb?"),
    ],
)
key.function(
    "adjust_r2",
    lambda r_squared, n, p: 1 - (1 - r_squared) * (n - 1) / (n - p - 1),
    "6.5",
    inputs=lambda rng: (round(rng.uniform(0.5, 0.8), 3), rng.integers(15, 30), rng.integers(2, 5)),
    open=True,
    mistakes=[
        own(
            lambda r_squared, n, p: 1 - (1 - r_squared) * (n - 1) / (n - p),
            "intercept not counted",
            "Does the intercept use up a degree of freedom too?",
        ),
        own(
            lambda r_squared, n, p: 1 - (1 - r_squared) * (n - p - 1) / (n - 1),
            "adjustment upside down",
            "Should the adjustment raise R², or lower it?",
        ),
        own(
            lambda r_squared, n, p: 1 - (1 - r_squared**2) * (n - 1) / (n - p - 1),
            "R² squared again",
            "Did you square `r_squared`? It is a square already.",
        ),
    ],
)

# Is one straight slope enough?

key.number(
    "manual_slope",
    crossed.coef["wt"] + crossed.coef["am:wt"],
    "7.3",
    mistakes=mistakes.group_slope(crossed, "wt", "am:wt"),
)
factor = np.exp(logged.coef["wt"])
key.number(
    "percent_change",
    100 * (factor - 1),
    "7.2",
    mistakes=[
        mistakes.percent_change(logged, "wt"),
        own(100 * factor, "what remains, for the change", "Is that the change, or what is left?"),
    ],
)

key.written(
    "note_to_editor",
    "6.4",
    rubric=[
        (1, "The raw gap, with units: manuals averaged about 7.2 mpg more."),
        (1, "The gap at equal weight, with units: about 0 mpg (-0.02)."),
        (
            1,
            "Why they differ: the manuals are lighter, and lighter cars use less fuel. "
            "Both links are needed.",
        ),
        (1, 'The uncertainty: about 3 mpg either way. No point for "the gearbox has no effect".'),
        (
            1,
            "A real limit, in plain words: gearboxes were not assigned, the groups barely "
            "overlap in weight, the gap may depend on weight, or these 32 cars are no "
            "random sample.",
        ),
    ],
    guidance="Accept the student's own figures where an earlier answer was wrong.",
)
