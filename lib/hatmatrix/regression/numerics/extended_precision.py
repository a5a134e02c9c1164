"""Matrix products to about twice the precision of a float, for refining a solution.

Each factor is cut into slices with so few bits that the products of the leading slices, and their
sums, are exact (Ozaki, Ogita, Oishi and Rump's error-free transformation). BLAS does the work.
"""

from collections.abc import Iterable

import numpy as np

Pair = tuple[np.ndarray, np.ndarray]  # A value and its rounding error.


def _split_bits(A: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Split A into (leading bits, remainder, the remainder's leading bits, final remainder)."""
    bits = (52 - len(A).bit_length()) // 2
    shift = np.ldexp(1.5, np.frexp(np.abs(A).max(axis=0))[1] + 52 - bits)
    first = (A + shift) - shift
    rest = A - first
    shift *= 2.0**-bits
    second = (rest + shift) - shift
    return first, rest, second, rest - second


def _sum_compensated(terms: Iterable[np.ndarray]) -> Pair:
    """Add the terms by Knuth's two-sum, which keeps what each rounding loses."""
    total = error = np.zeros(())
    for term in terms:
        new = total + term
        absorbed = new - total
        total, error = new, error + ((total - (new - absorbed)) + (term - absorbed))
    return total, error


def _compute_partial_products(A: np.ndarray, B: np.ndarray) -> list[np.ndarray]:
    """Return terms that sum to A'B. All are exact except the last, which is negligible."""
    a1, a_rest, a2, a3 = _split_bits(A)
    if B is A:
        exact, remainder = a1.T @ a2, a1.T @ a3
        return [a1.T @ a1, exact, exact.T, remainder + remainder.T + a_rest.T @ a_rest]
    b1, b_rest, b2, b3 = _split_bits(B)
    return [a1.T @ b1, a1.T @ b2, a2.T @ b1, a1.T @ b3 + a3.T @ b1 + a_rest.T @ b_rest]


def compute_inner_products(A: np.ndarray, B: np.ndarray) -> Pair:
    """A'B."""
    return _sum_compensated(_compute_partial_products(A, B))


def compute_gram_matrix(blocks: Iterable[np.ndarray]) -> Pair:
    """A'A, from the blocks of A's rows."""
    return _sum_compensated(
        term for block in blocks for term in _compute_partial_products(block, block)
    )
