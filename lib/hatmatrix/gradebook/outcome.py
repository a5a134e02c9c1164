"""The results of grading one student: what scoring produces, and what the gradebook returns."""

from dataclasses import dataclass, field
from typing import Literal

from hatmatrix.checking.verdict import Verdict
from hatmatrix.notebook.cells import Notebook
from hatmatrix.reasons import Reason

type Status = Literal["graded", "needs_marking", "held"]


@dataclass(frozen=True)
class Mark:
    """The points for one graded cell."""

    notebook: str
    name: str  # the cell's grade id
    max_points: float
    written: bool  # marked by a person, not by a test
    auto: float | None
    manual: float | None = None
    extra: float = 0.0
    review_reason: Reason | None = None  # why a person must decide before it counts
    verdict: Verdict | None = None  # only if the assignment has a key

    @property
    def points(self) -> float:
        return (self.manual if self.manual is not None else self.auto or 0.0) + self.extra

    @property
    def is_settled(self) -> bool:
        return not self.review_reason and (self.manual is not None or self.auto is not None)


@dataclass(frozen=True)
class Assessment:
    """A submission's automatic marks, before anything is entered by hand."""

    hold_reason: Reason | None = None  # if there are marks as well, a person may confirm them
    marks: list[Mark] = field(default_factory=list)
    notes: list[Reason] = field(default_factory=list)
    notebooks: dict[str, Notebook] = field(default_factory=dict)  # with their outputs
    blank_answers: dict[str, set[str]] = field(default_factory=dict)  # grade ids, by notebook
    identity: str | None = None  # the ID typed into an exam
    is_final: bool = True  # False if an external failure affected the run, so it is not cached


@dataclass(frozen=True)
class Outcome:
    """A submission's current marks: the data behind feedback, the report and the export."""

    student: str
    name: str
    status: Status
    max_points: float
    marks: list[Mark]  # in notebook order; empty if the work could not be run
    late_penalty: float = 0.0
    total: float | None = None  # None unless the status is "graded"
    # The marker's comments, by notebook and then by grade id.
    comments: dict[str, dict[str, str]] = field(default_factory=dict)
    notes: list[Reason] = field(default_factory=list)  # shown to the student too
    flags: list[Reason] = field(default_factory=list)  # shown to the instructor only
    digest: str = ""  # changes whenever the graded notebooks do
    identity: str | None = None  # the ID typed into an exam

    @property
    def auto_points(self) -> float:
        """The points of the test cells, overrides included."""
        return sum(mark.points for mark in self.marks if not mark.written)

    @property
    def manual_points(self) -> float:
        return sum(mark.points for mark in self.marks if mark.written)
