"""Letting a kernel signal its own subprocesses where Landlock cannot scope signals (below ABI 6).

seccomp suspends each `kill` and `tgkill`, and an unconfined process permits the call only if the
target is in the kernel's process group. `subprocess` timeouts and `Pool.terminate` depend on it.
"""

import ctypes
import errno
import fcntl
import os
import select
import socket
import struct
from collections.abc import Callable
from contextlib import suppress

# From linux/seccomp.h: the ioctl numbers, struct seccomp_notif and struct seccomp_notif_resp.
NOTIF_RECV, NOTIF_SEND, FLAG_CONTINUE = 0xC0502100, 0xC0182101, 1
NOTIFICATION, RESPONSE = struct.Struct("=QIIiIQ6Q"), struct.Struct("=QqiI")


def start_broker() -> Callable[[int], None]:
    """Fork the broker, and return the function that passes it the filter's listener descriptor."""
    sender, receiver = socket.socketpair()
    if (intermediate_pid := os.fork()) == 0:
        try:
            if os.fork() == 0:  # twice, so that the broker is not the kernel's child
                sender.close()
                _serve_notifications(socket.recv_fds(receiver, 1, 1)[1][0])
        finally:
            os._exit(0)
    os.waitpid(intermediate_pid, 0)
    receiver.close()

    def send_listener(listener: int) -> None:
        with sender:
            socket.send_fds(sender, [b"."], [listener])
        os.close(listener)  # or the kernel could approve its own calls

    return send_listener


def _serve_notifications(listener: int) -> None:
    poller = select.poll()
    poller.register(listener, select.POLLIN)
    while poller.poll()[0][1] & select.POLLIN:
        with suppress(FileNotFoundError):  # the caller was interrupted meanwhile
            fields = NOTIFICATION.unpack(
                fcntl.ioctl(listener, NOTIF_RECV, bytes(NOTIFICATION.size))
            )
            error = _check_target(ctypes.c_int(fields[6]).value)
            response = RESPONSE.pack(fields[0], 0, -error, 0 if error else FLAG_CONTINUE)
            fcntl.ioctl(listener, NOTIF_SEND, response)


def _check_target(pid: int) -> int:
    """Return the errno with which to refuse a signal to `pid`, or 0 to permit it."""
    try:
        group = os.getpgid(pid) if pid >= 0 else -pid
    except ProcessLookupError:
        return errno.ESRCH
    return 0 if group == os.getpgrp() and pid != os.getpid() else errno.EPERM
