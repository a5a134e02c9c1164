"""The home page: progress on each assignment and question, and each marker's mean."""

import statistics
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from hatmatrix.course.assignment import Assignment
from hatmatrix.gradebook.manual.events import EventLog
from hatmatrix.gradebook.manual.store import FORMGRADER
from hatmatrix.gradebook.manual.values import SCORE
from hatmatrix.gradebook.totals import read_outcomes
from hatmatrix.marking.review_queue import count_cases
from hatmatrix.notebook.titles import get_question_titles


@dataclass
class QuestionProgress:
    notebook: str
    name: str
    title: str
    is_written: bool
    max_points: float
    answer_count: int = 0
    settled_count: int = 0
    points_by_marker: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))

    def compute_means(self) -> list[tuple[str, float, int]]:
        """Return each marker with their mean and their number of answers."""
        scores = sorted(self.points_by_marker.items())
        return [(marker, statistics.fmean(points), len(points)) for marker, points in scores]


@dataclass(frozen=True)
class AssignmentProgress:
    statuses: Counter[str]
    case_count: int  # in the review queue
    questions: list[QuestionProgress]


def compute_progress(assignment: Assignment) -> AssignmentProgress:
    outcomes = read_outcomes(assignment.course, assignment.id)
    with assignment.course.open_gradebook() as gradebook:
        log = EventLog(gradebook, assignment.id)
        heads, conflict_count = log.read_heads(field=SCORE), len(log.find_conflicts())
    markers = {target[:3]: events[0].marker for target, events in heads.items()}
    titles = {n: get_question_titles(each["cells"]) for n, each in assignment.released.items()}
    questions: dict[tuple[str, str], QuestionProgress] = {}
    for outcome in outcomes:
        for mark in outcome.marks:
            key = mark.notebook, mark.name
            if key not in questions:
                title = titles.get(mark.notebook, {}).get(mark.name, mark.name)
                questions[key] = QuestionProgress(*key, title, mark.written, mark.max_points)
            questions[key].answer_count += 1
            questions[key].settled_count += mark.is_settled
            if mark.manual is not None:
                marker = markers.get((*key, outcome.student), FORMGRADER)
                questions[key].points_by_marker[marker].append(mark.manual)
    statuses: Counter[str] = Counter(outcome.status for outcome in outcomes)
    case_count = count_cases(outcomes) + conflict_count
    return AssignmentProgress(statuses, case_count, list(questions.values()))
