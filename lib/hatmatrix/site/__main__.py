"""Runs Sphinx in a process of its own, since it changes global state that it never restores.

Arguments: the source directory, the output directory and the directory of the page cache.
"""

import gc
import os
import sys
from pathlib import Path

gc.disable()  # the process is short-lived, and collections are a large share of its time
# jsonschema would spend a second on compiling this optional package's grammar, and never use it.
sys.modules["rfc3987_syntax"] = None  # type: ignore[assignment]

from jupyter_book.sphinx import build_sphinx  # noqa: E402

source_directory, html_directory, cache_directory = map(Path, sys.argv[1:])
failure = build_sphinx(
    source_directory,
    html_directory,
    path_config=source_directory / "_config.yml",
    noconfig=True,
    confoverrides={
        "external_toc_path": str(source_directory / "_toc.yml"),
        "latex_individualpages": False,
        "page_cache": str(cache_directory),
    },
    quiet=True,
    warningiserror=True,
    keep_going=True,
)
sys.stderr.flush()
os._exit(bool(failure))  # without freeing every object
