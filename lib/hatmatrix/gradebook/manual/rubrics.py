"""Seeding a question's rubric from the key, and reading the items that each student was given."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import msgspec

from hatmatrix.gradebook.manual.events import Target
from hatmatrix.gradebook.manual.store import MarkStore
from hatmatrix.gradebook.manual.values import ITEM_PREFIX, SCORE, RubricItem
from hatmatrix.storage import compute_digest

KEY_MARKER = "key"  # the marker of the events that come from key.py

type AppliedItems = dict[str, dict[str, list[RubricItem]]]  # by notebook, then by question


def get_seed_field(text: str) -> str:
    """An item of the key is identified by its text, so that reordering changes no score."""
    return ITEM_PREFIX + compute_digest(text)[:12]


def seed_rubric(
    store: MarkStore, notebook: str, question: str, seeds: Sequence[RubricItem]
) -> bool:
    """Log what has changed in `seeds` since the last call, and return whether anything has."""
    has_changed = False
    events = store.log.read_events(student="", notebook=notebook, question=question)
    seeded = {event.target.field: event.value for event in events if event.marker == KEY_MARKER}
    expected = {get_seed_field(seed.text): msgspec.to_builtins(seed) for seed in seeds}
    for field in expected | seeded:
        target = Target(notebook, question, "", field)
        if expected.get(field) == seeded.get(field):
            continue
        # An item that has left the key stays for as long as any student has it.
        if field in expected or not store.find_item_users(target):
            store.set_value(target, expected.get(field), KEY_MARKER)
            has_changed = True
    return has_changed


def get_personal_texts(key: Any, question: str, identity: str | None) -> dict[str, str]:
    """Map the text of each item of a personal `key` to its text for the sample of `identity`."""
    if not (identity and key and key.personal and question in key.questions):
        return {}
    example, own = (
        getattr(each.questions[question], "rubric_items", [])
        for each in (key, key.build_student_key(identity))
    )
    return {text: own_text for (_, text), (_, own_text) in zip(example, own, strict=False)}


def read_applied_items(store: MarkStore) -> dict[str, AppliedItems]:
    """Return the rubric items behind each current score, by student, notebook and question."""
    applied: dict[str, AppliedItems] = defaultdict(dict)
    rubrics: dict[tuple[str, str], dict[str, RubricItem]] = {}
    for (notebook, question, student, _), heads in store.log.read_heads(field=SCORE).items():
        if heads[0].value and (fields := heads[0].value["items"]):
            if (notebook, question) not in rubrics:
                rubrics[notebook, question] = store.read_rubric(notebook, question)
            items = [item for name, item in rubrics[notebook, question].items() if name in fields]
            applied[student].setdefault(notebook, {})[question] = items
    return applied
