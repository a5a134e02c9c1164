"""The plots of the methods beyond lm, read back from their artists."""

import numpy as np
import pytest
from pytest import approx

import hatmatrix as hm
from hatmatrix import plots

MTCARS = hm.load("mtcars").set_index("model")
FORMULA = "mpg ~ wt + hp + drat + qsec"

pytestmark = pytest.mark.filterwarnings("error")


def test_box_cox_marks_the_best_power():
    # MASS::boxcox(cycles ~ len + amp + load, data = Wool) peaks at -0.06
    ax = plots.box_cox_profile(hm.lm("cycles ~ len + amp + load", hm.load("wool")))
    assert ax.lines[-1].get_xdata()[0] == approx(-0.06)


def test_subset_criteria_mark_the_best_size():
    table = hm.select_subsets(FORMULA, MTCARS)
    ax = plots.subset_criteria(table, criterion="adj_r_squared")
    assert ax.lines[-1].get_ydata() == approx([table.adj_r_squared.max()])


def test_path_and_curve_show_the_tables():
    path = hm.fit_ridge(FORMULA, MTCARS, penalties=[0.1, 1, 10])
    lines = {line.get_label(): line for line in plots.coefficient_path(path).lines}
    assert lines["wt"].get_ydata() == approx(path.coef.loc["wt"].to_numpy() * MTCARS.wt.std(ddof=0))
    assert plots.cross_validation_curve(path).lines[0].get_ydata() == approx(
        path.cross_validate().mse.to_numpy()
    )


def test_influence_labels_the_largest_cooks_distances():
    fit = hm.lm(FORMULA, MTCARS)
    ax, table = plots.influence(fit), fit.augment()
    assert np.array(ax.collections[0].get_offsets()) == approx(
        table[["hat", "stud_resid"]].to_numpy()
    )
    assert {text.get_text() for text in ax.texts} == set(table.cooks_d.nlargest(3).index)


def test_interaction_shows_cell_means():
    ax = plots.interaction(hm.lm("mpg ~ factor(cyl) * factor(am)", MTCARS))
    expected = MTCARS.groupby(["am", "cyl"]).mpg.mean().to_numpy()
    assert np.ravel([line.get_ydata() for line in ax.lines]) == approx(expected)


def test_a_saturated_glm_is_perfectly_calibrated():
    ax = plots.calibration(hm.fit_glm("am ~ factor(cyl)", MTCARS))
    fitted, observed = ax.containers[0].lines[0].get_data()
    assert list(fitted) == approx(list(observed)) == sorted(MTCARS.groupby("cyl").am.mean())
