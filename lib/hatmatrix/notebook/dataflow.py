"""Static data flow between a notebook's top-level statements, and who wrote each."""

import ast
from dataclasses import dataclass
from functools import lru_cache

from hatmatrix.notebook.code_analysis import (
    PARSE_ERRORS,
    SCOPES,
    find_bound_names,
    find_read_names,
    parse_source,
)

WILDCARD = "*"  # what `from module import *` binds
UNCONDITIONAL_BINDINGS = (ast.Assign, ast.AnnAssign, ast.Import, ast.ImportFrom, *SCOPES)


@dataclass(frozen=True, eq=False)
class Statement:
    node: ast.stmt
    cell_index: int
    by_student: bool  # neither a stub nor in the released copy of its cell
    is_stub: bool
    bound_names: frozenset[str]
    mutated_names: frozenset[str]
    read_names: frozenset[str]

    def affects(self, names: set[str]) -> bool:
        return WILDCARD in self.bound_names or bool((self.bound_names | self.mutated_names) & names)


@lru_cache(maxsize=1024)
def parse_statements(source: str, released_source: str, cell_index: int) -> list[Statement]:
    released = set(map(dump_node, parse_source(released_source)))
    return [
        Statement(
            node,
            cell_index,
            by_student=dump_node(node) not in released and not is_stub(node),
            is_stub=is_stub(node),
            bound_names=frozenset(find_bound_names([node])),
            mutated_names=find_mutated_names(node),
            read_names=find_read_names(node),
        )
        for node in parse_source(source)
    ]


def dump_node(node: ast.stmt) -> str:
    try:
        return ast.dump(node)
    except PARSE_ERRORS:
        return ""


def is_stub(node: ast.stmt) -> bool:
    """Whether `node` is `name = ...`, `raise NotImplementedError` or a function of only those."""
    match node:
        case ast.Assign(value=ast.Constant(value=value)):
            return value is ...
        case ast.Raise(
            exc=ast.Name("NotImplementedError") | ast.Call(func=ast.Name("NotImplementedError"))
        ):
            return True
        case ast.Expr(value=ast.Constant()) | ast.Pass():
            return True
        case ast.FunctionDef(body=body):
            return all(map(is_stub, body))
    return False


def find_mutated_names(node: ast.stmt) -> frozenset[str]:
    """The `name` of each `name[key] = value`, `name.attribute = value` and `name.method()`."""
    names = set()
    for child in () if isinstance(node, SCOPES) else ast.walk(node):
        match child:
            case ast.Expr(value=ast.Call(func=ast.Attribute() as target)) | (
                (ast.Attribute(ctx=ast.Store()) | ast.Subscript(ctx=ast.Store())) as target
            ):
                root: ast.expr = target
                while isinstance(root, ast.Attribute | ast.Subscript):
                    root = root.value
                if isinstance(root, ast.Name):
                    names.add(root.id)
    return frozenset(names)


def slice_backward(
    program: list[Statement], names: set[str], unexecuted: set[Statement]
) -> list[Statement]:
    """The statements of `program` on which the final values of `names` may depend.

    A statement in `unexecuted` does not hide an earlier binding of the same name.
    """
    required, found = set(names), []
    for statement in reversed(program):
        if statement.affects(required):
            found.append(statement)
            if isinstance(statement.node, UNCONDITIONAL_BINDINGS) and statement not in unexecuted:
                required -= statement.bound_names
            required |= statement.read_names
    # A function reads its globals when it is called, so they may be bound below it.
    late_bound = {name for s in found if isinstance(s.node, SCOPES) for name in s.read_names}
    if late_bound <= names:
        return found[::-1]
    return slice_backward(program, names | late_bound, unexecuted)
