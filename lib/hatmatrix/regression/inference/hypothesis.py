"""The F test of a general linear hypothesis, Lβ = c."""

import re
from collections.abc import Sequence

import numpy as np

from hatmatrix.regression.distributions import f_tail
from hatmatrix.regression.errors import ModelError
from hatmatrix.regression.estimates import Estimates
from hatmatrix.regression.formula.syntax import (
    Call,
    Constant,
    Expression,
    Name,
    build_expression,
    deparse,
    parse,
)
from hatmatrix.regression.reporting.table import Table, build_table


def test_hypothesis(fit: Estimates, hypothesis: str | Sequence[str]) -> Table:
    """Test linear restrictions on the coefficients jointly, as `car::linearHypothesis`.

    F = (Lb - c)' (L Var(b) L')⁻¹ (Lb - c) / q, on q and `df_residual` degrees of freedom.

    :param hypothesis: An equation in the coefficients' names, such as "father = mother" or
        "wt + 2 * qsec = -3", or a list of them. An expression without "=" is tested against 0.
    :returns: A one-row DataFrame: statistic, df (which is q), p_value.
    """
    equations = [hypothesis] if isinstance(hypothesis, str) else list(hypothesis)
    if not equations or not all(isinstance(equation, str) for equation in equations):
        raise ModelError('hypothesis must be an equation, such as "a = b", or a list of them.')
    rows = np.array([_parse_equation(fit, equation) for equation in equations])
    L, c, q = rows[:, :-1], -rows[:, -1], len(rows)
    root = L @ fit.solution.R_inverse  # L Var(b) L' = s² root root'
    norms = np.linalg.norm(root, axis=1, keepdims=True)
    if not norms.all() or np.linalg.matrix_rank(root / norms) < q:
        raise ModelError(
            "The equations are linearly dependent, or one has no coefficient. Remove any that is "
            "implied or contradicted by the others."
        )
    z = np.linalg.solve(np.linalg.qr(root.T).R.T, L @ fit.solution.coef - c)
    f = (z @ z / q) / fit.sigma**2
    columns = {"statistic": [f], "df": [q], "p_value": [f_tail(f, q, fit.df_residual)]}
    return build_table(columns, fit.note)


def _parse_equation(fit: Estimates, equation: str) -> np.ndarray:
    """Convert `equation` to a row [l, -c], where l·β = c."""
    # Names such as factor(cyl)6 are not R expressions, so each is replaced by a placeholder.
    names = sorted(fit.model_frame.design.names, key=len, reverse=True)
    pattern = rf"(?<![\w.:])([\d.]*?)({'|'.join(map(re.escape, names))})(?![\w.:(])"
    text = re.sub(pattern, lambda match: f"{match[1]} `#{fit.get_term_index(match[2])}` ", equation)
    text = re.sub(r"(?<=[\d.])\s+(?=`#)", " * ", text)  # car reads "2x" as 2 * x.
    sides = re.split("==?", text)
    try:
        left, *right = [build_expression(parse(side)) for side in sides]
    except ModelError:
        right = [Name(""), Name("")]
    if len(right) > 1:
        raise ModelError(
            f"Cannot read the hypothesis {equation!r}. Write one equation per string, such as "
            f'"{names[-1]} = 0", with the names that tidy() shows.'
        )
    return _evaluate_linear(fit, left) - sum(_evaluate_linear(fit, side) for side in right)


def _evaluate_linear(fit: Estimates, expr: Expression) -> np.ndarray:
    """Return the multiplier of each coefficient in `expr`, followed by the constant term."""
    row = np.zeros(fit.rank + 1)
    if isinstance(expr, Constant) and isinstance(expr.value, float):
        row[-1] = expr.value
        return row
    if not isinstance(expr, Call) or expr.head not in ("", "+", "-", "*", "/"):
        name = expr.text if isinstance(expr, Name) else deparse(expr)
        if "`#" in name:
            raise ModelError("The hypothesis must be linear in the coefficients.")
        row[int(name[1:]) if name.startswith("#") else fit.get_term_index(name)] = 1
        return row
    *first, last = [_evaluate_linear(fit, arg) for arg in expr.args]
    left = first[0] if first else row
    if expr.head in ("", "+", "-"):
        return left - last if expr.head == "-" else left + last
    if expr.head == "*" and not left[:-1].any():
        return left[-1] * last
    if last[:-1].any() or (expr.head == "/" and not last[-1]):
        raise ModelError("The hypothesis must be linear in the coefficients.")
    return left * last[-1] if expr.head == "*" else left / last[-1]
