"""The wording of an export's report."""

import re
from typing import Any

from hatmatrix.export.reason_codes import ExportCode
from hatmatrix.export.report import ExportReport, ReportItem
from hatmatrix.reports import messages

TEMPLATES: dict[Any, Any] = messages.TEMPLATES | {
    ExportCode.NO_TOTAL: lambda status: f"{status.replace('_', ' ')}.",
    ExportCode.NO_POINTS: "the assignment has no points to scale",
    ExportCode.DUPLICATE_ROWS: "lines {lines} of the gradebook share this id",
    ExportCode.CONFLICTING_TOTALS: (
        "has work under {students}; delete from submitted/ the one that does not count"
    ),
    ExportCode.RESUBMITTED: "handed in again since the download; collect a new one",
    ExportCode.ENTRY_KEPT: "the gradebook has {old}, grading gives {new}",
    ExportCode.ENTRY_CHANGED: "{old} is now {new}",
    ExportCode.PROBABLE_GROUPS: (
        "These look like groups, of which {lms} names one member: {names}. "
        "For the others to get the mark, give roster.csv a `group` column."
    ),
    ExportCode.MATCHES_PROPOSED: (
        "{lms}'s download and its gradebook share no id, so you must confirm the matches.\n"
        "  {path} proposes {proposed_count} of {submission_count}, by name.\n"
        "  Check them, and fill in each empty student_id from the gradebook.\n"
        "  Then save it as {confirmed_file} and export again. It serves for later assignments too."
    ),
    ExportCode.TIMES_FROM_WORKSHEET: "Lateness was worked out from this worksheet.",
}


def format_export_report(report: ExportReport) -> list[str]:
    """Return the lines of `report`, without control characters."""
    sections = {
        "Not filled in": report.unfilled,
        "Kept, as no export wrote them; --overwrite STUDENT replaces one": report.kept,
        "Updated since an earlier export": report.updated,
        "Overwritten": report.overwritten,
        "Marked, but flagged; look before you import": report.flagged,
        "Handed in, but not in the gradebook; a roster can link their ids": report.only_graded,
        "In the gradebook, but with no work found": report.only_in_gradebook,
    }
    points, count = report.max_points, report.filled_count
    scale = f"out of {points:g}" if points else "not scaled: the file gives no maximum"
    lines = [
        f"{report.output_path}: {count} mark{'s' * (count != 1)} in {report.lms_name}'s column "
        f"{report.column_title!r}, {scale}."
    ]
    for title, items in sections.items():
        lines += [f"{title} ({len(items)}):", *map(_format_item, items)] if items else []
    lines += [messages.format_reason(reason, TEMPLATES) for reason in report.advice]
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", "\n".join(lines)).split("\n")


def _format_item(item: ReportItem) -> str:
    label = item.id if item.name in ("", item.id) else f"{item.name} ({item.id})"
    label = f"{item.member}, of {label}" if item.member else label
    text = " ".join(messages.format_reason(reason, TEMPLATES) for reason in item.reasons)
    return f"  {label}: {text}" if text else f"  {label}"
