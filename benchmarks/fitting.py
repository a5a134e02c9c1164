"""The library beside statsmodels, in one run: python -m benchmarks.fitting

Each figure is the best of up to 200 calls, or of as many as take about a second. Nothing is kept
from one call to the next: hatmatrix has no formula cache, and whatever is timed on a fitted model
gets a newly fitted one. The first call in a new process has a row of its own.
"""

import io
import subprocess
import sys
import time
import tracemalloc
import warnings
from functools import partial

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats
from statsmodels.stats.outliers_influence import variance_inflation_factor

import hatmatrix as hm

MILLION = 1_000_000
SPARROWS = "Weight ~ WingLength"
STATISTICS = "params bse tvalues pvalues rsquared rsquared_adj scale fvalue f_pvalue aic bic"


def measure_seconds(task, prepare=tuple):
    """The least time of task(*prepare()), without the time to prepare."""
    times, deadline = [], time.perf_counter() + 1
    while not times or (len(times) < 200 and time.perf_counter() < deadline):
        arguments = prepare()
        start = time.perf_counter()
        task(*arguments)
        times.append(time.perf_counter() - start)
    return min(times)


def generate_data(rows, columns):
    """A formula, and data whose predictors have various means and spreads."""
    rng = np.random.default_rng(0)
    data = pd.DataFrame({f"x{j}": rng.normal(j, 1 + j % 5, rows) for j in range(columns)})
    formula = f"y ~ {' + '.join(data.columns)}"
    return formula, data.assign(y=data.sum(axis=1) + rng.normal(0, 3, rows))


def fit_with_hatmatrix(formula, data, weights=None):
    fit = hm.lm(formula, data, weights=weights)
    return fit.tidy(), fit.glance()


def fit_with_statsmodels(formula, data, weights=None):
    """The same numbers, which statsmodels is spared from putting in data frames."""
    model = smf.ols(formula, data) if weights is None else smf.wls(formula, data, weights=weights)
    result = model.fit()
    return result.conf_int(), [getattr(result, name) for name in STATISTICS.split()]


def generate_models():
    yield "116 x 1", SPARROWS, hm.load("sparrows")
    yield "10,000 x 10", *generate_data(10_000, 10)
    formula, data = generate_data(MILLION, 20)
    yield "1,000,000 x 20", formula, data
    yield "1,000,000 x 20, weighted", formula, data, 1 + np.arange(MILLION) % 7
    yield (
        "1,000,000 x 20, 5% of rows incomplete",
        formula,
        data.assign(x3=data.x3.mask(data.index % 20 == 0)),
    )
    yield "1,000,000 x 20, ill-conditioned (refined)", formula, data.assign(x3=data.x3 + 1e6)
    yield "5,000 x 300 (refined)", *generate_data(5000, 300)
    formula, data = generate_data(50_000, 3)
    groups = np.random.default_rng(1).integers(300, size=len(data)).astype(str)
    yield (
        "50,000 rows, a factor of 300 levels",
        f"{formula} + g",
        data.assign(g=np.char.add("g", groups)),
    )
    cells = np.random.default_rng(2).integers([25, 40], size=(1500, 2))
    data = pd.DataFrame(cells, columns=["a", "b"], dtype="category").assign(y=data.y)
    yield "1,500 rows in 1,000 cells, many empty", "y ~ a * b", data
    yield (
        "344 penguins, two factors crossed",
        "body_mass_g ~ bill_depth_mm + species * sex",
        hm.load("penguins"),
    )


def benchmark_fitting():
    for name, *model in generate_models():
        subject, baseline = (
            partial(fit_with_hatmatrix, *model),
            partial(fit_with_statsmodels, *model),
        )
        yield f"lm + tidy + glance, {name}", measure_seconds(subject), measure_seconds(baseline)


def benchmark_startup():
    """In a new process. `import hatmatrix` puts off its work, so the second row is fairer."""
    data = "import pandas; d = pandas.DataFrame({'x': [1, 2, 4, 5], 'y': [2, 1, 5, 7]})"
    subject = "import hatmatrix as hm; hm.lm", "f = hm.lm('y ~ x', d); f.tidy(); f.glance()"
    baseline = "import statsmodels.formula.api as smf", "smf.ols('y ~ x', d).fit().conf_int()"

    def measure_in_subprocess(before, timed):
        code = (
            f"{before}\nfrom time import perf_counter as now\nt = now()\n{timed}\nprint(now() - t)"
        )
        return min(float(subprocess.check_output([sys.executable, "-c", code])) for _ in range(3))

    yield (
        "import",
        measure_in_subprocess("", "import hatmatrix"),
        measure_in_subprocess("", baseline[0]),
    )
    yield (
        "import and a first fit",
        *(measure_in_subprocess("", "; ".join([data, *each])) for each in (subject, baseline)),
    )
    yield (
        "the first fit alone",
        *(measure_in_subprocess(f"{data}; {load}", fit) for load, fit in (subject, baseline)),
    )


def benchmark_on_fits(tasks, formula, data, size):
    for name, subject, baseline in tasks:
        yield (
            f"{name}, {size}",
            measure_seconds(subject, lambda: [hm.lm(formula, data)]),
            baseline and measure_seconds(baseline, lambda: [smf.ols(formula, data).fit()]),
        )


def benchmark_methods():
    def compute_influence(
        result,
    ):  # Without the studentised residuals, for which it refits n times.
        measures = result.get_influence()
        return result.model.data.frame.assign(
            fitted=result.fittedvalues,
            resid=result.resid,
            hat=measures.hat_matrix_diag,
            cooks_d=measures.cooks_distance[0],
            std_resid=measures.resid_studentized_internal,
        )

    def tabulate_hc3(result):
        hc3 = result.get_robustcov_results("HC3")
        columns = [hc3.params, hc3.bse, hc3.tvalues, hc3.pvalues, hc3.conf_int()]
        return pd.DataFrame(np.column_stack(columns), index=result.model.exog_names)

    def compute_vif(result):
        X = result.model.exog
        return [variance_inflation_factor(X, j) for j in range(1, X.shape[1])]

    for rows, columns in [(116, 3), (200_000, 10)]:
        formula, data = generate_data(rows, columns)
        tasks = [
            ("augment", hm.Fit.augment, compute_influence),
            (
                "predict",
                lambda f, new=data: f.predict(new),
                lambda r, new=data: r.get_prediction(new).summary_frame(),
            ),
            ("anova", hm.Fit.anova, sm.stats.anova_lm),
            ("vif", hm.Fit.vif, compute_vif),
            (
                "HC3",
                lambda f: f.tidy(robust="HC3"),
                tabulate_hc3,
            ),
            (
                "Breusch-Pagan",
                hm.Fit.breusch_pagan,
                lambda r: sm.stats.het_breuschpagan(r.resid, r.model.exog),
            ),
            ("summary", lambda f: str(f.summary()), lambda r: str(r.summary())),
        ]
        small, baseline = hm.lm("y ~ x0", data), smf.ols("y ~ x0", data).fit()
        tasks += [
            ("compare", partial(hm.compare, small), partial(sm.stats.anova_lm, baseline)),
            ("interpret", lambda f: f.interpret("x1"), None),
        ]
        yield from benchmark_on_fits(tasks, formula, data, f"{rows:,} x {columns}")


def benchmark_simulation():
    """Beside loops on arrays, which are statsmodels' quickest way."""
    fit, rng = hm.lm(SPARROWS, hm.load("sparrows")), np.random.default_rng(0)
    X, y, mean = fit.X.to_numpy(), fit.y.to_numpy(), fit.fitted.to_numpy()

    def simulate_array_fits():
        return [sm.OLS(rng.normal(mean, fit.sigma), X).fit().params for _ in range(10_000)]

    def bootstrap_array_fits():
        return [
            sm.OLS(y[rows], X[rows]).fit().params for rows in rng.integers(116, size=(10_000, 116))
        ]

    def simulate_formula_fits():
        for _ in range(500):
            smf.ols(SPARROWS, fit.data.assign(Weight=rng.normal(mean, fit.sigma))).fit()

    subject = measure_seconds(lambda: hm.simulate.sampling_distribution(fit, draws=10_000))
    yield (
        "10,000 simulated refits (peer: 20 x 500 formula fits)",
        subject,
        20 * measure_seconds(simulate_formula_fits),
    )
    yield (
        "10,000 simulated refits (peer: array fits)",
        subject,
        measure_seconds(simulate_array_fits),
    )
    subject = measure_seconds(lambda: hm.simulate.bootstrap(fit, draws=10_000))
    yield (
        "10,000 bootstrap refits (peer: array fits)",
        subject,
        measure_seconds(bootstrap_array_fits),
    )
    for simulate in (hm.simulate.coverage, hm.simulate.null_distribution):
        subject = measure_seconds(partial(simulate, fit, "WingLength", draws=10_000))
        yield f"{simulate.__name__}, 10,000 draws", subject, None


def benchmark_textbook_formulas(rows):
    data = generate_data(rows, 5)[1]
    x, y, X = data.x0.to_numpy(), data.y.to_numpy(), hm.design_matrix(data.drop(columns="y"))
    X_subset = X[:2000]
    pairs = {
        "simple_least_squares": (
            lambda: hm.simple_least_squares(x, y),
            lambda: sm.OLS(y, sm.add_constant(x)).fit(),
        ),
        "design_matrix": (lambda: hm.design_matrix(x), lambda: sm.add_constant(x)),
        "normal_equations": (lambda: hm.normal_equations(X, y), lambda: sm.OLS(y, X).fit()),
        "covariance": (lambda: hm.covariance(X, 1.0), lambda: sm.OLS(y, X).fit().cov_params()),
        "mean_interval": (
            lambda: hm.mean_interval(y),
            lambda: sm.stats.DescrStatsW(y).tconfint_mean(),
        ),
        "t_p_value (peer: scipy.stats)": (
            lambda: hm.t_p_value(x, 114),
            lambda: 2 * stats.t.sf(np.abs(x), 114),
        ),
    }
    for name, (subject, baseline) in pairs.items():
        yield f"{name}, {rows:,} rows", measure_seconds(subject), measure_seconds(baseline)
    yield f"sums_of_squares, {rows:,} rows", measure_seconds(lambda: hm.sums_of_squares(y, x)), None
    subject = measure_seconds(lambda: hm.hat_matrix(X_subset))
    yield (
        f"hat_matrix (peer: pinv), {len(X_subset):,} rows",
        subject,
        measure_seconds(lambda: X_subset @ np.linalg.pinv(X_subset)),
    )


def benchmark_utilities():
    for subject, baseline, arguments in [
        (hm.t_tail, stats.t.sf, (2.1, 114)),
        (hm.f_tail, stats.f.sf, (2.1, 3, 114)),
        (hm.t_critical, partial(stats.t.ppf, 0.975), (114,)),
        (hm.f_critical, partial(stats.f.ppf, 0.95), (3, 114)),
    ]:
        name = f"{subject.__name__} (peer: scipy.stats)"
        yield (
            name,
            measure_seconds(partial(subject, *arguments)),
            measure_seconds(partial(baseline, *arguments)),
        )
    for read in (hm.load, hm.describe):
        yield f"{read.__name__}, galton", measure_seconds(partial(read, "galton")), None


def benchmark_plots(rows):
    """Each is drawn, labelled and saved as a PNG."""

    def make_plot_task(draw):
        def task(model):
            figure, ax = plt.subplots()
            draw(model, ax=ax)
            ax.set(title="A title", xlabel="Across", ylabel="Up")
            figure.savefig(io.BytesIO(), format="png")
            plt.close(figure)

        return task

    def plot_line(result, ax):
        ax.plot(result.model.exog[:, 1], result.model.endog, "o")
        sm.graphics.abline_plot(model_results=result, ax=ax)

    def plot_added_variable(result, ax):
        X = result.model.exog
        sm.graphics.plot_partregress(result.model.endog, X[:, 1], X[:, :1], obs_labels=False, ax=ax)

    def plot_scale_location(result, ax):
        spread = np.sqrt(np.abs(result.get_influence().resid_studentized_internal))
        ax.plot(result.fittedvalues, spread, "o")

    def plot_leverage(result, ax):
        compute_influence = result.get_influence()
        ax.plot(
            compute_influence.hat_matrix_diag, compute_influence.resid_studentized_internal, "o"
        )

    def plot_diagnostics(fit):
        figure = hm.plots.diagnostics(fit).flat[0].figure
        figure.savefig(io.BytesIO(), format="png")
        plt.close(figure)

    pairs = {
        "fitted_line": (hm.plots.fitted_line, plot_line),
        "residuals_vs_fitted (peer: points alone)": (
            hm.plots.residuals_vs_fitted,
            lambda r, ax: ax.plot(r.fittedvalues, r.resid, "o"),
        ),
        "scale_location (peer: points alone)": (hm.plots.scale_location, plot_scale_location),
        "residuals_vs_leverage (peer: points alone)": (
            hm.plots.residuals_vs_leverage,
            plot_leverage,
        ),
        "normal_qq": (hm.plots.normal_qq, lambda r, ax: sm.qqplot(r.resid, line="q", ax=ax)),
        "added_variable": (partial(hm.plots.added_variable, term="x0"), plot_added_variable),
        "residual_segments": (hm.plots.residual_segments, None),
        "rss_surface": (hm.plots.rss_surface, None),
        "coefficients": (hm.plots.coefficients, None),
        "t_density": (lambda f, ax: hm.plots.t_density(2.1, f.df_residual, ax=ax), None),
        "f_density": (lambda f, ax: hm.plots.f_density(2.1, 3, f.df_residual, ax=ax), None),
    }
    tasks = [
        (name, make_plot_task(subject), peer and make_plot_task(peer))
        for name, (subject, peer) in pairs.items()
    ]
    yield from benchmark_on_fits(
        [*tasks, ("diagnostics", plot_diagnostics, None)], *generate_data(rows, 1), f"{rows:,} rows"
    )


def benchmark_memory():
    """Peak memory in copies of the design matrix, and augment's time in fits."""
    formula, data = generate_data(MILLION, 20)

    def measure_peak_memory(tables):
        tracemalloc.start()
        tables(formula, data)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak / (8 * MILLION * 21)

    subject, baseline = (
        measure_peak_memory(fit_with_hatmatrix),
        measure_peak_memory(fit_with_statsmodels),
    )
    yield (
        "peak memory, 1,000,000 x 20",
        f"{subject:.1f} X",
        f"{baseline:.1f} X",
        f"{baseline / subject:.1f}x",
    )
    fits = measure_seconds(hm.Fit.augment, lambda: [hm.lm(formula, data)]) / measure_seconds(
        partial(hm.lm, formula, data)
    )
    yield "augment, 1,000,000 x 20", f"{fits:.1f} fits", "", ""


def format_milliseconds(time):
    return f"{1000 * time:,.0f} ms" if time > 0.1 else f"{1000 * time:.3g} ms"


def main():
    plt.switch_backend("agg")
    warnings.filterwarnings("ignore", "plot_partregress|Aliased|The design matrix is rank")
    print("| Task | hatmatrix | statsmodels | Ratio |\n|---|--:|--:|--:|")
    for group in (
        benchmark_fitting(),
        benchmark_startup(),
        benchmark_methods(),
        benchmark_simulation(),
        benchmark_textbook_formulas(116),
        benchmark_textbook_formulas(MILLION),
        benchmark_utilities(),
        benchmark_plots(116),
        benchmark_plots(MILLION),
    ):
        for name, subject, baseline in group:
            peer = (
                (format_milliseconds(baseline), f"{baseline / subject:,.1f}x")
                if baseline
                else ("", "")
            )
            cells = name, format_milliseconds(subject), *peer
            print(f"| {' | '.join(cells)} |", flush=True)
    for cells in benchmark_memory():
        print(f"| {' | '.join(cells)} |")
    print("\nX is the size of the design matrix; memory is what NumPy and Python allocate.")


if __name__ == "__main__":
    main()
