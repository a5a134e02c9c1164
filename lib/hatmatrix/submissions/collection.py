"""From an LMS's download, or a plain directory, to submitted/."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from zipfile import BadZipFile

from hatmatrix.course.layout import Course
from hatmatrix.course.student_ids import escape_id
from hatmatrix.errors import CourseError
from hatmatrix.lms import archive
from hatmatrix.lms.attempt import DIRECTORY_KIND, Attempt, AttemptMetadata
from hatmatrix.lms.protocol import DownloadContext, Worksheet
from hatmatrix.submissions.download import open_entries, read_download
from hatmatrix.submissions.extraction import NotebookMapper, UnplacedFiles
from hatmatrix.submissions.index import SubmissionIndex
from hatmatrix.submissions.reason_codes import SubmissionCode
from hatmatrix.submissions.store import AttemptStore, partition_files

MAX_ID_BYTES = 128  # the gradebook's own limit
MIN_FOREIGN_NOTEBOOKS = 3  # if also a majority, the download is another assignment's
MAX_LISTED_FILES = 10


@dataclass(frozen=True)
class CollectionResult:
    kind: str
    students: list[str]
    unplaced: UnplacedFiles


def collect_submissions(
    course: Course,
    assignment_id: str,
    source: Path,
    map_notebooks: NotebookMapper,
    worksheet: Worksheet | None = None,
) -> CollectionResult:
    """Extract each student's latest attempt from `source` to submitted/, and store every attempt.

    `map_notebooks` maps an attempt's files to {expected name: submitted name} for its notebooks.
    `worksheet` has the submission times, for an LMS whose download has none.
    """
    index = SubmissionIndex(course, assignment_id)
    submitted = (course.root / course.directory.submitted_directory).resolve()
    if source.resolve() == submitted:
        result = _collect_in_place(index, map_notebooks)
    elif source.resolve() in submitted.parents or submitted in source.resolve().parents:
        raise CourseError(
            f"{source} is inside or around {submitted}. "
            "Name a download that is kept elsewhere, or none to grade what is already there."
        )
    else:
        try:
            with open_entries(source) as entries:
                result = _collect_download(index, source, entries, map_notebooks)
        except BadZipFile as error:
            raise CourseError(
                f"{source} is not a zip, or is damaged ({error}). "
                "Give the LMS's zip of submissions. Download it again if need be."
            ) from error
        except OSError as error:
            raise CourseError(f"Collecting stopped: {error}. Correct that and rerun.") from error
    if worksheet:
        for student in result.students:
            index.record_times(student, worksheet)
    return result


def _collect_in_place(index: SubmissionIndex, map_notebooks: NotebookMapper) -> CollectionResult:
    unplaced = []
    for store in [index.get_store(student) for student in index.students]:
        entries = archive.list_directory_entries(store.directory, f"{store.student}/")
        unplaced += [(entry.path, entry.rejection) for entry in entries if entry.rejection]
        store.add_manual_changes()
        store.extract_current_attempt(map_notebooks)
        unplaced += _list_unplaced(store)
    return CollectionResult(DIRECTORY_KIND, index.students, unplaced)


def _collect_download(
    index: SubmissionIndex,
    source: Path,
    entries: list[archive.ArchiveEntry],
    map_notebooks: NotebookMapper,
) -> CollectionResult:
    course, assignment_id = index.course, index.assignment_id
    notebooks = [path.name for path in course.get_source_directory(assignment_id).glob("*.ipynb")]
    notebooks = notebooks or [f"{assignment_id}.ipynb"]  # from a text source
    context = DownloadContext(assignment_id, notebooks, index.roster.lists)
    download = read_download(
        entries, source, context, {*course.list_assignments()} - {assignment_id}
    )
    if not download.attempts:
        names = "".join(f"\n  {name}" for name, _ in download.unplaced[:MAX_LISTED_FILES])
        raise CourseError(
            f"{source} holds nobody's work for {assignment_id}. It should be an LMS's download, "
            "or a directory of <student>.ipynb files or of <student> directories."
            + (f" These files are unusable:{names}" if names else "")
        )
    collected = [
        (stored.metadata.ids[0], index.get_metadata(student))
        for student in index.students
        if (stored := index.get_store(student).find_lms_attempt())
        and stored.metadata.kind == download.lms.name
    ]
    download.lms.assign_directories(download.attempts, collected)
    by_student = _group_by_student(download.attempts, index.directory_names)
    if _is_other_assignment([attempts[-1] for attempts in by_student.values()], map_notebooks):
        raise CourseError(
            f"Most notebooks in {source} are not {assignment_id}'s, so nothing was collected. "
            "Is it the download for another assignment?"
        )

    students, unplaced = [], download.unplaced
    for student, attempts in sorted(by_student.items()):
        latest = attempts[-1]
        paths = [entry.path for _, entry in latest.files]
        if len(student.encode()) > MAX_ID_BYTES:
            unplaced += [(path, SubmissionCode.ID_TOO_LONG()) for path in paths]
            continue
        store = index.get_store(student)
        directory = str(store.directory)
        if _has_other_author(store, latest.metadata):
            unplaced += [(path, SubmissionCode.ID_COLLISION(directory=directory)) for path in paths]
            continue
        stored = [store.add_attempt(attempt) for attempt in attempts][-1]
        store.extract_current_attempt(map_notebooks)
        students.append(student)
        unplaced += partition_files(latest.files)[1]
        if stored.digest == store.ledger.attempts[-1].digest:
            unplaced += _list_unplaced(store)
        else:
            unplaced += [(path, SubmissionCode.SUPERSEDED(directory=directory)) for path in paths]
        unplaced += store.list_earlier_attempts(notebooks)
    return CollectionResult(download.lms.name, students, unplaced)


def _list_unplaced(store: AttemptStore) -> UnplacedFiles:
    return [(f"{store.student}/{name}", reason) for name, reason in store.ledger.unplaced]


def _group_by_student(attempts: list[Attempt], directories: set[str]) -> dict[str, list[Attempt]]:
    """Return `attempts`, oldest first, by nbgrader id. `directories` exist in submitted/."""
    spellings = {name.casefold(): name for name in directories}
    grouped = defaultdict(list)
    for attempt in sorted(attempts, key=lambda attempt: (attempt.metadata.ids, attempt.order)):
        student = escape_id(attempt.metadata.ids[0])
        # On a case-insensitive file system, Ada and ada would share a directory.
        is_collision = spellings.setdefault(student.casefold(), student) != student
        if is_collision and student not in directories:
            student = escape_id(attempt.metadata.ids[0], escape_letters=True)
        grouped[student].append(attempt)
    return grouped


def _has_other_author(store: AttemptStore, metadata: AttemptMetadata) -> bool:
    stored = store.find_lms_attempt()
    if stored is None or metadata.kind == DIRECTORY_KIND:
        return False
    return (stored.metadata.kind, stored.metadata.ids) != (metadata.kind, metadata.ids)


def _is_other_assignment(attempts: list[Attempt], map_notebooks: NotebookMapper) -> bool:
    """Detect the wrong download, which would supersede the correct one if it is newer."""
    with_notebook = [a for a in attempts if any(name.endswith(".ipynb") for name, _ in a.files)]
    foreign_count = matching_count = 0
    for attempt in with_notebook:
        files = {name: entry.read() for name, entry in partition_files(attempt.files)[0].items()}
        if map_notebooks(files):
            matching_count += 1
        elif any(data.rstrip().endswith(b"}") for data in files.values()):
            foreign_count += 1  # it is complete, so not merely truncated
        if 2 * matching_count >= len(with_notebook):
            return False
    return foreign_count > matching_count and foreign_count >= MIN_FOREIGN_NOTEBOOKS
