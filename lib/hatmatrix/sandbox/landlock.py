"""Landlock, with which any Linux process can give up its access to files."""

import ctypes
import os
import stat
import struct
import sys
from collections.abc import Iterable
from pathlib import Path

CREATE_RULESET, ADD_RULE, RESTRICT_SELF = 444, 445, 446  # the same on every architecture

EXECUTE, WRITE_FILE, READ_FILE, READ_DIR = 1, 2, 4, 8
REMOVE_DIR, REMOVE_FILE, MAKE_DIR, MAKE_REG = 1 << 4, 1 << 5, 1 << 7, 1 << 8
MAKE_SOCK, MAKE_FIFO, MAKE_SYM, REFER, TRUNCATE = 1 << 9, 1 << 10, 1 << 12, 1 << 13, 1 << 14

FILE_RIGHTS = EXECUTE | WRITE_FILE | READ_FILE | TRUNCATE
READ = EXECUTE | READ_FILE | READ_DIR
READ_WRITE = (
    READ
    | FILE_RIGHTS
    | REMOVE_DIR
    | REMOVE_FILE
    | MAKE_DIR
    | MAKE_REG
    | MAKE_FIFO
    | MAKE_SYM
    | REFER
)

SIGNAL_SCOPE_ABI = 6  # the first version that keeps signals inside the sandbox

_handles: dict[Path, int] = {}


def call_libc(function: str, *arguments: int | bytes | None) -> int:
    """Call `function` in libc, and raise `OSError` if it returns a negative value."""
    c_arguments = [ctypes.c_long(a) if isinstance(a, int) else a for a in arguments]
    result = getattr(ctypes.CDLL(None, use_errno=True), function)(*c_arguments)
    if result < 0:
        raise OSError(ctypes.get_errno(), f"{function}: {os.strerror(ctypes.get_errno())}")
    return result


def get_abi_version() -> int:
    """Return the Landlock ABI version of this system, or 0."""
    if sys.platform != "linux":
        return 0
    try:
        return call_libc("syscall", CREATE_RULESET, None, 0, 1)
    except OSError:
        return 0


def open_handle(path: Path) -> int:
    """Return a descriptor for `path` that stays open.

    On 9p, as under /mnt/c in WSL 2, a rule stops matching once no process holds its inode.
    """
    if path not in _handles:
        _handles[path] = os.open(path, os.O_PATH)
    return _handles[path]


def close_handles() -> None:
    while _handles:
        os.close(_handles.popitem()[1])


def restrict_paths(rules: Iterable[tuple[int, int]], abi: int) -> None:
    """Restrict this process and its descendants to `rules`, which are (handle, rights) pairs."""
    handled = {1: REFER - 1, 2: TRUNCATE - 1}.get(abi, 2 * TRUNCATE - 1)
    scopes = 0b11 if abi >= SIGNAL_SCOPE_ABI else 0  # signals and abstract sockets
    attributes = struct.pack("=QQQ", handled, 0, scopes)
    ruleset = call_libc("syscall", CREATE_RULESET, attributes, len(attributes), 0)
    for handle, rights in rules:
        allowed = rights & handled & (~0 if stat.S_ISDIR(os.fstat(handle).st_mode) else FILE_RIGHTS)
        call_libc("syscall", ADD_RULE, ruleset, 1, struct.pack("=Qi", allowed, handle), 0)
    call_libc("syscall", RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)
