"""The class report: what needs the instructor, then how the class and the questions did."""

import os
import statistics
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

from hatmatrix.course.assignment import Assignment
from hatmatrix.gradebook.outcome import Outcome
from hatmatrix.reasons import Reason
from hatmatrix.reports import item_analysis
from hatmatrix.reports.feedback_files import get_feedback_paths
from hatmatrix.reports.references import References
from hatmatrix.reports.templating import render_template
from hatmatrix.storage import write_atomically

type UnplacedFiles = Sequence[tuple[str, Reason | str]]  # each file's name, and why


def write_report(
    assignment: Assignment, outcomes: Sequence[Outcome], unplaced: UnplacedFiles = ()
) -> Path:
    """Write results/<id>/report.html, and return its path."""
    course = assignment.course
    path = course.get_results_directory(assignment.id) / "report.html"
    outcomes = sorted(outcomes, key=lambda outcome: (outcome.name or outcome.student).casefold())

    def get_links(student: str) -> dict[str, str]:
        pages = get_feedback_paths(course, assignment.id, student, assignment.released)
        return {
            notebook: quote(os.path.relpath(page, path.parent).replace(os.sep, "/"))
            for notebook, page in pages.items()
        }

    page = render_template(
        "report.html.j2",
        assignment=assignment.id,
        several=len(assignment.released) > 1,
        references=References(course, assignment.released),
        outcomes=outcomes,
        unplaced=unplaced,
        links={outcome.student: get_links(outcome.student) for outcome in outcomes},
        pending=_group_pending(outcomes),
        distribution=_summarize_distribution(outcomes),
        items=item_analysis.analyze_items(outcomes),
        mistakes=item_analysis.count_mistakes(outcomes),
    )
    write_atomically(path, page)
    return path


def _group_pending(outcomes: Sequence[Outcome]) -> dict[tuple[str, str, Reason], list[Outcome]]:
    """Return the outcomes that await a person, by notebook, question and reason."""
    groups = defaultdict(list)
    for outcome in outcomes:
        if outcome.status == "needs_marking":
            keys = [(m.notebook, m.name, m.review_reason) for m in outcome.marks if m.review_reason]
            # With every question marked, a decision is missing, which the last reason names.
            last_reasons = outcome.flags[-1:] or outcome.notes[-1:]
            for key in keys or [("", "", reason) for reason in last_reasons]:
                groups[key].append(outcome)
    return groups


def _summarize_distribution(outcomes: Sequence[Outcome]) -> dict[str, object] | None:
    """Summarize the totals once most of the class has one, and until then the tests' points."""
    scored = [outcome for outcome in outcomes if outcome.marks and outcome.status != "held"]
    points = [outcome.total for outcome in outcomes if outcome.total is not None]
    uses_totals = 2 * len(points) > len(scored)
    if uses_totals:
        max_points = outcomes[0].max_points
    elif scored:
        points = [outcome.auto_points for outcome in scored]
        max_points = sum(mark.max_points for mark in scored[0].marks if not mark.written)
    else:
        return None
    return {
        "totals": uses_totals,
        "student_count": len(points),
        "max_points": max_points,
        "mean": statistics.fmean(points),
        "median": statistics.median(points),
        "low": min(points),
        "high": max(points),
        "bins": item_analysis.compute_histogram(points, max_points),
    }
