"""Marks Python values against a key, through the JSON that a kernel would send."""

import json

from hatmatrix.checking.capture import capture_answer
from hatmatrix.checking.key import Key


def capture_answers(key, variables):
    requests = json.loads(json.dumps(key.get_requests()))
    answers = {name: capture_answer(request, variables) for name, request in requests.items()}
    return json.loads(json.dumps(answers, allow_nan=False))


def score_variables(key, **variables):
    return key.score_answers(capture_answers(key, variables))


def score_answer(kind, given, *reference, **options):
    """The verdict on `given`, for a key with the single question `key.kind("x", *reference)`."""
    key = Key()
    getattr(key, kind)("x", *reference, section="1.1", **options)
    return score_variables(key, x=given)["x"]
