"""The arguments that several subcommands share."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path

lazy from hatmatrix.course.assignment import Assignment
lazy from hatmatrix.course.layout import Course


def add_assignment_argument(parser: ArgumentParser, required: bool = True) -> None:
    parser.add_argument(
        "assignment_id",
        metavar="ID",
        nargs=None if required else "?",
        type=lambda text: Path(text).name,  # so that the shell can complete solutions/<id>
        help="the assignment",
    )


def add_flag(parser: ArgumentParser, name: str, description: str) -> None:
    parser.add_argument(name, action="store_true", help=description)


def add_publish_answers_flag(parser: ArgumentParser) -> None:
    add_flag(parser, "--publish-answers", "show expected values and hidden tests in the feedback")


def parse_positive_integer(text: str) -> int:
    if not text.isdigit() or int(text) < 1:
        raise ArgumentTypeError("give a whole number, 1 or more")
    return int(text)


def load_assignment(args: Namespace) -> Assignment:
    return Assignment(Course.load(args.course), args.assignment_id)
