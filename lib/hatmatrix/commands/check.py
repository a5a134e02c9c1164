"""For students: run a notebook from the top before handing it in."""

from argparse import ArgumentParser, Namespace
from itertools import islice
from pathlib import Path

from hatmatrix.commands.output import print_sanitized
lazy from hatmatrix.checking.checks_file import NewerChecksError
lazy from hatmatrix.grading.dry_run import execute_notebook, find_released_notebook
lazy from hatmatrix.notebook import cells as nb
lazy from hatmatrix.notebook.identification import is_attempted
lazy from hatmatrix.notebook.repair.rebuild import repair_notebook
lazy from hatmatrix.reports.check_report import CheckReport, build_check_report
lazy from hatmatrix.reports.messages import format_reason
lazy from hatmatrix.sandbox.job import ExecutionError
lazy from hatmatrix.sandbox.launcher import start_fork_server

UNRECOGNISED = "Not recognised as one of the assignments"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "path",
        metavar="NOTEBOOK",
        nargs="?",
        type=Path,
        default=Path(),
        help="a notebook, or a directory of them (default: here)",
    )


def run_command(args: Namespace) -> int:
    start_fork_server(single_use=True)
    paths = [args.path]
    if args.path.is_dir():
        paths = sorted(args.path.glob("[!.]*.ipynb")) or paths
    reports = list(map(check_notebook, paths))
    # A directory may also hold scratch notebooks and an untouched copy.
    reports = [report for report in reports if report.is_candidate] or reports
    for index, report in enumerate(reports):
        for line in [""] * bool(index) + list(report.format_lines()):
            print_sanitized(line)
    copies = [report.title.rpartition(", ")[2] for report in reports if report.is_candidate]
    if len(copies) > len(set(copies)):
        print("\nHand in one copy only: with several, a person must choose between them.")
    return 0 if all(report.is_ready for report in reports) else 1


def check_notebook(path: Path) -> CheckReport:
    """Repair and run the notebook at `path`, which is not modified."""

    def refuse_path(heading: str, advice: str) -> CheckReport:
        return CheckReport(str(path), {heading: [advice]}, is_candidate=heading != UNRECOGNISED)

    if not path.is_file():
        examples = ", ".join(map(str, islice(Path().glob("[!.]*/*.ipynb"), 5))) or "hw0/hw0.ipynb"
        advice = f"There is no notebook at {path.resolve()}. Give its path, such as {examples}"
        return refuse_path("Not found", advice)
    try:
        submitted = nb.parse_untrusted_notebook(path.read_bytes())
        released = find_released_notebook(submitted, path.parent)
    except nb.UnreadableNotebookError as error:
        return refuse_path(
            "Unreadable", f"It {format_reason(error.reason)}. Save it again from Jupyter."
        )
    except NewerChecksError as error:
        return refuse_path("Not checked", str(error))
    if released is None:
        return refuse_path(
            UNRECOGNISED,
            f"Put the {nb.CHECKS_FILE} that came with the assignment beside the notebook. If none "
            "came with it, restart the kernel and run all cells instead.",
        )
    repaired = repair_notebook(submitted, released.notebook)
    try:
        stop_reasons = execute_notebook(repaired, released.files)
    except ExecutionError as error:
        return refuse_path("Errors", f"Stopped, as {format_reason(error.reason)}.")
    title = f"{path}, a copy of {released.label}"
    report = build_check_report(title, repaired, released, stop_reasons)
    report.is_candidate = is_attempted(submitted, released.notebook)
    return report
