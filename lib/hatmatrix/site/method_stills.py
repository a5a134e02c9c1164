"""The stills and data of the movable figures for the methods beyond least squares."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import hatmatrix as hm
from hatmatrix.site.stills import TRUTH, Values, configure_axes, plot_line


def draw_penalty(figure: Figure) -> Values:
    crime, highlighted = hm.load("uscrime"), {"Po1": "C1", "Po2": "C2"}
    names = ["M", "Ed", "Po1", "Po2", "U2", "GDP", "Ineq", "Prob"]
    data = (crime[names] - crime[names].mean()) / crime[names].std(ddof=0)
    data["y"] = np.log(crime["y"])
    formula, penalties = f"y ~ {' + '.join(names)}", np.logspace(-3, 1, 81)
    for ax, method in zip(figure.subplots(1, 2), (hm.fit_ridge, hm.fit_lasso), strict=True):
        labels = "log₁₀ of the penalty λ", "Standardised slope"
        axes = configure_axes(ax, labels, (-3, 1), (-0.15, 0.4))
        path = method(formula, data, penalties=penalties)
        for name in names:
            style = {"color": highlighted[name], "label": name} if name in highlighted else {}
            ax.plot(np.log10(path.penalties), path.coef.loc[name], **({"color": "0.65"} | style))
        ax.set_title(path.method.capitalize())
        ax.label_outer()
    ax.legend()
    return axes | {"columns": data.to_dict("list")}


def draw_spline_df(figure: Figure) -> Values:
    crash, ax = hm.load("mcycle"), figure.subplots()
    axes = configure_axes(ax, ("Time (ms)", "Acceleration (g)"), (0, 60), (-150, 100))
    ax.plot(crash["times"], crash["accel"], "o", markersize=3, alpha=0.6)
    grid = pd.DataFrame({"times": np.linspace(2.4, 57.6, 300)})
    for df, style in [(3, TRUTH), (9, {"color": "C1"}), (20, {"color": "C2", "linewidth": 1})]:
        fit = hm.lm(f"accel ~ ns(times, {df})", crash)
        ax.plot(grid["times"], fit.predict(grid, interval="none"), label=f"df = {df}", **style)
    ax.legend(loc="lower right")
    return axes | {"x": crash["times"].tolist(), "y": crash["accel"].tolist()}


def draw_logistic_curve(figure: Figure) -> Values:
    penguins = hm.load("penguins").dropna().query("species == 'Adelie'")
    mass, centre, start = penguins["body_mass_g"] / 1000, 3.7, {"intercept": -1, "slope": 2}
    data = pd.DataFrame({"x": mass - centre, "male": (penguins["sex"] == "male").astype(int)})
    intercept, slope = hm.fit_glm("male ~ x", data).coef
    ax, grid = figure.subplots(), np.linspace(2.7, 4.9, 200)
    axes = configure_axes(ax, ("Body mass (kg)", "Probability of male"), (2.7, 4.9), (-0.05, 1.05))
    ax.plot(mass, data["male"], "o", markersize=4, alpha=0.4)
    for label, (b0, b1), style in [
        ("A guess", start.values(), {"color": "C1"}),
        ("Maximum likelihood", (intercept, slope), TRUTH),
    ]:
        ax.plot(grid, 1 / (1 + np.exp(-b0 - b1 * (grid - centre))), label=label, **style)
    ax.legend(loc="center left")
    return axes | {"x": mass.tolist(), "y": data["male"].tolist(), "centre": centre, "start": start}


def draw_collider(figure: Figure) -> Values:
    x, y, luck = np.random.default_rng(7).standard_normal((3, 300)).round(3)
    total, ax = x + y + 0.5 * luck, figure.subplots()
    axes = configure_axes(ax, ("Test score", "Interview score"), (-3.5, 3.5), (-3.5, 3.5))
    admitted = total > np.quantile(total, 0.7)
    ax.plot(x[~admitted], y[~admitted], "o", markersize=3, color="0.7")
    ax.plot(x[admitted], y[admitted], "o", markersize=4, color="C0")
    plot_line(ax, *hm.simple_least_squares(x[admitted], y[admitted]), color="C1", label="Admitted")
    plot_line(ax, *hm.simple_least_squares(x, y), label="All applicants", **TRUTH)
    ax.legend(loc="lower left")
    return axes | {"x": x.tolist(), "y": y.tolist(), "total": total.tolist()}
