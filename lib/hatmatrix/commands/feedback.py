"""Bring feedback, marks and the report up to date."""

from argparse import ArgumentParser, Namespace

from hatmatrix.commands import arguments
from hatmatrix.commands.output import print_summary
lazy from hatmatrix.reports.publishing import publish_results


def add_arguments(parser: ArgumentParser) -> None:
    arguments.add_assignment_argument(parser)
    arguments.add_publish_answers_flag(parser)


def run_command(args: Namespace) -> None:
    assignment = arguments.load_assignment(args)
    with assignment.course.lock():
        outcomes = publish_results(assignment, args.publish_answers)
    print_summary(outcomes, assignment.course.get_results_directory(assignment.id))
