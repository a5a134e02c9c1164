import hashlib

import pandas as pd
import pytest
from tests.checking.scoring import capture_answers, score_variables

from hatmatrix.checking.key import InvalidKeyError
from hatmatrix.checking.personal import PersonalKey, own_sample

DATA = pd.DataFrame({"x": [row**1.5 for row in range(200)]})


def compute_sample_mean(student_id):
    return own_sample(DATA, student_id, 30)["x"].mean()


@PersonalKey
def key(key, student_id):
    key.number("mean", compute_sample_mean(student_id), "8.1")


def test_the_sample_depends_on_nothing_but_sha_256():
    ranks = {hashlib.sha256(b"s123:%d" % row).hexdigest(): row for row in range(200)}
    assert list(own_sample(DATA, "S123", 5).index) == sorted(ranks[h] for h in sorted(ranks)[:5])


@pytest.mark.parametrize(
    "typed, identity", [(" AB 12\n", "ab12"), ("ＡＢ12", "ab12"), (407, "407")]
)
def test_an_id_is_marked_on_its_own_sample(typed, identity):
    assert key.read_student_id(capture_answers(key, {"student_id": typed})) == identity
    assert (
        score_variables(key, student_id=typed, mean=compute_sample_mean(typed))["mean"].credit == 1
    )
    assert (
        score_variables(key, student_id=typed, mean=compute_sample_mean("someone else"))[
            "mean"
        ].credit
        == 0
    )


@pytest.mark.parametrize(
    "typed", [..., "", " ... ", None, 4.5, True, "x" * 300, ["ab12"], "a\ud800"]
)
def test_without_a_usable_id_there_is_no_sample_and_no_identity(typed):
    assert own_sample(DATA, typed, 30).empty
    assert key.read_student_id(capture_answers(key, {"student_id": typed})) is None
    assert not any(
        verdict.credit for verdict in score_variables(key, student_id=typed, mean=1.5).values()
    )


def test_an_exam_is_closed():
    with pytest.raises(InvalidKeyError, match="cannot be open"):
        PersonalKey(lambda key, student_id: key.number("x", 1.5, "1.1", open=True))


def test_a_key_that_fails_on_one_sample_is_a_problem_and_never_a_zero():
    failing_key = PersonalKey(lambda key, typed: key.number("x", 1 / (typed != "example49"), "1.1"))
    assert key.find_problems() == []
    assert ["example49" in problem.message for problem in failing_key.find_problems()] == [True]
    with pytest.raises(ZeroDivisionError):
        score_variables(failing_key, student_id="example49", x=1.0)


def test_forms_may_not_depend_on_the_sample():
    uneven = PersonalKey(lambda key, typed: key.array("x", [1.5] * (2 + int(typed[-1])), "1.1"))
    assert "differ between samples" in uneven.find_problems()[0].message
