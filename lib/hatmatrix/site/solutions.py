"""The solutions to the book's problems, executed into notebooks that stay outside the site."""

from pathlib import Path

import nbformat

from hatmatrix.errors import CourseError
from hatmatrix.packaged import compute_software_digest
from hatmatrix.site import pages
from hatmatrix.site.execution import PageJob, execute_pages
from hatmatrix.site.notebook import KERNELSPEC
from hatmatrix.storage import write_atomically

SOLUTION_DIRECTORY = "solutions/book"


def write_solutions(root: Path, output_directory: Path, pattern: str = "*.md") -> list[Path]:
    """Execute the files of `root`/solutions/book that match `pattern`, and return the notebooks."""
    notebooks = {p: pages.read_page(p) for p in sorted((root / SOLUTION_DIRECTORY).glob(pattern))}
    cache, digest = output_directory / ".book" / "solutions", compute_software_digest()
    jobs = [
        PageJob(path, pages.list_statements(path, notebook), cache / f"{path.stem}.json", digest)
        for path, notebook in notebooks.items()
    ]
    if errors := execute_pages(jobs):
        raise CourseError("\n\n".join(errors))
    targets = [output_directory / "solutions" / f"{job.path.stem}.ipynb" for job in jobs]
    for job, target in zip(jobs, targets, strict=True):
        notebook = notebooks[job.path]
        pages.fill_page(job.path, notebook, job.load_results() or {})
        notebook.metadata = {"kernelspec": KERNELSPEC}
        write_atomically(target, nbformat.writes(notebook).encode())
    return targets
