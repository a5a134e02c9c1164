"""What must hold of every assignment in solutions/."""

import json

import pytest
from tests import course_builder
from tests.assignments.harness import SOLUTIONS, load_solved

from hatmatrix.checking.kinds.interval import Interval
from hatmatrix.checking.kinds.numeric import Number
from hatmatrix.checking.self_check import SelfCheck
from hatmatrix.grading.review_reasons import find_review_reason
from hatmatrix.notebook import cells as nb
from hatmatrix.notebook.repair.rebuild import repair_notebook

ASSIGNMENTS = sorted(path.parent.name for path in SOLUTIONS.glob("*/key.py"))
FULL_LENGTH = [name for name in ASSIGNMENTS if name != "hw0-warmup"]


@pytest.fixture(params=ASSIGNMENTS)
def solved(request):
    return load_solved(request.param)


def test_the_solution_is_right_for_the_grader_and_the_self_check(solved):
    assert {
        n: v for n, v in solved.key.score_answers(solved.answers).items() if v.status != "correct"
    } == {}
    for name, question in solved.key.automatic_questions.items():
        assert solved.run_self_check(name).status == ("correct" if question.open else "form_ok"), (
            name
        )


def test_blanks_earn_nothing(solved):
    blanks = {name: f"{name} = ..." for name in solved.requests}
    assert solved.get_statuses(blanks) == dict.fromkeys(solved.requests, "unanswered")


def test_the_key_may_be_released(solved):
    assert solved.key.find_problems() == []


def test_notebook_and_key_have_the_same_questions_in_the_same_order(solved):
    assert list(solved.points) == list(solved.key.questions)


def test_each_prompt_names_its_variable(solved):
    prompt = ""
    for cell in solved.cells:
        name = cell.metadata.get("nbgrader", {}).get("grade_id")
        if name in solved.requests:
            assert f"`{name}`" in prompt or f"`{name}(" in prompt
        prompt = cell.source if cell.cell_type == "markdown" else prompt


def test_four_in_five_numeric_questions_know_a_mistake(solved):
    numeric = [
        q for q in solved.key.automatic_questions.values() if isinstance(q.kind, Number | Interval)
    ]
    assert sum(bool(question.mistakes) for question in numeric) >= 0.8 * len(numeric)


def test_typical_mistakes_are_recognised(solved):
    typical = solved.key.build_sample_mistakes()
    for name in typical.keys() - {"student_id"}:
        answers = {
            n: solved.capture_answer(n, typical[n]) for n in {name, "student_id"} & typical.keys()
        }
        assert solved.key.score_answers(answers)[name].mistake, name


def test_closed_questions_publish_only_their_form(solved):
    for name, question in solved.key.questions.items():
        if not question.open:
            assert set(solved.public[name]) == {"name", "form", "section"}


def test_no_closed_number_is_in_a_prompt_or_the_public_data(solved):
    published = []
    json.loads(json.dumps(solved.public), parse_float=lambda text: published.append(float(text)))
    prompts = " ".join(
        c.source for c in solved.cells if not c.metadata.get("nbgrader", {}).get("solution")
    )
    for name, question in solved.key.automatic_questions.items():
        if question.open or not isinstance(question.kind, Number | Interval):
            continue
        for number in map(abs, question.kind.extract_numbers(question.expected_values[0])):
            if number != round(number, 3):
                assert pytest.approx(number, rel=1e-6, abs=0) not in map(abs, published), name
                assert f"{number:#.4g}" not in prompts, name


@pytest.mark.parametrize("assignment", FULL_LENGTH)
def test_length(assignment):
    solved = load_solved(assignment)
    assert 10 <= sum(points > 0 for points in solved.points.values()) <= 15
    assert len(solved.key.questions) - len(solved.requests) in (1, 2)


@pytest.mark.parametrize("assignment", [name for name in FULL_LENGTH if name.startswith("hw")])
def test_open_questions_carry_a_third_to_a_half_of_the_automatic_points(assignment):
    solved = load_solved(assignment)
    automatic = sum(solved.points[name] for name in solved.requests)
    opened = sum(solved.points[name] for name, q in solved.key.questions.items() if q.open)
    assert automatic / 3 <= opened <= automatic / 2


@pytest.mark.parametrize(
    "assignment, name, body",
    [
        ("hw1-least-squares", "least_squares", "np.polyfit(a, b, 1)[::-1]"),
        ("hw2-matrix", "estimate", "np.linalg.lstsq(a, b)[0]"),
        ("hw2-matrix", "hat_matrix", "hm.hat_matrix(a)"),
        ("hw4-sparrows", "standard_error", "stats.linregress(a, b).stderr"),
        ("hw5-diagnostics", "studentise", "sm.OLS(b, a).fit().outlier_test()[:, 0]"),
        (
            "hw5-diagnostics",
            "inflation",
            "[vif(sm.add_constant(a), j + 1) for j in range(len(a.T))]",
        ),
        ("exam", "standard_errors", "sm.OLS(b, a).fit().bse"),
    ],
)
def test_a_ready_made_function_is_refused_where_the_prompt_rules_it_out(assignment, name, body):
    code = f"""
import statsmodels.api as sm
from scipy import stats
from statsmodels.stats.outliers_influence import variance_inflation_factor as vif
def {name}(a, b=None): return {body}"""
    verdict = load_solved(assignment).score_code(name, code)
    assert verdict.credit == 0
    assert "without it" in verdict.message
    assert load_solved(assignment).run_self_check(name, code).message == verdict.message


@pytest.mark.parametrize("assignment", ASSIGNMENTS)
def test_the_check_command_sees_no_reason_to_review_the_solution(assignment):
    released = course_builder.read_blank(SOLUTIONS.parent, assignment)
    solution = json.dumps(course_builder.build_solved(SOLUTIONS.parent, assignment)).encode()
    repaired = repair_notebook(nb.parse_untrusted_notebook(solution), released)
    assert (repaired.repairs, repaired.review_reasons, repaired.ambiguity) == ([], {}, None)
    for index, cell in enumerate(repaired.notebook["cells"]):
        if nb.is_test(cell):
            assert find_review_reason(repaired, released, index, keyed=True) is None, cell["id"]


def test_the_summary_names_questions_by_number_and_title(monkeypatch, capsys):
    monkeypatch.chdir(SOLUTIONS.parent / "assignments/hw0-warmup")
    check = SelfCheck()
    check.start("hw0-warmup")
    check()
    assert "5. Read its slope: Not checked" in capsys.readouterr().out
