"""What release takes out, and what it refuses."""

import pytest
from tests import course_builder

from hatmatrix.notebook.cells import parse_notebook


def read_released_text(directory):
    return {path: path.read_bytes() for path in sorted(directory.rglob("*.*"))}


def test_the_students_copy_has_stubs_and_no_secret(root):
    assert (
        course_builder.find_cell(course_builder.read_blank(root), "total_answer")["source"]
        == "total = ...  # your answer"
    )
    released = b"".join(read_released_text(root / "assignments").values())
    for secret in (b"addends", b"MODEL ANSWER", b"RUBRIC", b"SECRET", b"12.5", b"3.125", b"x * x"):
        assert secret not in released


def test_it_is_reproducible_and_leaves_litter_behind(root):
    before = read_released_text(root / "assignments")
    for name in ("key.py~", "key.py.bak", "key copy.py", "key_old.py", ".notes"):
        (root / "solutions/hw" / name).write_text(course_builder.KEY)
    (root / "assignments/hw/stale.csv").write_text("1")
    book = course_builder.create_keyed_notebook()
    book["metadata"]["widgets"] = {"state": "12.5"}
    course_builder.find_cell(book, "total_answer")["outputs"] = [
        {"output_type": "stream", "name": "stdout", "text": "12.5"}
    ]
    course_builder.find_cell(book, "why")["attachments"] = {"model.png": {"image/png": "AAAA"}}
    course_builder.write_file(root / "solutions/hw/hw.ipynb", book)
    assert course_builder.run_hatmatrix(root, "release") == 0
    assert read_released_text(root / "assignments") == before


@pytest.mark.parametrize(
    ("name", "source", "message"),
    [
        ("total", "assert 1\n### END HIDDEN TESTS", "misspelt or unpaired"),
        ("total", "### BEGIN HIDDEN TEST\nassert 1\n### END HIDDEN TEST", "misspelt or unpaired"),
        ("total_answer", "# begin solution\ntotal = 12.5\n# end solution", "misspelt or unpaired"),
        ("total_answer", "### BEGIN SOLUTION\ntotal = 12.5", "never closed"),
        ("setup", "### BEGIN SOLUTION\nx = 1\n### END SOLUTION", "cell 2 (setup)"),
        ("total", "### AUTOTEST total", "AUTOTEST"),
        ("total_answer", "total = 11.5", "the solution gives 11.5 and the key expects 12.5"),
        ("total_answer", "total = 1 / 0", "(total_answer): The solution raises ZeroDivisionError"),
        (
            "total_answer",
            "total = 12.5\nif 1:\n ### BEGIN SOLUTION\n 1\n ### END SOLUTION",
            "already earns",
        ),
    ],
)
def test_a_faulty_source_is_refused_and_the_last_release_stays(root, capsys, name, source, message):
    before = read_released_text(root / "assignments")
    path = root / "solutions/hw/hw.ipynb"
    book = parse_notebook(path.read_bytes())
    course_builder.find_cell(book, name)["source"] = source
    course_builder.write_file(path, book)
    assert course_builder.run_hatmatrix(root, "release", "hw") == 1
    assert message in capsys.readouterr().err
    assert read_released_text(root / "assignments") == before


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"largest"', '"biggest"', "The key lacks largest."),
        ("key.written", 'key.number("extra", 1.5, "1.1")\nkey.written', "The key has extra"),
        ("key.written", "# key.written", "The key lacks why"),
        ('6.5, "1.2"', '6.5, "1.9"', "no section 1.9, which the key gives for largest"),
    ],
)
def test_each_question_needs_a_key_and_a_real_section(root, capsys, old, new, message):
    course_builder.write_file(
        root / "book/one.md", b"(sec-1-1)=\n(sec-1-2)=\n(sec-1-3)=\n(sec-1-4)="
    )
    (root / "solutions/hw/key.py").write_text(course_builder.KEY.replace(old, new))
    assert course_builder.run_hatmatrix(root, "release", "hw") == 1
    assert message in capsys.readouterr().err


def test_a_tolerance_that_accepts_a_known_mistake_is_refused(root, capsys):
    def run_release(options):
        key = "from hatmatrix.checking.mistakes import own\n" + course_builder.KEY
        (root / "solutions/hw/key.py").write_text(key.replace("open=True", options))
        return course_builder.run_hatmatrix(root, "release", "hw")

    assert run_release('mistakes=own(6.5001, "near", "Is it?")') == 1
    assert 'would accept its known mistake "near". Add digits=6' in capsys.readouterr().err
    assert run_release('digits=6, mistakes=[own(6.5001, "near", "?"), own(6.5, "same", "?")]') == 0
    assert '`largest`: "same" cannot be told from the right' in capsys.readouterr().out
