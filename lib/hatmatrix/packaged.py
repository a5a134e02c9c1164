"""The installed package: its location, its digest, and the course that comes with it."""

import sysconfig
from functools import cache
from pathlib import Path

lazy from hatmatrix.storage import compute_digest

PACKAGE = Path(__file__).resolve().parent

# A wheel carries the course inside the package; an editable install has the checkout around it.
PACKAGED_COURSE = PACKAGE / "_course" if (PACKAGE / "_course").is_dir() else PACKAGE.parents[1]

# Only these assignments are published, in the site, the wheel and the sdist.
PUBLISHED = "hw*"


@cache
def compute_software_digest() -> str:
    """Return a digest of hatmatrix's code and data sets, and of the installed versions."""
    installed = Path(sysconfig.get_path("purelib")).glob("*.dist-info")
    paths = {*PACKAGE.rglob("*.py"), *(PACKAGE / "datasets").glob("*.*")}
    contents = [path.read_bytes() for path in sorted(paths)]
    return compute_digest(contents, sorted(path.name for path in installed))
