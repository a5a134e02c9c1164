"""Serving a built site on the loopback address, and rebuilding and reloading it on save."""

import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Event, Thread
from typing import Any

lazy from watchfiles import watch

from hatmatrix.errors import CourseError
from hatmatrix.site.builder import SETTINGS, build_site

DEFAULT_PORT = 8000
VERSION_PATH = "/.build-version"
RELOAD_SCRIPT = """<script>setInterval(async () => {
  const response = await fetch("%s").catch(() => null);
  if (response?.ok && await response.text() !== "%s") location.reload();
}, 500)</script>"""


class SiteServer(ThreadingHTTPServer):
    version: int | None = None  # when set, pages reload as soon as it changes


class SiteHandler(SimpleHTTPRequestHandler):
    server: SiteServer

    def do_GET(self) -> None:
        version, path = self.server.version, Path(self.translate_path(self.path))
        if version and self.path == VERSION_PATH:
            self._send_html(str(version).encode())
        elif version and path.suffix == ".html" and path.is_file():
            self._send_html(path.read_bytes() + (RELOAD_SCRIPT % (VERSION_PATH, version)).encode())
        else:
            super().do_GET()

    def _send_html(self, content: bytes) -> None:
        self.send_response(200)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, format: str, *args: Any) -> None:
        """A line for each request would scroll the URL away."""


def create_server(directory: Path, port: int = 0) -> SiteServer:
    """Return a server for `directory` on the loopback address. Port 0 is any free port."""
    return SiteServer(("127.0.0.1", port), partial(SiteHandler, directory=str(directory)))


def rebuild_on_change(
    root: Path, site: Path, server: SiteServer, report: Callable[[str], None], stop: Event
) -> None:
    """Rebuild `site` whenever a source under `root` is saved, until `stop` is set."""
    root = root.resolve()
    watched = [root / name for name in ("book", "assignments", *SETTINGS)]

    def is_source(_change: object, path: str) -> bool:
        return any(map(Path(path).is_relative_to, watched))

    server.version = time.time_ns()
    # The root is watched, since an editor that saves by renaming ends a watch on the file itself.
    for _ in watch(root, watch_filter=is_source, stop_event=stop, ignore_permission_denied=True):
        try:
            build_site(root, site.parent)
        except (CourseError, FileNotFoundError) as error:
            report(str(error))
        else:
            server.version = time.time_ns()
            report("Rebuilt.")


def serve_site(root: Path, site: Path, report: Callable[[str], None]) -> None:
    """Serve `site` until interrupted. `report` receives its URL, and each rebuild's outcome."""
    try:
        server = create_server(site, DEFAULT_PORT)
    except OSError:
        server = create_server(site)
    report(f"The book is at http://127.0.0.1:{server.server_port}/ (Ctrl+C stops it).")
    with server, suppress(KeyboardInterrupt):
        Thread(target=server.serve_forever, daemon=True).start()
        rebuild_on_change(root, site, server, report, Event())
