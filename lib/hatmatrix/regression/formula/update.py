"""R's update.formula: a formula edited by another, in which `.` stands for the original."""

from collections.abc import Collection

from hatmatrix.regression.errors import ModelError, format_suggestion
from hatmatrix.regression.formula.functions import CONSTANTS
from hatmatrix.regression.formula.syntax import find_names, substitute_dot
from hatmatrix.regression.formula.terms import Formula, expand_formula, format_formula


def apply_update(formula: Formula, change: str, columns: Collection[str]) -> str:
    """Apply `change`, such as ". ~ . - hp", to `formula`, and return the simplified text."""
    if not isinstance(change, str) or "~" not in change:
        raise ModelError(f'The change must be a formula, such as ". ~ . - hp", not {change!r}.')
    left, right = change.split("~", maxsplit=1)
    old_right = format_formula(formula).removeprefix(f"{formula.response} ~ ")
    left = substitute_dot(left.strip() or ".", formula.response)
    updated = expand_formula(f"{left} ~ {substitute_dot(right, f'({old_right})')}", columns)
    for expr in updated.variables.values():
        for name in find_names(expr):
            if name not in columns and name not in CONSTANTS:
                raise ModelError(f"There is no column {name!r}. {format_suggestion(name, columns)}")
    return format_formula(updated)
