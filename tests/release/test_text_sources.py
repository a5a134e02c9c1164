"""Release as the author's reviewer, and nbgrader's commands, on a text source."""

import signal
import subprocess
import sys

import pytest
from tests import course_builder

from hatmatrix.commands import release
from hatmatrix.commands.main import main

pytestmark = pytest.mark.slow

SOURCE = """### A {a: 1}
```{code-cell}
a = 1.5
```
### B {b: 1}
```{code-cell}
b = 1 / 0
```
### C {c}
```{code-cell}
c = 3.5
```
### D {total: 1}
```{code-cell}
total = 4.5
```
### E {e: 1}
```{code-cell}
e = "b"
```
"""
KEY = """from hatmatrix.checking.key import Key
key = Key()
key.number("a", 2.5)
key.number("b", 1.5)
key.number("c", 3.5, opne=True)
key.number("totl", 4.5)
key.choice("e", "z")
"""


@pytest.fixture
def course(tmp_path):
    assert main(["init", str(tmp_path)]) == 0
    assert course_builder.run_hatmatrix(tmp_path, "new", "hw") == 0
    return tmp_path


def test_every_fault_is_reported_with_its_line_in_one_run(course, capsys):
    (course / "solutions/hw/hw.md").write_text(SOURCE)
    (course / "solutions/hw/key.py").write_text(KEY)
    assert course_builder.run_hatmatrix(course, "release", "hw") == 1
    report = capsys.readouterr().err
    expected = [
        "hw.md, line 2: For a the solution gives 1.5 and the key expects 2.5",
        "hw.md, line 6: The solution raises ZeroDivisionError",
        "hw.md, line 9: Write {c} as",
        "hw.md, line 14: The key lacks total. It has `totl`, on line 6",
        "key.py, line 5: `c` has no option `opne`",
        "key.py, line 7: The key's answer to `e` is unusable",
    ]
    assert [each for each in expected if each not in report] == []
    assert report.count("\n  - ") == len(expected), report
    assert not (course / "assignments").exists()


def test_an_unchanged_release_is_skipped(course, monkeypatch):
    key_path, shared_path = course / "solutions/hw/key.py", course / "shared.txt"
    shared_path.write_text("1")
    key_path.write_text(key_path.read_text() + f"open({str(shared_path)!r}).close()\n")
    assert course_builder.run_hatmatrix(course, "release", "hw") == 0
    calls = []
    monkeypatch.setattr(release, "_release_and_stamp", lambda *args: calls.append(args) or [])

    def is_rerun(*flags):
        calls.clear()
        course_builder.run_hatmatrix(course, "release", "hw", *flags)
        return bool(calls)

    assert (is_rerun(), is_rerun("--force")) == (False, True)
    for name in (
        "shared.txt",
        "nbgrader_config.py",
        "solutions/hw/hw.md",
        "assignments/hw/hw.ipynb",
    ):
        original = (course / name).read_bytes()
        (course / name).write_bytes(original + b"\n")
        assert is_rerun(), name
        (course / name).write_bytes(original)
    assert not is_rerun()


def test_watch_releases_again_on_a_save(course):
    command = [sys.executable, "-m", "hatmatrix", "release", "hw", "--watch"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, cwd=course, **pipes) as process:

        def read_report():
            return "".join(iter(lambda: process.stdout.readline().partition("Watching")[0], ""))

        try:
            assert "hw.ipynb" in read_report()
            path = course / "solutions/hw/key.py"
            path.write_text(path.read_text().replace("80.0", "81.0"))
            assert "the key expects 81" in read_report()
        finally:
            process.send_signal(signal.SIGINT)


def test_nbgraders_commands_work_on_a_text_source(course):
    course_builder.run_nbgrader(course, "generate_assignment", "hw")
    assert {path.name for path in (course / "assignments/hw").iterdir()} == {
        "checks.json",
        "hw.ipynb",
    }
    solved = course_builder.build_solved(course)
    course_builder.submit_work(course, "ada", solved)
    course_builder.run_nbgrader(course, "autograde", "hw")
    course_builder.run_nbgrader(course, "generate_feedback", "hw")
    assert (course / "feedback/ada/hw/hw.html").exists()

    path = course_builder.write_file(course / "assignments/hw/mine.ipynb", solved)
    command = [sys.executable, "-m", "nbgrader", "validate", str(path)]
    output = subprocess.run(command, cwd=course, capture_output=True, text=True).stdout
    assert "Success" in output and "It may still be wrong" in output


def test_a_project_of_written_questions_with_an_uneven_rubric(course, capsys):
    source = "### Report {report: 5}\n```{code-cell}\nx = 'SECRET'\n```\n```{answer}\nSECRET\n```\n"
    (course / "solutions/hw/hw.md").write_text(source)
    key = KEY.partition("key.number")[0] + 'key.written("report", rubric=[(4, "SECRET")])'
    (course / "solutions/hw/key.py").write_text(key)
    assert course_builder.run_hatmatrix(course, "release", "hw") == 0
    assert "adds up to 4, and the question is worth 5" in capsys.readouterr().out
    assert not any("SECRET" in path.read_text() for path in course.glob("assignments/hw/*"))
