"""What a class's marks say about the class and about the questions."""

import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from hatmatrix.gradebook.outcome import Mark, Outcome

MIN_CORRELATION_STUDENTS = 5
MAX_BINS = 20


@dataclass(frozen=True)
class ItemStatistics:
    """How the class did on one question."""

    notebook: str
    name: str
    max_points: float
    section: str | None
    student_count: int  # how many students the figures rest on
    difficulty: float | None  # the mean share of its points that students earned
    discrimination: float | None


@dataclass(frozen=True)
class MistakeCount:
    """One way to lose points on one question, and how many students did."""

    example: Mark
    student_count: int


def analyze_items(outcomes: Sequence[Outcome]) -> list[ItemStatistics]:
    """Each question's figures, from the students whose mark for it is settled.

    Discrimination is the corrected item-total correlation: Pearson's r between the points for
    a question and the points for the others. "The others" are those settled for all of these
    students, so that marking half of the class does not pass for a difference in ability.
    """
    rows, questions = [], {}
    for outcome in outcomes:
        if outcome.status != "held":
            rows.append({(m.notebook, m.name): m.points for m in outcome.marks if m.is_settled})
            questions.update({(m.notebook, m.name): m for m in outcome.marks})

    results = []
    for question, example in questions.items():
        max_points = example.max_points
        section = example.verdict.section if example.verdict else None
        marked = [row for row in rows if question in row]
        others = sorted(set(questions).intersection(*marked) - {question})
        points = [row[question] for row in marked]
        other_points = [sum(map(row.__getitem__, others)) for row in marked]
        difficulty = statistics.fmean(points) / max_points if points and max_points else None
        r = _compute_correlation(points, other_points)
        results.append(ItemStatistics(*question, max_points, section, len(marked), difficulty, r))
    return results


def _compute_correlation(x: list[float], y: list[float]) -> float | None:
    if len(x) < MIN_CORRELATION_STUDENTS or any(math.isclose(min(v), max(v)) for v in (x, y)):
        return None
    return statistics.correlation(x, y)


def count_mistakes(outcomes: Sequence[Outcome]) -> list[MistakeCount]:
    """The mistakes that the key recognised, the commonest first."""
    groups = defaultdict(list)
    for outcome in outcomes:
        for mark in outcome.marks if outcome.status != "held" else []:
            if mark.verdict and mark.verdict.mistake and mark.is_settled:
                groups[mark.notebook, mark.name, mark.verdict.mistake].append(mark)
    results = [MistakeCount(marks[0], len(marks)) for marks in groups.values()]
    return sorted(results, key=lambda mistake: -mistake.student_count)


def compute_histogram(points: Sequence[float], max_points: float) -> list[tuple[float, int]]:
    """The start and the count of each bin, from 0 to the most that anyone has or could have."""
    upper_limit = max([max_points, *points])
    widths = (step * 10.0**power for power in range(12) for step in (1, 2, 5))
    width = next(width for width in widths if upper_limit / width <= MAX_BINS)

    def get_bin_index(value: float) -> int:
        return int(round(max(value, 0), 6) // width)

    counts = Counter(map(get_bin_index, points))
    return [(index * width, counts[index]) for index in range(get_bin_index(upper_limit) + 1)]
