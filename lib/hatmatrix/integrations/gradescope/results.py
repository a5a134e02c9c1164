"""An assessment as Gradescope's results.json. Its top-level output is shown to students at once."""

from dataclasses import replace
from typing import Any

from hatmatrix.course.assignment import Assignment
from hatmatrix.gradebook.outcome import Assessment, Mark
from hatmatrix.integrations.gradescope.identity import IdentityMatch
from hatmatrix.notebook.cells import get_grade_id
from hatmatrix.reports.messages import format_reason

Results = dict[str, Any]

REVIEW = "Needs review"
NOT_GRADED = (
    "NOT GRADED: {}. A person must look at this, so tell your instructor. "
    "Until then it counts for nothing here."
)


def build_held_results(reason: str) -> Results:
    output = (
        f"NOT GRADED. {reason}\n\nGradescope needs a number, so it shows 0, but that is not your "
        "mark. Put this right and hand in again, or tell your instructor."
    )
    return {
        "score": 0,
        "output": output,
        "output_format": "text",
        "stdout_visibility": "hidden",
        "tests": [{"name": "NOT GRADED", "status": "failed", "output": output}],
        "extra_data": {"status": "held"},
    }


def build_results(
    assignment: Assignment,
    assessment: Assessment,
    identity_match: IdentityMatch = "match",
    hidden_run: Assessment | None = None,
) -> Results:
    """The tests' points. Written answers are left to Gradescope's own manual grading.

    Only the score and the tests that are not `visible` may depend on a closed result.
    Gradescope withholds the score for as long as any test is `after_published`.
    With a `hidden_run`, `assessment` ran no hidden test, and gives only the visible results.
    """
    if assessment.hold_reason and not assessment.marks:
        return build_held_results(format_reason(assessment.hold_reason))
    marks = [mark for mark in assessment.marks if not mark.written]
    counted = _select_counted_marks(assignment, marks, hidden_run) if hidden_run else marks
    pairs = list(zip(marks, counted, strict=True))
    marks = [public if _is_open(assignment, public) else final for public, final in pairs]
    tests = [_build_test(assignment, mark) for mark in marks]
    for public, final in pairs:
        if _is_open(assignment, public) and public.points != final.points:
            message = f"After the hidden tests it earns {final.points:g}, which is what counts."
            tests.append(_build_remark(f"{final.name}, run again", message, "after_published"))
    lines = ["Your work was read and run."]
    if any(test["visibility"] != "visible" for test in tests):
        lines.append("Some results stay hidden until your instructor publishes the marks.")
    if all(mark.verdict or _is_open(assignment, mark) for mark in marks):
        lines += map(format_reason, assessment.notes)
    elif notes := (hidden_run or assessment).notes:
        # A note can quote the student's code's own words, and that code ran beside hidden tests.
        tests.append(
            _build_remark("Notes", "\n".join(map(format_reason, notes)), "after_published")
        )
    points = sum(mark.points for mark in counted)
    if assessment.identity:
        tests.append(_build_remark("The ID typed in", assessment.identity, "hidden"))
    if identity_match == "mismatch":
        outcome = build_held_results(
            f"The ID {assessment.identity} is not yours in Gradescope's roster."
        )
        outcome["tests"].append(
            _build_remark(REVIEW, f"With that ID it earns {points:g}.", "hidden")
        )
        return outcome

    pending = [mark for mark in marks if mark.review_reason]
    reasons = [
        f"{mark.name}: {format_reason(mark.review_reason).removesuffix('.')}."
        for mark in marks
        if mark.review_reason
    ]
    open_names = [mark.name for mark in pending if _is_open(assignment, mark)]
    closed_names = [mark.name for mark in pending if not _is_open(assignment, mark)]
    if open_names:
        lines.append(NOT_GRADED.format(", ".join(open_names)))
    if closed_names:
        message = NOT_GRADED.format(", ".join(closed_names))
        tests.append(_build_remark("NOT GRADED", message, "after_published"))
    if identity_match == "unknown":
        reasons.append("Gradescope's roster has no student ID to compare with the ID typed in.")
        lines.append(f"{reasons[-1]} Tell your instructor.")
    if reasons:
        tests.append(_build_remark(REVIEW, "\n".join(reasons), "hidden") | {"status": "failed"})
    needs_marking = open_names or identity_match == "unknown"
    return {
        "score": points,
        "output": "\n".join(lines),
        "output_format": "text",
        "test_output_format": "text",
        "stdout_visibility": "hidden",
        "tests": tests,
        "extra_data": {"status": "needs_marking" if needs_marking else "graded"},
    }


def _select_counted_marks(
    assignment: Assignment, public_marks: list[Mark], hidden_run: Assessment
) -> list[Mark]:
    if hidden_run.marks:
        return [mark for mark in hidden_run.marks if not mark.written]
    reason = hidden_run.hold_reason
    return [
        mark if _is_open(assignment, mark) else replace(mark, auto=0.0, review_reason=reason)
        for mark in public_marks
    ]


def _build_remark(name: str, text: str, visibility: str) -> Results:
    return {"name": name, "output": text, "visibility": visibility}


def _build_test(assignment: Assignment, mark: Mark) -> Results:
    passed = mark.points >= mark.max_points
    lines = [mark.verdict.message] if mark.verdict else []
    if mark.verdict and mark.verdict.section and not passed:
        lines.append(f"Read section {mark.verdict.section} of the book again.")
    return {
        "name": f"{mark.notebook}: {mark.name}" if len(assignment.released) > 1 else mark.name,
        "score": mark.points,
        "max_score": mark.max_points,
        "status": "passed" if passed else "failed",
        "output": "\n".join(lines),
        "visibility": "visible" if _is_open(assignment, mark) else "after_published",
    }


def _is_open(assignment: Assignment, mark: Mark) -> bool:
    """Whether the students' own copy would tell them this result."""
    if assignment.key and mark.verdict:
        return assignment.key.questions[mark.name].open
    released, master = (
        [c["source"].split() for c in copy[mark.notebook]["cells"] if get_grade_id(c) == mark.name]
        for copy in (assignment.released, assignment.masters)
    )
    return released == master
