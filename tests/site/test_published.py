"""What the site publishes, and what it must not."""

import json
import os
import subprocess
import sys
from fnmatch import fnmatch
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import pytest
from tests.site.outline import ROOT, read_article

pytestmark = pytest.mark.slow

# A shorter line, such as `fit.tidy()`, may well be in the book too.
MIN_DISTINCTIVE_LENGTH = 45


def unpack_archive(name, data):
    if not name.endswith((".zip", ".whl")):
        return {name: data}
    with ZipFile(BytesIO(data)) as archive:
        return {f"{name}/{member}": archive.read(member) for member in archive.namelist()}


@pytest.fixture(scope="module")
def published(site):
    """Every file of the site, and of the archives in it."""
    contents = {}
    for path in site.rglob("*"):
        if path.is_file():
            contents |= unpack_archive(path.relative_to(site).as_posix(), path.read_bytes())
    return contents


def split_lines(name, data):
    text = data.decode(errors="ignore")
    if name.endswith(".ipynb"):
        text = "\n".join("".join(cell["source"]) for cell in json.loads(text)["cells"])
    return {line.strip() for line in text.splitlines()}


def collect_lines(paths):
    return {line for path in paths for line in split_lines(path.name, path.read_bytes())}


def test_no_file_of_a_solution_a_key_or_the_exam_is_published(published):
    for name in published:
        parts = Path(name).parts
        assert not {".venv", "submitted", "autograded", "gradebook.db"} & set(parts), name
        assert not any(fnmatch(part, "exam*") for part in parts), name
        assert "solutions" not in parts, name
        assert parts[-1] != "key.py" or "checking" in parts, name


def test_no_line_of_a_solution_or_a_key_is_published(published):
    sources = [p for p in ROOT.glob("solutions/*/*") if p.suffix in {".py", ".ipynb", ".md"}]
    released = ROOT.glob("assignments/hw*/*.ipynb")
    # A problem's solution may repeat a line of its chapter, such as the one that fits the model.
    repeated = collect_lines(ROOT.glob("solutions/book/*.md")) & collect_lines(
        ROOT.glob("book/**/*.md")
    )
    secret = collect_lines(sources) - collect_lines(released) - repeated
    secret = {
        line for line in secret if len(line) >= MIN_DISTINCTIVE_LENGTH and " import " not in line
    }
    assert len(secret) > 50
    for name, data in published.items():
        if name.endswith((".ipynb", ".py", ".md", ".html", ".txt")):
            assert secret & split_lines(name, data) == set(), name


def test_no_path_of_the_building_machine_is_published(site, published):
    for path in (ROOT, site.parent, Path(sys.prefix)):
        mention = f"{path}{os.sep}".encode()
        assert [name for name, data in published.items() if mention in data] == []


def test_each_homework_is_offered_exactly_as_released(site, published):
    links = read_article(site, "book/assignments").select("a[download]")
    directories = sorted(ROOT.glob("assignments/hw*"))
    assert [link["href"] for link in links] == [f"../downloads/{f.name}.zip" for f in directories]
    for path in ROOT.glob("assignments/hw*/[!._]*"):
        homework = path.parent.name
        assert published[f"downloads/{homework}.zip/{homework}/{path.name}"] == path.read_bytes()


def test_the_install_command_names_the_wheel_on_offer(site):
    [wheel] = site.glob("downloads/*.whl")
    start = read_article(site, "book/start")
    assert start.select_one(".download-button")["href"] == f"../downloads/{wheel.name}"
    assert f"pip install {wheel.name} jupyterlab statsmodels scikit-learn" in start.get_text()


def test_an_installed_wheel_packs_itself_again(site, tmp_path):
    [wheel] = site.glob("downloads/*.whl")
    installed = tmp_path / "installed"
    with ZipFile(wheel) as archive:
        archive.extractall(installed)
    code = (
        "import pathlib; from hatmatrix import wheel_builder\n"
        "assert wheel_builder.PACKAGED_COURSE.name == '_course'\n"
        "wheel_builder.write_wheel(pathlib.Path())"
    )
    environment = os.environ | {"PYTHONPATH": str(installed)}
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, env=environment, check=True)
    first, second = (unpack_archive(".whl", w.read_bytes()) for w in (wheel, tmp_path / wheel.name))
    assert first.keys() == second.keys()
    assert [n for n in first if first[n] != second[n] and not n.endswith("RECORD")] == []
