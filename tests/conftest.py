"""Settings and fixtures that every test shares."""

import os
import shutil
import sys

import pytest
from hypothesis import HealthCheck, settings
from tests import course_builder
from tests.lms.downloads import LATE_POLICY, new_course

SLOW_FIXTURES = {"browser", "released_course"}

os.environ.setdefault("MPLBACKEND", "agg")

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=50,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a fixture share a worker: a file's, and all those of the built book."""
    for item in items:
        group = (
            directory
            if (directory := item.path.parent.name) in ("site", "marking")
            else item.nodeid.partition("::")[0]
        )
        item.add_marker(pytest.mark.xdist_group(group))
        if SLOW_FIXTURES.intersection(item.fixturenames) or item.path.parent.name == "end_to_end":
            item.add_marker(pytest.mark.slow)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs everything that the tests need, so there a skip is a failure."""
    report = yield
    if report.skipped and os.environ.get("HATMATRIX_NO_SKIPS"):
        report.outcome = "failed"
        report.longrepr = f"This test may not be skipped here: {report.longrepr}"
    return report


# Playwright keeps an event loop running while it is open, so it is closed after each module.
@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        pytest.skip("Chromium is not on PATH: install it to run the browser tests")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])


@pytest.fixture
def page(browser):
    with browser.new_context() as context:
        yield context.new_page()


@pytest.fixture(autouse=True)
def close_figures():
    """Or a figure that one test left open would turn up in another's."""
    yield
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")


@pytest.fixture(scope="session")
def released_course(tmp_path_factory):
    """The kit's course, released. Leave it unchanged."""
    root = course_builder.write_course(tmp_path_factory.mktemp("released"))
    assert course_builder.run_hatmatrix(root, "release") == 0
    return root


@pytest.fixture
def root(released_course, tmp_path):
    """A copy of it for one test."""
    return shutil.copytree(released_course, tmp_path / "course")


@pytest.fixture
def course(tmp_path):
    return new_course(tmp_path / "course")


@pytest.fixture
def strict(tmp_path):
    """A course in which hw1 is due at 23:59 on 3 January, and each day late costs 10%."""
    return new_course(tmp_path / "course", LATE_POLICY)
