"""Timing a command as its user would: a new process, from start to finish."""

import os
import subprocess
import sysconfig
import time
from contextlib import suppress
from dataclasses import dataclass

import psutil

ENVIRONMENT = {
    **{name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"},
    "PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"],
}


@dataclass
class Cost:
    seconds: float
    megabytes: float  # the peak of the command's own process, without its kernels


def measure_command(directory, *command):
    start, peak, log = time.perf_counter(), 0, directory / "log.txt"
    with log.open("w") as output:
        process = subprocess.Popen(
            command, cwd=directory, env=ENVIRONMENT, stdout=output, stderr=output
        )
    while process.returncode is None:
        peak = max(peak, psutil.Process(process.pid).memory_info().rss)
        with suppress(subprocess.TimeoutExpired):
            process.wait(0.02)
    if process.returncode:
        raise SystemExit(f"{command} failed:\n{log.read_text()}")
    return Cost(time.perf_counter() - start, peak / 2**20)


def print_row(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def print_comparison(name, seconds, peer_seconds=None):
    peer = (f"{peer_seconds:.3g} s", f"{peer_seconds / seconds:.1f}x") if peer_seconds else ("", "")
    print_row(name, f"{seconds:.3g} s", *peer)
