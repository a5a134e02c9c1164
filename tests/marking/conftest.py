import shutil
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from tests.marking.marked_class import write_class
from tests.servers import serve_marking


@pytest.fixture(scope="session")
def outside_server():
    """A server that stands for the rest of the web, and lists the paths requested from it."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.requested_paths.append(self.path)
            self.send_error(404)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requested_paths = []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="session")
def graded_class(released_course, tmp_path_factory, outside_server):
    root = shutil.copytree(released_course, tmp_path_factory.mktemp("class") / "course")
    write_class(root, f"http://127.0.0.1:{outside_server.server_port}")
    return root


@pytest.fixture
def root(graded_class, tmp_path):
    return shutil.copytree(graded_class, tmp_path / "course")


@pytest.fixture(scope="module")
def server(graded_class, tmp_path_factory):
    """One server for a module's tests, each of which marks students of its own."""
    root = shutil.copytree(graded_class, tmp_path_factory.mktemp("served") / "course")
    with serve_marking(root, "--base-url", "/user/ana/proxy/8000") as served:
        yield served


@pytest.fixture
def other_page(browser):
    with browser.new_context() as context:
        yield context.new_page()
