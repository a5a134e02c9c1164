"""The code that a text source leaves out: the set-up lines, and a function's solution markers."""

import ast
import textwrap
from itertools import takewhile

from hatmatrix.notebook.code_analysis import parse_source

LIBRARY_IMPORT = "import hatmatrix as hm"


def add_setup_lines(source: str, assignment_id: str) -> str:
    """Return `source` with the self-check imported and started below its leading imports."""
    if "hm.check.start(" in source:
        return source
    statements, lines = parse_source(source), source.split("\n")
    imports = list(takewhile(lambda s: isinstance(s, ast.Import | ast.ImportFrom), statements))
    end = imports[-1].end_lineno if imports else 0
    paragraphs = ["\n".join(lines[:end])]
    if LIBRARY_IMPORT not in map(ast.unparse, imports):
        paragraphs.append(LIBRARY_IMPORT)
    rest = "\n".join(lines[end:]).lstrip("\n")
    paragraphs.append(f'hm.check.start("{assignment_id}")\n{rest}'.rstrip())
    return "\n\n".join(filter(None, paragraphs))


def mark_function_body(source: str, name: str) -> str:
    """If `source` defines the function `name`, hide everything but its signature and docstring.

    Any other `source` is returned unchanged; without markers, nbgrader hides all of it.
    """
    definitions = [
        node
        for node in parse_source(source)
        if isinstance(node, ast.FunctionDef) and node.name == name and not node.decorator_list
    ]
    if "BEGIN SOLUTION" in source or not definitions:
        return source
    function, lines = definitions[-1], source.split("\n")
    first = function.body[0]
    indent = lines[first.lineno - 1][: first.col_offset]
    if indent.strip():  # the body is on the line of the signature
        return mark_function_body(ast.unparse(ast.Module(parse_source(source), [])), name)
    if ast.get_docstring(function) is not None:
        body_start = first.end_lineno or first.lineno
    else:
        body_start = min(n.lineno for n in [first, *getattr(first, "decorator_list", [])]) - 1
        while not lines[body_start - 1].partition("#")[0].strip():
            body_start -= 1
    # Imports and helpers move below the function, which looks them up only when it is called.
    above, end = lines[: function.lineno - 1], function.end_lineno
    hidden = "\n".join([*lines[body_start:end], *above, *lines[end:]]).rstrip()
    begin_marker, end_marker = (
        textwrap.indent(f"### {word} SOLUTION", indent) for word in ("BEGIN", "END")
    )
    return "\n".join([*lines[function.lineno - 1 : body_start], begin_marker, hidden, end_marker])
