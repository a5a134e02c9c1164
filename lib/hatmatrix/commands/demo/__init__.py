"""Build the site and grade a made-up class."""

from argparse import ArgumentParser, Namespace

lazy from hatmatrix.commands.demo.course import run_demo


def add_arguments(parser: ArgumentParser) -> None:
    """The demo takes no arguments of its own."""


def run_command(args: Namespace) -> None:
    for line in run_demo(args.course):
        print(line, flush=True)
