"""Splitting a MyST source into prose, code and model answers, each with its line number."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, Literal

lazy from jupytext import myst

# A heading that ends in braces, as in "### The slope {slope: 2}". TeX's braces follow no space.
QUESTION_HEADING = re.compile(r"^ {0,3}(#{1,6}) +(?:(.*?) +)?\{([^{}$\n]*)\}[ #]*$", re.MULTILINE)
FENCE = r"^[ \t]*(?P<fence>`{3,}|~{3,}).*?^[ \t]*(?P=fence)"
FENCE_OR_COMMENT = re.compile(rf"(?P<code>{FENCE}|`[^`\n]+`)|<!--.*?-->", re.MULTILINE | re.DOTALL)
DIRECTIVE = re.compile(r"^[ \t>]*(?:`{3,}|~{3,}|:{3,}) *(\{[^}\n]*\})", re.MULTILINE)


@dataclass(frozen=True)
class SourceError:
    line: int
    message: str  # for the author


@dataclass(frozen=True)
class Block:
    kind: Literal["markdown", "code", "answer"]
    text: str
    line: int
    heading_level: int = 0  # of the heading with which a Markdown block starts
    options: dict[str, Any] = field(default_factory=dict)


def split_blocks(text: str, errors: list[SourceError]) -> list[Block]:
    """Return the blocks of `text`, with a new one at each heading. Appends to `errors`."""
    try:
        notebook = myst.myst_to_notebook(text, raw_directive="{answer}", add_source_map=True)
    except Exception as error:  # jupytext lets YAML's and nbformat's errors through
        line = re.search(r"at line (\d+)", str(error))
        cause = " ".join(str(error).split())[:300]
        errors.append(SourceError(int(line[1]) if line else 1, f"This is not valid MyST: {cause}"))
        return []
    lines, blocks = text.splitlines(), list[Block]()
    for cell, start in zip(notebook.cells, notebook.metadata["source_map"], strict=True):
        if cell.cell_type == "markdown":
            start = next(index for index in range(start, len(lines)) if lines[index])
            blocks += _split_at_headings(cell.source, start + 1, errors)
            continue
        kind: Literal["code", "answer"] = "code" if cell.cell_type == "code" else "answer"
        blocks.append(Block(kind, cell.source.strip("\n"), start, options=dict(cell.metadata)))
        if DIRECTIVE.search(cell.source):
            errors.append(SourceError(start, "This block is not closed. End it with ```."))
    return blocks


def _split_at_headings(text: str, first_line: int, errors: list[SourceError]) -> Iterator[Block]:
    """Comments are removed, since a notebook would carry them to students unseen."""
    lines, levels = text.split("\n"), {0: 0}
    for token in myst.get_parser().parse(text + "\n"):
        if token.type == "heading_open" and token.level == 0:
            levels[token.map[0]] = int(token.tag[1])
        elif token.type == "myst_line_comment":
            lines[token.map[0] : token.map[1]] = [""] * (token.map[1] - token.map[0])
    for start, end in pairwise([*levels, len(lines)]):
        prose = "\n".join(lines[start:end])
        prose = FENCE_OR_COMMENT.sub(lambda match: match["code"] or "", prose).strip("\n").rstrip()
        for match in DIRECTIVE.finditer(prose):
            errors.append(
                SourceError(
                    first_line + start + prose.count("\n", 0, match.start()),
                    f"{match[1]} would reach students as plain text. The blocks are "
                    "```{code-cell} and ```{answer}, unindented, and each one must be closed.",
                )
            )
        if prose:
            yield Block("markdown", prose, first_line + start, levels[start])
