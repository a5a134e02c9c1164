"""Matching the names that different libraries give to terms and columns."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations
from typing import Any

MAX_INTERACTION_ORDER = 4


def _list_bound_names(*words: str) -> list[str]:
    """Return spellings such as `ci_lower` and `lower bound`, as normalised column names."""
    prefixes = ("", "ci", "ci95", "95ci", "conf", "confint", "confidence", "pi")
    suffixes = ("ci", "95", "ci95", "95ci", "bound", "limit")
    return [p + word for word in words for p in prefixes] + [w + s for w in words for s in suffixes]


LOWER_NAMES = [*_list_bound_names("lower", "low", "lwr", "lo"), "lcl", "0025", "25"]
UPPER_NAMES = [*_list_bound_names("upper", "high", "upr", "upp", "hi"), "ucl", "0975", "975"]
COLUMN_ALIASES = {
    "estimate": ["coef", "coefficient", "params"],
    "std_error": ["stderr", "bse", "se", "meanse", "standarderror"],
    "statistic": ["t", "tvalue", "tvalues", "tstat", "z", "f", "fvalue", "fstatistic"],
    "p_value": ["p", "pval", "pt", "pz", "prt", "prf", "pvalues", "fpvalue", "probfstatistic"],
    "conf_low": [*LOWER_NAMES, "005", "0005"],
    "conf_high": [*UPPER_NAMES, "095", "0995"],
    "fit": ["mean", "predicted"],
    "low": [*LOWER_NAMES, "meancilower", "obscilower"],
    "high": [*UPPER_NAMES, "meanciupper", "obsciupper"],
    "adj_r_squared": ["rsquaredadj"],
    "log_lik": ["llf", "loglikelihood"],
    "deviance": ["ssr", "rss"],
    "df": ["dfmodel"],
    "df_residual": ["dfresid", "dfresiduals"],
    "fitted": ["fittedvalues"],
    "hat": ["hatdiag"],
    "std_resid": ["standardresid"],
    "stud_resid": ["studentresid"],
}


def find_columns(name: str, names: Sequence[str]) -> list[int]:
    """Return the indexes of the `names` that equal `name`, or else an alias of it."""
    keys = [_normalize_column_name(other) for other in names]
    for accepted in (
        [_normalize_column_name(name)],
        COLUMN_ALIASES.get(name, []),
    ):
        if found := [index for index, key in enumerate(keys) if key in accepted]:
            return found
    return []


def _normalize_column_name(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


@lru_cache(maxsize=4096)
def normalize_term(label: str) -> str:
    """One spelling for R's `factor(cyl)6:log(hp)` and statsmodels' `np.log(hp):C(cyl)[T.6]`."""
    label = re.sub(r"\s|\bnp\.", "", label).replace("**", "^")
    label = re.sub(r"\b(?:C|factor)\((\w+)[^\[:]*?\)+", r"\1", label)
    label = re.sub(r"\[(?:T\.)?([^\]]*)\]", r"\1", label).casefold()
    if label in ("(intercept)", "const"):
        return "intercept"
    return ":".join(sorted(label.split(":")))


def find_row_orders(
    submitted: Sequence[str], reference: Sequence[str], size: int
) -> list[list[int]]:
    """Return the permutations that may align `size` submitted rows with `reference`, best first.

    Rows are matched by label, and unmatched rows keep their order. Numeric labels may be left over
    from sorting, so for them the submitted order is a second candidate.
    """
    as_given = list(range(size))
    if not len(submitted) == len(reference) == size or submitted == reference:
        return [as_given]
    unused: dict[str, list[int]] = {}
    for index, label in enumerate(submitted):
        unused.setdefault(normalize_term(label), []).append(index)
    named = [(unused.get(normalize_term(label)) or [-1]).pop(0) for label in reference]
    rest = iter(sorted(set(as_given) - set(named)))
    by_name = [index if index >= 0 else next(rest) for index in named]
    return [by_name, as_given] if all(label.isdigit() for label in submitted) else [by_name]


def extract_terms(value: Any) -> Any:
    """Return the term labels of a fit or a formula. Any other `value` is returned unchanged."""
    if hasattr(value, "df_residual"):
        return value.terms
    formula = getattr(getattr(value, "model", None), "formula", value)  # statsmodels has it there
    if not isinstance(formula, str):
        return value
    terms = []
    for summand in _split_outside_brackets(formula.rpartition("~")[2], "+,"):
        factors = _split_outside_brackets(summand, "*")
        sizes = range(1, min(len(factors), MAX_INTERACTION_ORDER) + 1)
        terms += [":".join(subset) for size in sizes for subset in combinations(factors, size)]
    return terms


def _split_outside_brackets(text: str, separators: str) -> list[str]:
    parts, depth = [""], 0
    for character in text:
        depth += (character in "([") - (character in ")]")
        if character in separators and depth == 0:
            parts.append("")
        else:
            parts[-1] += character
    return [part.strip() for part in parts if part.strip()]
