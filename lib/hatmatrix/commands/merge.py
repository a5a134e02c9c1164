"""Take in the marks made on a colleague's copy of the course."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from hatmatrix.commands.output import MAX_LISTED, print_sanitized
lazy from hatmatrix.course.assignment import Assignment
lazy from hatmatrix.course.layout import Course
lazy from hatmatrix.gradebook.manual.merge import MergeResult, merge_events, read_other_events
lazy from hatmatrix.gradebook.manual.store import MarkStore
lazy from hatmatrix.gradebook.schema import acquire_write_lock
lazy from hatmatrix.marking.history import describe_value
lazy from hatmatrix.reports.publishing import publish_results


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("other", metavar="COURSE_DIRECTORY", type=Path, help="the colleague's copy")


def run_command(args: Namespace) -> None:
    course = Course.load(args.course)
    with course.lock(), course.open_gradebook() as gradebook:
        incoming = read_other_events(args.other, gradebook.course_id)
        for assignment_id, events in incoming.items():
            acquire_write_lock(gradebook)
            store = MarkStore(gradebook, assignment_id)
            result = merge_events(store, events)
            gradebook.db.commit()
            _print_result(store, result)
            if assignment_id in course.list_assignments() and course.list_students(assignment_id):
                publish_results(Assignment(course, assignment_id))
    if not incoming:
        print(f"{args.other} has no marks or comments.")


def _print_result(store: MarkStore, result: MergeResult) -> None:
    print(f"{store.assignment_id}: {result.change_count} changes taken in.")
    if students := sorted({target.student for target in result.skipped}):
        print_sanitized(
            f"  Not taken, as their answers are not graded here: {', '.join(students[:MAX_LISTED])}"
            f"{' and others' * (len(students) > MAX_LISTED)}. Grade them, and merge again."
        )
    for target, heads in result.conflicts.items():
        subject = " ".join(filter(None, [target.student, target.question, target.field]))
        sides = (f"{event.marker} has {describe_value(store, event)}" for event in heads)
        print_sanitized(f"  Conflict in {subject}: {'; '.join(sides)}.")
    if result.conflicts:
        print("  Decide each conflict in the review queue of `hatmatrix mark`.")
