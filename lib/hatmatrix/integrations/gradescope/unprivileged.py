"""Running a submission as the user `nobody`, for containers that do not offer Landlock.

The job goes to a fresh process that never loaded the key. What comes back is JSON, never a
pickle, since the student's code runs as the same user as that process.
"""

import json
import os
import pickle
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import msgspec

from hatmatrix.reasons import Reason
from hatmatrix.sandbox.execution import execute_job
from hatmatrix.sandbox.job import CellResult, ExecutionError, Job
from hatmatrix.sandbox.reason_codes import JobCode

NOBODY = 65534
GRACE_SECONDS = 60


def restrict_permissions(root: Path) -> None:
    """Let others read only the environment. Even the metadata holds earlier closed results."""
    for path in root.iterdir():
        if path.name != "environment":
            path.chmod(0o700)


def run_as_nobody(job: Job) -> list[list[CellResult]]:
    if os.getuid() != 0:
        obstacle = "it has no Landlock, and cannot switch to another user"
        raise ExecutionError(JobCode.CONFINEMENT_UNAVAILABLE(obstacle=obstacle))
    with tempfile.TemporaryDirectory() as home, tempfile.TemporaryFile() as reply:
        os.chown(home, NOBODY, NOBODY)
        try:
            subprocess.run(
                [sys.executable, "-P", "-m", __name__],
                input=pickle.dumps(replace(job, confined=False)),
                stdout=reply,
                user=NOBODY,
                group=NOBODY,
                extra_groups=[],
                cwd=home,
                env={"HOME": home, "TMPDIR": home},
                timeout=job.limits.total_seconds + GRACE_SECONDS,
            )
            reply.seek(0)
            decoded = msgspec.convert(json.load(reply), list[list[CellResult]] | Reason)
            if isinstance(decoded, Reason):
                raise ExecutionError(decoded)
            return decoded
        except (OSError, ValueError, msgspec.ValidationError, subprocess.TimeoutExpired) as error:
            raise ExecutionError(JobCode.WORKER_FAILED(detail=str(error))) from error


def main() -> None:
    job = pickle.load(sys.stdin.buffer)
    try:
        reply: object = execute_job(job)
    except ExecutionError as failure:
        reply = failure.reason
    sys.stdout.buffer.write(json.dumps(msgspec.to_builtins(reply)).encode())


if __name__ == "__main__":
    main()
