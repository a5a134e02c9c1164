"""Mark written answers, and settle whatever needs a person, in a browser."""

import getpass
from argparse import ArgumentParser, Namespace

from hatmatrix.commands.arguments import add_flag, parse_positive_integer
from hatmatrix.commands.output import print_summary
lazy from hatmatrix.course.layout import Course
lazy from hatmatrix.gradebook.totals import read_outcomes
lazy from hatmatrix.marking.server import serve_marking


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--marker", metavar="NAME", nargs="+", action="extend", help="print a link for each name")
    add("--port", type=parse_positive_integer, help="the port on this machine")
    add("--base-url", metavar="PATH", default="/", help="the prefix that a proxy leaves on paths")
    add_flag(parser, "--new-links", "make every earlier link invalid")
    add_flag(parser, "--no-browser", "only print the links")


def run_command(args: Namespace) -> None:
    serve_marking(
        args.course,
        args.marker or [getpass.getuser()],
        port=args.port,
        base_url=args.base_url,
        open_browser=not args.no_browser,
        renew_links=args.new_links,
    )
    course = Course.load(args.course)
    for assignment_id in filter(course.list_students, course.list_assignments()):
        print(f"{assignment_id}:")
        outcomes = read_outcomes(course, assignment_id)
        print_summary(outcomes, course.get_results_directory(assignment_id))
