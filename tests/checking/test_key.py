"""Faults in a key, and what a key lets out."""

import json

import numpy as np
import pytest
from tests.checking.scoring import score_variables

import hatmatrix as hm
from hatmatrix.checking import mistakes
from hatmatrix.checking.key import InvalidKeyError, Key
from hatmatrix.checking.key_loading import load_key
from hatmatrix.checking.mistakes import own

CARS = hm.load("mtcars")
FIT = hm.lm("mpg ~ hp", CARS)
A, B = FIT.coef


@pytest.mark.parametrize(
    "line, fragment",
    [
        ("key.number('a', 1.5, '1.1')", "declared twice"),
        ("key.number('my slope', 1.5, '1.1')", "variable's name"),
        ("key.number('b', 1.5, 9.3)", "as text"),
        ("key.number('b', float('nan'), '1.1')", "NaN"),
        ("key.number('b', [1, 2], '1.1')", "a single number"),
        ("key.number('b', 2.6e-25, '1.1')", "key.p_value"),
        ("key.number('b', 1.5, '1.1', opne=True)", "no option `opne`"),
        ("key.number('b', 1.5, '1.1', mistakes=[2.5])", "mistakes.own"),
        ("key.number('b', 1.5, '1.1', follows=lambda c: c)", "follows `c`"),
        ("key.number('b', 1.5, '1.1', follows=lambda a: 9 * a)", "does not give the answer"),
        ("key.number('b', 1.5, '1.1', follows=lambda a: a / 0)", "ZeroDivisionError"),
        ("key.choice('b', 'e', '1.1')", 'one of "a"'),
        ("key.choice('b', 'a', '1.1', open=True)", "open"),
        ("key.function('b', lambda x: x.size2, '1.1', lambda rng: (1,))", "size2"),
        ("key.number('b', undefined, '1.1')", "NameError"),
    ],
)
def test_an_error_names_its_line_and_cause(tmp_path, line, fragment):
    path = tmp_path / "key.py"
    start = "from hatmatrix.checking.key import Key\nkey = Key()\nkey.number('a', 2.5, '1.1')\n"
    path.write_text(start + line)
    with pytest.raises(InvalidKeyError, match="key.py, line 4") as raised:
        load_key(path)
    assert fragment in str(raised.value)


def test_a_file_without_a_key(tmp_path):
    (tmp_path / "key.py").write_text("answers = 3")
    with pytest.raises(InvalidKeyError, match=r"key = Key\(\)"):
        load_key(tmp_path / "key.py")


def test_mistakes_that_cannot_be_told_apart_are_dropped_and_reported():
    key = Key()
    known = [own(5.001, "near", "A?"), own(7.0, "one", "B?"), own(7.002, "twin", "C?")]
    key.number("x", 5.0, "1.1", mistakes=known)
    assert score_variables(key, x=5.001)["x"].status == "correct"
    assert score_variables(key, x=7.0)["x"].mistake is None
    assert key.list_dropped_mistakes() == [
        '`x`: "near" cannot be told from the right answer.',
        '`x`: "one" cannot be told from "twin".',
        '`x`: "twin" cannot be told from "one".',
    ]
    assert [problem.name for problem in key.find_problems()] == ["x"]


def build_closed_key(fit, choice):
    key = Key()
    key.number("b", fit.coef["hp"], "3.2", mistakes=mistakes.slope(fit))
    key.number("twice", 2 * fit.coef["hp"], "3.2", follows=lambda b: 2 * b)
    key.interval("ends", fit.tidy().iloc[1], "9.3")
    key.array("e", fit.resid, "3.4")
    key.table("tidy", fit.tidy(), "6.5")
    key.model("fit", fit, "3.2")
    key.plot("plot", fit.data["hp"], fit.y, "3.2", lines=[fit.coef])
    key.function("f", lambda x: fit.sigma * x, "3.2", lambda rng: (rng.normal(),))
    key.choice("which", choice, "3.2")
    key.written("why", "3.2", rubric=f"Says {choice}.")
    return key


def test_what_leaves_the_grader_does_not_depend_on_closed_answers():
    one, another = build_closed_key(FIT, "a"), build_closed_key(hm.lm("qsec ~ hp", CARS), "b")
    assert one.build_checks() == another.build_checks()
    assert one.get_requests() == another.get_requests()


def test_an_open_questions_mistakes_do_not_carry_a_closed_answer():
    key = Key()
    key.number("b", B, "3.2", open=True, mistakes=mistakes.slope(FIT))
    key.number("a", A, "3.2")
    key.number("r2", FIT.r_squared, "10.4")
    labels = [label for _, label, _ in key.build_checks()["questions"][0]["mistakes"]]
    assert "intercept omitted" in labels
    assert not {"slope and intercept exchanged", "correlation given as slope"} & set(labels)
    assert score_variables(key, b=A)["b"].mistake == "slope and intercept exchanged"


@pytest.mark.parametrize(
    "declare",
    [
        lambda key: key.table("x", FIT.tidy(), "6.5", open=True),
        lambda key: key.interval("x", FIT.tidy().iloc[1], "9.3", open=True),
        lambda key: key.plot("x", CARS["hp"], CARS["mpg"], "3.2", lines=[FIT.coef], open=True),
        lambda key: key.number("x", B**2, "3.2", open=True),
        lambda key: key.number("x", 10 * B, "3.2", open=True, follows=lambda b: 10 * b),
    ],
)
def test_an_open_answer_that_gives_a_closed_one_away_is_a_problem(declare):
    key = Key()
    key.number("b", B, "3.2")
    declare(key)
    (problem,) = key.find_problems()
    assert "`x`" in problem.message
    assert "`b`" in problem.message


def test_the_public_data_does_not_depend_on_the_last_bits():
    def serialize_checks(cars):
        fit, key = hm.lm("mpg ~ hp + qsec", cars), Key()
        key.table("tidy", fit.tidy(), "6.5", open=True)
        key.model("fit", fit, "6.1", open=True)
        key.array("identity", np.linalg.pinv(fit.X) @ fit.X.to_numpy(), "4.4", open=True)
        key.number("rss", fit.rss, "3.6", open=True, mistakes=own(fit.resid.sum(), "sum", "Sum?"))
        return json.dumps(key.build_checks(), allow_nan=False)

    assert serialize_checks(CARS) == serialize_checks(CARS[::-1])


def test_a_rubric_is_text_or_a_list_of_items():
    key = Key()
    key.written("plain", rubric=" Says why. ")
    key.written("itemised", "6.4", rubric=[(1, f"The slope, {B:.2f}"), (2, "A confounder")])
    key.written("guided", rubric=[(1, "A confounder")], guidance="Any example.")
    assert key.questions["guided"].rubric_items == [(None, "Any example."), (1, "A confounder")]
    assert key.questions["plain"].rubric_items == [(None, "Says why.")]
    assert key.questions["itemised"].rubric_items == [(1, "The slope, -0.07"), (2, "A confounder")]
    with pytest.raises(InvalidKeyError, match="list of"):
        key.written("invalid", rubric=["A confounder"])
