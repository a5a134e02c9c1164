"""Taking in the events of a colleague's copy of the gradebook."""

import sqlite3
import tempfile
from collections import defaultdict
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from nbgrader import api

from hatmatrix.errors import CourseError
from hatmatrix.gradebook.manual.events import Event, Status, Target
from hatmatrix.gradebook.manual.store import MarkStore
from hatmatrix.gradebook.manual.values import COMMENT, SCORE


@dataclass(frozen=True)
class MergeResult:
    change_count: int  # the fields whose current value came from the other copy
    skipped: list[Target]  # answers that this copy has not graded, so merging again can take them
    conflicts: dict[Target, list[Event]]


def read_other_events(directory: Path, course_id: str) -> dict[str, list[Event]]:
    """Return the events of the gradebook in `directory` by assignment, without changing it."""
    path = (directory / "gradebook.db" if directory.is_dir() else directory).resolve()
    with tempfile.TemporaryDirectory() as temporary_directory:
        copy_path = Path(temporary_directory) / "gradebook.db"
        try:
            with (
                closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as source,
                closing(sqlite3.connect(copy_path)) as copy,
            ):
                assignment_ids = [name for (name,) in source.execute("SELECT name FROM assignment")]
                source.backup(copy)
        except sqlite3.Error as error:
            raise CourseError(
                f"{path} cannot be read as a gradebook ({error}). Name the directory that holds "
                "your colleague's gradebook.db."
            ) from error
        with api.Gradebook(f"sqlite:///{copy_path}", course_id) as gradebook:
            stores = [MarkStore(gradebook, assignment_id) for assignment_id in assignment_ids]
            for store in stores:
                store.import_external_changes()
            return {s.assignment_id: events for s in stores if (events := s.log.read_events())}


def merge_events(store: MarkStore, incoming: list[Event]) -> MergeResult:
    """Add those of `incoming` that `store` lacks. Repeating it changes nothing."""
    store.import_external_changes()
    known = defaultdict(list)
    for event in store.log.read_events():
        known[event.target].append(event)
    known_ids = {event.id for events in known.values() for event in events}
    new = defaultdict(list)
    for event in incoming:
        if event.id not in known_ids:
            new[event.target].append(event)

    change_count, skipped = 0, []
    for target in sorted(new, key=lambda target: bool(target.student)):  # rubrics before scores
        if _is_present(store, target):
            change_count += _merge_field(store, known[target], new[target])
        else:
            skipped.append(target)
    return MergeResult(change_count, skipped, store.log.find_conflicts())


def _is_present(store: MarkStore, target: Target) -> bool:
    if target.field == COMMENT:
        return store.read_row(api.Comment, target) is not None
    return target.field != SCORE or store.read_cell(target) is not None


def _merge_field(store: MarkStore, known: list[Event], new: list[Event]) -> bool:
    """Return whether the field's current event has changed."""
    for event in new:
        store.log.insert_event(event)
    replaced_ids = {parent for event in known + new for parent in event.parents}
    heads = [event for event in known + new if event.id not in replaced_ids]
    current, *rivals = sorted(heads, key=lambda event: event.status != Status.CURRENT)
    store.log.set_status(replaced_ids, Status.REPLACED)
    store.log.set_status([event.id for event in rivals], Status.RIVAL)
    store.log.set_status([current.id], Status.CURRENT)
    if current not in new and current.status == Status.CURRENT:
        return False
    store.apply_event(current)
    return True
