"""The seccomp allowlist for a student's code, which covers what Landlock does not.

Anything not listed fails, so `connect`, `ptrace`, `io_uring` and future system calls all do.
"""

import errno
import fcntl
import os
import socket
import termios
from collections.abc import Callable, Iterator

import pyseccomp as seccomp
from pyseccomp import EQ, MASKED_EQ, NE, Arg

ALLOWED = """
    read write readv writev pread64 pwrite64 preadv pwritev preadv2 pwritev2 lseek close close_range
    dup dup2 dup3 pipe pipe2 sendfile splice copy_file_range fsync fdatasync flock ftruncate
    fadvise64 creat stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2
    readlink readlinkat getdents getdents64 getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat
    rename renameat renameat2 link linkat symlink symlinkat mknod mknodat umask
    brk mmap munmap mremap mprotect madvise msync mincore mbind get_mempolicy membarrier
    clone clone3 fork vfork execve execveat exit exit_group wait4 waitid arch_prctl rseq futex
    set_tid_address set_robust_list sched_yield sched_getaffinity sched_getparam sched_getscheduler
    sched_get_priority_min sched_get_priority_max getpriority getcpu
    getpid getppid gettid getpgid getpgrp getsid getuid geteuid getgid getegid getresuid getresgid
    getgroups getrlimit setrlimit getrusage times uname sysinfo getrandom
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigsuspend rt_sigpending rt_sigtimedwait sigaltstack
    restart_syscall pause alarm setitimer getitimer nanosleep clock_nanosleep clock_gettime
    clock_getres gettimeofday time timerfd_create timerfd_settime eventfd eventfd2
    poll ppoll select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait
    epoll_pwait2 bind listen accept accept4 shutdown getsockname getpeername getsockopt setsockopt
    sendto recvfrom sendmsg recvmsg
"""

# These report success and do nothing, so that `shutil.copy` and `subprocess` still work. Landlock
# does not guard a file's attributes, and the process group is how we find every process to stop.
IGNORED = """
    chmod fchmod fchmodat chown fchown lchown fchownat utime utimes utimensat setsid setpgid
    sched_setscheduler
"""

# Callers expect these to be missing on some file systems, and continue.
UNSUPPORTED = "getxattr lgetxattr fgetxattr listxattr llistxattr flistxattr"

IOCTLS = ["TCGETS", "TIOCGWINSZ", "FIONREAD", "FIONBIO", "FIOCLEX", "FIONCLEX"]
FCNTLS = ["F_DUPFD", "F_DUPFD_CLOEXEC", "F_GETFD", "F_SETFD", "F_GETFL", "F_SETFL"]
FCNTLS += ["F_GETLK", "F_SETLK", "F_SETLKW"]
PR_SET_NAME, PR_GET_NAME = 15, 16
SOCKET_TYPE = 0xF


def _iterate_conditional_rules() -> Iterator[tuple[str, list[Arg]]]:
    # Only local streams: with no `connect` they reach nothing, whereas a datagram needs none.
    local = [Arg(0, EQ, socket.AF_UNIX), Arg(1, MASKED_EQ, SOCKET_TYPE, socket.SOCK_STREAM)]
    yield from [("socket", local), ("socketpair", local)]
    yield from [("ioctl", [Arg(1, EQ, getattr(termios, name))]) for name in IOCTLS]
    yield from [("fcntl", [Arg(1, EQ, getattr(fcntl, name))]) for name in FCNTLS]
    yield from [("prctl", [Arg(0, EQ, option)]) for option in (PR_SET_NAME, PR_GET_NAME)]
    yield from [(call, [Arg(0, EQ, 0)]) for call in ("prlimit64", "sched_setaffinity")]
    # Before its third version, Landlock lets a file opened for reading be truncated.
    for call, flags in [("open", 1), ("openat", 2)]:
        yield call, [Arg(flags, MASKED_EQ, os.O_TRUNC, 0)]
        for mode in (os.O_WRONLY, os.O_RDWR):
            yield call, [Arg(flags, MASKED_EQ, os.O_ACCMODE, mode)]


def restrict_syscalls(send_listener: Callable[[int], None] | None) -> None:
    """Filter this process's calls. With `send_listener`, `signal_broker` decides each `kill`."""
    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.ENOSYS))
    calls: list[tuple[int, str, list[seccomp.Arg]]] = []
    calls += [(seccomp.ALLOW, name, []) for name in ALLOWED.split()]
    calls += [(seccomp.ERRNO(0), name, []) for name in IGNORED.split()]
    calls += [(seccomp.ERRNO(errno.ENOTSUP), name, []) for name in UNSUPPORTED.split()]
    calls += [(seccomp.ERRNO(errno.EACCES), "connect", [])]
    calls += [(seccomp.ERRNO(errno.ENOTSUP), "socket", [Arg(0, NE, socket.AF_UNIX)])]
    calls += [(seccomp.ALLOW, name, arguments) for name, arguments in _iterate_conditional_rules()]
    signal_action = seccomp.NOTIFY if send_listener else seccomp.ALLOW
    calls += [(signal_action, name, []) for name in ("kill", "tgkill")]
    for action, name, arguments in calls:
        number = seccomp.resolve_syscall(seccomp.Arch.NATIVE, name)
        if number >= 0:  # each architecture lacks some
            rules.add_rule(action, number, *arguments)
    rules.load()
    if send_listener:
        send_listener(seccomp._libseccomp.seccomp_notify_fd(rules._filter))
