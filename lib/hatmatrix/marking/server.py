"""The marking server, which listens on loopback only."""

import asyncio
import re
import webbrowser
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from socket import socket

from tornado import web
from tornado.httpserver import HTTPServer

from hatmatrix.course.layout import Course
from hatmatrix.errors import CourseError
from hatmatrix.marking import api, pages
from hatmatrix.marking.access import HOST, Access
from hatmatrix.marking.ordering import order_by_similarity
from hatmatrix.marking.session import Session

MAX_REQUEST_BYTES = 4 * 2**20
ROUTES = {
    "": pages.HomePage,
    "question": pages.QuestionPage,
    "queue": pages.QueuePage,
    r"results/(?P<assignment_id>[^/]+)/(?P<name>report)\.html": pages.PublishedPage,
    r"feedback/(?P<student>[^/]+)/(?P<assignment_id>[^/]+)/(?P<name>[^/]+)\.html": (
        pages.PublishedPage
    ),
    r"static/(?P<name>[^/]+)": pages.StaticFile,
    "api/answer": api.AnswerApi,
    "api/save": api.SaveApi,
    "api/undo": api.UndoApi,
}


def serve_marking(
    course_directory: Path,
    markers: Sequence[str],
    *,
    port: int | None = None,
    base_url: str = "/",
    open_browser: bool = False,
    renew_links: bool = False,
) -> None:
    """Print a link for each of `markers`, and serve until Ctrl-C.

    Every address in the pages is relative, so `base_url` is needed only behind a proxy that does
    not strip its prefix.
    """
    course = Course.load(course_directory)
    if not (course.root / course.directory.autograded_directory).is_dir():
        raise CourseError("Nothing has been graded yet. Run `hatmatrix grade` first.")
    session = Session(course_directory.resolve(), course, Access(course, markers, renew_links))
    prefix = "/".join(["", *filter(None, base_url.split("/")), ""])
    with session.gradebook, suppress(KeyboardInterrupt):
        sockets = session.access.bind_port(port)
        asyncio.run(_listen(session, sockets, prefix, open_browser))
    session.publisher.wait_until_finished()


async def _listen(session: Session, sockets: list[socket], prefix: str, open_browser: bool) -> None:
    root = re.escape(prefix) + r"(?P<token>[0-9a-f]+)/"
    routes = [(root + path, handler, {"session": session}) for path, handler in ROUTES.items()]
    application = web.Application(routes, log_function=lambda handler: None)
    HTTPServer(application, max_body_size=MAX_REQUEST_BYTES).add_sockets(sockets)

    origin = f"http://{HOST}:{sockets[0].getsockname()[1]}"
    links = {marker: f"{origin}{prefix}{token}/" for marker, token in session.access.tokens.items()}
    for marker, link in links.items():
        print(f"{marker}: {link}")
    print("Marks are saved as you go. Press Ctrl-C when done.", flush=True)
    if open_browser:
        webbrowser.open(next(iter(links.values())))
    # In case the machine stopped before the last changes were published.
    for assignment_id in filter(session.course.list_students, session.course.list_assignments()):
        session.publisher.schedule(assignment_id)
    await asyncio.to_thread(order_by_similarity, ["a", "b", "c"])  # imports its libraries early
    await asyncio.Event().wait()
