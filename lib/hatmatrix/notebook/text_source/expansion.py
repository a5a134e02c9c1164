"""Generating an nbgrader source notebook from the blocks of a text source."""

import keyword
import re
from collections.abc import Iterator
from typing import Any

from hatmatrix.notebook.cells import Cell, Notebook, get_grade_id
from hatmatrix.notebook.text_source.blocks import QUESTION_HEADING, Block, SourceError, split_blocks
from hatmatrix.notebook.text_source.generated_code import add_setup_lines, mark_function_body

MARKER = re.compile(r" *([A-Za-z_]\w{0,49}) *: *(\d+(?:\.\d+)?)(?: *points?)? *", re.ASCII)
UNNUMBERED = "student_id"
CLOSING_HEADING = re.compile(r"#+ +Before you\b", re.IGNORECASE)
CLOSING_TEXT = """## Before you hand in

Restart the kernel, run all cells, read the summary below and save. For a last check, run
`hatmatrix check {}.ipynb` in a terminal: it runs the saved notebook afresh, as the grader will."""


def parse_text_source(text: str, assignment_id: str) -> tuple[Notebook, list[SourceError]]:
    """Return the source notebook that the MyST `text` describes, and every error in `text`.

    If there are errors, the notebook holds what could be read, and must not be released.
    """
    builder = _Builder(assignment_id)
    blocks = split_blocks(text, builder.errors)
    for heading, body in _group_questions(blocks):
        if heading:
            builder.add_question(heading, body)
        else:
            builder.add_given(body[0])
    if not builder.question_names and not builder.errors:
        builder.report(1, "There is no question. End a heading with {name: points} to start one.")
    builder.add_setup()
    if not (blocks and CLOSING_HEADING.match(blocks[-1].text)):
        builder.add_cell("markdown", "hand-in", CLOSING_TEXT.format(assignment_id), 1)
    builder.add_cell("code", _get_unused_id("summary", builder.cells), "hm.check()", 1, locked=True)
    notebook = {"cells": builder.cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5}
    return notebook, sorted(builder.errors, key=lambda error: error.line)


def _group_questions(blocks: list[Block]) -> Iterator[tuple[Block | None, list[Block]]]:
    """Yield (heading, blocks) for each question, and (None, [block]) for each other block."""
    heading, body = None, list[Block]()
    for block in blocks:
        is_question = bool(block.heading_level and QUESTION_HEADING.match(block.text))
        if heading and (is_question or 0 < block.heading_level <= heading.heading_level):
            yield heading, body
            heading = None
        if is_question:
            heading, body = block, []
        elif heading:
            body.append(block)
        else:
            yield None, [block]
    if heading:
        yield heading, body


def _get_unused_id(preferred: str, cells: list[Cell]) -> str:
    used = {cell["id"] for cell in cells}
    candidates = [preferred, *(f"{preferred}-{n}" for n in range(2, len(cells) + 2))]
    return next(candidate for candidate in candidates if candidate not in used)


def _get_tags(block: Block) -> list[str]:
    tags = block.options.get("tags") or []
    return [str(tag) for tag in tags] if isinstance(tags, list) else [str(tags)]


class _Builder:
    def __init__(self, assignment_id: str) -> None:
        self.assignment_id = assignment_id
        self.cells: list[Cell] = []
        self.errors: list[SourceError] = []
        self.question_names: list[str] = []
        self.part_count = 0

    def report(self, line: int, message: str) -> None:
        self.errors.append(SourceError(line, message))

    def add_cell(self, kind: str, id: str, source: str, line: int, **nbgrader: Any) -> Cell:
        metadata: dict[str, Any] = {"hatmatrix": {"line": line}}
        if nbgrader:
            defaults = dict.fromkeys(["grade", "locked", "solution", "task"], False)
            metadata["nbgrader"] = defaults | {"grade_id": id, "schema_version": 3} | nbgrader
        cell: Cell = {"cell_type": kind, "id": id, "metadata": metadata, "source": source}
        if kind == "code":
            cell |= {"execution_count": None, "outputs": []}
        self.cells.append(cell)
        return cell

    def add_code(self, block: Block, id: str, source: str, **nbgrader: Any) -> None:
        for option in sorted(block.options.keys() - {"tags", "name"}):
            self.report(block.line, f"A code cell has no option :{option}:. Use :tags: or :name:.")
        cell = self.add_cell("code", id, source, block.line, **nbgrader)
        if tags := [tag for tag in _get_tags(block) if tag != "given"]:
            cell["metadata"]["tags"] = tags

    def add_given(self, block: Block) -> None:
        """Add a block that students get as it is."""
        if block.kind == "answer":
            self.report(block.line, "This {answer} is in no question. Mark its heading {name: 1}.")
        elif block.kind == "code":
            # An id that depends on the question above survives edits to the other questions.
            default = f"given-{self.question_names[-1]}" if self.question_names else "given"
            id = re.sub(r"[^A-Za-z0-9_-]", "-", str(block.options.get("name", default)))[:60]
            self.add_code(block, _get_unused_id(id, self.cells), block.text, locked=True)
        elif self.cells:
            self.part_count += 1
            self.add_cell("markdown", f"part-{self.part_count}", block.text, block.line)
        else:
            self.add_cell("markdown", "intro", block.text, block.line)

    def add_question(self, heading: Block, body: list[Block]) -> None:
        name, points = self._add_prompt(heading)
        answers = [block for block in body if block.kind == "answer"]
        solutions = [b for b in body if b.kind == "code" and "given" not in _get_tags(b)]
        graded = answers or solutions
        if not graded:
            self.report(
                heading.line,
                f"`{name}` has no solution. Add a ```{{code-cell}} that sets `{name}`, or an "
                "```{answer} block with a model answer if a person marks it.",
            )
        for extra in graded[1:]:
            self.report(
                extra.line,
                f"`{name}` has a second solution. Join the two or, if students should get this "
                "code, start the cell with `:tags: [given]`.",
            )
        for block in body:
            if graded and block is graded[0]:
                self._add_answer(block, name, points)
            elif block in solutions:  # working, which is not scored
                id = _get_unused_id(f"{name}-code", self.cells)
                self.add_code(block, id, block.text, solution=True)
            elif block not in answers:
                self.add_given(block)

    def _add_prompt(self, heading: Block) -> tuple[str, float]:
        """Add the numbered prompt, and return the name and the points in its marker."""
        title_line, separator, prompt = heading.text.partition("\n")
        hashes, title, marker = QUESTION_HEADING.findall(title_line)[0]
        if parsed := MARKER.fullmatch(marker):
            name, points = parsed[1], float(parsed[2])
        else:
            name, points = (re.findall(r"[A-Za-z_]\w*", marker, re.ASCII) or ["name"])[0], 1.0
            self.report(
                heading.line,
                f"Write {{{marker}}} as a variable's name, a colon and the points: {{{name}: 2}}.",
            )
        used_ids = {"hm", "setup", *(cell["id"] for cell in self.cells)}
        if keyword.iskeyword(name) or used_ids & {name, f"{name}_answer", f"{name}_prompt"}:
            self.report(heading.line, f"The name `{name}` is taken. Choose another.")
            name = f"{name}_{heading.line}"
        self.question_names.append(name)
        number = sum(other != UNNUMBERED for other in self.question_names)
        title = title or name.replace("_", " ").capitalize()
        if name != UNNUMBERED:
            title = f"{number}. {re.sub(r'^\d+\. +', '', title)}"
        if points:
            title += f" ({points:g} point{'' if points == 1 else 's'})"
        source = f"{hashes} {title}{separator}{prompt}"
        self.add_cell("markdown", f"{name}_prompt", source, heading.line)
        return name, int(points) if points.is_integer() else points

    def _add_answer(self, block: Block, name: str, points: float) -> None:
        graded = {"grade": True, "points": points}
        if block.kind == "answer":
            self.add_cell("markdown", name, block.text, block.line, solution=True, **graded)
            return
        self.add_code(block, f"{name}_answer", mark_function_body(block.text, name), solution=True)
        self.add_cell("code", name, f'hm.check("{name}")', block.line, locked=True, **graded)

    def add_setup(self) -> None:
        """Start the self-check in the first code cell above the questions, or in a new one."""
        prompt_ids = [f"{name}_prompt" for name in self.question_names]
        end = next((i for i, cell in enumerate(self.cells) if cell["id"] in prompt_ids), 0)
        code = next((cell for cell in self.cells[:end] if get_grade_id(cell)), None)
        if code is None or code["source"].startswith("%%"):
            code = self.add_cell("code", "setup", "", 1, locked=True)
            self.cells.insert(min(end, 1), self.cells.pop())
        code["id"] = code["metadata"]["nbgrader"]["grade_id"] = "setup"
        code["source"] = add_setup_lines(code["source"], self.assignment_id)
