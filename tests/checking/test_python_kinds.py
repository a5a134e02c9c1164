"""Text, several choices, Python values and terms, and partial credit."""

import json
from collections import Counter

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from hypothesis import given, settings
from hypothesis import strategies as st
from tests.checking.scoring import score_answer, score_variables

import hatmatrix as hm
from hatmatrix.checking.key import Key


@pytest.mark.parametrize(
    "answer, credit",
    [("ac", 1), ("C, a", 1), ("(a) and (c)", 1), ({"c", "a"}, 1), (("a", "c"), 1)]
    + [("a", 4 / 5), ("abcde", 2 / 5), ("bde", 0), ("", 0), ("az", 0), (3, 0)],
)
def test_each_option_earns_a_share(answer, credit):
    assert score_answer("choices", answer, "ac", options="abcde").credit == credit


@pytest.mark.parametrize(
    "answer, label", [("abc", "b chosen"), ("a", "c omitted"), ("c", None), ("ad", "a and d")]
)
def test_the_hint_of_a_misjudged_option_is_given(answer, label):
    hints = {"b": ("b chosen", "B?"), "c": ("c omitted", "C?"), "ad": ("a and d", "AD?")}
    assert score_answer("choices", answer, "ac", hints=hints).mistake == label


def test_the_hints_of_options_are_not_in_the_students_copy():
    key = Key()
    key.choices("x", "ac", hints={"b": ("SECRET", "SECRET?")})
    assert "SECRET" not in json.dumps(key.questions["x"].to_entry())


@pytest.mark.parametrize(
    "answer, status",
    [(" CONTROL\n", "correct"), ("Placebo", "correct"), ("con trol", "wrong"), (1.5, "malformed")],
)
def test_text(answer, status):
    assert score_answer("text", answer, "control", also=["placebo"]).status == status


def test_every_choice_kind_takes_also():
    assert score_answer("choice", "a", "b", also=["a"]).credit == 1
    assert score_answer("choices", "ab", "ac", also=["ab"]).credit == 1


SCALARS = st.none() | st.booleans() | st.integers() | st.floats(-1e9, 1e9) | st.text(max_size=3)
VALUES = st.recursive(
    SCALARS | st.sets(st.integers()),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(SCALARS, inner, max_size=3),
    max_leaves=6,
)


@settings(max_examples=100)
@given(VALUES)
def test_a_value_matches_itself_and_not_a_list_of_itself(value):
    assert score_answer("value", value, value).credit == 1
    assert score_answer("value", [value], value).credit == 0


@pytest.mark.parametrize(
    "answer, reference, credit",
    [
        ((1, "a"), [1, "a"], 1),
        (np.array([1, 2]), [1, 2], 1),
        ({"mean": 0.333}, {"mean": 1 / 3}, 1),
        (Counter("aab"), {"b": 1, "a": 2}, 1),
        ([100001], [100000], 0),
        ([10**30 + 1], [10**30], 0),
        ([1], [True], 0),
        ({"1": 2}, {1: 2}, 0),
        ("Abc", "abc", 0),
        ("x" * 300 + "a", "x" * 300 + "b", 0),
    ],
)
def test_python_values(answer, reference, credit):
    assert score_answer("value", answer, reference).credit == credit


def test_a_function_may_take_and_return_python_values():
    def find_key(mapping, pair, seen):
        assert (type(pair), type(seen)) == (tuple, set)
        return mapping.get(pair[0])

    inputs = [({1: "one"}, (1, 2), {3}), ({}, (5,), set()), ({2: "Two"}, (2,), set())]
    assert score_answer("function", find_key, find_key, inputs=inputs).credit == 1
    lowered = score_answer(
        "function", lambda m, p, s: m[p[0]].lower() if m else None, find_key, inputs=inputs
    )
    assert (lowered.credit, lowered.mistake) == (0, "case or spacing")


TABLE = pd.DataFrame({"a": [1.5, 2.5], "b": [3.5, 4.5], "c": [5.5, 6.5]}, index=["p", "q"])


@pytest.mark.parametrize(
    "kind, answer, reference, credit, fragment",
    [
        ("array", [1.5, 9, 3.5], [1.5, 2.5, 3.5], 2 / 3, "counting from 1: 2."),
        ("array", TABLE["a"].replace(2.5, 9), TABLE["a"], 1 / 2, "by label: q."),
        ("array", np.zeros((2, 2)), np.eye(2), 0, ""),
        ("table", TABLE.assign(b=0), TABLE, 2 / 3, "Wrong in: b."),
        ("table", TABLE.replace(6.5, 9), TABLE, 5 / 6, "Wrong in: c, in the row q."),
        ("table", TABLE[["a", "b"]], TABLE, 2 / 3, "has no c"),
        ("value", {"x": 1, "y": 0}, {"x": 1, "y": 2, "z": 3}, 1 / 3, "'y'. Some are missing"),
        ("terms", ["wt", "hp"], "y ~ wt + qsec", 1 / 3, "1 of your 2"),
    ],
)
def test_partial_credit_names_the_wrong_part(kind, answer, reference, credit, fragment):
    verdict = score_answer(kind, answer, reference, partial_credit=True)
    assert verdict.credit == pytest.approx(credit) and fragment in verdict.message
    assert score_answer(kind, answer, reference).credit == 0


@pytest.mark.parametrize(
    "answer, credit",
    [
        (lambda x: (x / 2, x + 0.5, -7.0), 2 / 3),
        (lambda x: (x * x / (2 * x), x + 0.5, 3.0 * x), 3 / 4),  # it raises at 0
        (lambda x: (0.5, 1.5, 3.0), 0),
    ],
)
def test_partial_credit_for_a_function(answer, credit):
    options = {"inputs": [0, 1, 2, 3], "partial_credit": True}
    verdict = score_answer("function", answer, lambda x: (x / 2, x + 0.5, 3.0 * x), **options)
    assert verdict.credit == pytest.approx(credit)


def test_terms_in_any_form():
    cars = hm.load("mtcars")
    reference = hm.lm("mpg ~ wt * factor(cyl)", cars)
    peer = smf.ols("mpg ~ C(cyl) * wt", cars).fit()
    for answer in peer, reference, "cyl + wt + cyl:wt", {"wt", "cyl", "wt:cyl", "(Intercept)"}:
        assert score_answer("terms", answer, reference).credit == 1
    assert score_answer("terms", ["wt", "cyl"], reference).mistake == "too few terms"


def test_closed_values_of_the_new_kinds_are_not_released():
    key = Key()
    key.text("word", "SECRET")
    key.value("items", {"SECRET": 1}, partial_credit=True)
    key.terms("kept", ["SECRET"])
    key.function("f", lambda text: text + "SECRET", inputs=["a", "b", "UNSEEN"])
    released = json.dumps(key.build_checks())
    assert "SECRET" not in released and "UNSEEN" not in released
    verdicts = score_variables(key, word="x", items={"x": 1}, kept=["x"], f=str.upper)
    assert not any("SECRET" in each.message or "`f(" in each.message for each in verdicts.values())


def test_a_tiny_constant_is_compared_relatively():
    answers = (1.6e-19, 1.7e-19, 0)
    assert [score_answer("number", x, 1.602e-19, tiny=True).credit for x in answers] == [1, 0, 0]
