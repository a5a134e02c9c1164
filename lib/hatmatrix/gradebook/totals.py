"""Each student's total, read afresh from the gradebook and adjusted by decisions and lateness."""

from collections import defaultdict
from dataclasses import replace

import msgspec
from nbgrader import api
from sqlalchemy import select

from hatmatrix.course.layout import Course
from hatmatrix.gradebook import lateness
from hatmatrix.gradebook.assignment_state import AssignmentState
from hatmatrix.gradebook.identity_flags import find_identity_flags
from hatmatrix.gradebook.lateness_codes import ConfirmationCode
from hatmatrix.gradebook.manual.events import EventLog
from hatmatrix.gradebook.manual.values import DECISION, ITEM_PREFIX, SCORE, SubmissionDecision
from hatmatrix.gradebook.marks import DECIMALS, build_outcome
from hatmatrix.gradebook.outcome import Outcome, Status
from hatmatrix.gradebook.reason_codes import GradebookCode
from hatmatrix.gradebook.record import Record, read_records
from hatmatrix.gradebook.rows import read_cell_rows
from hatmatrix.reasons import Reason


def read_outcomes(course: Course, assignment_id: str, student: str | None = None) -> list[Outcome]:
    """Return the outcome of everyone who submitted `assignment_id`, or of `student` alone."""
    return compute_outcomes(AssignmentState(course, assignment_id, student))


def compute_outcomes(state: AssignmentState) -> list[Outcome]:
    """Return the outcome of each student in `state`, with the marks now in the gradebook."""
    index, student = state.submissions, state.student
    assignment_id = index.assignment_id
    with index.course.open_gradebook() as gradebook:
        records = read_records(gradebook, assignment_id, student)
        if student and any(record.identity for record in records.values()):
            records = read_records(gradebook, assignment_id)  # to detect a duplicate exam ID
        grades = read_cell_rows(gradebook, api.Grade, assignment_id, student)
        comments = read_cell_rows(gradebook, api.Comment, assignment_id, student)
        query = select(api.Assignment.max_score).where(api.Assignment.name == assignment_id)
        max_points = gradebook.db.scalar(query) or 0.0
        enrolled = gradebook.db.execute(select(api.Student.__table__)).all()
        log = EventLog(gradebook, assignment_id)
        conflicts, entered = log.find_conflicts(), log.read_heads(field=DECISION)
    disputed_cells = defaultdict(set)  # by student; "" for a rubric item, which affects everyone
    for target in conflicts:
        if target.field == SCORE or target.field.startswith(ITEM_PREFIX):
            disputed_cells[target.student].add((target.notebook, target.question))
    entered_decisions = {
        target.student: msgspec.convert(heads[0].value, SubmissionDecision | None)
        for target, heads in entered.items()
        if target not in conflicts
    }
    names = {row.id: f"{row.first_name or ''} {row.last_name or ''}".strip() for row in enrolled}
    identities = {
        student_id: record.identity
        for student_id, record in records.items()
        if record.identity and index.has_student(student_id)
    }
    flags, disputed = find_identity_flags(index, identities)

    outcomes = []
    for student_id in state.students:
        record = records.get(student_id, Record())
        outcome = build_outcome(
            student_id,
            record,
            grades[student_id],
            comments[student_id],
            max_points,
            disputed_cells[student_id] | disputed_cells[""],
        )
        if (name := index.get_name(student_id)) in ("", student_id):
            name = names.get(student_id) or student_id
        id_flags = flags[student_id] + index.list_id_flags(student_id)
        outcome = replace(outcome, name=name, flags=outcome.flags + id_flags)
        decision = entered_decisions.get(student_id)
        outcomes.append(_apply_decision(state, outcome, decision, student_id in disputed))
    return outcomes


def _apply_decision(
    state: AssignmentState, outcome: Outcome, entered: SubmissionDecision | None, is_disputed: bool
) -> Outcome:
    """Apply decisions.csv and, where that is silent, what was `entered` in the review queue."""
    decision = state.get_decision(outcome.student)
    reasons = state.review.find_reasons(outcome.student, decision, outcome.marks)
    if reasons or is_disputed or entered:
        code = state.review.compute_confirmation_code(outcome.student)
        if entered and entered.confirmation_code == code:
            decision = replace(
                decision,
                total=entered.total if decision.total is None else decision.total,
                days_late=entered.days_late if decision.days_late is None else decision.days_late,
                confirmed=code if entered.is_confirmed else decision.confirmed,
            )
        if (reasons or is_disputed) and code != decision.confirmed:
            request = ConfirmationCode.CONFIRMATION_REQUIRED(code=code)
            return _withhold_total(outcome, [*reasons, request])
    metadata = state.submissions.get_metadata(outcome.student)
    return _apply_ruling(outcome, state.policy.compute_ruling(metadata, decision))


def _withhold_total(outcome: Outcome, reasons: list[Reason]) -> Outcome:
    status: Status = "held" if outcome.status == "held" else "needs_marking"
    return replace(outcome, status=status, total=None, flags=outcome.flags + reasons)


def _apply_ruling(outcome: Outcome, ruling: lateness.Ruling) -> Outcome:
    outcome = replace(outcome, notes=outcome.notes + ([ruling.note] if ruling.note else []))
    if ruling.total is not None:
        outcome = _apply_decided_total(outcome, ruling.total)
    if outcome.total is None:
        return outcome
    if ruling.undecided:
        return replace(outcome, status="needs_marking", total=None)
    penalty = round(outcome.total * ruling.fraction, DECIMALS)
    return replace(outcome, late_penalty=penalty, total=round(outcome.total - penalty, DECIMALS))


def _apply_decided_total(outcome: Outcome, total: float) -> Outcome:
    if total > outcome.max_points:
        flag = GradebookCode.DECIDED_TOTAL_TOO_HIGH(total=total)
    elif outcome.status != "held":
        flag = GradebookCode.DECIDED_TOTAL_UNUSED(total=total)
    else:
        return replace(outcome, status="graded", total=total, marks=[])
    return replace(outcome, flags=[*outcome.flags, flag])
