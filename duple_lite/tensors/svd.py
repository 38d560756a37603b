"""The leading singular vectors of a matrix, the same on every run."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, svds


def truncated_svd(
    matrix: sparse.csr_array | LinearOperator, rank: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """U (rows, rank), the singular values from the largest, and V (columns, rank).

    There are no more of them than the matrix has rows or columns.
    """
    rows, columns = matrix.shape
    if rows < columns:
        V, values, U = truncated_svd(matrix.T, rank)
        return U, values, V
    start = np.random.default_rng(0).standard_normal(columns)
    if columns <= 2 * rank + 1:  # no larger than the iteration's own workspace
        U, values, Vt = np.linalg.svd(matrix @ np.eye(columns), full_matrices=False)
    elif (matrix @ start).any():
        U, values, Vt = svds(matrix, rank, v0=start)
    else:
        U, values, Vt = np.eye(rows, rank), np.zeros(rank), np.eye(rank, columns)
    order = np.argsort(-values, kind="stable")[:rank]
    signs = np.where(Vt[order] @ start < 0, -1, 1)
    kept = int(np.sum(values[order] > 1e-7 * values.max()))
    U, V = (_completed(A[:, order] * signs, kept) for A in (U, Vt.T))
    return U, values[order], V


def _completed(A: np.ndarray, kept: int) -> np.ndarray:
    """Past a matrix's rank the iteration draws unseeded directions. Seeded ones replace them."""
    if kept < A.shape[1]:
        drawn = np.random.default_rng(1).standard_normal(A[:, kept:].shape)
        A[:, kept:] = np.linalg.qr(np.hstack([A[:, :kept], drawn]))[0][:, kept:]
    return A
