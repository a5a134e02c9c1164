"""Works an assignment in this process: the solution's cells, or a student's code in their place."""

from functools import cache
from pathlib import Path

import matplotlib.pyplot as plt
import nbformat
import pytest
from tests.course_builder import read_source

from hatmatrix.checking.capture import capture_answer
from hatmatrix.checking.key_loading import load_key
from hatmatrix.checking.question import Question
from hatmatrix.checking.self_check import check_answer

SOLUTIONS = Path(__file__).parents[2] / "solutions"


class SolvedAssignment:
    """An assignment, with the variables and the answers that its solution leaves."""

    def __init__(self, directory):
        self.key = load_key(directory / "key.py")
        self.requests = self.key.get_requests()
        self.public = {entry["name"]: entry for entry in self.key.build_checks()["questions"]}
        self.cells = nbformat.from_dict(read_source(directory.parents[1], directory.name)).cells
        self.points = {
            cell.metadata.nbgrader.grade_id: cell.metadata.nbgrader.points
            for cell in self.cells
            if cell.metadata.get("nbgrader", {}).get("grade")
        }
        self.directory = directory
        self.variables, self.answers = self.run()

    def run(self, replaced=None):
        """Run every cell, with the code in `replaced` as the answer to the questions it names."""
        code = {f"{name}_answer": source for name, source in (replaced or {}).items()}
        variables, answers = {}, {}
        for cell in self.cells:
            name = cell.metadata.get("nbgrader", {}).get("grade_id")
            if name in self.requests:
                answers[name] = capture_answer(self.requests[name], variables)
            elif cell.cell_type == "code":
                self.execute(code.get(name, cell.source), variables)
        return variables, answers

    def execute(self, code, variables):
        with pytest.MonkeyPatch.context() as patch:
            patch.chdir(self.directory)
            patch.setenv("HATMATRIX_RUN", "1")
            patch.setattr(plt, "show", lambda: None)
            exec(code, variables)
        plt.close("all")

    def execute_after_solution(self, code):
        """The solution's variables, once `code` has run as well."""
        variables = dict(self.variables)
        self.execute(code, variables)
        return variables

    def capture_answer(self, name, code):
        return capture_answer(self.requests[name], self.execute_after_solution(code))

    def score_code(self, name, code):
        """The grader's verdict when `code` answers one question and the rest are right."""
        return self.key.score_answers(self.answers | {name: self.capture_answer(name, code)})[name]

    def run_self_check(self, name, code=""):
        question = Question.from_entry(self.public[name])
        return check_answer(
            question, capture_answer(question.get_request(), self.execute_after_solution(code))
        )

    def get_statuses(self, replaced):
        """Every question that is not simply correct, when the notebook is run with `replaced`."""
        verdicts = self.key.score_answers(self.run(replaced)[1])
        return {name: v.status for name, v in verdicts.items() if v.status != "correct"}

    def get_known_mistakes(self):
        """The hint of each (question, label), on the solution's own sample if it has one."""
        student_id = self.key.read_student_id(self.answers)
        key = self.key.build_student_key(student_id) if student_id else self.key
        return {
            (name, hint.label): hint.question
            for name, question in key.automatic_questions.items()
            for _, hint in question.mistakes
        }


@cache
def load_solved(assignment):
    return SolvedAssignment(SOLUTIONS / assignment)


def parametrize_mistakes(mistakes):
    """Parametrise a test by {question: {label: a student's code}}."""
    rows = [(name, *case) for name, made in mistakes.items() for case in made.items()]
    return pytest.mark.parametrize("name, label, code", rows, ids=[f"{r[0]}: {r[1]}" for r in rows])


def assert_hint(assignment, name, label, code):
    """The mistake earns nothing, and is named in the feedback and by an open self-check."""
    solved = load_solved(assignment)
    verdict, notice = solved.score_code(name, code), solved.run_self_check(name, code)
    assert (verdict.credit, verdict.mistake) == (0, label), verdict
    assert verdict.message == solved.get_known_mistakes()[name, label]
    assert "?" in verdict.message
    if not solved.key.questions[name].open:
        assert notice.status == "form_ok"
        return
    assert notice.status == "wrong"
    # A mistake whose value is a closed answer is kept out of the student's copy.
    if label in [public_label for _, public_label, _ in solved.public[name]["mistakes"]]:
        assert notice.message == f"{verdict.message} See section {verdict.section}."


def assert_all_made(assignment, mistakes):
    made = {(name, label) for name, labels in mistakes.items() for label in labels}
    assert made == set(load_solved(assignment).get_known_mistakes())
