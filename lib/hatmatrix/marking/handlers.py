"""What every request shares: the token, the security headers, the transaction and errors."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import msgspec
from sqlalchemy.exc import OperationalError
from tornado import web

from hatmatrix.errors import CourseError
from hatmatrix.gradebook.assignment_state import AssignmentState
from hatmatrix.marking.saving import Editor
from hatmatrix.marking.session import Session
from hatmatrix.marking.templating import render_page
from hatmatrix.reports.messages import format_error

# Only the app's own files run. Students' HTML is sanitized too; its MathML has inline styles.
CONTENT_POLICY = (
    "default-src 'self'; img-src data:; style-src 'self' 'unsafe-inline'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'self'"
)
WRONG_LINK = "This link is not valid. Use the one that `hatmatrix mark` printed for you."


class Handler(web.RequestHandler):
    """The first segment of every path is the marker's token, so no cookie is involved."""

    session: Session
    marker: str

    def initialize(self, session: Session) -> None:
        self.session = session

    def set_default_headers(self) -> None:
        self.set_header("Content-Security-Policy", CONTENT_POLICY)
        self.set_header("Referrer-Policy", "no-referrer")
        self.set_header("X-Content-Type-Options", "nosniff")
        self.set_header("Cache-Control", "no-store")

    def prepare(self) -> None:
        marker = self.session.access.find_marker(self.path_kwargs.pop("token"))
        if marker is None:
            raise web.HTTPError(403)
        self.marker = marker

    @contextmanager
    def edit_marks(self, assignment_id: str, batch: str = "") -> Iterator[Editor]:
        """Yield an editor inside a write transaction. The block must not await."""
        db = self.session.gradebook.db
        state = AssignmentState(self.session.course, assignment_id)
        try:
            yield Editor(self.session.begin_transaction(assignment_id), state, self.marker, batch)
            if batch:  # before the commit, so that no saved change can go unpublished
                self.session.publisher.schedule(assignment_id)
            db.commit()
        finally:
            db.rollback()

    def on_finish(self) -> None:
        self.session.gradebook.db.rollback()  # so that no lock outlives a failed request

    def write_json(self, value: object) -> None:
        self.set_header("Content-Type", "application/json")
        self.write(json.dumps(value))

    def write_page(self, template: str, **values: Any) -> None:
        root = "../" * (self.request.path.partition(self.get_token())[2].count("/") - 1)
        page = render_page(template, marker=self.marker, root=root, **values)
        self.write(page.encode(errors="replace"))

    def get_token(self) -> str:
        return self.session.access.tokens[self.marker]

    def write_error(self, status_code: int, **details: Any) -> None:
        error = details.get("exc_info", [None, None])[1]
        message = WRONG_LINK if status_code == 403 else f"The request failed: {error}."
        if isinstance(error, CourseError):
            status_code, message = 422, format_error(error)
        elif isinstance(error, msgspec.DecodeError):
            status_code, message = 422, f"That value cannot be saved: {error}."
        elif isinstance(error, OperationalError):
            status_code, message = 503, f"The gradebook cannot be used now: {error.orig}."
        self.set_status(status_code)
        if self.request.method == "POST" or not hasattr(self, "marker"):
            self.write_json({"error": message})
        else:
            self.write_page("error.html.j2", message=message)

    def log_exception(self, kind: Any, error: BaseException | None, traceback: Any) -> None:
        expected = CourseError, msgspec.DecodeError, OperationalError, web.HTTPError
        if not isinstance(error, expected):
            super().log_exception(kind, error, traceback)

    def _request_summary(self) -> str:
        return f"{self.request.method} {type(self).__name__}"  # the path holds the token
