"""Saving and undoing edits. Each edit names the version that it was based on."""

import math
from dataclasses import dataclass
from typing import Annotated, Any

import msgspec
from msgspec.structs import replace
from nbgrader import api

from hatmatrix.errors import CourseError
from hatmatrix.gradebook.assignment_state import AssignmentState
from hatmatrix.gradebook.manual import values
from hatmatrix.gradebook.manual.events import Event, Target
from hatmatrix.gradebook.manual.store import GradedCell, MarkStore
from hatmatrix.gradebook.manual.values import RubricItem, Score, SubmissionDecision
from hatmatrix.storage import compute_digest

MAX_TEXT_LENGTH = 20_000
type Text = Annotated[str, msgspec.Meta(max_length=MAX_TEXT_LENGTH)]


class ScoreInput(msgspec.Struct):
    items: list[str] = []
    adjustment: float | None = None
    confirm: bool = False  # keep the automatic score, and settle its review reason


class DecisionInput(msgspec.Struct):
    total: Annotated[float, msgspec.Meta(ge=0)] | None = None
    days_late: Annotated[float, msgspec.Meta(ge=0, le=366)] | None = None
    confirm: bool = False


class StaleEditError(Exception):
    """The field has changed since the page read it."""


@dataclass(frozen=True)
class Editor:
    """One action of one marker, within a write transaction."""

    store: MarkStore
    state: AssignmentState
    marker: str
    batch: str

    def compute_version(self, target: Target) -> str:
        """Return a digest of the field's latest events, and of the work that it applies to."""
        subject: object = None
        if target.field == values.SCORE:
            subject = self._require_cell(target).cell.current_basis
        elif target.field == values.DECISION:
            subject = self.state.review.compute_confirmation_code(target.student)
        event_ids = [event.id for event in self.store.log.read_field(target)]
        return compute_digest(event_ids, subject) if event_ids or subject else ""

    def save_edit(self, target: Target, raw_value: Any, version: str, twins: list[str]) -> None:
        """Set `target`, and the same field of those `twins` that have the same mark so far."""
        if target.student:
            self.store.import_external_changes(target.student)
        if version != self.compute_version(target):
            raise StaleEditError
        followers = [target._replace(student=twin) for twin in twins if twin != target.student]
        for each in [target, *[each for each in followers if self._is_in_step(each, target)]]:
            self.store.set_value(each, self._build_value(each, raw_value), self.marker, self.batch)

    def choose_event(self, target: Target, event_id: str, version: str) -> None:
        """Resolve a merge conflict in favour of the event `event_id`."""
        if target.student:
            self.store.import_external_changes(target.student)
        heads = {event.id: event for event in self.store.log.read_field(target)}
        if version != self.compute_version(target) or event_id not in heads:
            raise StaleEditError
        self.store.set_value(target, heads[event_id].value, self.marker, self.batch)

    def undo_batch(self, batch: str) -> list[Event]:
        """Restore what `batch` replaced, except in fields changed since. Return what was undone."""
        undone = []
        for event in self.store.log.read_events(batch=batch):
            if event.target.student:
                self.store.import_external_changes(event.target.student)
            if self._read_value(event.target) == event.value:
                events = self.store.log.read_events(**event.target._asdict())
                previous = next((each.value for each in events if each.id in event.parents), None)
                self._require_unused(event.target, previous)
                self.store.set_value(event.target, previous, self.marker, self.batch)
                undone.append(event)
        return undone

    def _read_value(self, target: Target) -> Any:
        heads = self.store.log.read_field(target)
        return heads[0].value if heads else None

    def _is_in_step(self, twin: Target, target: Target) -> bool:
        self.store.import_external_changes(twin.student)
        own, other = self._read_value(target), self._read_value(twin)
        cells = [self.store.read_cell(each) for each in (target, twin)]
        digests = {graded and graded.cell.group_digest for graded in cells}
        if target.field == values.SCORE:  # a cleared score is the same as none
            own, other = ((v["items"], v["adjustment"]) if v else ([], None) for v in (own, other))
        return own == other and len(digests) == 1

    def _build_value(self, target: Target, raw_value: Any) -> Any:
        if target.field == values.SCORE:
            return self._build_score(target, msgspec.convert(raw_value, ScoreInput))
        if target.field == values.DECISION:
            return self._build_decision(target, msgspec.convert(raw_value, DecisionInput))
        if target.field.startswith(values.ITEM_PREFIX):
            item = msgspec.convert(raw_value, RubricItem | None)
            self._require_unused(target, item)
            if item and not (math.isfinite(item.points) and len(item.text) <= MAX_TEXT_LENGTH):
                raise CourseError("Give the rubric item a number of points and a short text.")
            return item
        if target.field == values.COMMENT and self.store.read_row(api.Comment, target) is None:
            raise CourseError("This question is no longer in the gradebook. Reload the page.")
        return msgspec.convert(raw_value, Text | None) or None

    def _build_score(self, target: Target, given: ScoreInput) -> Score:
        cell = self._require_cell(target).cell
        rubric = self.store.read_rubric(target.notebook, target.question)
        if not rubric.keys() >= set(given.items):
            raise CourseError("A rubric item has been deleted. Reload the page, and mark again.")
        if not given.items and not 0 <= (given.adjustment or 0) <= cell.max_points:
            raise CourseError(f"Give from 0 to {cell.max_points:g} points.")
        score = Score(sorted(set(given.items)), given.adjustment, cell.current_basis)
        is_decision = score.is_manual or (given.confirm and cell.auto is not None)
        return replace(score, settled_reason=cell.review_reason if is_decision else None)

    def _build_decision(self, target: Target, given: DecisionInput) -> SubmissionDecision:
        max_points = self.store.gradebook.find_assignment(self.store.assignment_id).max_score
        if (given.total or 0) > max_points:
            raise CourseError(f"Give a total from 0 to {max_points:g}.")
        code = self.state.review.compute_confirmation_code(target.student)
        old = msgspec.convert(self._read_value(target), SubmissionDecision | None)
        old = old if old and old.confirmation_code == code else SubmissionDecision(code)
        return SubmissionDecision(
            code,
            old.total if given.total is None else given.total,
            old.days_late if given.days_late is None else given.days_late,
            old.is_confirmed or given.confirm,
        )

    def _require_cell(self, target: Target) -> GradedCell:
        if (graded := self.store.read_cell(target)) is None:
            raise CourseError("This answer is no longer in the gradebook. Reload the page.")
        return graded

    def _require_unused(self, target: Target, new_value: Any) -> None:
        is_deletion = target.field.startswith(values.ITEM_PREFIX) and new_value is None
        if is_deletion and (users := self.store.find_item_users(target)):
            raise CourseError(f"{len(users)} answers have this item. Give it 0 points instead.")
