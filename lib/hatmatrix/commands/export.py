"""Fill one column of the LMS's gradebook file."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from hatmatrix.commands import arguments
from hatmatrix.commands.output import print_sanitized
lazy from hatmatrix.commands.export_summary import format_export_report
lazy from hatmatrix.export.workflow import export_marks
lazy from hatmatrix.grading.fingerprint import require_graded
lazy from hatmatrix.reports.publishing import publish_results

BARE_OVERWRITE_NOTICE = (
    "--overwrite without a STUDENT has no effect: exported marks are updated by default. "
    "To replace another entry, name its student, as in --overwrite 102 103."
)


def add_arguments(parser: ArgumentParser) -> None:
    arguments.add_assignment_argument(parser)
    add = parser.add_argument
    add("gradebook", metavar="GRADEBOOK", type=Path, help="the file that the LMS exported")
    add("-o", "--output", metavar="FILE", type=Path, required=True, help="the file to write")
    add("--column", metavar="NAME", help="the column, unless one has the assignment's name")
    add(
        "--overwrite",
        metavar="STUDENT",
        nargs="*",
        action="extend",
        help="replace these students' entries, even an excusal or a mark entered in the LMS",
    )


def run_command(args: Namespace) -> None:
    assignment = arguments.load_assignment(args)
    options = {"column": args.column, "overwrite": args.overwrite or ()}
    with assignment.course.lock():
        require_graded(assignment)
        report = export_marks(
            assignment.course, assignment.id, args.gradebook, args.output, **options
        )
        publish_results(assignment)
    for line in format_export_report(report):
        print_sanitized(line)
    if args.overwrite == []:
        print(BARE_OVERWRITE_NOTICE)
