"""R's tokens and operator precedence for formulaic's parser, and R's way of writing them back.

In R a formula is one expression, with the same grammar inside `I()` as outside it. So formulaic
is given R's operator table, in which a call such as `log()` is the tightest prefix operator.
"""

import json
import re
from collections.abc import Generator, Iterable, Iterator
from typing import NamedTuple

from formulaic.errors import FormulaSyntaxError
from formulaic.parser.algos import tokens_to_ast
from formulaic.parser.types import ASTNode, Operator, OperatorResolver, Token

from hatmatrix.regression.errors import ModelError
from hatmatrix.regression.formula.values import format_number

type Node = ASTNode | Token

_COMPARISONS = ["==", "!=", "<", "<=", ">", ">="]
# From the loosest to the tightest, as in R's ?Syntax. "u" marks a unary operator.
_PRECEDENCE = [
    [","],
    ["="],
    ["~", "u~"],
    ["|"],
    ["&"],
    ["u!"],
    _COMPARISONS,
    ["+", "-"],
    ["*", "/"],
    ["%in%", "%%", "%/%"],
    [":"],
    ["u+", "u-"],
    ["^", "^u+", "^u-"],  # The sign of an exponent binds as tightly as the power: x^-1.
]
_NAME = r"(?:[^\W\d]|\.(?!\d))[\w.]*"
_TOKEN = re.compile(
    rf"""\s*(?:
        (?P<call>(?:(?P<function>(?:\w+::)?{_NAME})\s*)?\()
      | (?P<name>{_NAME}|`[^`]+`)
      | (?P<value>(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?L?|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')
      | (?P<operator>\*\*|[=!<>]=|%in%|%/?%|[-+*/^:~,=<>&|!])
      | (?P<context>\))
      | (?P<stray>\S)
    )""",
    re.VERBOSE,
)
_RESERVED = {"if", "else", "for", "in", "while", "repeat", "function", "next", "break"}
_UNSPACED = {"/", "^", ":", "%%", "%/%"}


class Name(NamedTuple):
    text: str


class Constant(NamedTuple):
    value: float | str
    text: str


class Call(NamedTuple):
    """A function such as "log", an operator such as "+", or "" for plain parentheses."""

    head: str
    args: tuple[Expression, ...]


Expression = Name | Constant | Call


def _build_operator(symbol: str, precedence: int) -> Operator:
    prefix = "u" in symbol or symbol.endswith("()")
    return Operator(
        symbol if symbol.endswith("()") else symbol.split("u")[-1],
        arity=1 if prefix else 2,
        precedence=precedence,
        associativity="right" if prefix or symbol == "^" else "left",
        fixity="prefix" if prefix else "infix",
    )


class _ROperators(OperatorResolver):
    table = {
        symbol: _build_operator(symbol, precedence)
        for precedence, symbols in enumerate(_PRECEDENCE)
        for symbol in symbols
    }

    @property
    def operators(self) -> list[Operator]:
        return list(self.table.values())

    def resolve(self, token: Token) -> Generator[tuple[Token, Iterable[Operator]]]:
        yield token, [self.table.get(token.token) or _build_operator(token.token, len(_PRECEDENCE))]


_R_OPERATORS = _ROperators()


def _build_syntax_error(source: str, position: int, problem: str) -> ModelError:
    return ModelError(f"The formula cannot be read: {problem}\n    {source}\n    {'^':>{position}}")


def _tokenise_formula(source: str) -> Iterator[Token]:
    previous, after_operand = "", False
    for match in _TOKEN.finditer(source):
        kind = str(match.lastgroup)
        text = "^" if match[kind] == "**" else match[kind]
        position = match.start(kind) + 1
        if kind == "stray":
            hint = "Name columns on their own, in `backticks` if they hold unusual characters."
            raise _build_syntax_error(source, position, f"{text} has no meaning here. {hint}")
        if kind == "operator" and not after_operand and f"u{text}" in _ROperators.table:
            text = f"^u{text}" if previous == "^" and text in "+-" else f"u{text}"
        elif after_operand and kind not in ("operator", "context"):
            hint = "Join terms with +, and put a name that has spaces in `backticks`."
            raise _build_syntax_error(source, position, f"an operator is missing. {hint}")
        elif not after_operand and kind in ("operator", "context"):
            raise _build_syntax_error(
                source, position, f"a name or a number is missing before {text}."
            )
        if kind == "call":
            yield Token(f"{match['function'] or ''}()", kind="operator")
            yield Token("(", kind="context")
        else:
            yield Token(text, kind=kind)
        previous, after_operand = text, kind in ("name", "value", "context")
    if not after_operand:
        raise _build_syntax_error(
            source, len(source) + 1, "it stops short. Finish it, as in y ~ x + z."
        )


def parse(source: str) -> Node:
    """The syntax tree of a formula, or of any R expression."""
    try:
        tree = tokens_to_ast(_tokenise_formula(source), operator_resolver=_R_OPERATORS)
    except FormulaSyntaxError:
        raise ModelError(f"The parentheses in {source} do not pair up. Count them.") from None
    assert tree is not None
    return tree


def _is_comparison(node: Node) -> bool:
    return isinstance(node, ASTNode) and node.operator.symbol in _COMPARISONS


def build_expression(node: Node) -> Expression:
    """Convert a syntax tree node to an Expression, which is comparable, hashable and picklable."""
    if isinstance(node, ASTNode):
        head, args = node.operator.symbol, list(node.args)
        if head.endswith("()"):
            while isinstance(args[0], ASTNode) and args[0].operator.symbol == ",":
                args[:1] = args[0].args
        if head in _COMPARISONS and any(map(_is_comparison, args)):
            raise ModelError("Comparisons cannot be chained. Write a < x & x < b for a < x < b.")
        return Call(head.removesuffix("()"), tuple(map(build_expression, args)))
    text = node.token
    if node.kind is Token.Kind.NAME:
        return Name({"True": "TRUE", "False": "FALSE"}.get(text, text.strip("`")))
    if text[0] in "\"'":
        string = re.sub(r"\\(.)", r"\1", text[1:-1])
        return Constant(string, json.dumps(string, ensure_ascii=False))
    number = float(text.removesuffix("L"))
    return Constant(number, format_number(number))


def deparse(expr: Expression) -> str:
    """An expression as R writes it in the name of a term."""
    if isinstance(expr, Constant):
        return expr.text
    if isinstance(expr, Name):
        plain = re.fullmatch(_NAME, expr.text) and expr.text[0] != "_"
        return expr.text if plain and expr.text not in _RESERVED else f"`{expr.text}`"
    args = [deparse(arg) for arg in expr.args]
    if not expr.head or re.match(_NAME, expr.head):
        return f"{expr.head}({', '.join(args)})"
    if len(args) == 1:
        return expr.head + args[0]
    return (expr.head if expr.head in _UNSPACED else f" {expr.head} ").join(args)


def find_names(expr: Expression) -> list[str]:
    """Return the variable names in `expr`, in order, excluding keyword argument names."""
    if isinstance(expr, Call):
        args = expr.args[1:] if expr.head == "=" else expr.args
        return list(dict.fromkeys(name for arg in args for name in find_names(arg)))
    return [expr.text] if isinstance(expr, Name) else []


def substitute_dot(source: str, replacement: str) -> str:
    """Replace each `.` that is a whole name in `source` by `replacement`."""
    return _TOKEN.sub(lambda match: replacement if match["name"] == "." else match[0], source)
