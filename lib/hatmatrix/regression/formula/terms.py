"""R's algebra of terms: what `+ - * : / ^ %in%` and `.` expand to, and in what order."""

from collections.abc import Iterable
from dataclasses import dataclass

from formulaic.parser.types import ASTNode

from hatmatrix.regression.errors import ModelError, warn
from hatmatrix.regression.formula.syntax import (
    Call,
    Constant,
    Expression,
    Name,
    Node,
    build_expression,
    deparse,
    find_names,
    parse,
)

MAX_COLUMNS = 5000
_LOGICAL_OPERATORS = {
    "==",
    "!=",
    "<",
    "<=",
    ">",
    ">=",
    "&",
    "!",
}  # In parentheses, each is a variable.

Term = frozenset[int]  # The positions of its variables, in order of first mention.


@dataclass(frozen=True)
class Formula:
    """An expanded formula. Variables are keyed by R label, and a term is a tuple of labels."""

    response: str
    intercept: bool
    terms: list[tuple[str, ...]]
    offsets: list[str]
    variables: dict[str, Expression]


def expand_formula(source: str, columns: Iterable[str]) -> Formula:
    """Expand a formula. `columns` are the names that a dot stands for."""
    tree = parse(source)
    if not (isinstance(tree, ASTNode) and tree.operator.symbol == "~" and tree.operator.arity == 2):
        raise ModelError(
            f"{source!r} is not a whole formula. Write the response, then ~, then the "
            "predictors joined by +, as in y ~ x + z."
        )
    left, right = tree.args
    expansion = _Expansion(build_expression(left), columns)
    expanded = sorted(expansion.expand(right), key=len)
    variables = {deparse(variable): variable for variable in expansion.positions}
    labels = list(variables)
    offsets = [label for label in labels if label.startswith("offset(")]
    terms = [tuple(labels[position] for position in sorted(term)) for term in expanded]
    if (labels[0],) in terms:
        warn(f"{labels[0]} is the response, so it was dropped from the predictors.")
        terms.remove((labels[0],))
    terms = [term for term in terms if not any(label in offsets for label in term)]
    return Formula(labels[0], expansion.intercept, terms, offsets, variables)


def _cross_terms(left: list[Term], right: list[Term]) -> list[Term]:
    products = list(dict.fromkeys(a | b for a in left for b in right))
    if len(products) > MAX_COLUMNS:
        raise ModelError(f"The formula has over {MAX_COLUMNS} terms. Use fewer interactions.")
    return products


def _build_arithmetic_error(node: Node, meaning: str) -> ModelError:
    text = deparse(build_expression(node))
    return ModelError(f"In a formula, {text} {meaning}. For arithmetic, write I({text}).")


class _Expansion:
    """Traverses the right-hand side, recording each variable and the intercept."""

    def __init__(self, response: Expression, columns: Iterable[str]) -> None:
        self.positions = {response: 0}
        self.intercept = True
        self.columns = columns
        self.in_response = find_names(response)

    def expand(self, node: Node, is_added: bool = True) -> list[Term]:
        if not isinstance(node, ASTNode):
            return self._expand_leaf(build_expression(node), is_added)
        symbol, args = node.operator.symbol, list(node.args)
        if symbol == "()":
            if isinstance(args[0], ASTNode) and args[0].operator.symbol in _LOGICAL_OPERATORS:
                return [self._register_term(build_expression(args[0]))]
            return self.expand(args[0], is_added)
        if symbol.endswith("()"):
            return [self._register_term(build_expression(node))]
        if symbol in ("+", "-"):
            return self._expand_sum(node, is_added)
        if symbol == "^":
            return self._expand_power(node, is_added)
        if symbol in (",", "=", "~", "|"):
            raise ModelError(f"This {symbol} has no meaning in a formula. Join predictors with +.")
        if symbol in ("&", "&&"):
            raise ModelError(
                f"In a formula, {symbol} does not join predictors. Join them with +, or write a "
                f"logical condition inside I()."
            )
        if symbol not in (":", "*", "/", "%in%"):
            raise _build_arithmetic_error(node, "is not a term")
        if any(
            not isinstance(arg, ASTNode) and isinstance(build_expression(arg), Constant)
            for arg in args
        ):
            raise _build_arithmetic_error(node, f"does no arithmetic: {symbol} combines terms")
        left, right = (self.expand(arg, is_added) for arg in args)
        if symbol == ":":
            return _cross_terms(left, right)
        if symbol == "*":
            return list(dict.fromkeys(left + right + _cross_terms(left, right)))
        if symbol == "/":
            return list(dict.fromkeys(left + _cross_terms([Term().union(*left)], right)))
        return _cross_terms(left, [Term().union(*right)])

    def _register_term(self, variable: Expression) -> Term:
        return Term([self.positions.setdefault(variable, len(self.positions))])

    def _expand_leaf(self, leaf: Expression, is_added: bool) -> list[Term]:
        if leaf == Name("."):
            return [
                self._register_term(Name(name))
                for name in self.columns
                if name not in self.in_response
            ]
        if not isinstance(leaf, Constant):
            return [self._register_term(leaf)]
        if leaf.value not in (0, 1):
            raise ModelError(
                f"{leaf.text} is not a term. Write columns without quotes (in `backticks` if "
                "need be), arithmetic inside I(), and 0 or 1 for the intercept."
            )
        self.intercept = is_added == (leaf.value == 1)
        return []

    def _expand_sum(self, node: Node, is_added: bool) -> list[Term]:
        # A loop, since a sum of a thousand terms is a tree too deep for recursion.
        parts: list[tuple[bool, Node]] = []
        rest = [node]
        while rest and isinstance(rest[0], ASTNode) and rest[0].operator.symbol in ("+", "-"):
            plus = rest[0].operator.symbol == "+"
            *rest, last = rest[0].args
            parts.append((plus, last))
        terms = dict.fromkeys(self.expand(rest[0], is_added) if rest else [])
        for plus, part in reversed(parts):
            for term in self.expand(part, is_added == plus):
                if plus:
                    terms[term] = None
                else:
                    terms.pop(term, None)
        return list(terms)

    def _expand_power(self, node: ASTNode, is_added: bool) -> list[Term]:
        base, exponent = node.args
        terms, order = self.expand(base, is_added), build_expression(exponent)
        while isinstance(order, Call) and not order.head:
            order = order.args[0]
        if len(terms) < 2 or not (isinstance(order, Constant) and order.text.isdigit()):
            raise _build_arithmetic_error(node, "is not a power: ^ crosses terms, as in (a + b)^2")
        crossed = terms
        for _ in range(min(int(order.value), len(terms)) - 1):
            crossed = _cross_terms(terms, crossed)
        return crossed


def get_predictors(formula: Formula) -> dict[str, Expression]:
    """Return the variables that the terms and offsets use, by label."""
    used = [label for term in formula.terms for label in term] + formula.offsets
    return {label: formula.variables[label] for label in used}


def format_formula(formula: Formula, terms: Iterable[tuple[str, ...]] | None = None) -> str:
    """Write `formula` as text, with `terms` in place of its own if given."""

    def format_variable(label: str) -> str:
        expr = formula.variables[label]
        is_operator = isinstance(expr, Call) and expr.head in _LOGICAL_OPERATORS
        return f"({label})" if is_operator else label

    labels = [
        ":".join(map(format_variable, term)) for term in (formula.terms if terms is None else terms)
    ]
    right = " + ".join(labels + formula.offsets) or "1"
    return f"{formula.response} ~ {right}{'' if formula.intercept else ' - 1'}"
