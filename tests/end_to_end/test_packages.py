"""The wheel and the sdist: what they carry, and that they work away from the checkout."""

import os
import subprocess
import sys
import sysconfig
import tarfile
import venv
import zipfile
from pathlib import Path, PurePosixPath

import pytest
from tests import course_builder
from tests.installs import list_base_distributions

PUBLIC = "hw0-warmup"


def run_command(*command, check=True, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert not check or done.returncode == 0, done.stdout + done.stderr
    return done


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """The sdist, and the wheel built from it."""
    directory = tmp_path_factory.mktemp("dist")
    run_command(
        sys.executable, "-m", "build", "--no-isolation", "--outdir", directory, course_builder.ROOT
    )
    return next(directory.glob("*.tar.gz")), next(directory.glob("*.whl"))


def install_package(directory, requirement, base_only=False):
    """A new environment with `what` installed. It borrows our libraries, to need no network."""
    venv.create(directory, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", vars={"base": directory}))
    if not base_only:
        (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    for library in list_base_distributions() if base_only else []:
        for name in {file.parts[0] for file in library.files} - {"..", "__pycache__"}:
            if library.name != "hatmatrix" and not (packages / name).exists():
                (packages / name).symlink_to(library.locate_file(name))
    offline = ["--no-deps", "--no-index", "--no-build-isolation", "--ignore-installed"]
    run_command(
        sys.executable,
        "-m",
        "pip",
        "--python",
        directory / "bin/python",
        "install",
        *offline,
        requirement,
    )
    return directory / "bin"


def assert_nothing_secret(names):
    for parts in (PurePosixPath(name).parts for name in names):
        assert not {"exam", "tests", "submitted", "gradebook.db"} & set(parts), parts
        assert "solutions" not in parts or PUBLIC in parts, parts
    for needed in (f"{PUBLIC}/key.py", "hw4-sparrows/hw4-sparrows.ipynb", "book/index.md"):
        assert any(name.endswith(needed) for name in names)


def test_the_archives_hold_no_secret(built):
    sdist, wheel = built
    with tarfile.open(sdist) as first, zipfile.ZipFile(wheel) as second:
        assert_nothing_secret(first.getnames())
        assert_nothing_secret(second.namelist())


def test_the_base_install_serves_a_student_and_names_the_extra(built, tmp_path):
    scripts = install_package(tmp_path / "env", built[1], base_only=True)
    code = "import hatmatrix as hm; print(round(hm.lm('mpg ~ am', hm.load('mtcars')).sigma, 3))"
    assert run_command(scripts / "python", "-c", code, cwd=tmp_path).stdout == "4.902\n"  # R's

    mine = course_builder.write_file(
        tmp_path / "mine.ipynb", course_builder.build_solved(course_builder.ROOT, "hw3-mtcars")
    )
    assert (
        "Ready to hand in."
        in run_command(scripts / "hatmatrix", "check", mine, cwd=tmp_path).stdout
    )

    for command in ("demo", "release", "book", "grade hw", "mark", "export hw a -o b"):
        done = run_command(scripts / "hatmatrix", *command.split(), cwd=tmp_path, check=False)
        assert done.returncode == 1 and "needs the [course] extra" in done.stderr, command


@pytest.fixture(scope="module")
def from_wheel(built, tmp_path_factory):
    return install_package(tmp_path_factory.mktemp("wheel"), built[1])


def test_the_demo_runs_outside_the_checkout(from_wheel, tmp_path):
    path = os.pathsep.join([os.defpath, sysconfig.get_path("scripts")])  # for nbgrader's alembic
    done = run_command(
        from_wheel / "hatmatrix", "demo", cwd=tmp_path, env=os.environ | {"PATH": path}
    )
    assert PUBLIC in done.stdout and "_build/html/index.html" in done.stdout
    perfect = course_builder.read_grades(tmp_path / "_build/demo", PUBLIC)["101"]
    assert perfect["total"] == perfect["max_points"]


def installed_files(scripts):
    package = next(scripts.parent.glob("lib/*/site-packages/hatmatrix"))
    paths = (path for path in package.rglob("*") if path.is_file() and path.suffix != ".pyc")
    return {path.relative_to(package).as_posix(): path.read_bytes() for path in paths}


def test_git_installs_the_very_files_that_the_wheel_does(from_wheel, tmp_path):
    repository = tmp_path / "repository"  # with any work not yet committed, as the wheel has
    run_command("git", "init", repository)
    git = ["git", "-C", repository, "-c", "user.name=Test", "-c", "user.email=test@example.org"]
    run_command(*git, "--work-tree", course_builder.ROOT, "add", "--all")
    run_command(*git, "commit", "--no-gpg-sign", "--message", "The working tree")
    from_git = install_package(tmp_path / "env", f"git+{repository.as_uri()}")
    assert installed_files(from_git) == installed_files(from_wheel)
    assert "demo" in run_command(from_git / "hatmatrix", "--help").stdout
