"""Running the marking app and nbgrader's formgrader as their users do."""

import os
import re
import secrets
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

TIMEOUT_SECONDS = 120


@dataclass
class MarkingServer:
    root: Path
    process: subprocess.Popen
    links: dict  # by marker


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not condition():
        assert time.monotonic() < deadline, "the condition never became true"
        time.sleep(0.05)


@contextmanager
def serve_marking(root, *arguments):
    """Run `hatmatrix mark` for Ana and Ben, from another directory and with no PATH of its own."""
    command = [Path(sys.executable).with_name("hatmatrix"), "mark", "--course", root, *arguments]
    with subprocess.Popen(
        [*command, "--no-browser", "--marker", "Ana", "--marker", "Ben"],
        cwd=root.parent,
        env=os.environ | {"PATH": os.defpath},
        stdout=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            lines = [process.stdout.readline() for _ in range(2)]
            yield MarkingServer(root, process, dict(re.findall(r"(\w+): (\S+)", "".join(lines))))
        finally:
            process.send_signal(signal.SIGINT)
            process.communicate(timeout=TIMEOUT_SECONDS)
    assert process.returncode in (0, -signal.SIGKILL, -signal.SIGHUP)


@contextmanager
def serve_formgrader(root):
    """Run a Jupyter server in `root`, and yield a function from a formgrader path to its URL."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port, token = probe.getsockname()[1], secrets.token_hex()
    options = [f"--port={port}", f"--IdentityProvider.token={token}", "--allow-root"]
    command = [sys.executable, "-m", "jupyter_server", "--ip=127.0.0.1", *options]
    path = os.pathsep.join([str(Path(sys.executable).parent), os.defpath])
    environment = os.environ | {"PATH": path, "JUPYTER_RUNTIME_DIR": str(root.parent)}

    def is_listening():
        assert process.poll() is None
        with socket.socket() as client:
            return client.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen(command, cwd=root, env=environment, stderr=subprocess.DEVNULL) as process:
        try:
            wait_until(is_listening)
            yield lambda path: f"http://127.0.0.1:{port}/formgrader/{path}?token={token}"
        finally:
            process.kill()
