"""Scoring takes whatever a student's kernel sends, and capturing takes whatever it holds."""

import copy
import json
import subprocess
import sys
from dataclasses import asdict

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tests.checking.scoring import capture_answers, score_variables

import hatmatrix as hm
from hatmatrix.checking.capture import MAX_ANSWER_BYTES, capture_answer
from hatmatrix.checking.key import Key

CARS = hm.load("mtcars")[:5]
FIT = hm.lm("mpg ~ hp", CARS)
KEY = Key()
KEY.model("fit", FIT, "1.1")
KEY.number("b", FIT.coef["hp"], "1.1", follows=lambda fit: fit.coef["hp"])
KEY.p_value("p", 0.03, "1.1")
KEY.interval("ends", FIT.coef["hp"] + np.array([-1, 1]), "1.1", follows=lambda b: (b - 1, b + 1))
KEY.array("e", FIT.resid, "1.1")
KEY.array("X", FIT.X, "1.1", any_column_order=True)
KEY.table("tidy", FIT.tidy(), "1.1")
KEY.choice("which", "a", "1.1")
KEY.function("f", np.square, "1.1", lambda rng: (rng.normal(size=5),), applied_to=(FIT.resid,))
KEY.number("rss", FIT.rss, "1.1", follows=lambda e, f: (e @ e + f.sum()) / 2)
KEY.plot("plot", CARS["hp"], CARS["mpg"], "1.1", lines=[FIT.coef])

RIGHT = {
    "fit": FIT,
    "b": FIT.coef["hp"],
    "p": 0.03,
    "ends": FIT.coef["hp"] + np.array([-1, 1]),
    "e": FIT.resid,
    "X": FIT.X,
    "tidy": FIT.tidy(),
    "which": "a",
    "f": np.square,
    "rss": FIT.rss,
    "plot": hm.plots.fitted_line(FIT),
}
ANSWERS = capture_answers(KEY, RIGHT)
INVALID_VALUES = [
    None,
    True,
    -1,
    0,
    10**5000,
    1e308,
    -1e308,
    5e-324,
    np.nan,
    np.inf,
    "",
    "\ud800<b>",
    [],
    {},
]
INVALID_VALUES += [
    [[]],
    [1],
    [1, 5, 2],
    [0, 2],
    ["a"],
    [None],
    "numbers",
    "table",
    "scatter",
    "calls",
]


def iterate_paths(data, path=()):
    yield path
    if isinstance(data, dict | list):
        for step in data if isinstance(data, dict) else range(min(len(data), 2)):
            yield from iterate_paths(data[step], (*path, step))


def assert_scored(answers):
    verdicts = KEY.score_answers(answers)
    assert list(verdicts) == list(RIGHT)
    for verdict in verdicts.values():
        assert verdict.credit in (0, 1)
        assert len(json.dumps(asdict(verdict), ensure_ascii=False).encode()) < 3000


def test_the_answers_start_out_right():
    assert {verdict.status for verdict in KEY.score_answers(ANSWERS).values()} == {"correct"}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", RIGHT)
def test_any_part_of_an_answer_may_be_replaced_by_anything(name):
    later = capture_answers(KEY, {"b": 3.5, "ends": (2, 7), "rss": 3.5})
    for *steps, last in iterate_paths(ANSWERS[name], (name,)):
        for value in INVALID_VALUES:
            answers = holder = later | {name: copy.deepcopy(ANSWERS[name])}
            for step in steps:
                holder = holder[step]
            holder[last] = value
            assert_scored(answers)


@settings(max_examples=100)
@given(
    st.recursive(
        st.none()
        | st.floats()
        | st.integers()
        | st.text(max_size=3)
        | st.sampled_from(INVALID_VALUES[10:]),
        lambda inner: (
            st.lists(inner, max_size=3)
            | st.dictionaries(st.sampled_from(["type", "shape", "values", "text", "rows"]), inner)
        ),
    )
)
def test_arbitrary_json(answer):
    assert_scored(dict.fromkeys(RIGHT, answer))


def test_an_answer_of_another_kind_or_of_great_depth():
    deep = []
    for _ in range(100_000):
        deep = [deep]
    for answer in [*ANSWERS.values(), deep, {"type": "numbers", "shape": deep, "values": deep}]:
        assert_scored(dict.fromkeys(RIGHT, answer))


class AlwaysEqual:
    def __eq__(self, other):
        return True


class RaisesOnAccess:
    def __getattr__(self, name):
        raise KeyboardInterrupt


@pytest.mark.parametrize(
    "make", [AlwaysEqual, RaisesOnAccess, lambda: "\ud800" * 10**6, lambda: iter([])]
)
def test_odd_objects_are_captured_and_earn_nothing(make):
    assert not any(v.credit for v in score_variables(KEY, **dict.fromkeys(RIGHT, make())).values())
    assert json.dumps(capture_answers(KEY, {"b": make()}), ensure_ascii=False).encode()


def test_a_capture_is_bounded():
    answer = capture_answer({"name": "x", "kind": "table"}, {"x": {"text": ["x" * 500] * 19_000}})
    assert len(json.dumps(answer)) < MAX_ANSWER_BYTES


@pytest.mark.slow
def test_capture_loads_no_key_and_no_pyplot():
    code = (
        "import sys, hatmatrix.checking.capture, hatmatrix.checking.self_check; print(*sys.modules)"
    )
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    forbidden = {"hatmatrix.checking.key", "matplotlib.pyplot", "nbgrader"}
    assert not forbidden & set(loaded.stdout.split())
