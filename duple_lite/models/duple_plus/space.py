"""A space of sparse item vectors, and the Gaussian that the whole catalogue makes in it."""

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
        self.register_buffer("factor", torch.zeros(n_dimensions, min(rank, n_dimensions)))
        self.register_buffer("unexplained", torch.ones(n_items))

    def solve(self, ridge: float, random: np.random.Generator) -> None:
        """Find F by a randomised eigendecomposition (Halko, Martinsson and Tropp, 2011)."""
        if not self.factor.numel():
            return
        basis = self.factor.new_tensor(random.standard_normal(self.factor.shape, np.float32))
        for _ in range(_POWER_STEPS):
            basis = torch.linalg.qr(self.total(self.match(basis))).Q.contiguous()
        projected = self.match(basis)
        values, rotation = torch.linalg.eigh((projected.T @ projected).double())
        variances = values.clamp(min=0) + ridge  # in ascending order
        rotation = (rotation * (1 - variances[0] / variances).sqrt()).to(basis.dtype)
        self.factor.copy_(basis @ rotation)
        removed = torch.linalg.vector_norm(projected @ rotation, dim=1).square()
        lengths = removed.new_tensor(self.vectors.power(2).sum(axis=1))
        self.unexplained.copy_((1 - (lengths - removed) / variances[0]).clamp(_MIN_UNEXPLAINED))

    def total(self, weights: Tensor) -> Tensor:
        """Zᵀx: the sum of the items' vectors, with ``weights`` (items, columns)."""
        return self.dimensions @ weights

    def whiten(self, vectors: Tensor) -> Tensor:
        """Σ⁻¹v for ``vectors`` (dimensions, columns), up to the constant factor."""
        return vectors - self.factor @ (self.factor.T @ vectors)

    def match(self, vectors: Tensor) -> Tensor:
        """Zv: each item's dot product with ``vectors`` (dimensions, columns)."""
        return self.items @ vectors
