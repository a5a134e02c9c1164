"""Deletion diagnostics: how the fit changes when one row is left out."""

import numpy as np

from hatmatrix.regression.diagnostics.residuals import standardise_residuals, studentise_residuals
from hatmatrix.regression.estimates import Estimates
from hatmatrix.regression.reporting.table import Table, build_table


@np.errstate(divide="ignore", invalid="ignore")
def compute_influence(fit: Estimates) -> Table:
    """Compute DFFITS, COVRATIO and DFBETAS, as R's `influence.measures`.

    :returns: A DataFrame with one row per row of positive weight: dffits, cov_ratio, and
        `dfbetas_<term>` for each estimated coefficient. A row of leverage one is NaN.
    """
    h, df, solution = fit.leverage, fit.df_residual, fit.solution
    r = standardise_residuals(fit)
    t = studentise_residuals(r, df)
    variance_ratio = (df - r**2) / (df - 1)  # s² without the row, over s²
    columns = {"dffits": t * np.sqrt(h / (1 - h)), "cov_ratio": variance_ratio**fit.rank / (1 - h)}
    # b - b₍ᵢ₎ = (X'WX)⁻¹ xᵢ wᵢ eᵢ / (1 - hᵢ), and DFBETAS divides it by its deleted standard error.
    directions = solution.R_inverse @ solution.orthogonalise(fit.model_frame.X).T
    dfbetas = directions * (fit.sqrt_weights * t / np.sqrt(1 - h))
    dfbetas /= np.sqrt(solution.unscaled_variances)[:, None]
    names = fit.model_frame.design.names
    columns |= {f"dfbetas_{names[j]}": row for j, row in zip(solution.kept, dfbetas, strict=True)}
    return build_table(columns, index=fit.index)[fit.sqrt_weights > 0]
