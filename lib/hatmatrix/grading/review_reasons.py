"""Signs that a test lost its points for some other reason than a wrong answer.

Each reason rests on a statement that the student wrote, and on which the test depends.
"""

import ast
from collections.abc import Iterable
from difflib import SequenceMatcher

from hatmatrix.grading.failures import Failure, find_failures
from hatmatrix.grading.review_codes import ReviewCode
from hatmatrix.notebook import cells as nb
from hatmatrix.notebook.cells import Notebook, get_grade_id
from hatmatrix.notebook.code_analysis import SCOPES, find_names_bound_in
from hatmatrix.notebook.dataflow import Statement, dump_node, parse_statements, slice_backward
from hatmatrix.notebook.portability import get_error_output
from hatmatrix.notebook.repair.rebuild import RepairResult
from hatmatrix.reasons import Reason

MIN_NAME_SIMILARITY = 0.66  # two of three letters


def find_review_reason(
    repaired: RepairResult, solution: Notebook, index: int, keyed: bool
) -> Reason | None:
    """Return why the failed test at `index` needs review. `keyed`: the key scores it."""
    test = _FailedTest(repaired, solution, index, keyed)
    if reason := test.find_later_binding() or test.find_misspelling():
        return reason
    if test.unanswered_names and not any(s.by_student for s in test.question):
        return None
    return test.find_leftover_stub() or test.find_failure() or test.find_stderr_output()


def _collect_bound_names(statements: Iterable[Statement]) -> set[str]:
    return {name for statement in statements for name in statement.bound_names}


def _is_similar(name: str, other: str) -> bool:
    name, other = (each.casefold().replace("_", "") for each in (name, other))
    shorter, longer = sorted((name, other), key=len)
    contained = len(shorter) >= 3 and shorter in longer
    return contained or SequenceMatcher(a=name, b=other).ratio() >= MIN_NAME_SIMILARITY


class _FailedTest:
    def __init__(self, repaired: RepairResult, solution: Notebook, index: int, keyed: bool) -> None:
        self.repaired, self.index, self.cells = repaired, index, repaired.notebook["cells"]
        self.solution_names = {
            get_grade_id(cell): find_names_bound_in([cell])
            for cell in solution["cells"]
            if nb.is_answer(cell)
        }
        self.parsed = {
            i: parse_statements(cell["source"], self._get_released_source(i), i)
            for i, cell in enumerate(self.cells)
            if nb.is_code(cell) and i not in repaired.skip
        }
        program = [statement for statements in self.parsed.values() for statement in statements]
        self.above = [s for s in program if s.cell_index < index]
        self.below = [s for s in program if s.cell_index > index]
        self.failures = [
            failure
            for i, statements in self.parsed.items()
            if i <= index
            for failure in find_failures(self.cells[i], i, statements)
        ]
        self.names = {get_grade_id(self.cells[index])} if keyed else self._find_tested_names()
        unexecuted = {statement for failure in self.failures for statement in failure.unexecuted}
        self.dependencies = slice_backward(self.above, self.names, unexecuted)
        self.student_dependencies = [s for s in self.dependencies if s.by_student]

        answer_index = max((i for i in range(index) if nb.is_answer(self.cells[i])), default=index)
        start = self._get_question_range(answer_index).start
        self.question = [s for s in self.above if s.cell_index >= start]
        expected = self._get_expected_names(answer_index)
        self.unanswered_names = self.names - _collect_bound_names(
            s for s in self.above if not s.is_stub
        )
        self.unanswered_names |= (self.names & expected) - _collect_bound_names(
            s for s in self.question if not s.is_stub
        )

    def _get_released_source(self, index: int) -> str:
        """For a test, its source with the hidden part, since the student wrote none of it."""
        if nb.is_test(self.cells[index]):
            return self.cells[index]["source"]
        return self.repaired.released_sources.get(index, "")

    def _find_tested_names(self) -> set[str]:
        names: set[str] = set()
        for statement in reversed(self.parsed[self.index]):
            read_names = statement.read_names
            if not isinstance(statement.node, ast.Assign | ast.AugAssign):
                read_names -= statement.bound_names  # a loop's variable, a recursive function
            names = (names - statement.bound_names) | read_names
        return names

    def _get_question_range(self, index: int) -> range:
        """The indices of the cells between the two tests that surround `index`."""
        tests = [i for i, cell in enumerate(self.cells) if nb.is_test(cell)]
        start = max((i + 1 for i in tests if i < index), default=0)
        return range(start, min((i for i in tests if i >= index), default=len(self.cells)))

    def _get_expected_names(self, index: int) -> set[str]:
        """The names that the solution binds in the question that holds the cell at `index`."""
        ids = (get_grade_id(self.cells[i]) for i in self._get_question_range(index))
        return {name for id in ids for name in self.solution_names.get(id, ())}

    def find_later_binding(self) -> Reason | None:
        """A corrected value or helper below the test, unless that question reuses the name."""
        answers = self.names & (
            self.unanswered_names.union(
                _collect_bound_names(self.student_dependencies), *self.solution_names.values()
            )
        )
        helpers = (s for s in self.student_dependencies if isinstance(s.node, SCOPES))
        candidates = answers | _collect_bound_names(helpers)
        executed = {dump_node(statement.node) for statement in self.dependencies}
        for statement in self.below:
            names = candidates & statement.bound_names
            if not (names and statement.by_student) or isinstance(statement.node, ast.For):
                continue
            names -= self._find_reused_names(statement)
            if names and dump_node(statement.node) not in executed:
                return ReviewCode.BOUND_LATER(name=min(names))
        return None

    def _find_reused_names(self, statement: Statement) -> set[str]:
        """The names that `statement` may bind as the answer to the question that it is in."""
        names = self._get_expected_names(statement.cell_index)
        if get_grade_id(self.cells[statement.cell_index]):
            return names
        question = self._get_question_range(statement.cell_index)
        return names - _collect_bound_names(
            s
            for s in self.below
            if s.by_student and s.cell_index in question and get_grade_id(self.cells[s.cell_index])
        )

    def find_misspelling(self) -> Reason | None:
        written = _collect_bound_names(s for s in self.question if s.by_student)
        for name in sorted(written.difference(self.names, *self.solution_names.values())):
            for expected in sorted(self.unanswered_names):
                if _is_similar(name, expected):
                    return ReviewCode.MISSPELT_NAME(expected=expected, name=name)
        return None

    def find_leftover_stub(self) -> Reason | None:
        answered: set[str] = set()
        for statement in self.question:
            overwritten = statement.bound_names & answered
            if statement.is_stub and overwritten and statement in self.dependencies:
                return ReviewCode.STUB_OVERWRITES(name=min(overwritten))
            answered |= statement.bound_names if statement.by_student else set()
        return None

    def find_failure(self) -> Reason | None:
        """An exception that stopped the test, or a statement on which the test depends."""
        for failure in self.failures if self.student_dependencies else []:
            # A call such as `plt.savefig(path)` computes nothing that a test could lack.
            lost = [s for s in failure.unexecuted[:1] if not isinstance(s.node, ast.Expr)]
            lost = [s for s in lost + failure.unexecuted[1:] if s in self.dependencies]
            is_relevant = failure.cell_index == self.index or any(not s.is_stub for s in lost)
            if is_relevant and (reason := self._explain_failure(failure, lost)):
                return reason
        return None

    def _explain_failure(self, failure: Failure, lost: list[Statement]) -> Reason | None:
        if failure.error_type == "NotImplementedError":
            is_leftover = all(s.is_stub for s in failure.statements)
            blocked = is_leftover and any(s.by_student for s in lost)
            return ReviewCode.STUB_RAISES() if blocked else None
        if name := failure.undefined_name:
            later = [s for s in self.above + self.below if s.cell_index > failure.cell_index]
            earlier = [s for s in self.above if s.cell_index <= failure.cell_index]
            is_read = any(name in s.read_names for s in earlier if s.by_student)
            bindings = [s for s in later if name in s.bound_names and s.by_student]
            if is_read and bindings and name not in _collect_bound_names(earlier):
                is_import = isinstance(bindings[0].node, ast.Import | ast.ImportFrom)
                if is_import:
                    return ReviewCode.USED_BEFORE_IMPORT(name=name)
                return ReviewCode.USED_BEFORE_DEFINITION(name=name)

        student_names = _collect_bound_names(s for s in self.above if s.by_student)
        involves_student = not failure.statements or any(
            s.by_student or s.read_names & student_names for s in failure.statements
        )
        saved_run = self.repaired.saved_runs.get(failure.cell_index)
        if not involves_student or saved_run == failure.error_type:
            return None
        if cause := failure.find_environment_cause():
            return cause
        if saved_run == nb.SUCCEEDED and self._was_in_submission(failure):
            return ReviewCode.RAN_FOR_STUDENT(error_type=failure.error_type)
        return None

    def _was_in_submission(self, failure: Failure) -> bool:
        """False for a hidden test, about which the saved outputs say nothing."""
        if not nb.is_test(self.cells[failure.cell_index]):
            return True
        source = self.cells[failure.cell_index]["source"]
        visible_source = self.repaired.released_sources[failure.cell_index]
        compared = parse_statements(source, visible_source, failure.cell_index)
        hidden_lines = [s.node.lineno for s in compared if s.by_student]
        return bool(failure.statements) and all(
            failure.statements[-1].node.lineno < line_number for line_number in hidden_lines
        )

    def find_stderr_output(self) -> Reason | None:
        """nbgrader fails such a test, but it may be no more than a progress bar."""
        test = self.cells[self.index]
        printed = any(output.get("name") == "stderr" for output in test["outputs"])
        intended = "stderr" in test["source"] or "unittest" in test["source"]
        if printed and not intended and not get_error_output(test) and self.student_dependencies:
            return ReviewCode.STDERR_ONLY()
        return None
