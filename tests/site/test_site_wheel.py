"""The site's wheel is built from the given course."""

import shutil

from tests.site.outline import ROOT
from wheel.wheelfile import WheelFile

from hatmatrix.site.downloads import COURSE_PREFIX, WHEEL, write_site_wheel


def test_the_wheel_holds_the_library_and_only_the_offered_homework(tmp_path):
    for name in ("assignments/hw1-least-squares", "assignments/exam", "solutions/hw0-warmup"):
        shutil.copytree(ROOT / name, tmp_path / name)
    write_site_wheel(tmp_path, tmp_path)
    with WheelFile(tmp_path / WHEEL) as wheel:
        contents = {name: wheel.read(name) for name in wheel.namelist()}  # verifies RECORD
    assert {"hatmatrix/__init__.py", "hatmatrix/datasets/mtcars.csv"} <= set(contents)
    assert sorted(name for name in contents if name.startswith(COURSE_PREFIX)) == [
        f"{COURSE_PREFIX}assignments/hw1-least-squares/{name}"
        for name in ("checks.json", "hw1-least-squares.ipynb")
    ]
