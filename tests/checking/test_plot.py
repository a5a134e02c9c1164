import matplotlib.pyplot as plt
import numpy as np
import pytest
import seaborn as sns
from tests.checking.scoring import score_answer

import hatmatrix as hm

CARS = hm.load("mtcars")
FIT = hm.lm("mpg ~ hp", CARS)
A, B = FIT.coef


def score_plot(plot, lines=(FIT.coef,), y=CARS["mpg"]):
    plt.close("all")  # as the inline backend does at the end of a cell
    return score_answer("plot", plot, CARS["hp"], y, lines=lines)


def draw_scatter(x="hp", y="mpg", data=CARS):
    axes = plt.subplots()[1]
    axes.plot(data[x], data[y], "o")
    axes.set(xlabel=x, ylabel=y)
    return axes


def add_line(axes, slope=B):
    axes.axline((0, A), slope=slope)
    return axes


def add_marker(axes):
    axes.scatter(500, A + 500 * B)
    return axes


def draw_two_panels():
    figure, (left, right) = plt.subplots(1, 2)
    left.hist(CARS["hp"])
    right.scatter(CARS["hp"], CARS["mpg"])
    right.plot(CARS["hp"], FIT.fitted)
    right.vlines(CARS["hp"], FIT.fitted, CARS["mpg"])
    figure.supxlabel("Horsepower")
    figure.supylabel("Miles per gallon")
    return figure


@pytest.mark.parametrize(
    "draw",
    [
        lambda: add_line(draw_scatter()),
        lambda: add_line(CARS.plot.scatter("hp", "mpg")).figure,
        lambda: add_line(sns.scatterplot(CARS, x="hp", y="mpg", hue="cyl", style="vs")),
        lambda: draw_scatter().plot([50, 340], [30.1 - 0.0682 * 50, 30.1 - 0.0682 * 340]),
        lambda: sns.regplot(CARS, x="hp", y="mpg", n_boot=10),
        lambda: sns.lmplot(CARS, x="hp", y="mpg", ci=None),
        lambda: sns.jointplot(CARS, x="hp", y="mpg", kind="reg", ci=None),
        lambda: hm.plots.fitted_line(FIT, interval="both"),
        draw_two_panels,
        lambda: add_marker(add_line(draw_scatter())),
    ],
)
def test_every_accepted_way_to_draw_it(draw):
    assert score_plot(draw()).status == "correct"


def draw_unlabelled():
    axes = add_line(draw_scatter())
    axes.set_ylabel(" ")
    return axes


@pytest.mark.parametrize(
    "draw, fragment",
    [
        (draw_scatter, "lacks a line"),
        (draw_unlabelled, "no label"),
        (plt.gca, "no points"),
        (lambda: None, "plt.show()"),
        (lambda: CARS, "not a plot"),
        (lambda: add_line(draw_scatter(), slope=0.9 * B), "The points are right"),
        (lambda: add_line(draw_scatter("mpg", "hp")), "swap the axes"),
        (lambda: add_line(draw_scatter(data=CARS.query("hp < 300"))), "just the rows"),
    ],
)
def test_what_is_wrong_is_named(draw, fragment):
    result = score_plot(draw())
    assert result.credit == 0
    assert fragment in result.message


def test_a_residual_plot_with_its_zero_line():
    axes = draw_scatter(y="resid", data=FIT.augment())
    axes.axhline(0)
    assert score_plot(axes, lines=[[0]], y=FIT.resid).credit == 1


def test_a_row_that_should_have_been_left_out_is_no_mark():
    others = CARS.query("hp < 300")
    assert len(others) == len(CARS) - 1
    assert (
        score_answer("plot", draw_scatter(), others["hp"], others["mpg"]).mistake == "wrong points"
    )


def test_a_curve_is_not_its_chord():
    curve = hm.lm("mpg ~ hp + I(hp^2)", CARS).coef
    credits = []
    for vertices in (50, 2):
        axes, x = draw_scatter(), np.linspace(52, 335, vertices)
        axes.plot(x, np.polyval(curve[::-1], x))
        credits.append(score_plot(axes, lines=[curve]).credit)
    assert credits == [1, 0]
