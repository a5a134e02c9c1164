"""Write an autograder zip for Gradescope."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from hatmatrix.commands import arguments
from hatmatrix.commands.output import format_relative_path
lazy from hatmatrix.integrations.gradescope.archive import write_archive


def add_arguments(parser: ArgumentParser) -> None:
    arguments.add_assignment_argument(parser)
    parser.add_argument("-o", "--output", metavar="FILE", type=Path, help="the zip to write")


def run_command(args: Namespace) -> None:
    assignment = arguments.load_assignment(args)
    path = args.output or assignment.course.get_results_directory(assignment.id) / "autograder.zip"
    write_archive(assignment, path)
    print(f"Autograder: {format_relative_path(path)}")
