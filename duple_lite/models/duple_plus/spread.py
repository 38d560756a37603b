"""The covariance term: tᵀ(∑ t_i t_iᵀ)t, which adds up an item's squared cosines with the likes."""

import numpy as np
from scipy import sparse
from torch import Tensor, nn

from duple_lite.models.duple_plus.space import as_columns, entry_rows
from duple_lite.tensors.sparse import SparseMatrix

MOST_PAIRS = 64
"""Short texts have at most this many pairs of attributes, on average."""
_CELLS_AT_ONCE = 2**23


class Spread(nn.Module):
    """The term for every item of the catalogue, whose vectors are the rows of T.

    A squared cosine is a dot product of two items' *pairs* of attributes. Where the texts are
    short, that gives the sum in one pass over the catalogue, and not in one pass for each like.
    """

    def __init__(self, T: sparse.csr_array) -> None:
        super().__init__()
        lengths = np.diff(T.indptr).astype(np.int64)
        self.by_pairs = (lengths * (lengths + 1) // 2).mean() <= MOST_PAIRS
        self.vectors = _pairs(T) if self.by_pairs else T
        self.items = SparseMatrix(self.vectors)

    def forward(self, liked: sparse.csr_array) -> Tensor:
        """The term (items, histories)."""
        if self.by_pairs:
            return self.items @ as_columns(liked @ self.vectors, self.items.values)
        return squared_cosines(liked, self.vectors, self.items)


def squared_cosines(liked: sparse.csr_array, T: sparse.csr_array, targets: SparseMatrix) -> Tensor:
    """The term (targets, histories), from each target's cosine with each liked row of T."""
    items, total = (
        np.unique(liked.indices),
        targets.values.new_zeros(targets.shape[0], liked.shape[0]),
    )
    size = max(16, _CELLS_AT_ONCE // max(T.shape[1], len(total)))
    for start in range(0, len(items), size):
        part = items[start : start + size]
        cosines = targets @ as_columns(T[part], total)
        total.addmm_(cosines.square_(), as_columns(liked[:, part], total))
    return total


def _pairs(T: sparse.csr_array) -> sparse.csr_array:
    """Each row's products of two entries. One of two different entries stands for both orders."""
    rows = entry_rows(T)
    partners = T.indptr[rows + 1] - np.arange(T.nnz)  # the entry itself, and those after it
    first = np.arange(T.nnz).repeat(partners)
    second = first + np.arange(len(first)) - (partners.cumsum() - partners).repeat(partners)
    ends = np.sort([T.indices[first], T.indices[second]], 0).astype(np.int64)
    names, columns = np.unique(ends[0] * T.shape[1] + ends[1], return_inverse=True)
    values = T.data[first] * T.data[second] * np.where(first == second, 1, 2**0.5)
    return sparse.csr_array((values, (rows[first], columns)), (T.shape[0], len(names)), np.float32)
