"""Extracting a student's edits from a cell that belongs to the instructor."""

import ast
from dataclasses import dataclass, replace

from hatmatrix.notebook.cells import Cell, get_normalized_source, is_code, is_test
from hatmatrix.notebook.code_analysis import extract_comments, find_bound_names, parse_source


@dataclass(frozen=True)
class Edits:
    before: str = ""  # the student's own text, to go before the restored cell
    after: str = ""
    dropped: bool = False  # code was discarded on which the answers may depend


def extract_edits(submitted: Cell, original: Cell) -> Edits:
    """Return the text of `submitted` that `original` lacks."""
    if get_normalized_source(submitted) in get_normalized_source(original):
        return Edits()  # unchanged, or a part of a cell that was split
    if not is_code(original):
        before, matched, after = submitted["source"].partition(original["source"].strip())
        lines = {line.strip() for line in original["source"].splitlines()}
        new = [line for line in submitted["source"].splitlines() if line.strip() not in lines]
        return Edits(before, after) if matched else Edits(after="\n".join(new))

    comments = [
        line for line in extract_comments(submitted["source"]) if line not in original["source"]
    ]
    code = _extract_new_code(submitted, original)
    return replace(code, after="\n".join([*comments, code.after]).strip("\n"))


def _extract_new_code(submitted: Cell, original: Cell) -> Edits:
    if not parse_source(submitted["source"] + "\npass"):
        return Edits(dropped=True)  # it does not parse, so nothing can be picked out of it
    original_statements = parse_source(original["source"])
    known = set(map(ast.dump, original_statements))
    statements_before: list[ast.stmt] = []
    statements_after: list[ast.stmt] = []
    added = statements_before if is_test(original) else statements_after
    for statement in parse_source(submitted["source"]):
        if ast.dump(statement) in known:
            added = statements_after
        elif not isinstance(statement, ast.Assert | ast.Pass):
            added.append(statement)
    if is_test(original):
        return Edits(
            _get_statement_source(submitted, statements_before),
            _get_statement_source(submitted, statements_after),
        )
    # A student may add names to a locked cell, but not rebind those that it provides.
    provided = find_bound_names(original_statements)
    kept = [
        s for s in statements_after if (names := find_bound_names([s])) and not names & provided
    ]
    return Edits(
        after=_get_statement_source(submitted, kept), dropped=len(kept) < len(statements_after)
    )


def _get_statement_source(cell: Cell, statements: list[ast.stmt]) -> str:
    lines = cell["source"].split("\n")
    numbers: set[int] = set()
    for statement in statements:
        first = min(node.lineno for node in [statement, *getattr(statement, "decorator_list", [])])
        numbers.update(range(first - 1, statement.end_lineno or first))
    return "\n".join(lines[number] for number in sorted(numbers) if number < len(lines))
