"""Matches by name, for work that no id links to the gradebook. They apply once confirmed."""

from collections import Counter, defaultdict
from itertools import combinations
from pathlib import Path

from hatmatrix.course.roster import CONFIRMED_FILE, Person, Roster
from hatmatrix.course.student_ids import SCHOOL_SCOPE, build_id_keys, split_name
from hatmatrix.course.tables import write_table
from hatmatrix.export.reason_codes import ExportCode
from hatmatrix.lms.attempt import AttemptMetadata
from hatmatrix.reasons import Reason

PROPOSED_FILE = "roster.proposed.csv"


def write_proposals(
    directory: Path, roster: Roster, submissions: list[AttemptMetadata], unmatched: list[Person]
) -> Reason:
    """Match `submissions` to `unmatched` rows by name, and return the advice to confirm them.

    The file is written in `directory`, and includes the confirmed matches of `roster`.
    """
    lms_name = submissions[0].kind
    header = (f"{lms_name.lower()}_id", "name_in_download", "name", "student_id")
    by_name = defaultdict(list)
    for candidate in unmatched:
        by_name[_sort_words(candidate.name)].append(candidate)
    matches = [(metadata, _find_by_name(metadata.name, by_name)) for metadata in submissions]
    match_counts = Counter(person.row.line for _, person in matches if person)

    rows = []
    for metadata, person in matches:
        is_unique = person and match_counts[person.row.line] == 1
        cells = [person.name, _select_id(person)] if person and is_unique else ["", ""]
        rows.append([metadata.ids[0], metadata.name, *cells])
    rows.sort(key=lambda row: bool(row[-1]))
    proposed_count, new_ids = sum(bool(row[-1]) for row in rows), {row[0] for row in rows}
    for people in roster.lists:
        if people.table.path.name == CONFIRMED_FILE:
            columns = [people.table.find_column(name.replace("_", " ")) for name in header]
            confirmed = [[row[index].lstrip("'") for index in columns] for row in people.table.rows]
            rows += [row for row in confirmed if row[0] not in new_ids]
    write_table(directory / PROPOSED_FILE, header, rows)
    return ExportCode.MATCHES_PROPOSED(
        lms=lms_name,
        path=str(directory / PROPOSED_FILE),
        proposed_count=proposed_count,
        submission_count=len(submissions),
        confirmed_file=CONFIRMED_FILE,
    )


def _find_by_name(name: str, by_name: dict[tuple[str, ...], list[Person]]) -> Person | None:
    """Return the one person with `name`, or else with `name` less one word such as a username."""
    words = _sort_words(name)
    subsets = set(combinations(words, len(words) - 1)) if len(words) > 2 else set()
    matches = by_name.get(words) or [p for subset in subsets for p in by_name.get(subset, [])]
    return matches[0] if words and len(matches) == 1 else None


def _sort_words(name: str) -> tuple[str, ...]:
    return tuple(sorted(split_name(name)))


def _select_id(person: Person) -> str:
    """Return a school id of `person`, preferably not a number, which spreadsheets rewrite."""
    ids = [id for id in person.ids if build_id_keys(id, [SCHOOL_SCOPE]) <= person.keys]
    return min((id.lstrip("#") for id in ids or person.ids), key=lambda id: (not id, id.isdigit()))
