"""The stored format of the attempts ledger."""

import json
from pathlib import Path

import pytest

from hatmatrix.errors import CourseError
from hatmatrix.reasons import StoredCode
from hatmatrix.submissions.ledger import VERSION, encode_ledger, read_ledger
from hatmatrix.submissions.reason_codes import SubmissionCode

FIXTURE = Path(__file__).parents[1] / "formats/version_1/submitted"


def test_version_1_keeps_every_field():
    paths = list(FIXTURE.rglob("ledger.json"))
    assert paths
    for path in paths:
        expected, actual = (
            json.loads(path.read_text()),
            json.loads(encode_ledger(read_ledger(path))),
        )
        assert [name for name, _ in actual["unplaced"]] == [n for n, _ in expected["unplaced"]]
        assert actual == expected | {"version": VERSION, "unplaced": actual["unplaced"]}


def test_version_1_sentences_become_reasons(tmp_path):
    unplaced = [["a.zip", "the zip is damaged or needs a password"], ["b", "it is over 100 MB"]]
    fields = {"version": 1, "attempts": [], "placed": "", "renamed": {}, "unplaced": unplaced}
    (path := tmp_path / "ledger.json").write_text(json.dumps(fields))
    expected = [
        ("a.zip", SubmissionCode.CORRUPT_ZIP()),
        ("b", StoredCode.SENTENCE(text="it is over 100 MB")),
    ]
    path.write_bytes(encode_ledger(read_ledger(path)))
    assert read_ledger(path).unplaced == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [('{"version": 3}', "Upgrade"), ('{"version": 2}', "damaged"), ("[]", "damaged")],
)
def test_unreadable_ledger_is_refused(tmp_path, text, message):
    (path := tmp_path / "ledger.json").write_text(text)
    with pytest.raises(CourseError, match=message):
        read_ledger(path)
