"""Figures of a Fit. Each function draws on `ax`, or on a new figure, and returns the axes.

Nothing here changes matplotlib's settings. For figures of your own in the same style, use
`with plt.rc_context(hm.plots.STYLE)`.
"""

from hatmatrix.plots.densities import f_density, t_density
from hatmatrix.plots.groups import calibration, interaction
from hatmatrix.plots.lines import fitted_line, residual_segments, rss_surface
from hatmatrix.plots.residuals import (
    diagnostics,
    influence,
    normal_qq,
    residuals_vs_fitted,
    residuals_vs_leverage,
    scale_location,
)
from hatmatrix.plots.selection import (
    box_cox_profile,
    coefficient_path,
    cross_validation_curve,
    subset_criteria,
)
from hatmatrix.plots.style import COLOURS, STYLE
from hatmatrix.plots.terms import added_variable, coefficients

__all__ = [
    "COLOURS",
    "STYLE",
    "added_variable",
    "box_cox_profile",
    "calibration",
    "coefficient_path",
    "coefficients",
    "cross_validation_curve",
    "diagnostics",
    "f_density",
    "fitted_line",
    "influence",
    "interaction",
    "normal_qq",
    "residual_segments",
    "residuals_vs_fitted",
    "residuals_vs_leverage",
    "rss_surface",
    "scale_location",
    "subset_criteria",
    "t_density",
]
