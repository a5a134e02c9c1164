"""The append-only log of changes made by people.

Each event sets one field, and names the events that it replaces. After a merge, a field can have
several latest events: one is current, and the others are its rivals until someone decides.
"""

import uuid
from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any, NamedTuple

import msgspec
from nbgrader.api import Gradebook
from sqlalchemy import insert, select, update

from hatmatrix.gradebook.schema import EVENTS, create_tables
from hatmatrix.storage import check_version, compute_digest

FORMAT_VERSION = 1


class Status(StrEnum):
    CURRENT = "current"
    RIVAL = "rival"
    REPLACED = "replaced"


class Target(NamedTuple):
    """One field of one assignment."""

    notebook: str
    question: str  # empty for a decision about a whole submission
    student: str  # empty for a rubric item or a saved comment
    field: str  # "score", "comment", "decision", "item:<id>" or "snippet:<id>"


class Event(NamedTuple):
    id: str
    batch: str  # shared by the events of one action, which are undone together
    time: str
    marker: str
    target: Target
    value: Any  # JSON; None clears the field
    parents: list[str]
    status: str


def has_conflict(heads: list[Event]) -> bool:
    """Whether the latest events of a field, with the current one first, disagree."""
    return any(event.value != heads[0].value for event in heads[1:])


class EventLog:
    """The events of one assignment. The caller commits."""

    def __init__(self, gradebook: Gradebook, assignment_id: str) -> None:
        create_tables(gradebook)
        self.db, self.assignment_id = gradebook.db, assignment_id

    def read_events(self, *conditions: Any, **columns: str) -> list[Event]:
        """Return the events whose `columns` have these values, oldest first."""
        query = select(EVENTS).filter_by(assignment=self.assignment_id, **columns)
        rows = self.db.execute(query.where(*conditions).order_by(EVENTS.c.sequence)).all()
        check_version("these marks", max((row.format for row in rows), default=1), FORMAT_VERSION)
        return [
            Event(
                row.id,
                row.batch,
                row.time,
                row.marker,
                Target(row.notebook, row.question, row.student, row.field),
                row.value,
                row.parents,
                row.status,
            )
            for row in rows
        ]

    def read_heads(self, **columns: str) -> dict[Target, list[Event]]:
        """Return the latest events of each matching field, with the current one first."""
        heads = defaultdict(list)
        events = self.read_events(EVENTS.c.status != Status.REPLACED, **columns)
        for event in sorted(events, key=lambda event: event.status != Status.CURRENT):
            heads[event.target].append(event)
        return dict(heads)

    def read_field(self, target: Target) -> list[Event]:
        return self.read_heads(**target._asdict()).get(target, [])

    def find_conflicts(self) -> dict[Target, list[Event]]:
        targets = dict.fromkeys(event.target for event in self.read_events(status=Status.RIVAL))
        fields = {target: self.read_field(target) for target in targets}
        return {target: heads for target, heads in fields.items() if has_conflict(heads)}

    def append_event(self, target: Target, value: Any, marker: str, batch: str = "") -> Event:
        """Make `value` current. Without a `batch` the event is an import, with an id that is the
        same in every copy of the course that imports it.
        """
        value = msgspec.json.decode(msgspec.json.encode(value))
        parents = sorted(event.id for event in self.read_field(target))
        self.set_status(parents, Status.REPLACED)
        import_id = compute_digest(self.assignment_id, target, value, parents)
        event_id = uuid.uuid4().hex if batch else import_id
        time = datetime.now(UTC).isoformat(timespec="seconds")
        event = Event(
            event_id, batch or event_id, time, marker, target, value, parents, Status.CURRENT
        )
        self.insert_event(event)
        return event

    def insert_event(self, event: Event) -> None:
        values = event._asdict() | event.target._asdict()
        del values["target"]
        self.db.execute(
            insert(EVENTS), values | {"assignment": self.assignment_id, "format": FORMAT_VERSION}
        )

    def set_status(self, event_ids: Iterable[str], status: Status) -> None:
        self.db.execute(update(EVENTS).where(EVENTS.c.id.in_(event_ids)).values(status=status))
