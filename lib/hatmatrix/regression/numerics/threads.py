"""Limits BLAS to one thread during blocked computations.

The blocks fit in the cache, so extra threads only add synchronisation. On a loaded machine that
makes a large fit about ten times slower.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import scipy.linalg  # noqa: F401  The controller sees only the libraries that are already loaded.
from threadpoolctl import ThreadpoolController

_BLAS = ThreadpoolController().select(user_api="blas").lib_controllers


@contextmanager
def limit_blas_threads() -> Iterator[None]:
    """Limit BLAS to one thread, as a context manager or decorator; restore the limit on exit."""
    counts = [(library, count) for library in _BLAS if (count := library.num_threads) != 1]
    try:
        for library, _ in counts:
            library.set_num_threads(1)
        yield
    finally:
        for library, count in counts:
            library.set_num_threads(count)
