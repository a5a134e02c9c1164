"""The ipykernel in which a student's code runs: `python -m ...kernel CONNECTION_FILE`."""

import logging
import os
import subprocess
import sys
import warnings
from pathlib import Path
from typing import Any, TextIO

import matplotlib
from ipykernel.ipkernel import IPythonKernel
from ipykernel.kernelapp import IPKernelApp
from ipykernel.zmqshell import ZMQInteractiveShell
from traitlets import Type
from traitlets.config import Config

from hatmatrix.sandbox.job import TEST_CELL_ID


class Shell(ZMQInteractiveShell):
    def system(self, cmd: str) -> None:
        """Run `!cmd` through a pipe: a confined kernel has no terminal to give it."""
        command = self.var_expand(cmd, depth=1)
        completed = subprocess.run(
            command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        )
        print(completed.stdout.decode(errors="replace"), end="")
        self.user_ns["_exit_code"] = completed.returncode

    def ask_exit(self) -> None:
        """`exit()` would end the kernel a few cells later, and be attributed to that cell."""
        raise SystemExit

    def enable_matplotlib(self, gui: str | None = None) -> Any:
        """`%matplotlib widget` or `qt` would fail here, with no screen, and lose the plot."""
        return super().enable_matplotlib("inline")

    def run_cell(self, *args: Any, cell_id: str | None = None, **options: Any) -> Any:
        """Display a test's last value, which is its score, whatever the notebook has configured."""
        configured = self.ast_node_interactivity
        if cell_id == TEST_CELL_ID:
            self.ast_node_interactivity = "last_expr"
        try:
            return super().run_cell(*args, cell_id=cell_id, **options)
        finally:
            if cell_id == TEST_CELL_ID:
                self.ast_node_interactivity = configured


class Kernel(IPythonKernel):
    shell_class = Type(Shell)

    def do_shutdown(self, restart: bool) -> Any:
        """Notebooks from Colab restart themselves after installing things. There is no need."""
        return {"status": "ok", "restart": restart}


def _redirect_warnings(stream: TextIO) -> None:
    """Keep warnings off stderr, where nbgrader's rule would count them as a failed test."""

    def show_warning(message: Any, category: Any, filename: str, lineno: int, *_: Any) -> None:
        stream.write(f"{category.__name__}: {message}\n")

    warnings.showwarning = show_warning  # type: ignore[assignment]
    logging.basicConfig(stream=stream)


def _use_plain_streams() -> None:
    sys.stdout, sys.stderr = sys.__stdout__, sys.__stderr__


def _add_working_directory_to_path() -> None:
    """Do as IPython does without `-P`, which keeps the notebook's files out of the start-up."""
    names = [Path(entry).name for entry in sys.path]
    sys.path.insert(names.index("site-packages") if "site-packages" in names else 0, "")


def serve_kernel(connection_file: str) -> None:
    config = Config()
    config.HistoryManager.hist_file = ":memory:"
    config.IPKernelApp.kernel_class = Kernel
    config.IPKernelApp.connection_file = connection_file
    config.IPKernelApp.log_level = logging.CRITICAL
    config.IPKernelApp.matplotlib = "inline"  # else an already imported pyplot shows nothing
    app = IPKernelApp.instance(config=config)
    app.initialize([])
    _add_working_directory_to_path()
    # The inline backend draws each figure for itself, so this would only draw it once more.
    sys.modules["matplotlib.pyplot"].uninstall_repl_displayhook()
    matplotlib.use = lambda *args, **kwargs: None  # as for `%matplotlib`
    _redirect_warnings(sys.stdout)
    if sys.platform != "win32":
        # ipykernel relays a child process's output over TCP, which a confined kernel lacks.
        os.register_at_fork(after_in_child=_use_plain_streams)
    app.start()


if __name__ == "__main__":
    serve_kernel(sys.argv[1])
