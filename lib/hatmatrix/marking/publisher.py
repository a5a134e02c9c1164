"""The process that keeps results and feedback current while people mark.

It reads assignment ids from its standard input, and publishes them after a pause in the changes.
It has a session of its own, so when the server is killed it publishes once more, and then exits.
"""

import os
import queue
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

from hatmatrix.course.assignment import Assignment
from hatmatrix.course.layout import Course, CourseLockedError
from hatmatrix.errors import CourseError
lazy from hatmatrix.reports.publishing import publish_results

IDLE_SECONDS = 2.0


class Publisher:
    """The server's end of the pipe."""

    def __init__(self, course_directory: Path) -> None:
        self._command = [sys.executable, "-P", "-m", __name__, str(course_directory)]
        self._process: subprocess.Popen[bytes] | None = None

    def schedule(self, assignment_id: str) -> None:
        if self._process is None or self._process.poll() is not None:
            self._process = subprocess.Popen(
                self._command,
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                bufsize=0,
                start_new_session=True,
            )
        assert self._process.stdin
        with suppress(BrokenPipeError):
            self._process.stdin.write(f"{assignment_id}\n".encode())

    def wait_until_finished(self) -> None:
        if self._process:
            self._process.communicate()


def publish_assignment(course: Course, assignment_id: str) -> None:
    with course.lock(background=True):
        publish_results(Assignment(course, assignment_id))


def _read_requests(requests: queue.Queue[str | None]) -> None:
    for line in sys.stdin.buffer:
        requests.put(line.decode().rstrip("\n"))
    requests.put(None)


def main(course_directory: Path) -> None:
    if hasattr(os, "nice"):
        os.nice(5)  # markers come first
    requests: queue.Queue[str | None] = queue.Queue()
    threading.Thread(target=_read_requests, args=[requests], daemon=True).start()
    pending: set[str] = set()
    is_server_running = True
    while is_server_running or pending:
        with suppress(queue.Empty):
            while is_server_running:
                request = requests.get(timeout=IDLE_SECONDS if pending else None)
                is_server_running = request is not None
                pending.update([request] if request else [])
        for assignment_id in list(pending):
            try:
                publish_assignment(Course.load(course_directory), assignment_id)
            except CourseLockedError:
                time.sleep(IDLE_SECONDS)
                continue
            except CourseError:
                pass  # the home page shows the same error
            pending.remove(assignment_id)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
