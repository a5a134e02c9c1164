"""Linking an attempt to the rows of the roster. Only ids and group names decide."""

from hatmatrix.course.roster import People, Person, Roster
from hatmatrix.lms.attempt import AttemptMetadata
from hatmatrix.lms.registry import get_id_keys, get_lms


def resolve_author(roster: Roster, metadata: AttemptMetadata, *lists: People) -> AttemptMetadata:
    """Return `metadata` with any ambiguity that `roster` and the other `lists` resolve removed."""
    return get_lms(metadata).resolve_author(metadata, [*roster.lists, *lists])


def find_members(roster: Roster, metadata: AttemptMetadata) -> list[Person]:
    """Return the members of the group that submitted `metadata`, if a group did."""
    if (metadata := resolve_author(roster, metadata)).is_ambiguous:
        return []
    return [person for people in roster.lists for person in people.find_group(metadata.name)]


def find_individual(roster: Roster, metadata: AttemptMetadata) -> list[Person]:
    """Return the rows of the student who submitted `metadata`; none if a group may have."""
    rows = roster.find_student(get_id_keys(resolve_author(roster, metadata)))
    return rows if all(get_lms(metadata).is_author(metadata, row) for row in rows) else []


def find_authors(roster: Roster, metadata: AttemptMetadata) -> list[Person]:
    """Return the rows of the group, or else of the student, that submitted `metadata`."""
    return find_members(roster, metadata) or find_individual(roster, metadata)
