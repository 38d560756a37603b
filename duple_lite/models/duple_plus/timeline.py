"""What ``duple-plus`` takes from the times of the likes: sequences, and the catalogue's present."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy import sparse

from duple_lite.data import recency
from duple_lite.data.dataset import Likes
from duple_lite.data.split import HeldOut
from duple_lite.models.duple_plus.space import entry_rows

WINDOW = 10
"""A like is said to follow this many of its user's earlier likes."""
BACKWARDS = 0.5
"""How much it counts that an item came just before another, and not just after."""
OFTEN = 2.0
"""The count from which one item "often follows" another. It takes at least two users."""
FAINT = 1e-3
"""A like whose weight has faded below this is no longer recent."""
HALF_LIVES = (0.06, 0.2, 0.02, 0.006, 0.002)
"""Those that are tried. The first wins a tie."""
_LISTED = 300


class Timeline:
    """The likes ``matrix``, with the ``times`` of its entries as ``recency.moments`` gives them."""

    def __init__(self, matrix: sparse.csr_array, times: np.ndarray, half_life: float) -> None:
        self.histories = recency.faded(matrix, times)
        counts = matrix.sum(axis=0)
        strictly, tied = _after(matrix, times)
        after = strictly + tied
        self.follows = after + BACKWARDS * sparse.csr_array(after.T)
        """What a like (row) adds to each item's score (column), if it is the latest."""
        self.follows.data /= counts.clip(min=1).astype("f4").repeat(np.diff(self.follows.indptr))
        self.follows.data **= 0.5
        self._often = _keys(strictly >= OFTEN)
        self.trend = recency.recent_likes(matrix, recency.ages(times), half_life)
        """Each item's recent likes."""
        # No likes count as one, or the items that a split has emptied would stand out.
        expected = counts.clip(min=1) * self.trend.sum() / counts.sum()
        self.rise = (self.trend + 0.5) / (expected + 0.5)
        """Each item's recent likes, over what they would be if nothing had changed."""

    def next_after(self, lately: sparse.csr_array) -> np.ndarray:
        """The term (histories, items) of these recent likes."""
        # With two types of index, SciPy would copy the whole of ``follows`` for each product.
        places = (
            each.astype(self.follows.indices.dtype) for each in (lately.indices, lately.indptr)
        )
        return (sparse.csr_array((lately.data, *places), lately.shape) @ self.follows).toarray()

    def links(self, liked: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """The entries of ``follows`` at these pairs."""
        places, found = _find(self._keys, liked * np.int64(len(self.trend)) + targets)
        values = np.zeros(len(liked), np.float32)
        values[found] = self.follows.data[places[found]]
        return values

    def often_follows(self, liked: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """Whether each target really came soon after its liked item, for several users."""
        return _find(self._often, liked * np.int64(len(self.trend)) + targets)[1]

    @cached_property
    def _keys(self) -> np.ndarray:
        return _keys(self.follows)


def recent(histories: sparse.csr_array) -> sparse.csr_array:
    """The weighted likes, without those that have faded."""
    kept = histories.astype(np.float32)
    kept.data[kept.data < FAINT] = 0
    kept.eliminate_zeros()
    return kept


def best_half_life(holdouts: Sequence[tuple[Likes, HeldOut]]) -> float:
    """The half-life at which the most liked items of each past best predict its hidden likes."""
    gains = np.zeros(len(HALF_LIVES))
    for past, held in holdouts:
        assert past.times is not None
        ages, weights = recency.ages(past.times), 1 / np.bincount(held.owners)[held.owners] ** 0.5
        for number, half_life in enumerate(HALF_LIVES):
            trend = recency.recent_likes(past.matrix, ages, half_life)
            listed = np.argsort(-trend, kind="stable")[:_LISTED]
            ranks = (~past.matrix[held.people][:, listed].toarray()).cumsum(1, np.int16)
            places = np.full(len(trend), -1)
            places[listed] = np.arange(len(listed))
            found = places[held.items] >= 0
            rank = ranks[held.owners[found], places[held.items[found]]]
            gains[number] += weights[found] @ (1 / np.log2(1 + rank) / (1 + (rank / 12) ** 2))
    return HALF_LIVES[gains.argmax()]


def _keys(matrix: sparse.csr_array) -> np.ndarray:
    """The entries' places as rising numbers. SciPy would search a long row from end to end."""
    matrix.sort_indices()
    keys = entry_rows(matrix)
    keys *= matrix.shape[1]
    keys += matrix.indices
    return keys


def _find(keys: np.ndarray, wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    places = keys.searchsorted(wanted)
    return places, keys.searchsorted(wanted, "right") > places


def _after(matrix: sparse.csr_array, times: np.ndarray) -> list[sparse.csr_array]:
    """How often each item (column) came soon after each other (row). A wider gap counts less.

    The first matrix counts the pairs that were really in that order, and the second those that tie.
    """
    order, users = recency.latest_first(matrix, times), entry_rows(matrix)
    items, times, shape = (
        matrix.indices[order].astype(np.int32),
        times[order],
        (matrix.shape[1],) * 2,
    )
    totals = [sparse.csr_array(shape, dtype=np.float32)] * 2
    for gap in range(1, WINDOW + 1):
        same, tied = users[gap:] == users[:-gap], times[gap:] == times[:-gap]
        for kind, pairs in enumerate([same & ~tied, same & tied]):
            weights = np.full(pairs.sum(), recency.FADING ** (gap - 1), np.float32)
            places = (items[gap:][pairs], items[:-gap][pairs])
            totals[kind] = totals[kind] + sparse.csr_array((weights, places), shape)
    return totals
