"""The `hatmatrix` command's process, set up to start and to end quickly."""

import gc
import sys

from hatmatrix.commands.main import main

ALLOCATIONS_PER_COLLECTION = 50_000  # at Python's 700, importing nbgrader takes a third longer


def run() -> int:
    # jsonschema imports this if it can, and it spends a second building a grammar for
    # international web addresses, which no notebook's schema uses.
    sys.modules["rfc3987_syntax"] = None  # type: ignore[assignment]
    gc.set_threshold(ALLOCATIONS_PER_COLLECTION)
    status = main()
    gc.freeze()  # or Python would comb through every object on its way out
    return status


if __name__ == "__main__":
    sys.exit(run())
