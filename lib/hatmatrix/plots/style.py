"""One style, in Okabe and Ito's colours, which stay distinct in every common colour blindness."""

from typing import Any

import matplotlib.pyplot as plt
from matplotlib.axes import Axes
from matplotlib.rcsetup import cycler

from hatmatrix.datasets import get_units
from hatmatrix.regression.fit import Fit

COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"]
BLUE, VERMILION = COLOURS[:2]
GREY = "#666666"
MARKERS = "os^DvPX"

STYLE: dict[Any, Any] = {
    "figure.figsize": (6.4, 4.0),
    "figure.constrained_layout.use": True,
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.titlesize": "medium",
    "grid.color": "#EBEBEB",
    "legend.frameon": False,
}


def create_axes(rows: int = 1, columns: int = 1, size: Any = STYLE["figure.figsize"]) -> Any:
    # The figure is made outside rc_context, which would undo the set-up of Jupyter's backend.
    figure = plt.figure(figsize=size, layout="constrained")
    with plt.rc_context(STYLE):
        return figure.subplots(rows, columns)


def escape_mathtext(text: object) -> str:
    """Escape dollar signs, so that matplotlib does not parse `text` as mathtext."""
    return str(text).replace("$", r"\$")


def format_axis_label(fit: Fit, name: str) -> str:
    """A variable's name, with its unit if the data record one."""
    unit = get_units(fit.data).get(name, name)
    return escape_mathtext(name if unit == name else f"{name} ({unit})")


def add_legend(ax: Axes, title: str | None = None) -> None:
    """Add a legend with a translucent background, at the location of least overlap."""
    entries = len(ax.get_legend_handles_labels()[0])
    ax.legend(
        title=title,
        loc="best",
        ncols=1 + entries // 6,
        fontsize="small",
        frameon=True,
        edgecolor="none",
    )
