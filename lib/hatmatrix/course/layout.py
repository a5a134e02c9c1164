"""A course on disk: its settings, its directories and its gradebook."""

import traceback
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from difflib import get_close_matches
from fnmatch import fnmatch
from pathlib import Path

from filelock import FileLock, Timeout
from nbgrader import api, dbutil
from nbgrader.api import Gradebook
from nbgrader.coursedir import CourseDirectory
from sqlalchemy.exc import DatabaseError
from traitlets.config import Config, PyFileConfigLoader
lazy from alembic.script import ScriptDirectory

from hatmatrix.errors import CourseError

CONFIG_FILE = "nbgrader_config.py"
OWN_SECTIONS = ["Lateness", "Limits", "Materials", "Site"]
JUNK_PATTERNS = [".*", "__pycache__", "__MACOSX", "*.pyc"]


class CourseLockedError(CourseError):
    """Another process holds the course's lock."""


class Course:
    def __init__(self, config: Config) -> None:
        for section in set(config) - set(OWN_SECTIONS):
            for expected in get_close_matches(section.capitalize(), OWN_SECTIONS, cutoff=0.8):
                raise CourseError(f"{CONFIG_FILE} has c.{section}. Did you mean c.{expected}?")
        self.config = config
        self.directory = CourseDirectory(config=config)
        self.root = Path(self.directory.root)
        self.submissions_root = self.root / self.directory.submitted_directory

    @classmethod
    def load(cls, root: Path) -> Course:
        """The course whose nbgrader_config.py is in `root`."""
        path = root.resolve() / CONFIG_FILE
        if not path.is_file():
            raise CourseError(
                f"{path.parent} is not a course: it has no {CONFIG_FILE}. "
                "Run this in the course's directory, or name that directory with --course."
            )
        try:
            config = PyFileConfigLoader(path.name, str(path.parent)).load_config()
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            locations = [f", line {f.lineno}: {f.line}" for f in frames if f.filename == str(path)]
            raise CourseError(
                f"{path}{''.join(locations[-1:])}\n{type(error).__name__}: {error}\n"
                "Correct it. Give each setting whole, as in c.Lateness.due = {...}"
            ) from error
        if "hatmatrix" not in str(config.Autograde.get("exporter_class")):
            raise CourseError(
                f"{path} does not install hatmatrix's steps. After `c = get_config()`, add:\n"
                "    from hatmatrix.course import install\n    install(c)"
            )
        config.CourseDirectory.root = str(path.parent / config.CourseDirectory.get("root", ""))
        return cls(config)

    def get_source_directory(self, assignment_id: str) -> Path:
        return self._format_path(self.directory.source_directory, ".", assignment_id)

    def get_release_directory(self, assignment_id: str) -> Path:
        return self._format_path(self.directory.release_directory, ".", assignment_id)

    def get_submission_directory(self, student: str, assignment_id: str) -> Path:
        return self._format_path(self.directory.submitted_directory, student, assignment_id)

    def get_autograded_directory(self, student: str, assignment_id: str) -> Path:
        return self._format_path(self.directory.autograded_directory, student, assignment_id)

    def get_feedback_directory(self, student: str, assignment_id: str) -> Path:
        return self._format_path(self.directory.feedback_directory, student, assignment_id)

    def get_results_directory(self, assignment_id: str) -> Path:
        return self.root / "results" / assignment_id

    def _format_path(self, step: str, student: str, assignment_id: str) -> Path:
        return Path(self.directory.format_path(step, student, assignment_id))

    def list_assignments(self) -> list[str]:
        """The ids of the assignments that have a source notebook."""
        root = self.root / self.directory.source_directory
        text_sources = [path for path in root.glob("[!.]*/*.md") if path.stem == path.parent.name]
        return sorted({path.parent.name for path in [*root.glob("[!.]*/*.ipynb"), *text_sources]})

    def list_students(self, assignment_id: str) -> list[str]:
        """The ids of the students who have submitted `assignment_id`."""
        names = (path.name for path in self.submissions_root.glob("*"))
        return sorted(n for n in names if self.get_submission_directory(n, assignment_id).is_dir())

    def list_files(self, directory: Path) -> dict[str, Path]:
        """The files under `directory` by relative name, without keys and other ignored files.

        Symbolic links are followed only in a source directory, which is the instructor's own.
        """
        is_source = directory in map(self.get_source_directory, self.list_assignments())
        return _list_files(directory, self.directory.ignore, follow_symlinks=is_source)

    def list_submission_files(self, directory: Path) -> dict[str, Path]:
        """Return a student's files by relative name, without hidden files or symbolic links."""
        return _list_files(directory, JUNK_PATTERNS, follow_symlinks=False)

    def open_gradebook(self) -> Gradebook:
        """nbgrader's gradebook, created if need be. Use it in a `with` block."""
        api.get_alembic_version = _read_schema_version
        try:
            return Gradebook(self.directory.db_url, self.directory.course_id)
        except DatabaseError as error:
            raise CourseError(
                f"The gradebook {self.directory.db_url} cannot be opened ({error.orig}). "
                "Close whatever else is using it, or restore it from a backup."
            ) from error

    @contextmanager
    def lock(self, background: bool = False) -> Iterator[None]:
        """Exclude other runs from the course. The lock is released if the process dies.

        A run is refused while another holds the lock, but waits for a `background` holder.
        """
        gate = FileLock(self.root / "gradebook.db.gate.lock")
        lock = FileLock(self.root / "gradebook.db.lock", timeout=0)
        with ExitStack() as gate_stack:
            gate_stack.enter_context(gate)
            try:
                acquired = lock.acquire()
            except Timeout:
                raise CourseLockedError(
                    "Another run is grading or releasing in this course. "
                    "Try again when it has ended."
                ) from None
            if not background:
                gate_stack.close()
            with acquired:
                yield


def _read_schema_version() -> str | None:
    """nbgrader's `get_alembic_version`, without its slow subprocess and its need for PATH."""
    return ScriptDirectory(dbutil.ALEMBIC_DIR).get_current_head()


def _list_files(directory: Path, ignored: Sequence[str], follow_symlinks: bool) -> dict[str, Path]:
    def is_included(name: str) -> bool:
        return not any(fnmatch(name, pattern) for pattern in ignored)

    paths = []
    for parent, subdirectories, names in directory.walk(follow_symlinks=follow_symlinks):
        subdirectories[:] = [
            name
            for name in filter(is_included, subdirectories)
            if not parent.resolve().is_relative_to((parent / name).resolve())  # a link cycle
        ]
        paths += [parent / name for name in filter(is_included, names)]
    return {
        path.relative_to(directory).as_posix(): path
        for path in sorted(paths)
        if path.is_file(follow_symlinks=follow_symlinks)
    }
