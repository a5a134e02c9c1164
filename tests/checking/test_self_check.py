import json

import pytest

from hatmatrix.checking import mistakes, self_check
from hatmatrix.checking.key import Key
from hatmatrix.checking.self_check import VERDICT_MIME, SelfCheck


def write_checks(directory, assignment, slope=0.4674):
    key = Key()
    key.assignment = assignment
    mistake = mistakes.own(1.365, "intercept", "Is that the intercept?")
    key.number("slope", slope, "3.2", open=True, mistakes=mistake)
    key.number("secret", 12.345, "3.4")
    key.function("double", lambda x: 2 * x, "3.4", lambda rng: (rng.normal(),), open=True)
    key.written("story", "3.4", rubric="Says why.")
    directory.mkdir(parents=True, exist_ok=True)
    (directory / "checks.json").write_text(json.dumps(key.build_checks()))


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs a cell, in a directory with hw9's checks, and returns what it displayed."""
    write_checks(tmp_path, "hw9")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(self_check, "PACKAGED_COURSE", tmp_path / "course")
    variables = {"check": SelfCheck()}

    def run(code):
        shown = []
        monkeypatch.setattr(self_check, "display", lambda bundle, raw: shown.append(bundle))
        exec(code, variables)
        return shown[-1] if shown else None

    return run


@pytest.mark.parametrize(
    "name, code, status, fragment",
    [
        ("slope", "slope = 0.467", "correct", "Correct"),
        ("slope", "slope = 1.365", "wrong", "Is that the intercept? See section 3.2."),
        ("slope", "slope = ...", "unanswered", "Unanswered"),
        ("slope", "", "unanswered", "Unanswered"),
        ("slope", "slope = [1, 2]", "malformed", "Wrong form"),
        ("secret", "secret = 99.25", "form_ok", "Only the form"),
        ("secret", "secret = 0.5", "form_ok", "three significant digits"),
        ("double", "double = lambda x: x + x", "correct", "inputs that you have not seen"),
        ("slop", "", "unchecked", "slope"),
    ],
)
def test_the_verdict_is_in_words(run, name, code, status, fragment):
    shown = run(f"check.start('hw9')\n{code}\ncheck('{name}')")
    assert shown[VERDICT_MIME]["status"] == status
    assert fragment in shown["text/plain"]
    assert fragment in shown["text/html"]


def test_a_closed_check_says_the_same_of_right_and_wrong(run):
    run("check.start('hw9')")
    assert run("secret = 12.345; check('secret')") == run("secret = 54.321; check('secret')")


def test_a_students_text_stays_text(run):
    shown = run("check.start('hw9'); slope = '<img src=x>'; check('slope')")
    assert "&lt;img" in shown["text/html"]
    assert "<img" not in shown["text/html"]


def test_the_summary_counts_what_the_checks_said(run):
    run("check.start('hw9'); slope = 0.467; check('slope'); check('secret'); secret = 12.345")
    summary = run("check()")["text/plain"]
    assert "1 correct, 1 unanswered, 1 not checked, 1 marked by hand" in summary


def test_changing_directory_does_no_harm(run):
    shown = run("check.start('hw9'); import os; os.chdir('..'); slope = 0.467; check('slope')")
    assert shown[VERDICT_MIME]["status"] == "correct"


def test_another_assignments_checks_are_never_used(run, tmp_path):
    assert "came with hw8" in run("check.start('hw8'); slope = 0.467; check('slope')")["text/plain"]
    write_checks(tmp_path / "course/assignments/hw8", "hw8", slope=7.5)
    assert run("check('slope')")[VERDICT_MIME]["status"] == "wrong"


def test_before_the_set_up_cell(run):
    assert "set-up cell" in run("check()")["text/plain"]


def test_nbgrader_alone_awards_nothing_and_our_run_step_sees_nothing(run, monkeypatch):
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")
    with pytest.raises(RuntimeError, match="hatmatrix grade"):
        run("check.start('hw9'); slope = 0.467; check('slope')")
    monkeypatch.setenv("HATMATRIX_RUN", "1")
    assert run("check.start('hw9'); check('slope'); check()") is None


def test_validate_reports_failures_only(run, monkeypatch, capsys):
    monkeypatch.setenv("NBGRADER_EXECUTION", "validate")
    run(
        "check.start('hw9'); slope, secret = 0.467, 1.234; check('slope'); check('secret'); check()"
    )
    assert capsys.readouterr().err == ""
    run("slope = 1.365; check('slope')")
    assert "Is that the intercept?" in capsys.readouterr().err


def test_a_newer_checks_file_is_refused(run, tmp_path):
    (tmp_path / "checks.json").write_text('{"assignment": "hw9", "version": 99, "questions": 1}')
    shown = run("check.start('hw9'); slope = 0.467; check('slope')")
    assert shown[VERDICT_MIME]["status"] == "unchecked"
    assert "format version 99" in shown["text/plain"]
