"""The sandbox's request and result records. They are picklable, for a cluster's workers."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any

lazy from traitlets import Float, HasTraits, TraitError

from hatmatrix.errors import CourseError
from hatmatrix.reasons import Reason

MB = 2**20
TEST_CELL_ID = "hatmatrix-test"  # the `cellId` that marks a request as a test cell


@dataclass(frozen=True)
class Limits:
    """Set in nbgrader_config.py, as `c.Limits.cpu_seconds = 60`."""

    cpu_seconds: float = 30  # for one cell
    wall_seconds: float = 120  # for one cell, including time spent blocked
    total_seconds: float = 900  # wall-clock time for one submission
    memory_mb: float = 2048
    processes: float = 64
    disk_mb: float = 500
    file_mb: float = 100  # one file written, or all the submitted files
    output_mb: float = 20  # kept for one notebook

    @classmethod
    def of(cls, settings: Mapping[str, Any]) -> Limits:
        """Validate `settings`, which is `c.Limits`, and return them over the defaults."""
        names = [limit.name for limit in fields(cls)]
        validator = HasTraits()
        validator.add_traits(**{name: Float(min=sys.float_info.min) for name in names})
        for name, value in settings.items():
            try:
                validator.set_trait(name, value)
            except TraitError:
                raise CourseError(
                    f"c.Limits.{name} is {value!r}. Make it a positive number."
                    if name in names
                    else f"There is no c.Limits.{name}. Use one of: {', '.join(names)}."
                ) from None
        return cls(**settings)


@dataclass(frozen=True)
class CellRequest:
    """The code of one cell. A test's last value is always displayed, and its output is kept."""

    code: str
    test: bool = False


@dataclass(frozen=True)
class Job:
    """One submission. Its notebooks run in turn, each in a new kernel, in one directory."""

    notebooks: list[list[CellRequest]]
    files: dict[str, bytes] = field(default_factory=dict)
    limits: Limits = Limits()
    confined: bool = True
    private: tuple[str, ...] = ()  # directories to deny even if they are on `sys.path`
    trace_files: bool = False  # fill in each result's `read_paths` and `written_paths`
    grading: bool = True  # test cells emit their answers, instead of showing a self-check


@dataclass
class CellResult:
    """The outputs and file accesses of one cell."""

    outputs: list[dict[str, Any]] = field(default_factory=list)
    stop_reason: Reason | None = None  # a `CellCode`: the limit that it exceeded, or a crash
    external: bool = False  # `stop_reason` recurred, and its cause may lie outside the notebook
    read_paths: list[str] = field(default_factory=list)  # relative to the working directory
    written_paths: list[str] = field(default_factory=list)


class ExecutionError(Exception):
    """A submission could not be run to its end, so no mark can be trusted."""

    def __init__(self, reason: Reason) -> None:
        super().__init__(reason)
        self.reason = reason
