import pytest
from hypothesis import given
from hypothesis import strategies as st

from hatmatrix.checking.verdict import Verdict
from hatmatrix.gradebook.outcome import Mark, Outcome
from hatmatrix.reports import item_analysis

TOLERANCE = 1e-10
POINTS = {"a": [2, 2, 1, 0, 2, 0], "b": [1, 1, 1, 0, 0, 0], "c": [0, 3, 1.5, 3, 0, 3]}
# R: m <- cbind(a, b, c); sapply(1:3, function(j) cor(m[, j], rowSums(m[, -j]))); cor(a, b)
R_ITEM_REST = [-0.448275862069, 0.245769576156, -0.545920833684]
R_A_WITH_B = 0.557086014531


def build_outcome(marks, status="graded"):
    return Outcome("student", "", status, 6, marks)


def build_class(points):
    max_points = {name: max(column) for name, column in POINTS.items()}
    return [
        build_outcome(
            [Mark("nb", name, max_points[name], False, points[name][row]) for name in points]
        )
        for row in range(6)
    ]


def test_difficulty_and_discrimination_agree_with_r():
    held = build_outcome([Mark("nb", "a", 2, False, 0)], "held")
    items = item_analysis.analyze_items([*build_class(POINTS), held])
    assert [item.difficulty for item in items] == pytest.approx([7 / 12, 3 / 6, 10.5 / 18])
    assert [item.discrimination for item in items] == pytest.approx(R_ITEM_REST, abs=TOLERANCE)


def test_unmarked_answers_do_not_count_as_zeros():
    a, _, c = item_analysis.analyze_items(
        build_class(POINTS | {"c": [3, 3, None, None, None, None]})
    )
    assert a.discrimination == pytest.approx(R_A_WITH_B, abs=TOLERANCE)
    assert (c.student_count, c.difficulty, c.discrimination) == (2, 1, None)


def test_a_question_that_all_get_right_has_no_discrimination():
    assert (
        item_analysis.analyze_items(build_class(POINTS | {"b": [0.1] * 6}))[1].discrimination
        is None
    )


def test_mistakes_are_counted_by_question_with_the_commonest_first():
    def build_mistaken(name, label):
        verdict = Verdict(0, "wrong", "A hint.", label, "3.2")
        return build_outcome([Mark("nb", name, 1, False, 0, verdict=verdict)])

    everyone = [
        build_mistaken("a", "sign"),
        build_mistaken("b", "sign"),
        build_mistaken("b", "sign"),
        build_mistaken("b", None),
    ]
    counts = item_analysis.count_mistakes(everyone)
    assert [(mistake.example.name, mistake.student_count) for mistake in counts] == [
        ("b", 2),
        ("a", 1),
    ]


@given(st.lists(st.integers(0, 4000).map(lambda n: n / 4), min_size=1), st.integers(0, 500))
def test_the_histogram_puts_everyone_in_their_bin(points, max_points):
    bins = item_analysis.compute_histogram(points, max_points)
    ends = [start for start, _ in bins[1:]] + [float("inf")]
    assert len(bins) <= item_analysis.MAX_BINS + 1
    for (start, count), end in zip(bins, ends, strict=True):
        assert count == sum(start <= value < end for value in points)
