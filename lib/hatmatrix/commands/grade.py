"""Collect, run and score submissions. Run it again to regrade what has changed."""

from argparse import ArgumentParser, Namespace
from collections import Counter
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from hatmatrix.commands import arguments
from hatmatrix.commands.output import format_counts, print_sanitized, print_summary
from hatmatrix.errors import CourseError
lazy from hatmatrix.course.assignment import Assignment
lazy from hatmatrix.gradebook.assignment_state import AssignmentState
lazy from hatmatrix.gradebook.confirmations import Review
lazy from hatmatrix.gradebook.consistency import list_consistency_warnings
lazy from hatmatrix.gradebook.outcome import Outcome
lazy from hatmatrix.grading.batch import GradingOptions, grade_students
lazy from hatmatrix.lms.grade_sheet import read_worksheet
lazy from hatmatrix.reasons import Reason
lazy from hatmatrix.release.verification import require_gradable
lazy from hatmatrix.reports.class_report import UnplacedFiles
lazy from hatmatrix.reports.messages import format_reason
lazy from hatmatrix.reports.publishing import publish_results
lazy from hatmatrix.sandbox.launcher import start_fork_server
lazy from hatmatrix.submissions.collection import collect_submissions
lazy from hatmatrix.submissions.index import SubmissionIndex
lazy from hatmatrix.submissions.notebook_selection import map_notebook_names

type _UnplacedFiles = UnplacedFiles  # evaluated only on demand


@dataclass(frozen=True)
class GradingSummary:
    # Quoted, since a dataclass evaluates its annotations and so would force the lazy imports.
    unplaced: "_UnplacedFiles"  # noqa: UP037
    warnings: "list[Reason | str]"  # noqa: UP037
    counts: Counter[str]
    outcomes: "list[Outcome]"  # noqa: UP037


def grade_class(
    assignment: Assignment,
    source: Path | None,
    options: GradingOptions,
    worksheet: Path | None = None,
    publish_answers: bool = False,
) -> GradingSummary:
    """The whole pipeline: collect, then repair, execute, score and save, then publish."""
    course = assignment.course
    options.check_confinement()
    _ = assignment.masters  # raises now if the release is out of date
    with course.lock():
        unplaced = _collect_download(assignment, source or course.submissions_root, worksheet)
        # Before any notebook runs, since an invalid setting raises here.
        state = AssignmentState(course, assignment.id)
        warnings: list[Reason | str] = [*state.list_lateness_warnings()]
        warnings += list_consistency_warnings(course, assignment.id)
        names = {student: state.submissions.get_name(student) for student in state.students}
        counts = grade_students(assignment, names, options, _verify_solution)
        new_unplaced = unplaced if source or unplaced else None
        outcomes = publish_results(assignment, publish_answers, new_unplaced)
    return GradingSummary(unplaced, warnings, counts, outcomes)


def _collect_download(
    assignment: Assignment, source: Path, worksheet_path: Path | None
) -> UnplacedFiles:
    course = assignment.course
    worksheet = read_worksheet(worksheet_path) if worksheet_path else None
    Review(SubmissionIndex(course, assignment.id)).bind_collected()
    recognize = partial(map_notebook_names, assignment.id, assignment.catalog)
    unplaced = collect_submissions(course, assignment.id, source, recognize, worksheet).unplaced
    if worksheet:
        Review(SubmissionIndex(course, assignment.id)).update_drafts(worksheet)
    if not course.list_students(assignment.id):
        raise CourseError(
            f"Nobody has handed in {assignment.id}. Give the LMS's download, or a directory of "
            f"notebooks: hatmatrix grade {assignment.id} SOURCE"
        )
    return unplaced


def _verify_solution(assignment: Assignment, confined: bool) -> None:
    require_gradable(assignment, confined)  # imported only if a submission must be graded


def add_arguments(parser: ArgumentParser) -> None:
    arguments.add_assignment_argument(parser)
    add, count = parser.add_argument, arguments.parse_positive_integer
    add("source", metavar="SOURCE", nargs="?", type=Path, help="an LMS's zip, or a directory")
    add("--jobs", metavar="N", type=count, help="notebooks to run at once")
    add("--scheduler", metavar="ADDRESS", help="run them on this Dask cluster")
    add("--worksheet", metavar="FILE", type=Path, help="Moodle's grading worksheet, for its times")
    arguments.add_flag(parser, "--force", "run even the notebooks that have not changed")
    arguments.add_flag(parser, "--no-sandbox", "run students' code unconfined, with your access")
    arguments.add_publish_answers_flag(parser)


def run_command(args: Namespace) -> None:
    if not (args.no_sandbox or args.scheduler):
        start_fork_server()  # it imports its libraries while this process imports its own
    assignment = arguments.load_assignment(args)
    options = GradingOptions(not args.no_sandbox, args.jobs, args.scheduler, args.force)
    summary = grade_class(assignment, args.source, options, args.worksheet, args.publish_answers)
    for file_name, reason in summary.unplaced:
        print_sanitized(f"Not placed: {file_name}: {format_reason(reason)}")
    print(f"{assignment.id}: {format_counts(summary.counts)}.")
    print_summary(summary.outcomes, assignment.course.get_results_directory(assignment.id))
    for line in "\n".join(map(format_reason, summary.warnings)).splitlines():
        print_sanitized(line)
