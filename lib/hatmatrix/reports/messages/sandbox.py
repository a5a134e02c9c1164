"""The wording of the reason codes of `sandbox`.

A `CellCode` completes "The cell ...". A `JobCode` is a clause about the submission.
"""

from typing import Any

from hatmatrix.sandbox.reason_codes import CellCode, JobCode

TEMPLATES: dict[Any, Any] = {
    CellCode.CPU_LIMIT: "used more than {seconds:g} seconds of processor time",
    CellCode.WALL_TIME_LIMIT: "had not finished after {seconds:g} seconds",
    CellCode.MEMORY_LIMIT: "used more than {megabytes:g} MB of memory",
    CellCode.PROCESS_LIMIT: "started more than {count:g} processes",
    CellCode.DISK_LIMIT: "wrote more than {megabytes:g} MB to disk",
    CellCode.OUTPUT_LIMIT: "had more output than is kept",
    CellCode.KERNEL_CRASHED: "crashed the kernel",
    CellCode.KERNEL_KILLED: "was running when {signal} killed the kernel",
    CellCode.INTERRUPTED: "was interrupted",
    CellCode.SYSTEM_ERROR: "met a full or failing disk, or a lack of memory",
    JobCode.TOTAL_TIME_LIMIT: "it ran for more than {seconds:g} seconds in all",
    JobCode.TOO_MANY_RESTARTS: "{count} of its cells took the kernel down",
    JobCode.TOO_MANY_RETRIES: "it was interrupted in {count} different cells",
    JobCode.KERNEL_START_FAILED: "its kernel did not start: {detail}",
    JobCode.WORKER_FAILED: "the process that ran it failed: {detail}",
    JobCode.FORK_SERVER_DIED: "the process that starts the kernels has died",
    JobCode.CONFINEMENT_UNAVAILABLE: "the machine that was to run it cannot confine it: {obstacle}",
}
