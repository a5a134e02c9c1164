"""Static analysis of the names that a cell binds and reads."""

import ast
import builtins
import re
import symtable
import warnings
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache

from hatmatrix.notebook.cells import Cell, get_grade_id, is_code, is_test

# IPython's own lines: %magic, !command, name = !command, and help?
MAGIC = re.compile(r"^([ \t]*)(?:(?:\w+ *= *)?[%!?].*|[\w.]+\?\??[ \t]*)$", re.MULTILINE)
MAX_SOURCE_LENGTH = 200_000  # characters; a longer cell is pasted data
PARSE_ERRORS = (SyntaxError, ValueError, RecursionError, MemoryError)
SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


@lru_cache(maxsize=256)
def parse_source(source: str) -> list[ast.stmt]:
    """Return the top-level statements of `source`, or [] if it does not parse."""
    for python in (source, MAGIC.sub(r"\1pass", source)) if len(source) < MAX_SOURCE_LENGTH else ():
        with suppress(*PARSE_ERRORS), warnings.catch_warnings(action="ignore"):
            return ast.parse(python).body
    return []


def find_bound_names(nodes: Iterable[ast.AST]) -> set[str]:
    """Return the global names that `nodes` bind or delete."""
    names, pending = set(), list(nodes)
    while pending:
        node = pending.pop()
        if isinstance(node, SCOPES):
            names.add(node.name)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            names.add(node.id)
        elif not isinstance(node, ast.comprehension):
            pending += ast.iter_child_nodes(node)
    return names


def find_read_names(node: ast.stmt) -> frozenset[str]:
    """Return the global names, except builtins, that `node` reads in any scope."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tables = [symtable.symtable(ast.unparse(node), "<cell>", "exec")]
    except PARSE_ERRORS:
        return frozenset()
    names = find_bound_names([node]) if isinstance(node, ast.AugAssign) else set()
    for table in tables:
        tables += table.get_children()
        names |= {s.get_name() for s in table.get_symbols() if s.is_referenced() and s.is_global()}
    return frozenset(names - set(dir(builtins)))


def find_names_bound_in(cells: list[Cell]) -> set[str]:
    return find_bound_names(
        statement for cell in cells for statement in parse_source(cell["source"])
    )


def find_free_names(cell: Cell) -> set[str]:
    """Return the names that `cell` reads and does not bind. A test also reads its grade id."""
    used, bound = {get_grade_id(cell)} if is_test(cell) else set(), set()
    for statement in parse_source(cell["source"]):
        used |= find_read_names(statement)
        bound |= find_bound_names([statement])
    return used - bound


def find_names_used_before_binding(cells: list[Cell]) -> set[str]:
    """Return the names that are read above the first cell that binds them."""
    unbound: set[str] = set()
    known: set[str] = set()
    used_early: set[str] = set()
    for cell in filter(is_code, cells):
        new = find_bound_names(parse_source(cell["source"])) - known
        used_early |= unbound & new
        known |= new
        unbound |= find_free_names(cell) - known
    return used_early


def find_name_bound_only_in_text(cells: list[Cell]) -> str | None:
    """Return an unbound name that a Markdown or raw cell would bind if it were code."""
    code = list(filter(is_code, cells))
    in_text = find_names_bound_in([cell for cell in cells if not is_code(cell)])
    if not in_text:
        return None
    unbound = set().union(*map(find_free_names, code)) - find_names_bound_in(code)
    return min(unbound & in_text, default=None)


def has_effect(cell: Cell) -> bool:
    """Return whether `cell` has a statement other than an expression or an import."""
    return any(
        not isinstance(s, ast.Expr | ast.Import | ast.ImportFrom)
        for s in parse_source(cell["source"])
    )


def is_placeholder(source: str) -> bool:
    """Return whether `source` consists only of `name = ...` statements."""
    found = parse_source(source)
    return bool(found) and all(map(_assigns_ellipsis, found))


def find_placeholder_names(source: str) -> set[str]:
    """Return the names that `source` sets to `...`, if it binds no others."""
    binding = [s for s in parse_source(source) if not isinstance(s, ast.Expr)]
    return find_bound_names(binding) if all(map(_assigns_ellipsis, binding)) else set()


def _assigns_ellipsis(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Assign) and getattr(statement.value, "value", None) is ...


def extract_comments(source: str) -> list[str]:
    return [line for line in source.splitlines() if line.lstrip().startswith("#")]


def extract_prose(source: str) -> list[str]:
    """Return the comments and string literals of `source`."""
    nodes = (node for statement in parse_source(source) for node in ast.walk(statement))
    values = (node.value for node in nodes if isinstance(node, ast.Constant))
    return extract_comments(source) + [value for value in values if isinstance(value, str)]
