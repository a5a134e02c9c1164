"""Start an empty course on any subject."""

import shlex
from argparse import ArgumentParser, Namespace
from pathlib import Path

from hatmatrix.errors import CourseError

SETTINGS = '''"""The course's settings, which hatmatrix and nbgrader both read."""

from hatmatrix.course import install

c = get_config()  # noqa: F821
install(c)

# c.Lateness.due = {"hw1": "2028-01-31 23:59 America/New_York"}
'''
IGNORED = """# Student data
/submitted/
/autograded/
/feedback/
/results/
/gradebook.db*
/roster.*
/decisions.*
/*.zip
/*.csv
/*.tsv
/*.xls
/*.xlsx

# Built files
/.venv/
/_build/
__pycache__/
.ipynb_checkpoints/
"""


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("directory", metavar="DIRECTORY", type=Path, help="created if need be")


def run_command(args: Namespace) -> None:
    settings_path, ignore_path = (
        args.directory / "nbgrader_config.py",
        args.directory / ".gitignore",
    )
    if settings_path.exists():
        raise CourseError(f"{args.directory} is already a course: it has {settings_path.name}.")
    (args.directory / "solutions").mkdir(parents=True, exist_ok=True)
    existing = ignore_path.read_bytes() + b"\n" if ignore_path.exists() else b""
    ignore_path.write_bytes(existing + IGNORED.encode())
    settings_path.write_text(SETTINGS, encoding="utf-8")
    print(f"Created {settings_path}, {ignore_path} and {args.directory / 'solutions'}.")
    print("Keep this directory private: it will hold the solutions.")
    print(f"Next: cd {shlex.quote(str(args.directory))}, then hatmatrix new hw1")
