"""The t and F densities, with the area that makes a p-value shaded."""

from collections.abc import Callable

import numpy as np
from matplotlib.axes import Axes
from scipy import special

from hatmatrix.plots.style import BLUE, VERMILION, add_legend, create_axes
from hatmatrix.regression.distributions import f_critical, f_tail, t_critical, t_p_value, t_tail
from hatmatrix.regression.errors import ModelError

Density = Callable[[np.ndarray], np.ndarray]


def t_density(t: float, df: float, *, two_sided: bool = True, ax: Axes | None = None) -> Axes:
    """Plot the t density, with the p-value's area shaded.

    :param t: The statistic.
    :param df: The degrees of freedom.
    :param two_sided: Whether to shade beyond ±t, or only above t.
    :param ax: The axes to draw on; a new figure by default.
    :returns: The matplotlib axes.
    """
    _validate_arguments(t, df)

    def density(x: np.ndarray) -> np.ndarray:
        return (1 + x**2 / df) ** (-(df + 1) / 2) / (np.sqrt(df) * special.beta(0.5, df / 2))

    end = max(min(t_critical(max(df, 1), 0.999), 6), 4, 1.15 * abs(t))
    tails = [(-end, -abs(t)), (abs(t), end)] if two_sided else [(t, end)]
    area = t_p_value(t, df) if two_sided else t_tail(t, df)
    ax = _draw_density(
        ax, density, np.sinh(np.linspace(-1, 1, 601) * np.arcsinh(end)), tails, "t", t, area
    )
    ax.set_xlabel(f"t on {df:g} degrees of freedom")
    return ax


def f_density(f: float, df1: float, df2: float, ax: Axes | None = None) -> Axes:
    """Plot the F density, shaded above f.

    :param f: The statistic.
    :param df1: The numerator degrees of freedom.
    :param df2: The denominator degrees of freedom.
    :param ax: The axes to draw on; a new figure by default.
    :returns: The matplotlib axes.
    """
    _validate_arguments(f, df1, df2)

    def density(x: np.ndarray) -> np.ndarray:
        fraction = df1 * x / (df1 * x + df2)
        logs = df1 / 2 * np.log(fraction) + df2 / 2 * np.log1p(-fraction)
        return np.exp(logs - special.betaln(df1 / 2, df2 / 2)) / x

    end = max(min(f_critical(max(df1, 1), max(df2, 1), 0.995), 10), 1.15 * f)
    grid = np.geomspace(0.001, end, 1500)
    ax = _draw_density(ax, density, grid, [(max(f, grid[0]), end)], "F", f, f_tail(f, df1, df2))
    ax.set(xlim=(0, end), xlabel=f"F on {df1:g} and {df2:g} degrees of freedom")
    if df1 < 2:  # The density is infinite at zero.
        ax.set_ylim(top=1.2)
    return ax


def _validate_arguments(statistic: float, *dfs: float) -> None:
    if not (np.ndim(statistic) == 0 and np.isfinite([statistic, *dfs]).all() and min(dfs) > 0):
        raise ModelError(
            "Give one finite number as the statistic, and positive degrees of freedom."
        )


def _draw_density(
    ax: Axes | None,
    density: Density,
    grid: np.ndarray,
    tails: list[tuple[float, float]],
    name: str,
    statistic: float,
    area: float,
) -> Axes:
    ax = ax or create_axes()
    ax.plot(grid, density(grid), color=BLUE, linewidth=2)
    ax.axvline(statistic, color=VERMILION, linestyle="--", lw=1, label=f"{name} = {statistic:.4g}")
    for start, stop in tails:
        x = np.r_[start, grid[(start < grid) & (grid < stop)], stop]
        shade = ax.fill_between(x, density(x), color=VERMILION, alpha=0.4, linewidth=0)
    shade.set_label(f"Shaded area = {area:.3g}")
    ax.set(ylim=(0, None), ylabel="Density")
    add_legend(ax)
    return ax
