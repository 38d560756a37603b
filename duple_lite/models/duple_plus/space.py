"""A space of sparse item vectors, and the Gaussian that the whole catalogue makes in it."""

from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn

from duple_lite.tensors.sparse import SparseMatrix

_POWER_STEPS = 2
_MIN_UNEXPLAINED = 0.05


class Space(nn.Module):
    """Items as the rows z_i of Z, with the shared covariance Σ = ZᵀZ + βI, for a ridge β.

    Only Σ's ``rank`` largest eigenvalues are found, and the rest are taken to equal the last of
    them. Up to a constant factor, Σ⁻¹ is then I - FFᵀ for a thin matrix F.

    Dense arguments and results have a column for each user, or whatever else is asked about.
    """

    factor: Tensor
    """F, of shape (dimensions, rank)."""
    unexplained: Tensor
    """1 - z_iᵀΣ⁻¹z_i: one less each item's leverage."""

    def __init__(self, vectors: sparse.csr_array, rank: int) -> None:
        super().__init__()
        self.vectors = sparse.csr_array(vectors, dtype=np.float32)
        self.items = SparseMatrix(self.vectors)
        self.dimensions = SparseMatrix(sparse.csr_array(self.vectors.T))
        n_items, n_dimensions = vectors.shape
        self.register_buffer("factor", torch.zeros(n_dimensions, min(rank, *vectors.shape)))
        self.register_buffer("unexplained", torch.ones(n_items))

    def solve(self, ridge: float, random: np.random.Generator) -> None:
        """Find F by a randomised eigendecomposition (Halko, Martinsson and Tropp, 2011)."""
        if not self.factor.numel():
            return
        if self.factor.shape[1] == self.vectors.shape[0] < self.vectors.shape[1]:
            self._solve_exactly(ridge)
            return
        basis = self.factor.new_tensor(random.standard_normal(self.factor.shape, np.float32))
        for _ in range(_POWER_STEPS):
            basis = torch.linalg.qr(self.total(self.match(basis))).Q.contiguous()
        values, rotation = torch.linalg.eigh((basis.T @ self.total(self.match(basis))).double())
        variances = values.clamp(min=0) + ridge  # in ascending order
        rotation = (rotation * (1 - variances[0] / variances).sqrt()).to(basis.dtype)
        self.factor.copy_(basis @ rotation)
        removed = torch.linalg.vector_norm(self.match(self.factor), dim=1).square()
        lengths = removed.new_tensor(self.vectors.power(2).sum(axis=1))
        self.unexplained.copy_((1 - (lengths - removed) / variances[0]).clamp(_MIN_UNEXPLAINED))

    def _solve_exactly(self, ridge: float) -> None:
        """With few items, Woodbury's identity gives βΣ⁻¹ = I - Zᵀ(ZZᵀ + βI)⁻¹Z."""
        gram = self.factor.new_tensor((self.vectors @ self.vectors.T).toarray()).double()
        values, rotation = torch.linalg.eigh(gram)
        rotation /= (values.clamp(min=0) + ridge).sqrt()
        self.factor.copy_(self.total(rotation.to(self.factor.dtype)))
        self.unexplained.copy_((ridge * rotation.square().sum(1)).clamp(_MIN_UNEXPLAINED))

    def _load_from_state_dict(self, state: dict[str, Tensor], prefix: str, *rest: Any) -> None:
        """F has as many columns as it was saved with, which may be more than there are items."""
        self.factor = self.factor.new_empty(len(self.factor), state[prefix + "factor"].shape[-1])
        super()._load_from_state_dict(state, prefix, *rest)

    def total(self, weights: Tensor) -> Tensor:
        """Zᵀx: the sum of the items' vectors, with ``weights`` (items, columns)."""
        return self.dimensions @ weights

    def whiten(self, vectors: Tensor) -> Tensor:
        """Σ⁻¹v for ``vectors`` (dimensions, columns), up to the constant factor."""
        return vectors - self.factor @ (self.factor.T @ vectors)

    def match(self, vectors: Tensor) -> Tensor:
        """Zv: each item's dot product with ``vectors`` (dimensions, columns)."""
        return self.items @ vectors


def as_columns(rows: sparse.csr_array, like: Tensor) -> Tensor:
    """A sparse matrix's rows as the columns of a dense tensor, made where ``like`` is."""
    dense, row = like.new_zeros(rows.shape[::-1]), entry_rows(rows)
    row, column = torch.as_tensor(np.array([row, rows.indices], np.int64), device=like.device)
    return dense.index_put_((column, row), dense.new_tensor(rows.data))


def entry_rows(matrix: sparse.csr_array) -> np.ndarray:
    """The row of each of a sparse matrix's entries."""
    return np.arange(matrix.shape[0]).repeat(np.diff(matrix.indptr))


def with_values(matrix: sparse.csr_array, values: np.ndarray) -> sparse.csr_array:
    """Other values in the same places."""
    return sparse.csr_array((values, matrix.indices, matrix.indptr), matrix.shape)


def liked_only(histories: sparse.csr_array) -> sparse.csr_array:
    """A one for each like, however recent."""
    return with_values(histories, np.ones(histories.nnz, np.float32))
