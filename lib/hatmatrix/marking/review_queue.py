"""The review queue: everything but unmarked answers that needs a person, grouped by reason."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from hatmatrix.gradebook.lateness_codes import ConfirmationCode, LatenessCode
from hatmatrix.gradebook.manual import values
from hatmatrix.gradebook.manual.events import Target
from hatmatrix.gradebook.outcome import Mark, Outcome
from hatmatrix.gradebook.reason_codes import GradebookCode
from hatmatrix.marking.history import describe_history, describe_value
from hatmatrix.marking.saving import Editor
from hatmatrix.reasons import Reason

type Action = Literal["score", "total", "days_late", "confirm", "grade"]

MAX_RECENT_EVENTS = 2000


@dataclass(frozen=True)
class Case:
    outcome: Outcome
    action: Action  # what settles it
    reasons: list[Reason]  # the first is the one that it is grouped by
    mark: Mark | None = None

    @property
    def target(self) -> Target:
        if self.mark is None:
            return Target("", "", self.outcome.student, values.DECISION)
        return Target(self.mark.notebook, self.mark.name, self.outcome.student, values.SCORE)


def list_cases(outcome: Outcome) -> Iterator[Case]:
    for mark in outcome.marks:
        reason = mark.review_reason
        if reason and reason.code not in (GradebookCode.UNMARKED, GradebookCode.MERGE_CONFLICT):
            yield Case(outcome, "score", [reason], mark)
    if any(flag.code == ConfirmationCode.CONFIRMATION_REQUIRED for flag in outcome.flags):
        others = [f for f in outcome.flags if f.code != ConfirmationCode.CONFIRMATION_REQUIRED]
        yield Case(outcome, "confirm", others[::-1])
    elif outcome.status == "held" and not outcome.marks:
        is_ungraded = outcome.notes[0].code == GradebookCode.OUT_OF_DATE
        yield Case(outcome, "grade" if is_ungraded else "total", outcome.notes + outcome.flags)
    for note in outcome.notes:
        if note.code == LatenessCode.DAYS_LATE_UNDECIDED:
            yield Case(outcome, "days_late", [note])


def count_cases(outcomes: Sequence[Outcome]) -> int:
    return sum(1 for outcome in outcomes for _ in list_cases(outcome))


def build_queue(editor: Editor, outcomes: Sequence[Outcome]) -> dict[str, Any]:
    """Return what the queue's template shows."""
    store, groups = editor.store, defaultdict(list)
    for outcome in outcomes:
        for case in list_cases(outcome):
            heads = store.log.read_field(case.target)
            score = (heads[0].value if heads and case.mark else None) or {}
            kept = {"items": score.get("items", []), "adjustment": score.get("adjustment")}
            version = editor.compute_version(case.target)
            groups[case.action, case.reasons[0].code].append((case, version, kept))
    conflicts = [
        (target, editor.compute_version(target), [(e, describe_value(store, e)) for e in heads])
        for target, heads in store.log.find_conflicts().items()
        if target.field != values.SCORE or store.read_cell(target)
    ]
    overrides = [
        (outcome, mark)
        for outcome in outcomes
        for mark in outcome.marks
        if not mark.written and mark.manual is not None and mark.is_settled
    ]
    own_events = store.log.read_events(marker=editor.marker)[-MAX_RECENT_EVENTS:]
    return {
        "groups": groups,
        "conflicts": conflicts,
        "overrides": overrides,
        "history": describe_history(store, own_events),
    }
