"""Executing pages on all cores, with a cache keyed by their code and not by their prose."""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from queue import Empty, SimpleQueue

from hatmatrix.errors import CourseError
from hatmatrix.site.pages import Results, Statement
from hatmatrix.storage import compute_digest, write_atomically
lazy from hatmatrix.site.kernel import PageKernel, start_kernel

MAX_KERNELS = 4


@dataclass(frozen=True)
class PageJob:
    path: Path
    statements: list[Statement]
    cache_path: Path
    environment_digest: str  # of the software and the data files that the page can read

    @property
    def cache_key(self) -> str:
        code = [(statement.source, statement.is_expression) for statement in self.statements]
        return compute_digest(code, self.environment_digest)

    def load_results(self) -> Results | None:
        """Return the cached results, or None if they are missing or stale."""
        if not self.statements:
            return {}
        with suppress(FileNotFoundError):
            key, values = json.loads(self.cache_path.read_bytes())
            if key == self.cache_key:
                return dict(zip(self.statements, values, strict=True))
        return None

    def execute(self, kernel: PageKernel) -> None:
        kernel.start_page(self.path.parent)
        values = []
        for statement in self.statements:
            run = kernel.evaluate_expression if statement.is_expression else kernel.run_cell
            try:
                values.append(run(statement.source))
            except CourseError as error:
                raise CourseError(f"{statement.location}: {error}") from None
        write_atomically(self.cache_path, json.dumps([self.cache_key, values]).encode())


def execute_pages(jobs: list[PageJob]) -> list[str]:
    """Execute the jobs that have no cached results, and return the errors of those that fail."""
    pending: SimpleQueue[PageJob] = SimpleQueue()
    for job in jobs:
        if job.load_results() is None:
            pending.put(job)
    errors = []

    def run_worker() -> None:
        # A page that fails may leave its kernel busy or dead, so the next page gets a new one.
        while not pending.empty():
            with start_kernel() as kernel:
                try:
                    while True:
                        pending.get_nowait().execute(kernel)
                except CourseError as error:
                    errors.append(str(error))
                except Empty:
                    return

    worker_count = min(os.process_cpu_count() or 1, MAX_KERNELS)
    with ThreadPoolExecutor(worker_count) as pool:
        for worker in [pool.submit(run_worker) for _ in range(min(worker_count, pending.qsize()))]:
            worker.result()
    return sorted(errors)
