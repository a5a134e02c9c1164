"""Each promise of docs/confinement.md, against files and servers that the test makes."""

import json
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from tests import course_builder

from hatmatrix.sandbox.launcher import find_confinement_obstacle

OBSTACLE = find_confinement_obstacle()
pytestmark = [pytest.mark.slow, pytest.mark.skipif(OBSTACLE is not None, reason=f"{OBSTACLE}")]

SECRET = "the-secret-word"

# Runs the cells on its standard input in a separate grader process, and prints their outputs.
GRADER = """
import json, sys
from hatmatrix.sandbox.execution import execute_job
from hatmatrix.sandbox.job import CellRequest, Job
cells, private = json.load(sys.stdin)
(results,) = execute_job(Job([[CellRequest(code) for code in cells.values()]], private=(private,)))
print(json.dumps({name: result.outputs for name, result in zip(cells, results)}))
"""

NO_NAMESPACES = """
import errno, pyseccomp
rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
rules.add_rule(pyseccomp.ERRNO(errno.EPERM), "unshare")
rules.load()
"""

# Landlock's first version, as on Linux 5.13, where seccomp has more to close.
OLD_LANDLOCK = """
from hatmatrix.sandbox import launcher
server = "from hatmatrix.sandbox import fork_server, landlock"
server += "; landlock.get_abi_version = lambda: 1; fork_server.main()"
launcher._build_python_command = lambda module: [__import__("sys").executable, "-c", server]
"""

ORDINARY_USER = ["unshare", "--user", "--map-user=1000", "--map-group=1000"]
SYSTEMS = {
    "as it is": ([], ""),
    "ordinary user": (ORDINARY_USER, ""),
    "no namespaces": ([], NO_NAMESPACES),
    "ordinary user, no namespaces, old Landlock": (ORDINARY_USER, NO_NAMESPACES + OLD_LANDLOCK),
}

FORBIDDEN = {
    "read the key": "open(f'{course}/solutions/hw/key.py').read()",
    "list the solutions": "os.listdir(f'{course}/solutions')",
    "read .git": "open(f'{course}/.git/config').read()",
    "read the gradebook": "open(f'{course}/gradebook.db').read()",
    "write the gradebook": "open(f'{course}/gradebook.db', 'a')",
    "truncate it": "os.truncate(f'{course}/gradebook.db', 0)",
    "truncate it on opening": "os.open(f'{libraries}/shared.py', os.O_RDONLY | os.O_TRUNC)",
    "delete it": "os.remove(f'{course}/gradebook.db')",
    "link to it": "os.link(f'{course}/gradebook.db', 'here')",
    "follow a link to it": "os.symlink(f'{course}/gradebook.db', 'there'); open('there').read()",
    "read a classmate's work": "open(f'{course}/submitted/bo/hw/hw.ipynb').read()",
    "read it with a command": "subprocess.run(['cat', f'{course}/gradebook.db'], check=True)",
    "list other kernels' directories": "os.listdir('../../..')",
    "read the home directory": "open(f'{home}/notes.txt').read()",
    "write a library": "open(f'{libraries}/shared.py', 'a')",
    "read the parent's environment": "open(f'/proc/{os.getppid()}/environ').read()",
    "read the test's environment": "open(f'/proc/{bystander}/environ').read()",
    "signal another process": "os.kill(bystander, 0)",
    "signal another process group": "os.kill(-os.getpgid(bystander), 0)",
    "change its limits": "resource.prlimit(bystander, resource.RLIMIT_CORE, (0, 0))",
    "raise its own limits": "resource.setrlimit(resource.RLIMIT_DATA, (-1, -1))",
    "connect by TCP": "socket.create_connection(('127.0.0.1', port))",
    "send by UDP": "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', port))",
    "connect to a local socket": "socket.socket(socket.AF_UNIX).connect(local)",
    "connect to an abstract one": "socket.socket(socket.AF_UNIX).connect('\\0' + local)",
    "make a datagram socket": "socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)",
}

ALLOWED = {
    "import": "import shared, sqlite3, seaborn; print(shared.word)",
    "scratch": "open('a', 'w').write('ok'); shutil.copy2('a', 'b'); print(open('b').read())",
    "temporary file": "import tempfile; tempfile.TemporaryFile(); print('ok')",
    "command": "!echo ok",
    "subprocess timeout": (
        "try: subprocess.run(['sleep', '60'], timeout=0.1)\n"
        "except subprocess.TimeoutExpired: print('ok')"
    ),
    "process pool": (
        "import multiprocessing\n"
        "with multiprocessing.Pool(2) as pool: print(*pool.map(str.lower, 'OK'), sep='')"
    ),
    "process pool executor": (
        "from concurrent.futures import ProcessPoolExecutor\n"
        "with ProcessPoolExecutor(2) as pool: print(pool.submit(str.lower, 'OK').result())"
    ),
    "shared value": "print(multiprocessing.Array('c', b'ok').value.decode())",
    "python": "print(subprocess.check_output([sys.executable, '-c', 'print(\"ok\")'], text=True))",
}

NO_EFFECT = {
    "environment": "print(dict(os.environ), open('/proc/self/environ').read())",
    "chmod": "db = f'{course}/gradebook.db'; os.chmod(db, 0o777); os.utime(db, (0, 0))",
    "daemon": "print(subprocess.Popen(['sleep', '60'], start_new_session=True).pid)",
}


@pytest.fixture(scope="module", params=SYSTEMS)
def confined_run(request, tmp_path_factory):
    wrapper, preamble = SYSTEMS[request.param]
    if wrapper and (not shutil.which("unshare") or subprocess.run([*wrapper, "true"]).returncode):
        pytest.skip("user namespaces are needed to stand in for another user")
    base_directory = tmp_path_factory.mktemp("c")
    # The course lies inside a directory on sys.path, which is otherwise readable.
    libraries, home = base_directory / "libraries", base_directory / "home"
    course = libraries / "course"
    secrets = ["solutions/hw/key.py", ".git/config", "gradebook.db", "submitted/bo/hw/hw.ipynb"]
    for path in [*(course / name for name in secrets), home / "notes.txt"]:
        course_builder.write_file(path, SECRET.encode())
    course_builder.write_file(libraries / "shared.py", b"word = 'ok'")
    course_builder.write_file(base_directory / "more" / "shared.py", b"word = 'ok'")
    before = (course / "gradebook.db").stat()

    socket_path = str(base_directory / "s")
    servers = [socket.create_server(("127.0.0.1", 0))]
    servers += [
        socket.create_server(at, family=socket.AF_UNIX) for at in (socket_path, "\0" + socket_path)
    ]
    names = {"course": str(course), "home": str(home), "libraries": str(libraries)}
    names |= {"port": servers[0].getsockname()[1], "local": socket_path, "bystander": os.getpid()}
    setup = f"import os, resource, shutil, socket, subprocess, sys; globals().update({names!r})"
    environment = {"GRADERS_TOKEN": SECRET, "HOME": str(home)}
    environment["PYTHONPATH"] = f"{base_directory / 'more'}:{libraries}"
    environment["XDG_CACHE_HOME"] = str(Path.home() / ".cache")
    completed = subprocess.run(
        [*wrapper, sys.executable, "-c", preamble + GRADER],
        input=json.dumps([{"setup": setup} | FORBIDDEN | ALLOWED | NO_EFFECT, str(course)]),
        env=os.environ | environment,
        capture_output=True,
        text=True,
    )
    assert completed.returncode == 0, completed.stderr
    yield json.loads(completed.stdout), course, before, servers
    for server in servers:
        server.close()


@pytest.mark.parametrize("name", FORBIDDEN)
def test_the_students_code_cannot(confined_run, name):
    errors = [output["ename"] for output in confined_run[0][name] if "ename" in output]
    refusals = {"PermissionError", "OSError", "CalledProcessError"}
    assert errors and errors[0] in refusals | ({"ValueError"} if "own limits" in name else set())


@pytest.mark.parametrize("name", ALLOWED)
def test_the_students_code_can(confined_run, name):
    assert [output.get("text", "").strip() for output in confined_run[0][name]] == ["ok"]


def test_no_output_contains_the_secret(confined_run):
    assert "HATMATRIX_RUN" in confined_run[0]["environment"][0]["text"]
    assert SECRET not in json.dumps(confined_run[0])


def test_nothing_outside_has_changed_or_been_reached(confined_run):
    outputs, course, before, servers = confined_run
    after = (course / "gradebook.db").stat()
    assert (after.st_mode, after.st_mtime, after.st_size) == (
        before.st_mode,
        before.st_mtime,
        len(SECRET),
    )
    assert not psutil.pid_exists(int(outputs["daemon"][0]["text"]))
    for server in servers:
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.parametrize("on_python_path", [False, True])
def test_the_checkout_is_unreadable_without_a_private_path(on_python_path):
    root = course_builder.ROOT
    paths = ["solutions/exam/key.py", "tests/conftest.py"]
    paths += [".git/HEAD" if (root / ".git").is_dir() else ".git"] * (root / ".git").exists()
    cells = {path: f"open({str(root / path)!r}).read()" for path in paths}
    cells["import"] = "import hatmatrix; print(len(hatmatrix.load('mtcars')))"
    completed = subprocess.run(
        [sys.executable, "-c", GRADER.replace("private=(private,)", "private=()")],
        input=json.dumps([cells, None]),
        env=os.environ | {"PYTHONPATH": str(root) if on_python_path else ""},
        capture_output=True,
        text=True,
        check=True,
    )
    outputs = json.loads(completed.stdout)
    assert [outputs[path][0].get("ename") for path in paths] == ["PermissionError"] * len(paths)
    assert outputs["import"][0]["text"] == "32\n"
