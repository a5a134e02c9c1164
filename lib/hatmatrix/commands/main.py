"""The `hatmatrix` command: it parses the arguments and dispatches to a subcommand's module.

Each module has a docstring, which is its help, `add_arguments` and `run_command`. Its imports are
lazy, so that `--help` is instant and `check` works on a student's install.
"""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from hatmatrix.errors import CourseError
lazy from hatmatrix.reports.messages import format_error

COMMANDS = [
    "demo",
    "init",
    "new",
    "release",
    "book",
    "grade",
    "mark",
    "merge",
    "feedback",
    "export",
    "gradescope",
    "check",
]
EXIT_INTERRUPTED = 130


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("hatmatrix", description="A course on linear regression.")
    _add_course_option(parser, Path())
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    for name in COMMANDS:
        module = import_module(f"{__package__}.{name}")
        subparser = subparsers.add_parser(name, help=module.__doc__, description=module.__doc__)
        subparser.set_defaults(command=name, run_command=module.run_command)
        _add_course_option(subparser, argparse.SUPPRESS)
        module.add_arguments(subparser)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    args = build_parser().parse_args(argv)
    try:
        return args.run_command(args) or 0
    except ModuleNotFoundError as error:
        extra = "cluster" if error.name == "distributed" else "course"
        message = (
            f"`{args.command}` needs the [{extra}] extra ({error.name} is not installed). "
            f'In the course\'s directory, run: pip install ".[{extra}]"'
        )
    except CourseError as error:
        message = format_error(error)
    except OSError as error:
        message = str(error)
    except KeyboardInterrupt:
        print("Stopped. Nothing is lost: the same command carries on.", file=sys.stderr, flush=True)
        os._exit(EXIT_INTERRUPTED)  # without waiting for the notebooks that are still running
    print(f"hatmatrix: {message}", file=sys.stderr)
    return 1


def _add_course_option(parser: argparse.ArgumentParser, default: object) -> None:
    parser.add_argument(
        "--course", type=Path, default=default, metavar="DIR", help="the course (default: here)"
    )
