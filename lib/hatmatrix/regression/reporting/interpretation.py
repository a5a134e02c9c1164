"""Interpretation of a coefficient as English sentences.

A design matrix column is a product of parts. A part is a contrast (an increment in a numeric
variable, or a level against the reference level) or a group indicator. The coefficient is a mean
with no contrast, a slope or difference with one, and an interaction effect with more.
"""

import numpy as np

from hatmatrix.datasets import get_units
from hatmatrix.regression.design import Coding
from hatmatrix.regression.distributions import t_critical
from hatmatrix.regression.estimates import Estimates
from hatmatrix.regression.fitted_model import FittedModel
from hatmatrix.regression.formula.syntax import find_names
from hatmatrix.regression.formula.terms import get_predictors
from hatmatrix.regression.reporting.phrases import (
    Response,
    Step,
    describe_step,
    format_significant,
    join_words,
)


def interpret(
    fit: Estimates, term: str, level: float = 0.95, *, units: dict[str, str] | None = None
) -> str:
    """Describe a coefficient and its confidence interval in sentences.

    :param term: A coefficient's name, as in `tidy`.
    :param level: The confidence level, between 0 and 1.
    :param units: Units by column, such as {"Weight": "grams"}. Data from `load` have their own.
    :returns: The sentences, as one string.
    """
    b = fit.solution.coef[fit.get_term_index(term)]
    margin = t_critical(fit.df_residual, level) * fit.std_error[term]
    units = get_units(fit.data) | (units or {})
    response = Response.from_expression(
        fit.model_frame.design.formula.variables[fit.response], units
    )
    return describe_estimate(fit, term, (b - margin, b + margin), level, response, units)


def describe_estimate(
    fit: FittedModel,
    term: str,
    limits: tuple[float, float],
    level: float,
    response: Response,
    units: dict[str, str],
) -> str:
    """State the estimate of `term` with its confidence `limits`, and its effect on `response`."""
    j = fit.get_term_index(term)
    b, margin = fit.solution.coef[j], (limits[1] - limits[0]) / 2
    digits = int(np.clip(np.log10(abs(b) / margin) + 2, 3, 10)) if b and margin > 0 else 3
    estimate, low, high = (format_significant(value, digits) for value in (b, *limits))
    sentences = [
        f"The coefficient for {term} is {estimate} ({level * 100:g}% CI: {low}, {high}).",
        _describe_coefficient(fit, int(fit.solution.kept[j]), b, response, units),
    ]
    if fit.aliased:
        sentences.append(f"It may also carry part of the aliased {join_words(fit.aliased)}.")
    return " ".join([*sentences, fit.note]).rstrip()


def _describe_coefficient(
    fit: FittedModel, column: int, b: float, response: Response, units: dict[str, str]
) -> str:
    design = fit.model_frame.design
    variables = get_predictors(design.formula)
    parts = design.get_column_parts(column) if design.assign[column] >= 0 else []
    groups = {
        c.variable: level for c, level in parts if c.suffixes == design.levels.get(c.variable)
    }
    contrasts = [(coding, suffix) for coding, suffix in parts if coding.variable not in groups]
    for coding, _ in contrasts:
        if sentence := _explain_joint_term(fit, coding):
            return sentence

    # Any term that holds all these contrasts moves with them, unless its other variables are zero.
    contrast_variables = {coding.variable for coding, _ in contrasts}
    interacting_variables = {
        coding.variable: coding
        for codings, term in zip(design.codings, design.formula.terms, strict=True)
        for coding in codings
        if contrast_variables <= set(term)
        and coding.variable not in contrast_variables
        and coding.variable not in groups
    }
    conditions = [f"{variable} is {level}" for variable, level in groups.items()]
    conditions += [
        _describe_zero_condition(fit, coding) for coding in interacting_variables.values()
    ]
    if not contrasts:
        conditions += [f"{offset} is 0" for offset in design.formula.offsets]
    condition = f"when {join_words(conditions)}, " if conditions else ""
    if not contrasts:
        sentence = f"{condition}the {response.name} {response.verb} {response.format_value(b)}."
        return _capitalise_first(sentence) + _describe_extrapolation(fit, interacting_variables)

    fixed = {*contrast_variables, *groups, *interacting_variables}
    used = {name for variable in fixed for name in find_names(variables[variable])}
    others = [name for name in fit.model_frame.get_input_columns() if name not in used]
    held_constant = "all other variables" if len(others) > 4 else join_words(others)
    steps = [describe_step(fit, coding, suffix, units) for coding, suffix in contrasts]
    sentence = _describe_contrast(steps, response, b) + (
        f", holding {held_constant} constant." if others else "."
    )
    return _capitalise_first(condition + sentence)


def _capitalise_first(sentence: str) -> str:
    return sentence[0].upper() + sentence[1:]


def _describe_contrast(steps: list[Step], response: Response, b: float) -> str:
    first, *rest = sorted(steps, key=lambda step: step.is_comparison)
    if not rest and first.is_comparison:
        difference = response.describe_difference(b)
        return f"the {response.name} {response.verb} {difference} {first.description}"
    if not rest:
        return f"{first.description} goes with {response.describe_change(b * first.size)}"
    if first.is_comparison:
        subject = f"the difference in expected {response.label} between {first.between}"
    else:
        subject = f"the slope of {response.label} on {first.variable}"
    *middle, last = rest
    for step in middle:
        subject = f"the part that depends on {step.variable} of {subject}"
    amount = f"{format_significant(abs(b * last.size))} {'higher' if b >= 0 else 'lower'}"
    return f"{subject} is {amount} {'' if last.is_comparison else 'for '}{last.description}"


def _explain_joint_term(fit: FittedModel, coding: Coding) -> str | None:
    """Explain why the coefficient has no separate interpretation, or return None if it has."""
    design, variable = fit.model_frame.design, coding.variable
    if coding.contrasts != "treatment":
        return (
            f"{variable} is coded by contr.{coding.contrasts}, so this is a contrast across its "
            "levels. To compare each level with the first, use factor(..., ordered = FALSE)."
        )
    variables = get_predictors(design.formula)
    columns = [
        name
        for name in find_names(variables[variable])
        if name in fit.model_frame.get_input_columns()
    ]
    related_variables = [
        label for label, expr in variables.items() if set(find_names(expr)) & set(columns)
    ]
    if len(related_variables) == 1 and (variable in design.levels or len(coding.suffixes) == 1):
        return None
    x, square = columns[0], f"I({columns[0]}^2)"
    if {term for term in design.formula.terms if set(term) & set(related_variables)} == {
        (x,),
        (square,),
    }:
        if variable == x:
            return f"It is the slope of the curve only where {x} is 0, since {square} moves too."
        return (
            f"It is the bend of the curve: the slope of {fit.response} on {x} changes by twice "
            f"this for each one-unit increase in {x}."
        )
    return (
        f"It is not a slope by itself: a change in {join_words(columns)} moves "
        "several columns of the "
        f"model together ({join_words(related_variables)}). Compare predictions at "
        "chosen values instead."
    )


def _describe_zero_condition(fit: FittedModel, coding: Coding) -> str:
    """Describe the condition under which the variable's columns are all zero."""
    design, variable = fit.model_frame.design, coding.variable
    if coding.contrasts != "treatment":
        return f"the levels of {variable} are averaged"
    if variable in design.levels:
        return f"{variable} is {design.levels[variable][0]}"
    if len(coding.suffixes) > 1:
        return f"the columns of {variable} are all 0"
    return f"{variable} is 0"


def _describe_extrapolation(fit: FittedModel, variables: dict[str, Coding]) -> str:
    names, X = fit.model_frame.design.names, fit.model_frame.X
    columns = {name: X[:, names.index(name)] for name in variables if name in names}
    outside = [name for name, x in columns.items() if not x.min() <= 0 <= x.max()]
    return (
        f" Zero is outside the data for {join_words(outside)}, so this is an extrapolation."
        if outside
        else ""
    )
