"""Flags about the ID that a student typed in an exam."""

from collections import defaultdict

from hatmatrix.course.student_ids import SCHOOL_SCOPE, IdKey, build_id_keys
from hatmatrix.gradebook.lateness_codes import ConfirmationCode
from hatmatrix.lms.registry import ID_SCHEMES, get_id_keys
from hatmatrix.reasons import Reason
from hatmatrix.submissions.index import SubmissionIndex

MAX_LISTED_STUDENTS = 5


def find_identity_flags(
    index: SubmissionIndex, identities: dict[str, str]
) -> tuple[dict[str, list[Reason]], set[str]]:
    """Return the flags by student, and the students whose ID is a duplicate or someone else's.

    `identities` has the ID that each student typed, if they typed one.
    """
    flags: dict[str, list[Reason]] = defaultdict(list)
    disputed: set[str] = set()
    if not identities:
        return flags, disputed
    users = defaultdict(list)
    for student, identity in identities.items():
        users[identity].append(student)
    has_roster = bool(index.roster.lists)
    owners_by_key = defaultdict(list)
    for student in index.students:
        keys = get_id_keys(index.get_metadata(student))
        for key in _build_keys(*index.get_linked_ids(student)) if has_roster else keys:
            owners_by_key[key].append(student)
    enrolled = _build_keys(*(id for each in index.roster.lists for p in each.all for id in p.ids))
    for student, identity in identities.items():
        if others := [other for other in users[identity] if other != student]:
            listed = others[:MAX_LISTED_STUDENTS]
            flags[student].append(ConfirmationCode.DUPLICATE_ID(identity=identity, students=listed))
        keys = _build_keys(identity)
        owners = [owner for key in keys for owner in owners_by_key[key]]
        if student in owners:
            continue
        if others or owners or keys & enrolled:
            disputed.add(student)
        if has_roster or owners:
            flags[student].append(
                ConfirmationCode.FOREIGN_ID(
                    identity=identity, owner=next(iter(owners), None), has_roster=has_roster
                )
            )
    return flags, disputed


def _build_keys(*identifiers: str) -> set[IdKey]:
    """Return the keys of `identifiers` without spaces, which is how an exam reads an ID."""
    ids = ("".join(identifier.split()) for identifier in identifiers)
    return {key for id in ids for key in build_id_keys(id, [SCHOOL_SCOPE], ID_SCHEMES)}
