import shutil

import numpy as np
import pytest
from tests import course_builder
from tests.assignments.harness import (
    assert_all_made,
    assert_hint,
    load_solved,
    parametrize_mistakes,
)

import hatmatrix as hm
from hatmatrix.checking.personal import own_sample

ID = "exam"
AUTOMATIC_POINTS = 40
THE_SAME_FOR_ALL = {"student_id", "always_true", "standard_errors", "weight_meaning"}

STANDARD_ERRORS = """
def standard_errors(X, y):
    rss = np.linalg.lstsq(X, y)[1][0]
    return (rss / ({}) * np.diag(np.linalg.inv(X.T @ X))) ** {}"""
WEIGHT = """
from scipy import stats
weight_interval = 500 * (both.coef['weight'] + np.array([-1, 1]) * both.std_error['weight'] * {})"""
PROTOTYPE = """
from scipy import stats
spread = both.sigma * np.sqrt(1 + prototype_h)
prototype_interval = x0 @ both.coef + np.array([-1, 1]) * spread * {}"""
WORST = "worst_residual = ({}).max()"
CROSSED = "both = hm.lm('acceleration ~ horsepower * weight', cars)"

MISTAKES = {
    "coefficients": {
        "x and y swapped": "coefficients = np.polyfit(y, x, 1)[::-1]",
        "slope and intercept exchanged": "coefficients = np.polyfit(x, y, 1)",
    },
    "car_residual": {
        "residual reversed": "car_residual = np.dot(coefficients, [1, x[60]]) - y[60]",
        "fitted value for residual": "car_residual = np.dot(coefficients, [1, x[60]])",
    },
    "line_rse": {
        "RSS divided by n": "line_rse = residuals.std()",
        "RSS divided by n − 1": "line_rse = residuals.std(ddof=1)",
        "variance for standard error": "line_rse = residuals.var(ddof=2)",
    },
    "always_true": {
        "assumption read as a property": "always_true = 'a'",
        "mean read as median": "always_true = 'b'",
        "residuals read as errors": "always_true = 'd'",
    },
    "standard_errors": {
        "RSS divided by n": STANDARD_ERRORS.format("len(y)", 0.5),
        "RSS divided by n − 1": STANDARD_ERRORS.format("len(y) - 1", 0.5),
        "variance for standard error": STANDARD_ERRORS.format("len(y) - len(X.T)", 1),
    },
    "both": {"interaction included": CROSSED},
    "weight_meaning": {
        "nothing held constant": "weight_meaning = 'b'",
        "association read as cause": "weight_meaning = 'c'",
        "coefficient read as importance": "weight_meaning = 'd'",
    },
    "weight_interval": {
        "z for t": WEIGHT.format(2.576),
        "one-tailed quantile": WEIGHT.format("stats.t.ppf(0.99, 117)"),
        "95% for 99%": WEIGHT.format("stats.t.ppf(0.975, 117)"),
        "slope alone": "weight_interval = table.loc['weight', ['conf_low', 'conf_high']]",
    },
    "origin_p": {
        "factor treated as a number": """
numbered = hm.lm('acceleration ~ horsepower + weight + origin', cars)
origin_p = numbered.tidy()['p_value'].iloc[-1]""",
    },
    "prototype_interval": {
        "confidence interval for prediction interval": (
            "prototype_interval = both.predict(prototype, interval='confidence')"
        ),
        "z for t": PROTOTYPE.format(1.96),
        "one-tailed quantile": PROTOTYPE.format("stats.t.ppf(0.95, 117)"),
    },
    "prototype_h": {
        "root of the leverage": "prototype_h = both.predict(prototype)['std_error'] / both.sigma",
        "variance for leverage": "prototype_h = both.predict(prototype)['std_error'] ** 2",
    },
    "worst_residual": {
        "residual scaled without leverage": WORST.format("both.resid / both.sigma"),
        "internally for externally studentised": WORST.format("both.augment()['std_resid']"),
    },
    "power_vif": {
        "r given as R²": "power_vif = 1 / (1 - np.corrcoef(cars.weight, cars.horsepower)[0, 1])",
        "VIF without an intercept": (
            "power_vif = 1 / (1 - hm.lm('horsepower ~ weight - 1', cars).r_squared)"
        ),
        "the model's own R²": "power_vif = both.tss / both.rss",
    },
    "percent_change": {
        "step not logged": "percent_change = 100 * (np.exp(0.25 * logged.coef.iloc[1]) - 1)",
        "elasticity used for a large step": "percent_change = 25 * logged.coef.iloc[1]",
        "what remains, for the change": "percent_change = 100 * 1.25 ** logged.coef.iloc[1]",
    },
}

WITH_STATSMODELS = {
    "coefficients": """
import statsmodels.api as sm
import statsmodels.formula.api as smf
def typed(number): return float(f'{number:.3g}')
line = smf.ols('acceleration ~ horsepower', cars).fit()
coefficients = [typed(b) for b in line.params]""",
    "car_residual": """
car = cars.iloc[60]
car_residual = typed(car.acceleration - coefficients[0] - coefficients[1] * car.horsepower)""",
    "line_rse": "line_rse = round(line.scale**0.5, 3)",
    "standard_errors": STANDARD_ERRORS.format("len(y) - len(X.T)", 0.5),
    "both": """
both = sm.OLS(cars.acceleration, sm.add_constant(cars[['weight', 'horsepower']])).fit()""",
    "weight_interval": "weight_interval = (500 * both.conf_int(0.01).loc['weight']).map(typed)",
    "origin_p": """
larger = smf.ols('acceleration ~ C(origin) + weight + horsepower', cars).fit()
origin_p = typed(larger.compare_f_test(both)[1])""",
    "prototype_interval": """
guess = both.get_prediction([1, 2400, 180])
prototype_interval = [typed(end) for end in guess.conf_int(obs=True)[0]]""",
    "prototype_h": "prototype_h = typed(guess.var_pred_mean[0] / both.scale)",
    "worst_residual": "worst_residual = typed(max(both.outlier_test()['student_resid'], key=abs))",
    "power_vif": "power_vif = typed(1 / (1 - cars.weight.corr(cars.horsepower) ** 2))",
    "percent_change": """
logs = smf.ols('np.log10(acceleration) ~ np.log10(horsepower) + np.log10(weight)', cars).fit()
percent_change = typed(100 * (1.25 ** typed(logs.params.iloc[1]) - 1))""",
}


def build_id_answer(student_id):
    return {"student_id": f"student_id = {student_id!r}"}


def points(verdicts):
    return sum(load_solved(ID).points[name] * verdict.credit for name, verdict in verdicts.items())


@parametrize_mistakes(MISTAKES)
def test_a_mistake_gets_its_hint(name, label, code):
    assert_hint(ID, name, label, code)


def test_every_known_mistake_is_made():
    assert_all_made(ID, MISTAKES)


@pytest.mark.parametrize("student_id", ["ab123", "00471102", "Zoë.Example@school.test"])
def test_statsmodels_and_valid_rounding_earn_full_marks(student_id):
    assert load_solved(ID).get_statuses(WITH_STATSMODELS | build_id_answer(student_id)) == {}


def test_a_line_fitted_backwards_loses_its_points_once():
    code = {
        "coefficients": "line = hm.lm('horsepower ~ acceleration', cars)\ncoefficients = line.coef",
        "car_residual": "car_residual = line.resid.iloc[60]",
        "line_rse": "line_rse = line.sigma",
    }
    followed = dict.fromkeys(["car_residual", "line_rse"], "followed_through")
    assert load_solved(ID).get_statuses(code) == {"coefficients": "wrong", **followed}


def test_a_wrong_model_loses_its_points_once():
    code = {
        "both": CROSSED,
        "origin_p": """
larger = hm.lm('acceleration ~ horsepower * weight + factor(origin)', cars)
origin_p = hm.compare(both, larger)['p_value'].iloc[-1]""",
        "prototype_h": "prototype_h = (both.predict(prototype)['std_error'] / both.sigma) ** 2",
        "power_vif": "power_vif = both.vif()['vif'].iloc[0]",
    }
    later = "weight_interval origin_p prototype_interval prototype_h worst_residual power_vif"
    followed = dict.fromkeys(later.split(), "followed_through")
    assert load_solved(ID).get_statuses(code) == {"both": "wrong", **followed}


@pytest.mark.parametrize("number", range(10))
def test_answers_count_on_their_own_sample_and_not_on_a_classmates(number):
    solved = load_solved(ID)
    own, classmates = (solved.run(build_id_answer(f"{letter}{number}"))[1] for letter in "st")
    assert points(solved.key.score_answers(own)) == AUTOMATIC_POINTS
    copied = solved.key.score_answers(classmates | {"student_id": own["student_id"]})
    assert {name for name, verdict in copied.items() if verdict.credit} == THE_SAME_FOR_ALL


def test_the_rubric_holds_in_every_sample():
    auto = hm.load("auto")
    for number in range(300):
        cars = own_sample(auto, f"s{number}", rows=120)
        X = np.column_stack([np.ones(120), cars["horsepower"], cars["weight"]])
        _, power, weight = np.linalg.lstsq(X, cars["acceleration"])[0]
        assert cars["weight"].corr(cars["acceleration"]) < 0 < weight
        assert power < 0 < cars["weight"].corr(cars["horsepower"])
        prototype = np.array([1, 180, 2400])
        assert prototype @ np.linalg.solve(X.T @ X, prototype) > 3 * 0.025
        assert set(cars["origin"]) == {1, 2, 3}


# Through the real grader


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    """A class of seven, graded once with no roster."""
    root = tmp_path_factory.mktemp("exam")
    for directory in ("solutions", "assignments"):
        shutil.copytree(course_builder.ROOT / directory / ID, root / directory / ID)
    shutil.copy(course_builder.ROOT / "nbgrader_config.py", root)
    borrowed = "cars = hm.check.sample(hm.load('auto'), 'A100', rows=120)\n"
    for student, typed, first in [
        ("ada", "' a 100'", ""),
        ("bob", "'A100'", ""),
        ("cyd", "300", ""),
        ("dee", "'D400'", borrowed),
        ("eve", "...", ""),
    ]:
        book = course_builder.build_solved(root, ID, student_id_answer=f"student_id = {typed}")
        course_builder.insert_after(book, "sample", course_builder.create_code_cell(first))
        course_builder.submit_work(root, student, book, ID)
    course_builder.submit_work(root, "gus", course_builder.read_blank(root, ID), ID)
    aside = course_builder.insert_after(
        course_builder.read_blank(root, ID),
        "line_rse_answer",
        course_builder.create_code_cell("line_rse = 2.09"),
    )
    course_builder.submit_work(root, "hal", aside, ID)
    return root, course_builder.run_grade(root, ID)


@pytest.mark.slow
def test_the_grader_scores_each_student_on_their_own_sample(course):
    _, rows = course
    shared = sum(load_solved(ID).points[name] for name in THE_SAME_FOR_ALL)
    earned = {student: float(rows[student]["auto_points"]) for student in ["ada", "cyd", "dee"]}
    assert earned == {"ada": AUTOMATIC_POINTS, "cyd": AUTOMATIC_POINTS, "dee": shared}


@pytest.mark.slow
def test_an_id_that_is_used_twice_is_flagged_for_the_instructor_alone(course):
    root, rows = course
    assert "The ID a100 was also used by bob." in rows["ada"]["notes"]
    assert "The ID a100 was also used by ada." in rows["bob"]["notes"]
    assert "The ID" not in rows["cyd"]["notes"] + rows["dee"]["notes"]
    assert "also used" not in (root / "feedback/ada/exam/exam.html").read_text()


@pytest.mark.parametrize("student", ["eve", "hal"], ids=["in answer cells", "in their own"])
@pytest.mark.slow
def test_answers_without_an_id_are_held(course, student):
    row = course[1][student]
    assert (row["status"], row["total"]) == ("held", "")
    assert "No ID was typed in" in row["notes"]


@pytest.mark.slow
def test_an_untouched_copy_is_a_zero_with_its_reason(course):
    row = course[1]["gus"]
    assert (row["status"], float(row["total"])) == ("graded", 0)
    assert row["notes"] == "No ID was typed in, and nothing was answered."


@pytest.mark.slow
def test_a_held_exam_is_scored_once_its_id_is_put_in(course, tmp_path):
    root = shutil.copytree(course[0], tmp_path / "course")
    course_builder.submit_work(
        root,
        "eve",
        course_builder.build_solved(root, ID, student_id_answer="student_id = 'E500'"),
        ID,
    )
    assert float(course_builder.run_grade(root, ID)["eve"]["auto_points"]) == AUTOMATIC_POINTS


@pytest.mark.slow
def test_a_roster_shows_whose_id_it_is(course, tmp_path):
    root = shutil.copytree(course[0], tmp_path / "course")
    roster = "username,student number\nada,A 100\nbob,B200\ncyd,00300\ndee,X999\nfay,D400\n"
    (root / "roster.csv").write_text(roster)
    notes = {student: row["notes"] for student, row in course_builder.run_grade(root, ID).items()}
    assert "By the roster, the ID a100 is someone else's (ada)." in notes["bob"]
    assert "By the roster, the ID d400 is not this student's." in notes["dee"]
    assert "roster" not in notes["ada"] + notes["cyd"]
