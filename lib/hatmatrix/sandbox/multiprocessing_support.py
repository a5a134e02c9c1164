"""Making `multiprocessing` work in a confined kernel, which cannot connect to a socket."""

import _multiprocessing
import ctypes
import mmap
import multiprocessing.context
import multiprocessing.heap
import multiprocessing.synchronize
import warnings
from typing import Any

from hatmatrix.sandbox.landlock import call_libc

SEMAPHORE_BYTES = 32
_mappings: list[mmap.mmap] = []  # a semaphore is valid only while its memory is mapped


def use_fork_start_method() -> None:
    """Replace forkserver, Python's default, whose client connects to a Unix socket."""
    context: Any = multiprocessing.context
    fork = context._concrete_contexts["fork"]
    context._concrete_contexts["forkserver"] = context._default_context._default_context = fork
    warnings.filterwarnings("ignore", r".*use of fork\(\) may lead", DeprecationWarning)


def use_anonymous_shared_memory() -> None:
    """Without a private /dev/shm, keep semaphores in memory that only forked children share."""
    semlock_type: Any = _multiprocessing.SemLock

    def create_semlock(kind: int, value: int, maximum: int, name: str, unlink: bool) -> Any:
        _mappings.append(memory := mmap.mmap(-1, SEMAPHORE_BYTES))
        address = ctypes.addressof(ctypes.c_char.from_buffer(memory))
        call_libc("sem_init", address, 1, value)
        return semlock_type._rebuild(address, kind, maximum, None)

    _multiprocessing.SemLock = create_semlock
    multiprocessing.heap.Arena._dir_candidates = []  # type: ignore[attr-defined]
