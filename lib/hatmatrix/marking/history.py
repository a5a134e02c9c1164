"""Events in words, for the history of an answer and for conflicts."""

from itertools import groupby

import msgspec

from hatmatrix.gradebook.manual import values
from hatmatrix.gradebook.manual.events import Event
from hatmatrix.gradebook.manual.store import MarkStore
from hatmatrix.gradebook.manual.values import Score, SubmissionDecision

MAX_HISTORY_LENGTH = 30


def describe_value(store: MarkStore, event: Event) -> str:
    target, value = event.target, event.value
    if value is None:
        return "nothing"
    if target.field == values.SCORE:
        score = msgspec.convert(value, Score)
        rubric = store.read_rubric(target.notebook, target.question)
        points = score.compute_points(
            rubric, score.basis.max_points if score.basis else float("inf")
        )
        if points is None:
            return "the automatic score, confirmed" if score.settled_reason else "no manual score"
        texts = "; ".join(rubric[field].text for field in score.items if field in rubric)
        return f"{points:g} point{'s' * (points != 1)}" + (f" ({texts})" if texts else "")
    if target.field == values.DECISION:
        decision = msgspec.convert(value, SubmissionDecision)
        parts = [] if decision.total is None else [f"a total of {decision.total:g}"]
        parts += [] if decision.days_late is None else [f"{decision.days_late:g} days late"]
        return ", ".join(parts + ["confirmed"] * decision.is_confirmed)
    if target.field.startswith(values.ITEM_PREFIX):
        return f"{value['text']}: {value['points']:g} points"
    return f"“{value}”"


def describe_history(store: MarkStore, events: list[Event]) -> list[dict[str, object]]:
    """Return `events` newest first. A comment that was saved as it was typed is one entry."""
    entries: list[dict[str, object]] = []
    for _, run in groupby(reversed(events), _get_entry_key):
        newest, *earlier = run
        entries.append(
            {
                "time": newest.time,
                "marker": newest.marker,
                "text": describe_value(store, newest),
                "batches": [event.batch for event in (newest, *earlier)],
                "target": newest.target._asdict() | {"student": None},
                "is_current": newest.status == "current",
            }
        )
        if len(entries) == MAX_HISTORY_LENGTH:
            break
    return entries


def _get_entry_key(event: Event) -> object:
    return (event.target, event.marker) if event.target.field == values.COMMENT else event.batch
