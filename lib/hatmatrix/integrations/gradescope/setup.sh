#!/usr/bin/env bash
# Gradescope runs this once, as root, to build the autograder's image.
set -euo pipefail
umask 022
source=$(cd "$(dirname "$0")" && pwd)
home=$(dirname "$source")/environment
version=$(cat "$source/python-version")

# The user nobody must be able to start the interpreter, so no link or directory on the way
# to it may be closed to others. This prints its resolved path, or fails.
resolve_interpreter='
import ensurepip, os, pathlib, sys
path = pathlib.Path(sys.executable).resolve()
if os.getuid() == 0 and not all(part.stat().st_mode & 1 for part in (path, *path.parents)):
    sys.exit(1)
print(path)'

if interpreter=$("python$version" -c "$resolve_interpreter" 2> /dev/null); then
    "$interpreter" -m venv "$home/venv"
else
    # Ubuntu's own Python may be another version. uv fetches the right one, to a directory that
    # an unprivileged user can read.
    if ! python3 -m pip --version; then
        apt-get update
        DEBIAN_FRONTEND=noninteractive apt-get install --yes python3-pip
    fi
    python3 -m pip install --target "$home/uv" uv
    UV_PYTHON_INSTALL_DIR="$home/python" "$home/uv/bin/uv" venv --seed --python "$version" "$home/venv"
fi

wheel=$(echo "$source"/hatmatrix-*.whl)
"$home/venv/bin/python" -m pip install --quiet \
    --constraint "$source/constraints.txt" --requirement "$source/requirements.txt" "$wheel[course]"

# The build fails here, and no student loses marks, unless the solution earns full marks.
"$home/venv/bin/python" -P -m hatmatrix.integrations.gradescope.autograder verify "$(dirname "$source")"
