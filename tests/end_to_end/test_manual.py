"""The commands, code, settings and files that the README and docs/ show."""

import re
import shlex
import zipfile
from dataclasses import asdict

import pytest
from tests import course_builder

from hatmatrix.checking.notices import HEADINGS
from hatmatrix.commands.main import build_parser, main
from hatmatrix.sandbox.job import Limits

PAGES = {
    path.relative_to(course_builder.ROOT).as_posix(): path.read_text(encoding="utf-8")
    for path in [course_builder.ROOT / "README.md", *course_builder.ROOT.glob("docs/*.md")]
}
# These need a browser, a second copy, a cluster or a build of the book, and have their own tests.
RUN_ELSEWHERE = {"mark", "merge", "--scheduler", "book"}


def extract_blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGES[page], re.MULTILINE | re.DOTALL)


def extract_commands(page):
    lines = re.findall(
        r"^(?:\$ )?hatmatrix (.*)", "".join(extract_blocks(page, r"\w*")), re.MULTILINE
    )
    return [shlex.split(line, comments=True) for line in lines]


def submit_work(root, id):
    with zipfile.ZipFile(root / "submissions.zip", "w") as download:
        for name in ("quillada_101", "reedbo_LATE_102"):
            path = course_builder.write_file(
                root / "work.ipynb", course_builder.build_solved(root, id)
            )
            download.write(path, f"{name}_9001_{id}.ipynb")
        download.writestr(f"samplecy_103_9003_{id}.ipynb", "")
    (root / "gradebook.csv").write_text(
        f"Student,ID,SIS User ID,SIS Login ID,Section,{id} (7)\n"
        'Points Possible,,,,,10\n"Quill, Ada",101,S1,aquill,A,\n'
    )


# tests/assignments/test_writing_assignments.py follows that page from an empty directory.
@pytest.mark.parametrize(
    "page", sorted(set(filter(extract_commands, PAGES)) - {"docs/writing-assignments.md"})
)
def test_the_commands_run(page, tmp_path, monkeypatch):
    root = course_builder.copy_project(tmp_path)
    submit_work(root, "hw3-mtcars")
    course_builder.write_file(
        root / "hw0-warmup/hw0-warmup.ipynb", course_builder.build_solved(root, "hw0-warmup")
    )
    monkeypatch.chdir(root)
    for command in extract_commands(page):
        build_parser().parse_args(command)
        assert RUN_ELSEWHERE & set(command) or main(command) == 0, command


@pytest.mark.parametrize(
    ("page", "printed"), [("README.md", "0.467"), ("docs/library.md", "15.38")]
)
def test_the_librarys_examples_run(page, printed, capsys):
    (code,) = extract_blocks(page, "python")
    exec(code, {})
    assert printed in capsys.readouterr().out  # the slides' slope, and their weight at 30 mm


def test_the_settings_the_roster_and_the_decisions_work_together(tmp_path):
    root, id = course_builder.copy_project(tmp_path), "hw1-least-squares"
    for page in ("docs/lms.md", "docs/confinement.md"):
        course_builder.append_config(root, *extract_blocks(page, "python"))
    for name, text in zip(
        ["roster", "decisions"], extract_blocks("docs/lms.md", "csv"), strict=True
    ):
        (root / f"{name}.csv").write_text(text)
    submit_work(root, id)
    rows = course_builder.run_grade(root, id, root / "submissions.zip")
    assert rows["101"]["name"] == "Ada Quill"
    assert "2 days late" in rows["102"]["notes"]
    assert (rows["103"]["status"], rows["103"]["total"]) == ("graded", "6.5")


def test_the_limits_are_stated_as_they_are():
    stated = re.findall(r"^\| `(\w+)` \| (\d+) \|", PAGES["docs/confinement.md"], re.MULTILINE)
    assert {name: int(value) for name, value in stated} == asdict(Limits())


def test_the_checks_verdicts_are_named_as_students_see_them():
    for status in ("correct", "form_ok", "wrong", "malformed", "unanswered"):
        assert f"| {HEADINGS[status][1]} |" in PAGES["docs/students.md"]


@pytest.mark.parametrize("page", sorted(PAGES))
def test_the_links_lead_somewhere(page):
    prose = re.sub(r"^(`{3,}).*?^\1$|`[^`\n]+`", "", PAGES[page], flags=re.MULTILINE | re.DOTALL)
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = (course_builder.ROOT / page).parent / file if file else course_builder.ROOT / page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w-]", "", h.lower().replace(" ", "-")) for h in headings]
