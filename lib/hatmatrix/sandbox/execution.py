"""Executing one job, on this machine or on a cluster's worker, with its retry policy."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from hatmatrix.sandbox.file_access import FileAccessTracer
from hatmatrix.sandbox.job import CellRequest, CellResult, ExecutionError, Job
from hatmatrix.sandbox.outputs import build_stopped_output
from hatmatrix.sandbox.reason_codes import JobCode
from hatmatrix.sandbox.resource_monitor import Cause, CellStoppedError, Clock
from hatmatrix.sandbox.session import KernelSession, KernelStartError, open_session

MAX_RESTARTS = 5  # beyond that, the cells that were running may not be the cause
MAX_RETRIED_CELLS = 10

type CellIndex = tuple[int, int]  # of the notebook, then of the cell


class _RestartJob(Exception):
    """The job must run again from its first cell."""


def execute_job(job: Job) -> list[list[CellResult]]:
    """Return one result for each cell of each notebook of `job`, or raise `ExecutionError`.

    A failure that could have a cause outside the notebook is retried once. A cell that kills the
    kernel is then skipped. Every restart begins with a new copy of the job's files.
    """
    runner = _JobRunner(job)
    while True:
        with tempfile.TemporaryDirectory(prefix="hatmatrix-", ignore_cleanup_errors=True) as path:
            try:
                return runner.run_notebooks(Path(path).resolve() / "scratch")
            except _RestartJob:
                continue
            except KernelStartError:
                if not runner.claim_retry(None):
                    raise


class _JobRunner:
    def __init__(self, job: Job) -> None:
        self.job, self.clock = job, Clock()
        self.fatal_results: dict[CellIndex, CellResult] = {}
        self.retried: set[CellIndex | None] = set()  # None is a kernel's start-up

    def run_notebooks(self, scratch_directory: Path) -> list[list[CellResult]]:
        working_directory = scratch_directory / "work"
        working_directory.mkdir(parents=True)
        for name, data in self.job.files.items():
            path = working_directory / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch(0o755)  # the kernel's `chmod` has no effect
            path.write_bytes(data)
        tracer = FileAccessTracer(working_directory) if self.job.trace_files else None
        results = []
        for notebook_index in range(len(self.job.notebooks)):
            with open_session(self.job, scratch_directory, self.clock) as session:
                results.append(list(self._run_cells(notebook_index, session, tracer)))
        return results

    def claim_retry(self, index: CellIndex | None) -> bool:
        """Return whether this is the first failure at `index`, and record it."""
        if index in self.retried:
            return False
        self.retried.add(index)
        if len(self.retried) > MAX_RETRIED_CELLS:
            raise ExecutionError(JobCode.TOO_MANY_RETRIES(count=len(self.retried))) from None
        return True

    def _run_cells(
        self, notebook_index: int, session: KernelSession, tracer: FileAccessTracer | None
    ) -> Iterator[CellResult]:
        for cell_index, cell in enumerate(self.job.notebooks[notebook_index]):
            index = notebook_index, cell_index
            if index in self.fatal_results or not cell.code.strip():
                yield self.fatal_results.get(index, CellResult())
                continue
            result = self._run_cell(index, cell, session)
            if tracer:
                result.read_paths, result.written_paths = tracer.collect_accesses()
            yield result

    def _run_cell(self, index: CellIndex, cell: CellRequest, session: KernelSession) -> CellResult:
        try:
            result, interruption = session.execute_cell(cell)
        except CellStoppedError as stop:
            if stop.cause is Cause.LIMIT or not self.claim_retry(index):
                self.fatal_results[index] = _build_stopped_result(stop)
            if (count := len(self.fatal_results)) > MAX_RESTARTS:
                raise ExecutionError(JobCode.TOO_MANY_RESTARTS(count=count)) from None
            raise _RestartJob from None
        if interruption is None:
            return result
        if interruption.cause is not Cause.LIMIT and self.claim_retry(index):
            raise _RestartJob
        # The cell counts as stopped even if it caught the KeyboardInterrupt.
        stopped = _build_stopped_result(interruption)
        stopped.outputs[:0] = [o for o in result.outputs if o["output_type"] != "error"]
        return stopped


def _build_stopped_result(stop: CellStoppedError) -> CellResult:
    return CellResult([build_stopped_output()], stop.reason, stop.cause is Cause.EXTERNAL)
