"""The page on which one student sees their marks and their graded notebook."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from markupsafe import Markup

from hatmatrix.course.assignment import Assignment
from hatmatrix.course.layout import Course
from hatmatrix.gradebook.manual.rubrics import AppliedItems, get_personal_texts
from hatmatrix.gradebook.manual.values import RubricItem
from hatmatrix.gradebook.outcome import Mark, Outcome
from hatmatrix.notebook.cells import Notebook, get_grade_id, is_answer, is_test, parse_notebook
from hatmatrix.reports import cell_html
from hatmatrix.reports.disclosure import Disclosure, compute_disclosure, is_builtin_error
from hatmatrix.reports.markdown import render_markdown
from hatmatrix.reports.messages import format_reason
from hatmatrix.reports.messages.student import build_student_templates
from hatmatrix.reports.references import References
from hatmatrix.reports.templating import render_template

WITHHELD = Markup('<p class="aside">{}The output is not shown, as it may reveal a hidden test.</p>')


@dataclass(frozen=True)
class Block:
    """A rendered cell."""

    name: str
    answer: bool
    html: Markup
    hidden: bool  # whether it has tests that are not shown
    mark: Mark | None


@dataclass(frozen=True)
class FeedbackRenderer:
    """What every student's page for one assignment is made from."""

    course: Course
    assignment_id: str
    released: Mapping[str, Notebook]
    key: Any
    references: References
    private_files: set[str]  # the source files that students do not get
    has_grader_files: bool
    publish_answers: bool

    @classmethod
    def create(cls, assignment: Assignment, publish_answers: bool) -> FeedbackRenderer:
        student_files = assignment.student_files.keys()
        return cls(
            assignment.course,
            assignment.id,
            assignment.released,
            assignment.key,
            References(assignment.course, assignment.released),
            assignment.source_files.keys() - student_files,
            bool(assignment.support_files.keys() - student_files),
            publish_answers,
        )

    def render_page(self, outcome: Outcome, graded_path: Path, rubric: AppliedItems) -> bytes:
        """Return the page for the notebook at `graded_path`, with the student's `rubric` items."""
        notebook, disclosure = graded_path.stem, Disclosure()
        questions = self.key.questions if self.key else {}
        templates = build_student_templates(partial(self.references.get_title, notebook))
        if not self.publish_answers:
            disclosure = compute_disclosure(
                graded_path.parent, self.released, questions, self.has_grader_files
            )
        marks = [] if outcome.status == "held" else list(map(disclosure.redact_mark, outcome.marks))
        has_cells = marks and notebook in self.released and graded_path.exists()
        own_marks = {mark.name: mark for mark in marks if mark.notebook == notebook}
        return render_template(
            "feedback.html.j2",
            assignment=self.assignment_id,
            notebook=notebook,
            several=len(self.released) > 1,
            outcome=outcome,
            notes=[disclosure.redact_note(format_reason(n, templates)) for n in outcome.notes],
            marks=marks,
            comments=outcome.comments.get(notebook, {}),
            blocks=list(
                self._render_blocks(graded_path, own_marks, disclosure) if has_cells else []
            ),
            questions=questions,
            references=self.references,
            rubric={
                name: self._word_items(name, items, outcome.identity)
                for name, items in rubric.get(notebook, {}).items()
            },
            publish=self.publish_answers,
            prose=render_markdown,
        )

    def _word_items(
        self, name: str, items: list[RubricItem], identity: str | None
    ) -> list[RubricItem]:
        texts = get_personal_texts(self.key, name, identity)
        return [RubricItem(item.points, texts.get(item.text, item.text)) for item in items]

    def _render_blocks(
        self, path: Path, marks: dict[str, Mark], disclosure: Disclosure
    ) -> Iterator[Block]:
        released = {get_grade_id(cell): cell for cell in self.released[path.stem]["cells"]}
        images = cell_html.ImageResolver(lambda: self._list_visible_files(path.parent))
        for index, cell in enumerate(parse_notebook(path.read_bytes())["cells"]):
            name = get_grade_id(cell)
            mark, visible = marks.get(name), cell
            if mark and mark.verdict and is_test(cell):
                # The verdict replaces the cell, whose output is meant for the marker.
                yield Block(name, False, Markup(), False, mark)
                continue
            if name and not is_answer(cell) and not (self.publish_answers and is_test(cell)):
                # The instructor's own cells are shown as they were released.
                if name not in released:
                    continue
                visible = released[name]
            is_hidden = is_test(cell) and visible["source"].split() != cell["source"].split()
            outputs = [] if is_hidden or (is_test(cell) and not mark) else cell.get("outputs", [])
            html = cell_html.render_source(visible, images)
            if not disclosure.is_withheld(path.stem, index):
                html += Markup().join(map(cell_html.render_output, outputs))
            elif outputs:
                html += WITHHELD.format(_describe_error(outputs) if name else "")
            yield Block(name, is_answer(cell), html, is_hidden, mark)

    def _list_visible_files(self, directory: Path) -> dict[str, Path]:
        """`directory` also has the grader's files, to which a student's Markdown can link."""
        files = self.course.list_submission_files(directory)
        return {name: path for name, path in files.items() if name not in self.private_files}


def _describe_error(outputs: list[cell_html.Output]) -> str:
    """Name only a built-in exception, since any other text is chosen by the kernel."""
    names = [output["ename"] for output in outputs if output["output_type"] == "error"]
    if not names:
        return ""
    return f"This cell raised {names[0] if is_builtin_error(names[0]) else 'an error'}. "
