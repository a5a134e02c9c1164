"""Running jobs on this machine's cores, or on a Dask cluster."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from itertools import islice

lazy from distributed import Client

from hatmatrix.errors import CourseError
from hatmatrix.grading.pipeline import Executor
from hatmatrix.sandbox.execution import execute_job
from hatmatrix.sandbox.launcher import find_confinement_obstacle

CONNECT_TIMEOUT_SECONDS = 15


def require_confinement() -> None:
    if reason := find_confinement_obstacle():
        raise CourseError(
            f"This machine cannot confine students' code, because {reason}. Grade in a Linux "
            "virtual machine or in WSL 2, or pass --no-sandbox to run that code with access to "
            "everything that you can read and change."
        )


@contextmanager
def open_executor(scheduler_address: str | None) -> Iterator[tuple[Executor, int]]:
    """Yield the function that runs a job, and how many concurrent calls keep it busy."""
    if scheduler_address is None:
        yield execute_job, (os.process_cpu_count() or 1) + 1
        return
    with _connect_cluster(scheduler_address) as client:
        thread_count = sum(client.nthreads().values())
        yield lambda job: client.submit(execute_job, job, pure=False).result(), thread_count + 1


def map_unordered[T, R](
    function: Callable[[T], R], items: Iterable[T], thread_count: int
) -> Iterator[R]:
    """Yield results as they complete, with few in memory. Each thread mostly awaits a kernel."""
    pool, remaining = ThreadPoolExecutor(thread_count), iter(items)
    pending: set[Future[R]] = set()
    try:
        while True:
            batch = islice(remaining, 2 * thread_count - len(pending))
            pending |= {pool.submit(function, item) for item in batch}
            if not pending:
                return
            completed, pending = wait(pending, return_when=FIRST_COMPLETED)
            yield from (future.result() for future in completed)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _connect_cluster(address: str) -> Client:
    try:
        client = Client(address, timeout=CONNECT_TIMEOUT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise CourseError(
            f"No Dask scheduler answers at {address}. Start one with `dask scheduler`, "
            "and give the address that it prints."
        ) from error
    try:
        client.wait_for_workers(1, timeout=CONNECT_TIMEOUT_SECONDS)
    except TimeoutError:
        client.close()
        raise CourseError(
            f"The cluster has no workers. Start some with `dask worker {address}`."
        ) from None
    return client
