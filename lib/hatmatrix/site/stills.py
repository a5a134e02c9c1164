"""The movable figures' data. Each function draws a still picture and returns what its script needs.

The scripts are in book/_static/movable, and the captions are in movable.toml.
"""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy import stats

import hatmatrix as hm

Values = dict[str, Any]
TRUTH: Values = {"color": "0.2", "linestyle": "--", "linewidth": 1.3}


def configure_axes(
    ax: Axes, labels: tuple[str, str], x: tuple[float, float], y: tuple[float, float]
) -> Values:
    ax.set(xlabel=labels[0], ylabel=labels[1], xlim=x, ylim=y)
    return {"labels": {"x": labels[0], "y": labels[1]}, "limits": {"x": x, "y": y}}


def plot_line(ax: Axes, intercept: float, slope: float, **style: Any) -> None:
    x = np.array(ax.get_xlim())
    ax.plot(x, intercept + slope * x, **style)


def fit_sparrows() -> tuple[hm.Fit, Values]:
    fit = hm.lm("Weight ~ WingLength", hm.load("sparrows"))
    model = {"intercept": fit.coef.iloc[0], "slope": fit.coef.iloc[1], "sigma": fit.sigma}
    return fit, {"x": sorted(fit.data["WingLength"]), "model": model}


def draw_drag_line(figure: Figure) -> Values:
    penguins = hm.load("penguins").dropna().sort_values("flipper_length_mm", kind="stable")
    sample = penguins.iloc[np.linspace(4, len(penguins) - 9, 15).astype(int)]
    x, y = sample["flipper_length_mm"].to_numpy(), sample["body_mass_g"].to_numpy() / 1000
    ends, start = (175, 230), (3.9, 4.5)
    ax = figure.subplots()
    axes = configure_axes(ax, ("Flipper length (mm)", "Body mass (kg)"), (170, 235), (2, 7))
    guess = hm.simple_least_squares(ends, start)
    for name, (b0, b1), style in [
        ("A guess", guess, {"color": "C1"}),
        ("Least squares", hm.simple_least_squares(x, y), TRUTH),
    ]:
        plot_line(ax, b0, b1, label=f"{name}: RSS = {((y - b0 - b1 * x) ** 2).sum():.2f}", **style)
    ax.vlines(x, y, guess[0] + guess[1] * x, linewidth=1)
    ax.plot(x, y, "o", color="C0")
    ax.legend()
    return axes | {"x": x.tolist(), "y": y.tolist(), "ends": ends, "start": start}


def draw_noise(figure: Figure) -> Values:
    intercept, slope = 9.5, 2.1
    rng = np.random.default_rng(4)
    x, errors = np.arange(21, 61), rng.standard_normal(40)
    for ax, sigma in zip(figure.subplots(1, 2), (4, 25), strict=True):
        axes = configure_axes(ax, ("Bids prepared", "Hours"), (18, 63), (0, 200))
        y = intercept + slope * x + sigma * errors
        ax.plot(x, y, "o", markersize=4)
        plot_line(ax, *hm.simple_least_squares(x, y), color="C1", label="Fitted line")
        plot_line(ax, intercept, slope, label="True line", **TRUTH)
        ax.set_title(f"σ = {sigma}")
        ax.label_outer()
    ax.legend()
    model = {"intercept": intercept, "slope": slope, "sigma": 10}
    return axes | {"x": x.tolist(), "errors": errors.tolist(), "model": model}


def draw_sampling(figure: Figure) -> Values:
    fit, values = fit_sparrows()
    draws = hm.simulate.sampling_distribution(fit, draws=500, seed=1)
    left, right = figure.subplots(1, 2)
    axes = configure_axes(left, ("Wing length (mm)", "Weight (g)"), (14, 35), (4, 21))
    for intercept, slope in draws.head(40).to_numpy():
        plot_line(left, intercept, slope, color="C0", alpha=0.25, linewidth=0.8)
    plot_line(left, *fit.coef, **TRUTH)
    _, edges, _ = right.hist(draws["WingLength"], bins=24, density=True, alpha=0.65)
    grid = np.linspace(edges[0], edges[-1], 200)
    right.plot(grid, stats.norm.pdf(grid, fit.coef.iloc[1], fit.std_error.iloc[1]), **TRUTH)
    right.set(xlabel="Slope of each sample", yticks=[])
    return axes | values


def draw_tail_area(figure: Figure) -> Values:
    t, df = 1.5, 18
    hm.plots.t_density(t, df, ax=figure.subplots())
    return {"t": t, "df": df}


def draw_coverage(figure: Figure) -> Values:
    fit, values = fit_sparrows()
    intervals = hm.simulate.coverage(fit, "WingLength", draws=100, seed=1)
    intervals["sample"] = np.arange(1, 101)
    ax = figure.subplots()
    for covers, name, colour, width in [(True, "Cover", "C0", 1), (False, "Miss", "C1", 2.5)]:
        rows = intervals[intervals["covers"] == covers]
        ends = rows["conf_low"], rows["conf_high"]
        ax.vlines(rows["sample"], *ends, colour, linewidth=width, label=f"{name}: {len(rows)}")
    ax.axhline(fit.coef.iloc[1], label="True slope", **TRUTH)
    ax.set(xlabel="Sample", ylabel="Interval for the slope")
    figure.legend(loc="outside upper center", ncols=3)
    return values


def draw_leverage(figure: Figure) -> Values:
    x = np.linspace(1, 10, 15)
    y = 4 + 0.7 * x + np.random.default_rng(3).uniform(-2, 2, 15)
    start = (18, 6)
    full_fit = hm.lm("y ~ x", pd.DataFrame({"x": [*x, start[0]], "y": [*y, start[1]]}))
    ax = figure.subplots()
    axes = configure_axes(ax, ("x", "y"), (0, 20), (0, 20))
    ax.plot(x, y, "o")
    ax.plot(*start, "D", color="C1", markersize=8)
    plot_line(ax, *full_fit.coef, color="C1", label="With the point")
    plot_line(ax, *hm.simple_least_squares(x, y), label="Without it", **TRUTH)
    ax.legend()
    return axes | {"x": x.tolist(), "y": y.tolist(), "start": start}
