"""Building the site incrementally, from a copy of only those files that may be published."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from filelock import FileLock

from hatmatrix.errors import CourseError
from hatmatrix.packaged import PACKAGE, compute_software_digest
from hatmatrix.site import downloads, links
from hatmatrix.site.files import digest_files, index_files, mirror_files
from hatmatrix.storage import compute_digest, replace_atomically

SETTINGS = ("_config.yml", "_toc.yml")
ANSI_ESCAPE = re.compile(r"\x1b\[[\d;]*m")


def build_site(root: Path, output_directory: Path | None = None) -> Path:
    """Build the book at `root` into `output_directory`/html, and return that directory.

    A build that fails raises `CourseError`, and leaves the last good site unchanged.
    """
    root = root.resolve()
    sources = index_sources(root)
    output_directory = (output_directory or root / "_build").resolve()
    site, workspace = output_directory / "html", Workspace(output_directory / ".book")
    with workspace.lock():
        workspace.update_sources(sources)
        stamp = workspace.directory / "stamp"
        inputs = compute_digest(digest_files(sources), workspace.structure_digest)
        if not stamp.is_file() or stamp.read_text() != inputs:
            stamp.unlink(missing_ok=True)
            if not (download_directory := workspace.html / downloads.DIRECTORY).exists():
                with replace_atomically(download_directory) as temporary_directory:
                    downloads.write_downloads(workspace.source, temporary_directory)
            if errors := workspace.run_sphinx() or links.find_broken_links(workspace.html):
                report = "\n".join(errors)
                raise CourseError(f"The book was not built. Correct these errors.\n\n{report}")
            stamp.write_text(inputs)
        mirror_files(links.index_published_files(workspace.html), site)
        # Without this file, GitHub Pages served from a branch hides _static and _images.
        (site / ".nojekyll").touch()
    return site


def index_sources(root: Path) -> dict[str, Path]:
    """Return the files that Sphinx may see, so that no page can include a solution or a mark."""
    for name in (*SETTINGS, "book"):
        if not (root / name).exists():
            raise CourseError(
                f"{root} has no {name}, so there is no book to build. "
                "Run this in the course's directory, or name that directory with --course."
            )
    sources = {name: root / name for name in SETTINGS}
    for directory in [root / "book", *downloads.list_homework(root)]:
        sources |= index_files(directory, root)
    return sources


class Workspace:
    """Sphinx's copy of the sources, its state and its output, all kept between builds."""

    def __init__(self, directory: Path, page_cache: Path | None = None) -> None:
        self.directory, self.page_cache = directory, page_cache or directory / "executed"
        self.source, self.state = directory / "source", directory / "sphinx"
        self.html = self.state / "html"

    def lock(self) -> FileLock:
        try:
            self.directory.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise CourseError(f"Cannot write in {self.directory}: {error.strerror}.") from error
        return FileLock(self.directory / "lock")

    def update_sources(self, sources: dict[str, Path]) -> None:
        """Copy `sources`. Any change but the text of a page discards Sphinx's state."""
        mirror_files(sources, self.source)
        library = {
            name: path
            for name, path in index_files(PACKAGE, PACKAGE).items()
            if not path.is_relative_to(PACKAGE / "_course")
        }
        others = {name: path for name, path in sources.items() if not name.endswith(".md")}
        self.structure_digest = compute_digest(
            sorted(sources), digest_files(others | library), compute_software_digest()
        )
        stamp = self.state / "structure"
        if not stamp.is_file() or stamp.read_text() != self.structure_digest:
            shutil.rmtree(self.state, ignore_errors=True)
            (self.directory / "stamp").unlink(missing_ok=True)
            self.state.mkdir()
            stamp.write_text(self.structure_digest)

    def run_sphinx(self, reuse_after_warnings: bool = False) -> list[str]:
        """Build the changed pages, and return the lines of Sphinx's errors and warnings."""
        environment = self.state / ".doctrees" / "environment.pickle"
        last_good = self.state / "environment.pickle"
        # Sphinx warns only as it reads a page, so a failed build's environment is not reused.
        environment.unlink(missing_ok=True)
        if last_good.exists():
            shutil.copy(last_good, environment)
        arguments = ["-P", "-X", "utf8", "-m", __package__, self.source, self.html, self.page_cache]
        completed = subprocess.run(
            [sys.executable, *map(str, arguments)], capture_output=True, encoding="utf-8"
        )
        if completed.returncode == 0 or (reuse_after_warnings and environment.exists()):
            shutil.copy(environment, last_good)
        if completed.returncode == 0:
            return []
        report = ANSI_ESCAPE.sub("", completed.stderr).replace(f"{self.source}{os.sep}", "")
        return report.strip().splitlines() or [f"Sphinx exited with {completed.returncode}."]
