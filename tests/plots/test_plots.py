"""What each plot draws, read back from its artists."""

import matplotlib.pyplot as plt
import numpy as np
import pytest
from pytest import approx
from scipy import stats

import hatmatrix as hm
from hatmatrix import plots

MTCARS = hm.load("mtcars").set_index("model")
SIMPLE_FIT = hm.lm("mpg ~ hp", MTCARS)
MULTIPLE_FIT = hm.lm("mpg ~ hp + qsec + factor(cyl)", MTCARS, weights="carb")
CALLS = {
    "fitted_line": [SIMPLE_FIT],
    "residual_segments": [SIMPLE_FIT],
    "rss_surface": [SIMPLE_FIT],
    "residuals_vs_fitted": [MULTIPLE_FIT],
    "normal_qq": [MULTIPLE_FIT],
    "scale_location": [MULTIPLE_FIT],
    "residuals_vs_leverage": [MULTIPLE_FIT],
    "coefficients": [MULTIPLE_FIT],
    "added_variable": [MULTIPLE_FIT, "hp"],
    "t_density": [1.5, 18],
    "f_density": [2.5, 3, 20],
}

pytestmark = pytest.mark.filterwarnings("error")


def get_points(ax):
    return next(line for line in ax.lines if line.get_linestyle() == "None").get_xydata().T


@pytest.mark.parametrize("name", CALLS)
def test_draws_on_the_given_axes_and_leaves_the_settings_alone(name):
    _, ax = plt.subplots()
    before = plt.get_fignums()
    settings = dict(plt.rcParams)
    assert getattr(plots, name)(*CALLS[name], ax=ax) is ax
    assert plt.get_fignums() == before
    new = getattr(plots, name)(*CALLS[name])
    new.figure.canvas.draw()
    assert new.get_xlabel()
    assert dict(plt.rcParams) == settings


def test_the_line_and_its_bands():
    ax = plots.fitted_line(SIMPLE_FIT, interval="both", level=0.9)
    x, y = ax.lines[-1].get_data()
    assert y == approx(np.polyval(np.polyfit(MTCARS.hp, MTCARS.mpg, 1), x))
    for band, kind in zip(ax.collections, ["prediction", "confidence"], strict=True):
        top = SIMPLE_FIT.predict({"hp": MTCARS.hp.min()}, kind, 0.9).high.item()
        assert band.get_paths()[0].vertices[:, 1].max() == approx(top)
    assert ax.get_ylabel() == "mpg (miles per gallon)"


@pytest.mark.parametrize(("term", "levels"), [("factor(cyl)", "468"), ("vs", "01")])
def test_a_line_for_each_group(term, levels):
    ax = plots.fitted_line(hm.lm(f"mpg ~ log(hp) * {term}", MTCARS))
    assert [text.get_text() for text in ax.get_legend().get_texts()] == list(levels)


def test_segments_are_the_residuals():
    segments = np.array(plots.residual_segments(SIMPLE_FIT).collections[-1].get_segments())
    assert segments[:, 1, 1] - segments[:, 0, 1] == approx(SIMPLE_FIT.resid.to_numpy())


def test_each_contour_has_the_rss_of_its_label():
    for contour in plots.rss_surface(SIMPLE_FIT).lines[:-1]:
        resid = MTCARS.mpg.to_numpy() - contour.get_xydata() @ SIMPLE_FIT.X.to_numpy().T
        assert (resid**2).sum(axis=1) == approx(float(contour.get_label()[6:].replace(",", "")))


def test_the_four_diagnostics_show_augments_columns():
    table, (first, qq, scale, leverage) = (
        MULTIPLE_FIT.augment(),
        plots.diagnostics(MULTIPLE_FIT).flat,
    )
    assert get_points(first) == approx(np.array([table.fitted, table.resid * np.sqrt(table.carb)]))
    quantiles = stats.norm.ppf((np.arange(32) + 0.5) / 32)
    assert get_points(qq) == approx(np.array([quantiles, np.sort(table.std_resid)]))
    assert get_points(scale)[1] == approx(np.sqrt(table.std_resid.abs()).to_numpy())
    assert get_points(leverage) == approx(table[["hat", "std_resid"]].to_numpy().T)
    assert {text.get_text() for text in leverage.texts} == set(table.cooks_d.nlargest(3).index)


def test_added_variable_adjusts_both_axes_for_the_other_terms():
    adjusted = [
        hm.lm(f"{v} ~ qsec + factor(cyl)", MTCARS, weights="carb").resid for v in ("hp", "mpg")
    ]
    assert get_points(plots.added_variable(MULTIPLE_FIT, "hp")) == approx(np.array(adjusted))


def test_coefficients_show_tidys_intervals():
    ax, table = plots.coefficients(MULTIPLE_FIT, level=0.9), MULTIPLE_FIT.tidy(conf_level=0.9)[1:]
    assert [label.get_text() for label in ax.get_yticklabels()] == list(table.term)
    ends = np.array(ax.collections[0].get_segments())[:, :, 0]
    assert ends == approx(table[["conf_low", "conf_high"]].to_numpy())


def test_densities_and_their_shaded_tails():
    t, f = plots.t_density(-1.5, 18), plots.f_density(2.5, 3, 20)
    assert t.lines[0].get_ydata() == approx(stats.t.pdf(t.lines[0].get_xdata(), 18))
    assert f.lines[0].get_ydata() == approx(stats.f.pdf(f.lines[0].get_xdata(), 3, 20))
    assert [np.abs(tail.get_paths()[0].vertices[:, 0]).min() for tail in t.collections] == [1.5] * 2
    assert f.collections[0].get_label() == f"Shaded area = {stats.f.sf(2.5, 3, 20):.3g}"


def test_a_large_cloud_is_thinned_but_keeps_its_outlier():
    x, y = np.random.default_rng(0).normal(size=(2, 200_000))
    y[7] = 9
    drawn = get_points(plots.fitted_line(hm.lm("y ~ x", {"x": x, "y": y})))
    assert drawn.shape[1] < 50_000
    assert drawn[1].max() == 9


@pytest.mark.parametrize(
    "model",
    [
        ("y4 ~ x4", hm.load("anscombe")),
        ("mpg ~ 1", MTCARS),
        ("mpg ~ factor(vs)", MTCARS),
        ("mpg ~ hp", MTCARS, "vs"),
        ("I(2 * hp) ~ hp", MTCARS),
        ("mpg ~ hp", MTCARS.rename(index=lambda name: f"${name}^$")),
    ],
    ids=["leverage one", "mean", "two groups", "zero weights", "perfect", "dollar signs"],
)
def test_degenerate_fits_draw_without_warnings(model):
    axes = plots.diagnostics(hm.lm(*model[:2], weights=model[2] if model[2:] else None))
    axes[0, 0].figure.canvas.draw()
    assert np.isfinite([ax.axis() for ax in axes.flat]).all()


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("fitted_line", [MULTIPLE_FIT], "Use added_variable"),
        ("fitted_line", [SIMPLE_FIT, "conf"], "interval must be"),
        ("rss_surface", [MULTIPLE_FIT], "exactly two"),
        ("added_variable", [MULTIPLE_FIT, "qsce"], "Did you mean 'qsec'"),
        ("t_density", [np.nan, 3], "finite"),
    ],
)
def test_an_error_leaves_no_empty_figure(name, arguments, message):
    with pytest.raises(hm.ModelError, match=message):
        getattr(plots, name)(*arguments)
    assert not plt.get_fignums()
