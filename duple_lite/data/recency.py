"""How recent a like is: among its user's own likes, and in the whole log.

Only the order of the times is used, so their unit does not matter.
"""

import numpy as np
from scipy import sparse
from scipy.stats import rankdata

FADING = 0.7
"""What a like's weight is multiplied by whenever its user likes something else."""
_LEAST = 1e-30  # a weight of zero would drop the like from a sparse matrix


def moments(times: np.ndarray | None) -> np.ndarray | None:
    """The times as 0, 1, 2 and so on. A like with no time is taken to be among the oldest.

    It is ``None`` if most likes have no time, or if they all have the same one.
    """
    if times is None or not len(times) or np.isnan(times).mean() > 0.5:
        return None
    numbered = np.unique(np.nan_to_num(times, nan=np.nanmin(times)), return_inverse=True)[1]
    return numbered.astype(np.int32) if numbered.any() else None


def ages(times: np.ndarray) -> np.ndarray:
    """For each like, the share of the log that came after it. Likes that tie share their mean."""
    ranks = rankdata(times)
    return (ranks.max() - ranks) / len(times)


def recent_likes(matrix: sparse.csr_array, ages: np.ndarray, half_life: float) -> np.ndarray:
    """Each item's likes, where a like's weight halves with every ``half_life`` of its age."""
    return np.bincount(matrix.indices, 0.5 ** (ages / half_life), matrix.shape[1])


def latest_first(matrix: sparse.csr_array, times: np.ndarray) -> np.ndarray:
    """The order of the likes by user, and then from the latest. Ties are in a fixed shuffle."""
    shuffle = np.random.default_rng(0).permutation(matrix.nnz)
    users = matrix.nonzero()[0].astype(np.int64)
    return shuffle[np.argsort((users * (int(times.max()) + 1) - times)[shuffle], kind="stable")]


def faded(matrix: sparse.csr_array, times: np.ndarray) -> sparse.csr_array:
    """The likes, weighted by ``FADING`` for each later one. Likes that tie share their weights."""
    order, users = latest_first(matrix, times), matrix.nonzero()[0]
    by_place = FADING ** (np.arange(matrix.nnz) - matrix.indptr[users])
    ties = (np.diff(users, prepend=-1) | np.diff(times[order], prepend=-1)).astype(bool).cumsum()
    weights = np.empty(matrix.nnz, np.float32)
    weights[order] = np.bincount(ties, by_place)[ties] / np.bincount(ties)[ties]
    return sparse.csr_array((weights.clip(_LEAST), matrix.indices, matrix.indptr), matrix.shape)


def followed_by(history: sparse.csr_array, items: np.ndarray, in_order: bool) -> sparse.csr_array:
    """One user's faded likes after some fresh ones, which come earliest first or all at once."""
    weights, fresh = np.zeros(history.shape[1]), FADING ** np.arange(len(items))[::-1]
    weights[history.indices] = (history.data * FADING ** len(items)).clip(_LEAST)
    weights[items] = fresh.clip(_LEAST) if in_order else fresh.mean()
    return sparse.csr_array(weights[None], dtype=np.float32)
