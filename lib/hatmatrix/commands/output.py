"""Terminal output that several subcommands share."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

lazy from hatmatrix.gradebook.outcome import Outcome
lazy from hatmatrix.reports.messages import format_reason, format_reasons

MAX_LISTED = 15


def print_summary(outcomes: Sequence[Outcome], results_directory: Path) -> None:
    """Print the statuses of `outcomes`, what needs attention, and where the results are."""
    statuses = Counter(outcome.status.replace("_", " ") for outcome in outcomes)
    print(f"Status:   {format_counts(statuses)}")
    held = [outcome for outcome in outcomes if outcome.status == "held"]
    for outcome in held[:MAX_LISTED]:
        print_sanitized(f"  {outcome.student} is held: {format_reason(outcome.notes[0])}")
    flagged = [o for o in outcomes if o.flags and not (o.status == "held" and o.marks)]
    for outcome in flagged[:MAX_LISTED]:
        print_sanitized(f"  {outcome.student} is flagged: {format_reasons(outcome.flags)}")
    if max(len(held), len(flagged)) > MAX_LISTED:
        print("  The report lists the rest.")
    directory = format_relative_path(results_directory)
    print(f"Report:   {directory / 'report.html'}\nMarks:    {directory / 'grades.csv'}")
    print(f"Feedback: {directory / 'feedback.zip'}")
    if any(mark.review_reason for outcome in outcomes for mark in outcome.marks):
        print("Next:     hatmatrix mark")


def format_counts(counts: Counter[str]) -> str:
    return ", ".join(f"{count} {label}" for label, count in sorted(counts.items())) or "nobody"


def print_sanitized(line: str) -> None:
    """Print a line that quotes a student, whose control characters a terminal would obey."""
    print("".join(character if character.isprintable() else "?" for character in line))


def format_relative_path(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
