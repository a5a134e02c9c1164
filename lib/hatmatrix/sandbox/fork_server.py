"""The fork server: it imports the libraries once, then forks a confined kernel on each request.

It is a fresh process that receives only paths and limits, so no key and no classmate's work is
in the memory that a kernel inherits. Requests and replies are lines of JSON on its standard
streams. When its input ends, as it does if the grader is killed, it stops every kernel.
"""

import gc
import importlib
import inspect
import io
import json
import os
import random
import shutil
import signal
import sys
import tempfile
import traceback
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

lazy import pandas as pd
lazy from matplotlib.figure import Figure

from hatmatrix.sandbox import confinement, kernel
from hatmatrix.sandbox.job import Limits
from hatmatrix.sandbox.landlock import call_libc

PR_SET_PDEATHSIG, PR_SET_CHILD_SUBREAPER = 1, 36

# Modules that each kernel would otherwise import at start-up, to plot or to format a traceback.
PRELOADED_MODULES = """
    ipykernel.debugger IPython.core.completerlib IPython.core.pylabtools
    IPython.core.debugger IPython.core.logger IPython.core.magics.execution IPython.core.oinspect
    IPython.extensions.storemagic importlib.readers pygments.formatters.terminal256 sqlite3
    stack_data tornado.platform.asyncio
    matplotlib.pyplot matplotlib_inline.backend_inline numpy.random pandas pandas.io.formats.string
    hatmatrix.checking.self_check hatmatrix.regression.linear_model hatmatrix.regression.glm.fit
    hatmatrix.regression.inference.comparison
"""


def _preload_modules(names: list[str]) -> None:
    for name in names:
        if name not in sys.modules:
            with suppress(ImportError):
                importlib.import_module(name)
            # The first traceback would otherwise look up the file of every module.
            inspect.getmodule(compile("", "<cell>", "exec"))
    gc.freeze()  # a collection in a child would copy every page


def _warm_caches() -> None:
    """Run the pandas and matplotlib calls whose first invocation is slow."""
    table = pd.read_csv(io.StringIO("x,y,z\n1,2.5,a\n2,3.5,b"))
    table.describe().to_html()
    figure = Figure()
    table.plot.scatter("x", "y", ax=figure.subplots())
    figure.savefig(io.BytesIO(), format="png", bbox_inches="tight")


def _run_kernel(request: dict[str, Any], rules: confinement.Rules) -> NoReturn:
    try:
        os.setsid()
        call_libc("prctl", PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(os.open(request["log_file"], os.O_WRONLY | os.O_CREAT), 1)
        os.dup2(1, 2)
        os.chdir(request["working_directory"])
        os.environ.update(request["environment"])
        tempfile.tempdir = None
        random.seed()
        sys.modules["numpy.random"].seed()
        limits = Limits(**request["limits"])
        confinement.confine_process(
            Path(request["scratch_directory"]), Path(request["socket_directory"]), rules, limits
        )
        kernel.serve_kernel(request["connection_file"])
    except BaseException:
        traceback.print_exc(file=sys.__stderr__)
    finally:
        os._exit(1)


def _kill_process_group(group_id: int) -> int:
    """Kill a kernel's process group, which nothing in it can leave. Return its exit code."""
    for kill in (os.kill, os.killpg):
        with suppress(ProcessLookupError):
            kill(group_id, signal.SIGKILL)
    status = os.waitpid(group_id, 0)[1]
    with suppress(ChildProcessError):
        while True:
            os.waitpid(-group_id, 0)
    return os.waitstatus_to_exitcode(status)


def main() -> None:
    reply_descriptor = os.dup(1)
    os.dup2(2, 1)  # a library that prints must not corrupt the replies
    call_libc("prctl", PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    confinement.has_namespaces()
    gc.disable()  # importing allocates much and frees little
    _preload_modules(PRELOADED_MODULES.split())
    if "--single-use" not in sys.argv:  # these pay off only over many kernels
        _warm_caches()
        _preload_modules(["scipy.stats"])
    gc.enable()
    scratch_directories: dict[int, str] = {}
    try:
        # Not through sys.stdin, whose buffer a kernel would inherit.
        for line in io.BufferedReader(io.FileIO(0, closefd=False)):
            request = json.loads(line)
            if pid := request.get("stop"):
                # An unknown pid was started by a predecessor, and was killed when that died.
                reply = (
                    _kill_process_group(pid)
                    if scratch_directories.pop(pid, None)
                    else -signal.SIGKILL
                )
            else:
                _preload_modules(request["import"])
                rules = confinement.build_read_rules(tuple(request["private"]))
                if (pid := os.fork()) == 0:
                    os.close(reply_descriptor)
                    _run_kernel(request, rules)
                scratch_directories[pid] = request["scratch_directory"]
                reply = pid
            os.write(reply_descriptor, b"%d\n" % reply)
    finally:
        for pid, scratch_directory in scratch_directories.items():
            _kill_process_group(pid)
            shutil.rmtree(Path(scratch_directory).parent, ignore_errors=True)
        os._exit(0)


if __name__ == "__main__":
    main()
