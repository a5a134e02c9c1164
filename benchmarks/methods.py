"""Each method beside its fastest Python peer, from formula to table: python -m benchmarks.methods

Times are the least CPU time of several calls, with every library limited to one thread. pyfixest
and polars-ols need older versions of some pinned packages, so unless they can be imported, the
script runs in a temporary environment that uv creates, with their newest wheels.
"""

import os
import subprocess
import sys
import time
import tracemalloc
import warnings
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

lazy import numpy as np
lazy import pandas as pd
lazy import polars as pl
lazy import polars_ols
lazy import pyfixest
lazy import statsmodels.api as sm
lazy from scipy.special import expit
lazy from sklearn.linear_model import LassoCV, LinearRegression, LogisticRegression
lazy from sklearn.model_selection import KFold, cross_val_score

lazy import hatmatrix as hm

PEERS = ["pyfixest", "polars-ols", "statsmodels", "scikit-learn"]
SAMPLED_SUBSETS, ROUNDS = 2000, 4


def measure_seconds(*tasks):
    """Return each task's least CPU time, over rounds in which each is repeated for 0.1 s."""
    times = [[] for _ in tasks]
    for _ in range(ROUNDS):
        for task, task_times in zip(tasks, times, strict=True):
            deadline = time.process_time() + 0.1
            while (start := time.process_time()) < deadline:
                task()
                task_times.append(time.process_time() - start)
    return [min(each) for each in times]


def print_row(work, peer, seconds, peer_seconds, goal):
    times = (f"{1000 * each:,.{2 if each < 0.01 else 0}f} ms" for each in (seconds, peer_seconds))
    print(
        f"| {' | '.join([work, peer, *times])} | {peer_seconds / seconds:,.2f}x | {goal} |",
        flush=True,
    )


def generate_data(row_count, column_count):
    """Return a formula, correlated normal predictors, and a linear predictor with ten slopes."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(row_count, column_count)) + 0.5 * rng.normal(size=(row_count, 1))
    mean = X[:, :10] @ rng.normal(0, 0.5, min(column_count, 10))
    data = pd.DataFrame(X).add_prefix("x")
    return f"y ~ {' + '.join(data.columns)}", data, mean, rng


def benchmark_large_factor():
    formula, data, mean, rng = generate_data(200_000, 5)
    codes = rng.integers(1000, size=len(data))
    data = data.assign(g=pd.Categorical(codes), y=mean + np.sin(codes) + rng.normal(size=len(data)))

    def fit():
        return hm.lm(f"{formula} + g", data).tidy()

    def fit_peer():
        return pyfixest.feols(f"{formula} | g", data, vcov="iid").tidy()

    np.testing.assert_allclose(fit().estimate[1:6], fit_peer()["Estimate"], rtol=1e-6)
    times = measure_seconds(fit, fit_peer)
    tracemalloc.start()
    fit()
    megabytes = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    work = f"`lm`, 200,000 x 5 and a factor of 1,000 levels (peak {megabytes:.0f} MB)"
    print_row(work, "pyfixest", *times, "2x, 200 MB")


def benchmark_small_fit(row_count, column_count, goal):
    """The peer gives its estimates, standard errors, t statistics and p-values as a table."""
    formula, data, mean, rng = generate_data(row_count, column_count)
    names, data = list(data.columns), data.assign(y=mean + rng.normal(size=row_count))
    polars_data = pl.DataFrame({name: column.to_numpy() for name, column in data.items()})
    columns = ["feature_names", "coefficients", "standard_errors", "t_values", "p_values"]

    def fit_peer():
        model = polars_ols.compute_least_squares_from_formula(formula, mode="statistics")
        return polars_data.select(model).unnest("statistics").explode(columns)

    def fit_peer_without_formula():
        model = polars_ols.compute_least_squares("y", *names, add_intercept=True, mode="statistics")
        return polars_data.select(model).unnest("statistics").explode(columns)

    times = measure_seconds(lambda: hm.lm(formula, data).tidy(), fit_peer, fit_peer_without_formula)
    print_row(f"`lm`, {row_count:,} x {column_count}", "polars-ols", times[0], min(times[1:]), goal)


def benchmark_logistic():
    formula, data, mean, rng = generate_data(500_000, 20)
    y = 1.0 * (rng.random(len(data)) < expit(mean))
    frame = data.assign(y=y)
    seconds, with_limits, statsmodels_seconds, sklearn_seconds = measure_seconds(
        lambda: hm.fit_glm(formula, frame).tidy(conf_int=False),
        lambda: hm.fit_glm(formula, frame).tidy(),
        lambda: sm.Logit(y, sm.add_constant(data)).fit(disp=False).bse,
        lambda: LogisticRegression(C=np.inf, solver="newton-cholesky").fit(data, y),
    )
    print_row("Logistic, 500,000 x 20", "statsmodels `Logit`", seconds, statsmodels_seconds, "2x")
    print_row("Logistic, 500,000 x 20", "`newton-cholesky`", seconds, sklearn_seconds, "2x")
    print_row(
        "The same with 42 profile limits",
        "`newton-cholesky`, without",
        with_limits,
        sklearn_seconds,
        "",
    )


def benchmark_cross_validation():
    formula, data, mean, rng = generate_data(100_000, 20)
    frame, folds = (
        data.assign(y=mean + rng.normal(size=len(data))),
        KFold(10, shuffle=True, random_state=0),
    )
    times = measure_seconds(
        lambda: hm.cross_validate(formula, frame),
        lambda: cross_val_score(
            LinearRegression(), data, frame.y, cv=folds, scoring="neg_mean_squared_error"
        ),
        lambda: hm.cross_validate(formula, frame, folds="loo"),
        lambda: hm.lm(formula, frame).tidy(),
    )
    print_row("10-fold cross-validation, 100,000 x 20", "`cross_val_score`", *times[:2], "5x")
    print_row("Leave-one-out, 100,000 x 20", "one `hm.lm`", *times[2:], "about 1x")


def benchmark_lasso():
    formula, data, mean, rng = generate_data(20_000, 200)
    frame = data.assign(y=mean + rng.normal(size=len(data)))
    times = measure_seconds(
        lambda: hm.fit_lasso(formula, frame).cross_validate(folds=10),
        lambda: LassoCV(cv=10).fit(data, frame.y),
        lambda: hm.fit_lasso(formula, frame).cross_validate(folds=5),
        lambda: LassoCV(cv=5).fit(data, frame.y),
    )
    print_row("Lasso, 10 folds, 20,000 x 200", "`LassoCV`", *times[:2], "2x")
    print_row("Lasso, 5 folds, 20,000 x 200", "`LassoCV`", *times[2:], "2x")


def benchmark_subsets():
    data = hm.load("hitters")
    fit = hm.lm("Salary ~ .", data)
    X, y = fit.X.to_numpy(), fit.y.to_numpy()
    masks = np.random.default_rng(0).random((SAMPLED_SUBSETS, 20)) < [1, *[0.5] * 19]
    seconds, sample_seconds = measure_seconds(
        lambda: hm.select_subsets("Salary ~ .", data),
        lambda: [np.linalg.lstsq(X[:, mask], y) for mask in masks],
    )
    peer = f"`lstsq` loop, from {SAMPLED_SUBSETS:,} subsets"
    print_row(
        "Best subsets, hitters", peer, seconds, sample_seconds * 2**19 / SAMPLED_SUBSETS, "100x"
    )


def print_table():
    warnings.simplefilter("ignore")
    print("| Work | Peer | hatmatrix | Peer's time | Ratio | Goal |\n|---|---|--:|--:|--:|--:|")
    benchmark_large_factor()
    benchmark_small_fit(10_000, 10, "2x")
    benchmark_small_fit(116, 1, "1x")
    benchmark_logistic()
    benchmark_cross_validation()
    benchmark_lasso()
    benchmark_subsets()
    print(f"\n{', '.join(f'{name} {version(name)}' for name in [*PEERS, 'numpy'])}")


def main():
    """Run print_table in a new process, since thread limits are read when a library is loaded."""
    python = [sys.executable]
    if not (find_spec("pyfixest") and find_spec("polars_ols")):
        options = [
            "--quiet",
            "--no-project",
            "--isolated",
            "--no-build",
            f"--python={sys.executable}",
        ]
        python = ["uv", "run", *options, *(f"--with={name}" for name in PEERS), "python"]
    variables = {f"{name}_NUM_THREADS": "1" for name in ["OMP", "OPENBLAS", "NUMBA", "RAYON"]}
    variables |= {"POLARS_MAX_THREADS": "1", "PYTHONPATH": str(Path(__file__).parents[1] / "lib")}
    subprocess.run([*python, __file__, "--measure"], check=True, env=os.environ | variables)


if __name__ == "__main__":
    print_table() if "--measure" in sys.argv else main()
