"""Confining a newly forked process, before any of a student's code runs in it."""

import os
import resource
import struct
import sys
import sysconfig
import tempfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import psutil

from hatmatrix.packaged import PACKAGE
from hatmatrix.sandbox import landlock, multiprocessing_support, syscalls
from hatmatrix.sandbox.job import MB, Limits
from hatmatrix.sandbox.landlock import call_libc
from hatmatrix.sandbox.signal_broker import start_broker

SYSTEM_PATHS = """
    /bin /lib /lib64 /usr/bin /usr/lib /usr/lib64 /usr/libexec /usr/share /usr/local/bin
    /usr/local/lib /usr/local/share/fonts /etc/ld.so.cache /etc/localtime /etc/fonts /etc/mime.types
    /etc/os-release /dev/zero /dev/random /dev/urandom /proc/cpuinfo /proc/meminfo /proc/stat
    /sys/devices/system/cpu
"""
CLONE_NEWNS, CLONE_NEWUSER, MS_BIND = 0x20000, 0x10000000, 0x1000
PR_SET_NO_NEW_PRIVS, CAPABILITY_VERSION = 38, 0x20080522
MAX_OPEN_FILES = 256

type Rules = list[tuple[int, int]]  # a path's descriptor, and the access rights beneath it


def confine_process(
    scratch_directory: Path, socket_directory: Path, rules: Rules, limits: Limits
) -> None:
    """Restrict this process to reading the paths of `rules` and using `scratch_directory`."""
    allowed = [(scratch_directory, landlock.READ_WRITE), (Path("/proc/self"), landlock.READ)]
    allowed.append((Path("/dev/null"), landlock.FILE_RIGHTS))
    # Sockets can be created there but not replaced, so the grader cannot be redirected.
    allowed.append((socket_directory, landlock.MAKE_SOCK))
    if has_namespaces():
        _mount_private_shared_memory(scratch_directory / "shm")
        allowed.append((Path("/dev/shm"), landlock.READ_WRITE))
    else:
        multiprocessing_support.use_anonymous_shared_memory()
    multiprocessing_support.use_fork_start_method()

    process_rules = [(os.open(path, os.O_PATH), rights) for path, rights in allowed]

    reserved = psutil.Process().memory_info().data  # by the libraries, and mostly never used
    for resource_id, limit in [
        (resource.RLIMIT_DATA, reserved + limits.memory_mb * MB),
        (resource.RLIMIT_FSIZE, limits.file_mb * MB),
        (resource.RLIMIT_CORE, 0),
    ]:
        resource.setrlimit(resource_id, (int(limit), int(limit)))
    call_libc("prctl", PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    call_libc("capset", struct.pack("Ii", CAPABILITY_VERSION, 0), bytes(24))
    abi = landlock.get_abi_version()
    send_listener = None if abi >= landlock.SIGNAL_SCOPE_ABI else start_broker()
    landlock.restrict_paths(rules + process_rules, abi)
    syscalls.restrict_syscalls(send_listener)
    landlock.close_handles()  # the fork server's copies stay open
    resource.setrlimit(resource.RLIMIT_NOFILE, (MAX_OPEN_FILES, MAX_OPEN_FILES))
    # Fail now, and not as a wrong answer later, if the rules made the libraries unreadable.
    next(Path(sysconfig.get_path("stdlib")).iterdir())
    Path(__file__).read_bytes()


@cache
def build_read_rules(private_paths: tuple[str, ...]) -> Rules:
    """Return rules to read Python's environment and system libraries, except `private_paths`."""
    prefixes = map(Path, {sys.prefix, sys.base_prefix})
    roots = [prefix / part for prefix in prefixes for part in ("bin", "lib", "pyvenv.cfg")]
    roots += map(Path, [*sys.path, *SYSTEM_PATHS.split()])
    roots.append(PACKAGE)
    denied = [Path(directory).resolve() for directory in private_paths]
    readable_roots = {root.resolve() for root in roots if os.access(root, os.R_OK)}
    paths = (path for root in readable_roots for path in _exclude_paths(root, denied))
    return [(landlock.open_handle(path), landlock.READ) for path in paths]


def _exclude_paths(root: Path, denied: list[Path]) -> Iterator[Path]:
    """Yield paths that cover `root` except for `denied`. Landlock has no deny rules."""
    if not any(directory.is_relative_to(root) for directory in denied):
        yield root
    elif root not in denied:
        for child in root.iterdir():
            if not child.is_symlink():
                yield from _exclude_paths(child, denied)


def _mount_private_shared_memory(directory: Path) -> None:
    """Mount `directory` at /dev/shm, which `multiprocessing` needs, for this process only."""
    user, group = os.getuid(), os.getgid()
    directory.mkdir(exist_ok=True)
    call_libc("unshare", CLONE_NEWUSER | CLONE_NEWNS)
    Path("/proc/self/setgroups").write_text("deny")
    Path("/proc/self/uid_map").write_text(f"{user} {user} 1")
    Path("/proc/self/gid_map").write_text(f"{group} {group} 1")
    call_libc("mount", bytes(directory), b"/dev/shm", None, MS_BIND, None)


@cache
def has_namespaces() -> bool:
    """Return whether user namespaces work. A child tries, as a partial `unshare` is permanent."""
    with tempfile.TemporaryDirectory() as directory:
        child = os.fork()
        if child == 0:
            try:
                _mount_private_shared_memory(Path(directory))
                os._exit(0)
            finally:
                os._exit(1)
        return os.waitpid(child, 0)[1] == 0
