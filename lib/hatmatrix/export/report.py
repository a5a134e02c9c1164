"""The result of an export, which accounts for every submission and every row."""

from dataclasses import dataclass, field
from pathlib import Path

from hatmatrix.reasons import Reason


@dataclass(frozen=True)
class ReportItem:
    name: str
    id: str
    reasons: list[Reason] = field(default_factory=list)
    member: str = ""  # if `name` is a group's, the member that the item is about


@dataclass
class ExportReport:
    output_path: Path
    lms_name: str
    column_title: str
    max_points: float | None
    filled_count: int = 0
    unfilled: list[ReportItem] = field(default_factory=list)
    kept: list[ReportItem] = field(default_factory=list)
    updated: list[ReportItem] = field(default_factory=list)
    overwritten: list[ReportItem] = field(default_factory=list)
    flagged: list[ReportItem] = field(default_factory=list)
    only_graded: list[ReportItem] = field(default_factory=list)
    only_in_gradebook: list[ReportItem] = field(default_factory=list)
    advice: list[Reason] = field(default_factory=list)
