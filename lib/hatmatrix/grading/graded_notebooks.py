"""The graded notebooks in autograded/, which also cache what each run gave."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path

import msgspec

from hatmatrix.notebook.cells import Cell, Notebook, is_code
from hatmatrix.packaged import compute_software_digest
from hatmatrix.reasons import Reason
from hatmatrix.sandbox.job import CellResult, Job
from hatmatrix.storage import Versioned, check_version, compute_digest, write_atomically

FORMAT_VERSION = 2  # version 1 has no `version`, and stores a cell's `trouble` as a sentence


class RunMetadata(Versioned):
    """A graded notebook's `metadata.hatmatrix`."""

    job_digest: str = msgspec.field(name="run", default="")  # empty if it must not be reused


def get_graded_paths(directory: Path, notebook_names: Iterable[str]) -> dict[str, Path]:
    return {name: directory / f"{name}.ipynb" for name in notebook_names}


def write_graded_notebooks(
    directory: Path, job: Job, notebooks: Mapping[str, Notebook], is_final: bool
) -> None:
    """Write `notebooks` and the files of `job`. Only a final run can be read back as a cache."""
    for name, data in job.files.items():  # for the images that a student's Markdown links to
        write_atomically(directory / name, data)
    job_digest = _compute_job_digest(job) if is_final else ""
    metadata = msgspec.to_builtins(RunMetadata(job_digest=job_digest, version=FORMAT_VERSION))
    for name, path in get_graded_paths(directory, notebooks).items():
        notebooks[name]["metadata"]["hatmatrix"] = metadata
        write_atomically(path, json.dumps(notebooks[name]).encode())


def read_cached_results(paths: Iterable[Path], job: Job) -> list[list[CellResult]] | None:
    """Return the results in the notebooks at `paths`, if they came from this very `job`."""
    results = []
    for path in paths:
        try:
            notebook = json.loads(path.read_bytes())
            metadata = msgspec.convert(notebook["metadata"].get("hatmatrix", {}), RunMetadata)
        except OSError, ValueError:
            return None
        check_version(path, metadata.version, FORMAT_VERSION)
        if metadata.job_digest != _compute_job_digest(job):
            return None
        results.append(list(map(_read_result, filter(is_code, notebook["cells"]))))
    return results


def _read_result(cell: Cell) -> CellResult:
    stop_reason = cell["metadata"].get("hatmatrix", {}).get("trouble")
    return CellResult(
        cell["outputs"], Reason(**stop_reason) if isinstance(stop_reason, dict) else stop_reason
    )


def _compute_job_digest(job: Job) -> str:
    software = compute_software_digest()
    return compute_digest(software, job.notebooks, job.files, job.limits, job.confined)
