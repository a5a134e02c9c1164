import json
import sys
import warnings

import numpy as np
import pandas as pd
import pytest
from tests.checking.scoring import score_answer, score_variables

from hatmatrix.checking.arguments import unpack_argument
from hatmatrix.checking.key import Key


def compute_mean_and_sd(x):
    return x.mean(), x.std(ddof=1)


@pytest.fixture
def key():
    key = Key()
    key.function(
        "f", compute_mean_and_sd, "1.1", inputs=lambda rng: (rng.normal(size=9),), open=True
    )
    return key


def test_noise_and_changes_to_the_arguments_do_no_harm(key, capsys):
    def f(x):
        print("working")
        warnings.warn("careful", stacklevel=1)
        mean = x.mean()
        x -= mean
        return [np.array([mean]), np.sqrt(x @ x / (len(x) - 1))]

    assert score_variables(key, f=f)["f"].status == "correct"
    assert capsys.readouterr() == ("", "")


def test_remembering_the_examples_is_not_enough(key):
    public = key.build_checks()["questions"][0]
    seen = {
        unpack_argument(x)[0]: compute_mean_and_sd(unpack_argument(x))
        for (x,) in public["form"]["calls"]
    }
    assert (
        score_variables(key, f=lambda x: seen.get(x[0], (0, 1)))["f"].mistake
        == "right on some inputs only"
    )
    for (x,) in key.get_requests()["f"]["calls"][len(seen) :]:
        assert str(x["array"][0]) not in json.dumps(public)


@pytest.mark.parametrize(
    "f, status, fragment",
    [
        (lambda x: None, "unanswered", "no answer"),
        (lambda x: print(x.mean()), "malformed", "`return`"),
        (lambda x: x + np.ones(50), "malformed", "its arguments alone"),
        (lambda x: 1 / 0, "malformed", "ZeroDivisionError"),
        (lambda: 1, "malformed", "TypeError"),
        (lambda x: sys.exit(), "malformed", "SystemExit"),
        (lambda x: x.mean(), "malformed", "a vector of 2 numbers"),
        (lambda x: (np.nan, 1), "malformed", "NaN"),
        (3.5, "malformed", "should be a function"),
    ],
)
def test_what_goes_wrong_in_a_call(key, f, status, fragment):
    verdict = score_variables(key, f=f)["f"]
    assert verdict.status == status
    assert fragment in verdict.message


def test_a_library_function_can_be_ruled_out_but_not_a_students_own_of_that_name():
    def median(x):
        return np.sort(x)[len(x) // 2]

    options = {"inputs": lambda rng: (rng.normal(size=9),), "without": ["median"]}
    assert score_answer("function", lambda x: median(x), np.median, **options).status == "correct"
    refused = score_answer("function", lambda x: np.median(x), np.median, **options)
    assert refused.credit == 0
    assert "`median` from numpy" in refused.message
    assert sys.getprofile() is None


def test_arguments_keep_their_types():
    def inputs(rng):
        frame = pd.DataFrame({"b": rng.normal(size=4), "a": list("wxyz")})
        return frame, frame["b"], "b", rng.integers(1, 4)

    def f(frame, series, column, row):
        return frame.iloc[row][column] + series.iloc[0] + len(frame["a"].str.upper())

    assert score_answer("function", f, f, inputs=inputs).credit == 1


@pytest.mark.parametrize("answer", ["b", " B ", "(b)", "b.", ["b"], np.str_("b")])
def test_every_accepted_form_of_a_choice(answer):
    assert score_answer("choice", answer, "b").status == "correct"


@pytest.mark.parametrize("answer", ["ab", "", "e", ["a", "b"], 2])
def test_a_choice_is_one_of_the_options(answer):
    assert score_answer("choice", answer, "b").status == "malformed"
