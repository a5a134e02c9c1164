"""Every supported LMS, and the lookups that depend on all of them."""

from hatmatrix.course.student_ids import SCHOOL_SCOPE, IdKey, build_id_keys, list_default_scopes
from hatmatrix.lms.archive import ArchiveEntry
from hatmatrix.lms.attempt import AttemptMetadata
from hatmatrix.lms.blackboard import Blackboard
from hatmatrix.lms.brightspace import Brightspace
from hatmatrix.lms.canvas import Canvas
from hatmatrix.lms.directory import PlainDirectory
from hatmatrix.lms.gradescope import Gradescope
from hatmatrix.lms.moodle import Moodle
from hatmatrix.lms.protocol import Lms

# Canvas is last: its file names are the least distinctive, and a tie goes to the first.
SYSTEMS: tuple[Lms, ...] = (Moodle(), Blackboard(), Brightspace(), Gradescope(), Canvas())
PLAIN_DIRECTORY: Lms = PlainDirectory()
ID_SCHEMES = tuple(lms.id_scheme for lms in SYSTEMS if lms.id_scheme)
BY_NAME = {lms.name: lms for lms in (*SYSTEMS, PLAIN_DIRECTORY)}


def get_lms(metadata: AttemptMetadata) -> Lms:
    """Return the LMS that `metadata` came from."""
    return BY_NAME[metadata.kind]


def detect_download_lms(entries: list[ArchiveEntry]) -> Lms:
    """Return the LMS that named at least half of the top-level `entries`, or PLAIN_DIRECTORY."""
    index_files = {lms.index_file for lms in SYSTEMS}
    paths = {e.path.partition("/")[0]: e.path for e in entries if e.path not in index_files}
    counts = {lms: sum(1 for p in paths.values() if lms.path_pattern.match(p)) for lms in SYSTEMS}
    lms = max(counts, key=counts.__getitem__)
    return lms if counts[lms] and 2 * counts[lms] >= len(paths) else PLAIN_DIRECTORY


def detect_gradebook_lms(headings: list[str]) -> Lms | None:
    """Return the LMS whose gradebook has the lower-case `headings`."""
    return next((lms for lms in SYSTEMS if lms.is_gradebook_header(headings)), None)


def get_id_keys(metadata: AttemptMetadata) -> set[IdKey]:
    """Return the keys by which the author of `metadata` is looked up."""
    if metadata.is_ambiguous:
        return set()
    lms = get_lms(metadata)
    if lms is PLAIN_DIRECTORY:
        scopes = list_default_scopes(ID_SCHEMES)
    else:
        scopes = [lms.id_scheme.scope if lms.id_scheme else SCHOOL_SCOPE]
    return {key for id in metadata.ids for key in build_id_keys(id, scopes, ID_SCHEMES)}


def build_keys_in_all_scopes(identifier: str) -> set[IdKey]:
    """Return the keys of an `identifier` that the instructor typed, which may be of any scope."""
    scopes = [SCHOOL_SCOPE, *(scheme.scope for scheme in ID_SCHEMES)]
    return build_id_keys(identifier, scopes, ID_SCHEMES)
