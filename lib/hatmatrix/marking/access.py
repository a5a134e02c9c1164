"""Each marker's token. Tokens and the port persist, so an open page survives a server restart."""

import hmac
import secrets
from collections.abc import Iterable
from socket import socket

from msgspec import field
from tornado.netutil import bind_sockets

from hatmatrix.course.layout import Course
from hatmatrix.course.state import get_state_path
from hatmatrix.errors import CourseError
from hatmatrix.storage import Versioned, read_state, write_state

HOST = "127.0.0.1"


class AccessState(Versioned):
    secret: str = field(name="secret", default_factory=secrets.token_hex)
    port: int = field(name="port", default=0)


class Access:
    def __init__(self, course: Course, markers: Iterable[str], renew: bool = False) -> None:
        """Admit `markers`. With `renew`, every earlier link stops working."""
        self._path = get_state_path(course, "marking", "access")
        self._state = AccessState() if renew else read_state(self._path, AccessState)
        self.tokens = {
            marker: self._compute_signature(f"marker {marker}")[:32] for marker in markers
        }

    def find_marker(self, token: str) -> str | None:
        matches = (m for m, own in self.tokens.items() if hmac.compare_digest(own, token))
        return next(matches, None)

    def get_handle(self, student: str) -> str:
        """Return the pseudonym that stands for `student` in pages and addresses."""
        return self._compute_signature(f"student {student}")[:12]

    def bind_port(self, port: int | None) -> list[socket]:
        """Listen on loopback: at `port`, or else at the previous port if that is free."""
        try:
            sockets = bind_sockets(port or self._state.port, HOST)
        except (OSError, OverflowError) as error:
            if port:
                raise CourseError(
                    f"Port {port} cannot be used ({error}). Choose another."
                ) from None
            sockets = bind_sockets(0, HOST)
        self._state.port = sockets[0].getsockname()[1]
        write_state(self._path, self._state)
        self._path.chmod(0o600)
        return sockets

    def _compute_signature(self, message: str) -> str:
        return hmac.digest(self._state.secret.encode(), message.encode(), "sha256").hex()
