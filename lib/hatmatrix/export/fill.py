"""Deciding what goes in each cell of the assignment's column."""

import re
from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path

from hatmatrix import storage
from hatmatrix.course.roster import Person
from hatmatrix.course.tables import parse_number
from hatmatrix.errors import CourseError
from hatmatrix.export.history import ExportHistory, is_same_mark
from hatmatrix.export.matching import Matcher
from hatmatrix.export.reason_codes import ExportCode
from hatmatrix.export.report import ExportReport, ReportItem
from hatmatrix.gradebook.outcome import Outcome
from hatmatrix.lms.grade_sheet import GradeSheet, is_replaceable
from hatmatrix.lms.reason_codes import LmsCode
from hatmatrix.reasons import Reason
from hatmatrix.submissions.index import SubmissionIndex

EMPTY_ENTRY = re.compile(r"-*|(needs (grading|marking)|in progress)( ?\(.*\))?", re.IGNORECASE)
RESOLVED_FLAGS = (LmsCode.AUTHOR_ID_DIFFERS, LmsCode.AUTHOR_ID_AMBIGUOUS)  # by matching a row


def fill_grade_sheet(
    index: SubmissionIndex,
    outcomes: list[Outcome],
    sheet: GradeSheet,
    output_path: Path,
    *,
    overwrite: Sequence[str] = (),
) -> ExportReport:
    """Write `sheet` with the totals of `outcomes` to `output_path`, and return the report.

    `overwrite` has the ids of the students whose entry is replaced even if no export wrote it.
    """
    _validate_output_path(output_path, sheet)
    if not outcomes:
        raise CourseError(f"No work for {index.assignment_id} has been graded. Grade it first.")
    report = ExportReport(output_path, sheet.lms.name, sheet.column.title, sheet.max_points)
    history = ExportHistory(index.course, index.assignment_id, sheet)
    matcher, separator = Matcher(sheet, index), _detect_decimal_separator(sheet)
    matches = matcher.match_outcomes(outcomes, report)
    overwrite_lines = {line for id in overwrite for line in matcher.find_named_lines(id, matches)}
    cells = []
    for person, own_outcomes in matches:
        label = person.name, person.ids[0]
        if not isinstance(mark := _compute_mark(person, own_outcomes, sheet), Decimal):
            report.unfilled.append(ReportItem(*label, mark))
            continue
        if flags := [flag for flag in own_outcomes[0].flags if flag.code not in RESOLVED_FLAGS]:
            report.flagged.append(ReportItem(*label, flags))
        old, new = person.row[sheet.column.index], f"{mark:.2f}".replace(".", separator)
        is_empty = bool(EMPTY_ENTRY.fullmatch(old))
        is_exported = not is_empty and history.reconcile_entry(person, parse_number(old))
        is_unchanged = is_same_mark(parse_number(old), float(mark))
        if is_empty or is_exported or person.row.line in overwrite_lines:
            history.record_mark(person, float(mark))
            if not (is_empty or is_unchanged):
                changes = report.updated if is_exported else report.overwritten
                changes.append(ReportItem(*label, [ExportCode.ENTRY_CHANGED(old=old, new=new)]))
        elif not is_unchanged:
            report.kept.append(ReportItem(*label, [ExportCode.ENTRY_KEPT(old=old, new=new)]))
            continue
        cells.append((person.row, old if is_unchanged else new))
    report.filled_count = len(cells)
    data = sheet.lms.encode_import_file(sheet.table, sheet.column.index, cells)
    try:
        storage.write_atomically(output_path, data)
    except OSError as error:
        raise CourseError(f"{output_path} cannot be written: {error.strerror}.") from error
    history.save_state()
    return report


def _validate_output_path(path: Path, sheet: GradeSheet) -> None:
    if path.exists() and path.samefile(sheet.table.path):
        raise CourseError(f"{path} is the gradebook itself. Give the filled copy another name.")
    if path.is_file() and not is_replaceable(path):
        raise CourseError(f"{path} is there already, and is no LMS's gradebook. Give another name.")


def _compute_mark(
    person: Person, outcomes: list[Outcome], sheet: GradeSheet
) -> Decimal | list[Reason]:
    """Return the scaled mark for the row `person`, or the reasons that it gets none."""
    outcome, max_points = outcomes[0], sheet.max_points
    if len({each.total for each in outcomes}) > 1:
        return [ExportCode.CONFLICTING_TOTALS(students=[each.student for each in outcomes])]
    if outcome.total is None:
        return [ExportCode.NO_TOTAL(status=outcome.status), *outcome.notes, *outcome.flags]
    if rejection := sheet.lms.find_row_rejection(sheet.table, person.row):
        return [rejection]
    if max_points and not outcome.max_points:
        return [ExportCode.NO_POINTS()]
    scaled = outcome.total * max_points / outcome.max_points if max_points else outcome.total
    mark = Decimal(f"{scaled:.9f}").quantize(Decimal("0.01"), ROUND_HALF_UP)
    rejection = sheet.lms.find_mark_rejection(mark, max_points)
    return [rejection] if rejection else mark


def _detect_decimal_separator(sheet: GradeSheet) -> str:
    """Return the separator that `sheet` uses, or else the usual one for its delimiter."""
    column = [sheet.column.points or "", *(row[sheet.column.index] for row in sheet.table.rows)]
    for text in [*column, *(cell for row in sheet.table.rows for cell in row.cells)]:
        if match := re.fullmatch(r"\d+([.,])\d+", text):
            return match[1]
    return "," if sheet.table.delimiter == ";" else "."
