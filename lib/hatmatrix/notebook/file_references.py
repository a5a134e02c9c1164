"""The files that cells and modules refer to, found by parsing them."""

import ast
import posixpath
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from hatmatrix.notebook.cells import Cell, is_code, parse_notebook
from hatmatrix.notebook.code_analysis import parse_source

MAGIC_ARGUMENTS = re.compile(r"^[ \t]*(?:\w+ *= *)?(?:%+\w+|!)(.*)$", re.MULTILINE)
SHELL_CELL = re.compile(r"\s*%%(bash|sh|script|sx|system)\b")
SHELL_WORD = re.compile(r"""'([^']*)'|"([^"]*)"|([^\s'"<>|;&=(),]+)""")
LINK_TARGET = re.compile(
    r"""\]\(\s*<([^>]+)>|\]\(\s*((?:[^\s()]|\([^\s()]*\))+)|^ *\[[^\]]+\]: *(\S+)"""
    r"""|\b(?:src|href) *= *(?:"([^"]+)"|'([^']+)'|([^\s>]+))""",
    re.MULTILINE,
)
PLACEHOLDER = re.compile(r"\{[^{}]*\}|%\d*[sd]")
LISTING_CALLS = {"glob", "iglob", "rglob", "iterdir", "listdir", "scandir", "walk"}


@dataclass
class References:
    literals: set[str] = field(default_factory=set)  # strings, link targets and shell arguments
    modules: set[str] = field(default_factory=set)  # imported, as paths without a suffix
    patterns: set[str] = field(default_factory=set)  # globs, and templates with * for each field
    lists_directory: bool = False
    text: str = ""

    def names_file(self, name: str) -> bool:
        """Whether `name` is imported, is a literal, or is a join of literals."""
        path = PurePosixPath(name)
        module = path.parent if path.name == "__init__.py" else path.with_suffix("")
        if path.suffix == ".py" and str(module) in self.modules:
            return True
        is_joined = str(path.parent) in self.literals or set(path.parent.parts) <= self.literals
        return name in self.literals or (path.name in self.literals and is_joined)

    def matches_pattern(self, name: str) -> bool:
        return any(
            fnmatchcase(name, pattern) or fnmatchcase(name, f"*/{pattern}")
            for pattern in self.patterns
        )

    def names_parent(self, name: str) -> bool:
        return any(str(parent) in self.literals for parent in PurePosixPath(name).parents[:-1])

    def mentions(self, name: str) -> bool:
        """Whether `name` occurs as a whole word, in prose and comments too."""
        return bool(re.search(rf"(?<![\w.-]){re.escape(name)}(?![\w-]|\.\w)", self.text))

    def add_cell(self, cell: Cell) -> None:
        if is_code(cell):
            self.add_code(cell["source"])
            return
        self.text += cell["source"] + "\n"
        for groups in LINK_TARGET.findall(cell["source"]):
            target = re.split("[#?]", "".join(groups))[0]
            self.literals.add(posixpath.normpath(unquote(target)))

    def add_code(self, source: str, directory: str = "") -> None:
        """`directory` is that of the module, against which relative imports are resolved."""
        self.text += source + "\n"
        commands = [source] if SHELL_CELL.match(source) else MAGIC_ARGUMENTS.findall(source)
        for groups in SHELL_WORD.findall("\n".join(commands)):
            self._add_literal(word := "".join(groups), directory)
            self.lists_directory |= bool(re.search(r"\*\.|/\*", word)) or word == "find"
        # A stub such as `x = # your code` does not parse, but the other lines of its cell do.
        body = parse_source(source) or [
            node for line in source.splitlines() for node in parse_source(line.strip())
        ]
        for statement in body:
            self._add_node(statement, directory)

    def _add_node(self, node: ast.AST, directory: str) -> None:
        children: Iterable[ast.AST] = ast.iter_child_nodes(node)
        match node:
            case ast.Constant(value=str(value)):
                self._add_literal(value, directory)
            case ast.JoinedStr(values=values):
                parts = [str(v.value) if isinstance(v, ast.Constant) else "*" for v in values]
                self._add_literal("".join(parts), directory)
                children = [v for v in values if not isinstance(v, ast.Constant)]
            case ast.Import(names=aliases):
                for alias in aliases:
                    self._add_module(alias.name.replace(".", "/"))
            case ast.ImportFrom(module=module, names=aliases, level=level):
                base = posixpath.join(directory, *[".."] * (level - 1)) if level else ""
                for alias in aliases:
                    self._add_module(posixpath.join(base, *(module or "").split("."), alias.name))
            case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)):
                self.lists_directory |= name in LISTING_CALLS
        for child in children:
            self._add_node(child, directory)

    def _add_module(self, module: str) -> None:
        path = PurePosixPath(posixpath.normpath(module))
        self.modules |= {str(path), *map(str, path.parents[:-1])}

    def _add_literal(self, value: str, directory: str) -> None:
        path = posixpath.normpath(value)
        self.literals |= {path, posixpath.normpath(posixpath.join(directory, value))}
        pattern = re.sub(r"^(?=\.\w+$)", "*", PLACEHOLDER.sub("*", path))  # name + ".csv"
        if "*" in pattern and re.search(r"\.\w|\w/", pattern):
            self.patterns.add(pattern.removeprefix("*/"))


def find_references(cells: Iterable[Cell], files: Mapping[str, Path]) -> References:
    """The references in `cells` and, transitively, in the modules and notebooks that they name."""
    references = References()
    for cell in cells:
        references.add_cell(cell)
    pending = {name for name in files if name.endswith((".py", ".ipynb"))}
    while named := set(filter(references.names_file, pending)):
        pending -= named
        for name in named:
            data = files[name].read_bytes()
            if name.endswith(".py"):
                references.add_code(data.decode("utf-8-sig", "replace"), posixpath.dirname(name))
                continue
            with suppress(ValueError, LookupError, TypeError):  # not a notebook, so only data
                for cell in parse_notebook(data)["cells"]:
                    references.add_cell(cell)
    return references
