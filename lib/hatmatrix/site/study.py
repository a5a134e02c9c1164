"""Directives for self-study: concept questions, problems, and summaries of formulas."""

import re
from pathlib import Path
from string import ascii_lowercase

from bs4 import BeautifulSoup, Tag
from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective

from hatmatrix.site.outline import read_outline, read_title

OPTION_MARKER = re.compile(r"^- \[([ x])\] ", re.MULTILINE)
REASON_MARKER = re.compile(r"^\s*> ?", re.MULTILINE)
FORMULA_START = re.compile(r"\n(?=\S)")


def find_directives(name: str, text: str) -> list[str]:
    """Return the content of each directive called `name` in the MyST `text`."""
    pattern = rf"^(:{{3,}}|`{{3,}})\{{{name}\}}(.*?)\n\1[ \t]*$"
    return [match[2].strip() for match in re.finditer(pattern, text, re.MULTILINE | re.DOTALL)]


def create_html(markup: str) -> nodes.raw:
    return nodes.raw("", markup, format="html")


class StudyBox(SphinxDirective):
    has_content = True

    def create_box(self, kind: str, title: str) -> nodes.admonition:
        heading = nodes.title("", "", *self.parse_inline(title)[0])
        return nodes.admonition("", heading, classes=[kind])

    def claim_number(self) -> str:
        """Return "3.2" for the second directive of this name in chapter 3."""
        chapter_number = read_outline(Path(self.env.srcdir)).get_chapter_number(self.env.docname)
        number = self.env.new_serialno(self.name) + 1
        return f"{chapter_number}.{number}" if chapter_number else str(number)


class Quiz(StudyBox):
    """A question, then `- [ ] option` or `- [x] option`, each followed by `> reason`.

    Each option is a <details> element, so it answers without JavaScript.
    """

    def run(self) -> list[nodes.Node]:
        question, *parts = OPTION_MARKER.split("\n".join(self.content))
        marks, options = parts[::2], parts[1::2]
        if not question.strip() or len(marks) < 2 or marks.count("x") != 1:
            raise self.error("A quiz needs a question, one `- [x]` option and some `- [ ]` ones.")
        box = self.create_box("quiz", f"Question {self.claim_number()}")
        box += self.parse_text_to_nodes(question)
        for letter, mark, option in zip(ascii_lowercase, marks, options, strict=False):
            text, *reason_lines = (" ".join(part.split()) for part in REASON_MARKER.split(option))
            if mark != "x" and not any(reason_lines):
                raise self.error(f"The wrong option {text!r} needs a `> reason` on the next line.")
            kind, verdict = ("correct", "Correct.") if mark == "x" else ("wrong", "No.")
            box += create_html(f'<details class="option {kind}"><summary><b>({letter})</b> <span>')
            box += self.parse_inline(text)[0]
            box += create_html("</span></summary>")
            box += self.parse_text_to_nodes(f"**{verdict}** {' '.join(reason_lines)}")
            box += create_html("</details>")
        return [box]


def detach_answers(quiz: Tag) -> Tag:
    """Turn the options of a rendered `quiz` into paragraphs, and return their explanations."""
    answers = BeautifulSoup("", "html.parser").new_tag("div")
    for option in quiz.select("details.option"):
        summary, reason = option.select("summary")[0], option.select("p")[0]
        reason.insert(0, f"{summary.select('b')[0].get_text()} ")
        answers.append(reason)
        summary.name = "p"
        option.replace_with(summary)
    return answers


class Problem(StudyBox):
    """An exercise whose solution is under solutions/book/, and is never published."""

    required_arguments = 1
    final_argument_whitespace = True

    def run(self) -> list[nodes.Node]:
        box = self.create_box("problem", f"Problem {self.claim_number()} ({self.arguments[0]})")
        box += self.parse_content_to_nodes()
        return [box]


class Formulas(StudyBox):
    """One `Name: TeX` on each line. An indented line continues the one above."""

    def parse_formulas(self, text: str) -> list[nodes.Node]:
        entries = []
        for entry in FORMULA_START.split(text.strip()):
            name, separator, tex = " ".join(entry.split()).partition(": ")
            if not separator:
                raise self.error(f"Write each formula as `Name: TeX`, unlike {entry!r}.")
            entries.append(f"{name}\n: $$\n  {tex}\n  $$\n")
        return [
            nodes.container("", *self.parse_text_to_nodes("\n".join(entries)), classes=["formulas"])
        ]

    def run(self) -> list[nodes.Node]:
        return self.parse_formulas("\n".join(self.content))


class FormulaSheet(Formulas):
    """The {formulas} of every chapter, each under the chapter's title."""

    def run(self) -> list[nodes.Node]:
        root, sections = Path(self.env.srcdir), []
        for number, chapter in enumerate(read_outline(root).chapters, start=1):
            path = root / f"{chapter}.md"
            self.env.note_dependency(str(path))
            if blocks := find_directives("formulas", path.read_text(encoding="utf-8-sig")):
                title = self.parse_inline(f"[Chapter {number}](/{chapter}.md): {read_title(path)}")
                body = self.parse_formulas("\n".join(blocks))
                heading = nodes.title("", "", *title[0])
                sections.append(nodes.section("", heading, *body, ids=[f"formulas-{number}"]))
        return list(sections)


def setup(app: Sphinx) -> None:
    app.add_directive("quiz", Quiz)
    app.add_directive("problem", Problem)
    app.add_directive("formulas", Formulas)
    app.add_directive("formula-sheet", FormulaSheet)
