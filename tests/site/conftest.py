"""The real site, built once, and a browser that can reach nothing else."""

from contextlib import ExitStack
from threading import Thread

import pytest
from tests.site.outline import ROOT

from hatmatrix.site.builder import build_site
from hatmatrix.site.server import create_server


@pytest.fixture(scope="session")
def site(pytestconfig):
    """In pytest's cache, so that parallel workers and later runs share one incremental build."""
    return build_site(ROOT, pytestconfig.cache.mkdir("book"))


@pytest.fixture(scope="session")
def site_url(site, tmp_path_factory):
    """The site under a sub-path, as GitHub Pages serves it."""
    host = tmp_path_factory.mktemp("host")
    (host / "stat-101").symlink_to(site)
    with create_server(host) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/stat-101/"
        server.shutdown()


@pytest.fixture(scope="module")
def open_page(browser, site_url):
    """Open a page, closing the last. Its `errors` are errors, and requests that left the site.

    Typesetting is most of the time that a chapter takes to open, so it is done only if asked for.
    """
    exit_stack = ExitStack()

    def open_page(name, maths=False, query="", base_url=site_url, **options):
        exit_stack.close()
        context = exit_stack.enter_context(browser.new_context(reduced_motion="reduce", **options))
        page = context.new_page()
        errors = page.errors = []

        def block_request(route):
            errors.append(f"asked for {route.request.url}")
            route.abort()

        context.route(lambda url: not url.startswith(base_url), block_request)
        if not maths:
            context.route(f"{base_url}_static/mathjax/*.js", lambda route: route.fulfill(body=""))
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("console", lambda m: m.type == "error" and errors.append(f"{m.text} {m.location}"))
        page.goto(f"{base_url}{name}.html{query}", timeout=120_000)
        if maths:
            page.evaluate("window.MathJax?.startup.promise.then(() => {})")
        return page

    with exit_stack:
        yield open_page
