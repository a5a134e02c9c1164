"""The movable figures: moved as a reader moves them, and checked against the library."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect
from scipy import stats
from tests.site.outline import PHONE
from tests.site.small_book import write_book

import hatmatrix as hm
from hatmatrix.site.builder import build_site
from hatmatrix.site.movable import DESCRIPTIONS

pytestmark = pytest.mark.slow

SPARROWS = hm.lm("Weight ~ WingLength", hm.load("sparrows"))


@pytest.fixture(scope="module")
def open_figure(open_page, tmp_path_factory):
    """Every figure on one small page, which loads much faster than a chapter."""
    root = tmp_path_factory.mktemp("figures")
    write_book(root, figures="\n\n".join(f"```{{movable}} {name}\n```" for name in DESCRIPTIONS))
    base_url = f"{build_site(root).as_uri()}/"
    page = open_page("book/figures", base_url=base_url, viewport=PHONE, has_touch=True)
    return partial(Figure, page)


class Figure:
    def __init__(self, page, name):
        self.page, self.root = page, page.locator(f".movable[data-figure={name}]")

    @property
    def state(self):
        return self.root.evaluate("root => root.state")

    def press(self, button):
        self.root.get_by_role("button", name=button, exact=True).click()

    def move(self, method, dx, dy):
        """Move the first handle or, where there is none, the slider."""
        control = self.root.get_by_role("slider").first
        control.evaluate("e => e.scrollIntoView({block: 'center', behavior: 'instant'})")
        if method == "keyboard":
            for key in ["ArrowRight" if dx > 0 else "ArrowLeft"] * 3:
                control.press(key)
            return
        box = control.bounding_box()
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        path = [(x + dx * part, y + dy * part) for part in (0.25, 0.5, 0.75, 1)]
        if method == "mouse":
            self.page.mouse.move(x, y)
            self.page.mouse.down()
            for point in path:
                self.page.mouse.move(*point)
            self.page.mouse.up()
            return
        screen = self.page.context.new_cdp_session(self.page)
        for kind, points in [
            ("touchStart", [(x, y)]),
            *(("touchMove", [point]) for point in path),
            ("touchEnd", []),
        ]:
            touches = [{"x": x, "y": y} for x, y in points]
            screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": touches})

    def assert_shows(self, expected):
        """Each read-out is the expected value, to within half of its last printed digit."""
        tiles = self.root.locator(".movable-readouts > div")
        shown = dict(tiles.evaluate_all("ts => ts.map(t => [...t.children].map(c => c.innerText))"))
        assert shown.keys() == expected.keys()
        for label, value in expected.items():
            text = shown[label].replace("−", "-").rstrip("%")
            half_a_digit = 0.5001 * 10.0 ** -len(text.partition(".")[2])
            assert float(text) == pytest.approx(value, abs=half_a_digit), label


def fit_line(x, y):
    return hm.lm("y ~ x", pd.DataFrame({"x": x, "y": y}))


def compute_drag_line(state):
    intercept, slope = hm.simple_least_squares(*np.transpose(state["points"]))
    rss = hm.sums_of_squares(state["y"], intercept + slope * np.array(state["x"]))[2]
    least = fit_line(state["x"], state["y"]).rss
    return {"Your RSS": rss, "Least possible RSS": least, "Intercept": intercept, "Slope": slope}


def compute_noise(state):
    line = fit_line(state["x"], state["y"])
    return {
        "Fitted slope": line.coef["x"],
        "True slope": 2.1,
        "Fitted intercept": line.coef["(Intercept)"],
        "Estimate of σ": line.sigma,
    }


def compute_sampling(state):
    slopes = [line["slope"] for line in state["fits"]]
    covariance = hm.covariance(hm.design_matrix(state["x"]), SPARROWS.sigma)
    return {
        "SD of the slopes": np.std(slopes, ddof=1),
        "SD by formula": np.sqrt(np.asarray(covariance)[1, 1]),
        "Latest slope": fit_line(state["x"], state["y"]).coef["x"],
        "Samples": len(slopes),
    }


def compute_tail_area(state):
    t, df = state["point"][0], state["df"]
    return {
        "Two-sided p-value": hm.t_p_value(t, df),
        "One tail": hm.t_tail(abs(t), df),
        "t": t,
        "Critical value": hm.t_critical(df),
    }


def compute_coverage(state):
    level = state["level"] / 100
    rows = [fit_line(state["x"], y).tidy(conf_level=level).iloc[1] for y in state["samples"]]
    covers = [row.conf_low <= SPARROWS.coef["WingLength"] <= row.conf_high for row in rows]
    return {
        "Share that cover": 100 * np.mean(covers),
        "Intervals that cover": sum(covers),
        "Samples": len(covers),
        "Critical value": hm.t_critical(SPARROWS.df_residual, level),
    }


def compute_leverage(state):
    x, y = state["point"]
    both = fit_line([*state["x"], x], [*state["y"], y])
    point = both.augment().iloc[-1]
    return {
        "Cook's distance": point.cooks_d,
        "Leverage": point.hat,
        "Studentised residual": point.stud_resid,
        "Change in slope": both.coef["x"] - fit_line(state["x"], state["y"]).coef["x"],
    }


def compute_penalty(state):
    data, penalty = pd.DataFrame(state["predictors"] | {"y": state["y"]}), 10 ** state["power"]
    formula = f"y ~ {' + '.join(state['predictors'])}"
    ridge, lasso = (
        method(formula, data, penalties=[penalty]).glance().iloc[0]
        for method in (hm.fit_ridge, hm.fit_lasso)
    )
    return {
        "Penalty, λ": penalty,
        "Non-zero lasso slopes": lasso.df,
        "Ridge R²": ridge.r_squared,
        "Lasso R²": lasso.r_squared,
    }


def compute_spline_df(state):
    fit = hm.lm(f"accel ~ ns(times, {state['df']})", hm.load("mcycle"))
    rows = fit.augment()
    return {
        "Leave-one-out MSE": np.mean((rows["resid"] / (1 - rows["hat"])) ** 2),
        "Training MSE": fit.rss / fit.nobs,
        "R²": fit.r_squared,
        "Interior knots": state["df"] - 1,
    }


def compute_logistic_curve(state):
    x, y = np.array(state["centred"]), state["y"]
    probabilities = stats.logistic.cdf(state["intercept"] + state["slope"] * x)
    best = hm.fit_glm("y ~ x", pd.DataFrame({"x": x, "y": y}))
    return {
        "Your log-likelihood": stats.bernoulli.logpmf(y, probabilities).sum(),
        "Its maximum": np.asarray(best.glance()["log_lik"]).item(),
        "Odds ratio per 100 g": np.exp(state["slope"] / 10),
        "Probability at 3.7 kg": stats.logistic.cdf(state["intercept"]),
    }


def compute_collider(state):
    data = pd.DataFrame({name: state[name] for name in ("x", "y", "total")})
    admitted = data.nlargest(len(data) * state["percent"] // 100, "total")
    return {
        "Slope, admitted": hm.lm("y ~ x", admitted).coef["x"],
        "Slope, all": hm.lm("y ~ x", data).coef["x"],
        "Slope, adjusted for total": hm.lm("y ~ x + total", data).coef["x"],
        "Number admitted": len(admitted),
    }


def get_expected_readouts(name):
    return globals()[f"compute_{name.replace('-', '_')}"]


@pytest.mark.parametrize(
    ("name", "values"),
    [("spline-df", range(1, 21)), ("penalty", [-3, -2, -1, -0.5, 1]), ("collider", [10, 50])],
)
def test_a_figure_is_right_over_the_range_of_its_slider(open_figure, name, values):
    figure = open_figure(name)
    for value in values:
        figure.root.get_by_role("slider").fill(str(value))
        figure.assert_shows(get_expected_readouts(name)(figure.state))


@pytest.fixture(scope="class")
def figure(open_figure, name):
    return open_figure(name)


@pytest.mark.parametrize("name", DESCRIPTIONS, scope="class")
class TestFigure:
    @pytest.mark.parametrize(
        ("method", "dx", "dy"), [("mouse", -55, -40), ("touch", 40, 20), ("keyboard", -1, 0)]
    )
    def test_moves_and_agrees_with_the_library(self, figure, name, method, dx, dy):
        before, picture = figure.state, figure.root.locator(".movable-plots").inner_html()
        figure.move(method, dx, dy)
        assert figure.state != before
        assert figure.root.locator(".movable-plots").inner_html() != picture
        if name == "sampling":
            figure.press("Draw 100")
        figure.assert_shows(get_expected_readouts(name)(figure.state))
        assert figure.page.errors == []

    def test_agrees_after_each_button(self, figure, name):
        for button in figure.root.get_by_role("button").all():
            button.click()
            if name == "sampling":
                figure.press("Draw 1")
            figure.assert_shows(get_expected_readouts(name)(figure.state))

    def test_prints_as_a_still_picture(self, figure, name):
        still = figure.page.locator(f"#fig-{name} > img")
        expect(still).to_be_hidden()
        figure.page.emulate_media(media="print")
        expect(still).to_be_visible()
        expect(figure.root).to_be_hidden()
        figure.page.emulate_media(media="screen")


def test_least_squares_is_the_least_and_simulations_match_theory(open_figure):
    figure = open_figure("drag-line")
    figure.press("Show least squares")
    values = compute_drag_line(figure.state)
    assert values["Your RSS"] == pytest.approx(values["Least possible RSS"], rel=1e-9)

    figure = open_figure("sampling")
    figure.root.get_by_role("slider").press("End")
    for _ in range(10):
        figure.press("Draw 100")
    slopes = [line["slope"] for line in figure.state["fits"]]
    error = SPARROWS.std_error["WingLength"]
    four_errors = 4 * error / np.sqrt(len(slopes))
    assert np.mean(slopes) == pytest.approx(SPARROWS.coef["WingLength"], abs=four_errors)
    assert np.std(slopes, ddof=1) == pytest.approx(error, abs=four_errors / np.sqrt(2))


def test_the_t_distribution_is_right_wherever_the_controls_reach(open_figure):
    page = open_figure("tail-area").page
    for df in (1, 2, 3, 18, 119, 120):
        t = np.linspace(-5, 5, 21)
        actual = page.evaluate("([t, df]) => t.map(x => Stats.tPValue(x, df))", [t.tolist(), df])
        assert actual == pytest.approx([hm.t_p_value(x, df) for x in t], rel=1e-7)
        density = page.evaluate("df => Stats.tDensity(1.5, df)", df)
        assert density == pytest.approx(stats.t.pdf(1.5, df), rel=1e-10)
