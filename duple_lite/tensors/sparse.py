"""A sparse matrix that moves to a device with its model, and gives the same bits on every run."""

from __future__ import annotations

import copy
import warnings
from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn
from torch.nn.functional import embedding_bag

from duple_lite import devices


def csr_tensor(starts: Tensor, columns: Tensor, values: Tensor, width: int) -> Tensor:
    """PyTorch's own sparse matrix, for the kernels that take one."""
    shape = (len(starts) - 1, width)
    return torch.sparse_csr_tensor(starts, columns, values, shape, check_invariants=False)


with warnings.catch_warnings():  # PyTorch says these once in a process, so let that be here
    warnings.filterwarnings("ignore", "Sparse (CSR tensor support|invariant checks)")
    csr_tensor(torch.arange(2), torch.arange(1), torch.ones(1), 1)


class SparseMatrix(nn.Module):
    """The stored entries of a SciPy matrix, row by row. A stored zero counts as an entry."""

    starts: Tensor
    columns: Tensor
    values: Tensor

    def __init__(self, matrix: sparse.csr_array, dtype: torch.dtype = torch.float32) -> None:
        super().__init__()
        self.shape, self.widest = matrix.shape, int(np.diff(matrix.indptr).max(initial=1))
        # Each entry's position in ``values``. SciPy can take rows of this, or turn it over.
        self._places = sparse.csr_array(
            (np.arange(matrix.nnz), matrix.indices, matrix.indptr), matrix.shape
        )
        self._turned: dict[torch.device, tuple[SparseMatrix, Tensor]] = {}
        self._squares: dict[Tensor, SparseMatrix] = {}
        for name, array in [("starts", matrix.indptr), ("columns", matrix.indices)]:
            self.register_buffer(name, torch.tensor(array, dtype=torch.int64), persistent=False)
        self.register_buffer("values", torch.tensor(matrix.data, dtype=dtype), persistent=False)

    @property
    def density(self) -> float:
        """The share of all places that hold an entry."""
        return len(self.values) / (self.shape[0] * self.shape[1])

    @property
    def T(self) -> SparseMatrix:  # noqa: N802
        """The transpose."""
        if (device := self.values.device) not in self._turned:
            turned = self._places.T.tocsr()
            order = torch.tensor(turned.data, device=device)
            self._turned[device] = SparseMatrix(turned).to(device), order
        turned, order = self._turned[device]
        return turned.holding(self.values.index_select(0, order))

    @property
    def mask(self) -> SparseMatrix:
        """Ones in the same places."""
        return self.holding(torch.ones_like(self.values))

    @property
    def squared(self) -> SparseMatrix:
        """Each entry squared. It is kept, since training asks for it at every step."""
        if self.values not in self._squares:
            self._squares = {self.values: self.holding(self.values.square())}
        return self._squares[self.values]

    def holding(self, values: Tensor) -> SparseMatrix:
        """Other values in the same places."""
        other = copy.copy(self)
        other._buffers = self._buffers | {"values": values}
        return other

    def __matmul__(self, dense: Tensor) -> Tensor:
        return self.times(dense, slice(None))

    def times(self, dense: Tensor, rows: Tensor | slice) -> Tensor:
        """``self[rows] @ dense``, where ``rows`` may have any shape."""
        dense = dense.contiguous()
        if isinstance(rows, slice):
            first, last, _ = rows.indices(self.shape[0])
            low, high = self._places.indptr[[first, last]].tolist()
            starts = self.starts[first : last + 1] - low
            columns, values = self.columns[low:high], self.values[low:high]
            if devices.prefers_csr(dense):
                return csr_tensor(starts, columns, values, self.shape[1]) @ dense
            return weighted_sums(dense, columns, values, starts[:-1])
        if devices.shapes_may_vary(rows):
            chosen = self._places[rows.numpy().ravel()]
            chosen.data = self.values.numpy()[chosen.data]
            return _HostProduct.apply(chosen, dense).unflatten(0, rows.shape)
        return weighted_sums(dense, *self.lists(rows))

    def lists(self, rows: Tensor | slice) -> tuple[Tensor, Tensor]:
        """The columns and the values of some rows, as (..., widest), padded with values of 0."""
        first, stop = (ends[rows] for ends in (self.starts[:-1], self.starts[1:]))
        places = first[..., None] + torch.arange(self.widest, device=first.device)
        filled = places < stop[..., None]
        if not len(self.values):
            return torch.zeros_like(places), filled.to(self.values)
        places = places * filled
        return self.columns.take(places), self.values.take(places) * filled

    def dense(self, rows: Tensor | slice = slice(None)) -> Tensor:
        """Some rows as an ordinary tensor, with zeros where there is no entry."""
        columns, values = self.lists(rows)
        return values.new_zeros(*values.shape[:-1], self.shape[1]).scatter_add_(-1, columns, values)

    def dot(self, vectors: Tensor, rows: Tensor | slice, whose: Any = None) -> Tensor:
        """Each of ``vectors[whose]`` (users, columns) times its ``rows`` (users, candidates)."""
        if isinstance(rows, slice):
            return self.times((vectors if whose is None else vectors[whose]).T, rows).T
        whose = torch.arange(len(vectors), device=rows.device) if whose is None else whose
        columns, values = self.lists(rows)
        places = whose[:, None, None] * vectors.shape[1] + columns
        return (vectors.flatten().gather(0, places.flatten()).view_as(values) * values).sum(-1)

    def sample(self, left: Tensor, right: Tensor) -> Tensor:
        """The entries of ``left @ right.T`` in this matrix's places, without forming the rest."""
        left, right, ones = left.contiguous(), right.contiguous(), left.new_ones(left.shape[1])
        rows = torch.repeat_interleave(self.starts.diff(), output_size=len(self.values))
        size = devices.pairs_at_once(left.device) // 128
        parts = zip(rows.split(size), self.columns.split(size), strict=True)
        return torch.cat(
            [left.index_select(0, u).mul_(right.index_select(0, v)) @ ones for u, v in parts]
        )


def weighted_sums(
    table: Tensor, rows: Tensor, weights: Tensor, starts: Tensor | None = None
) -> Tensor:
    """Sums of ``weights`` times ``table[rows]``: from each of ``starts``, or over the last axis."""
    if starts is not None:
        return embedding_bag(rows, table, starts, mode="sum", per_sample_weights=weights.flatten())
    sums = embedding_bag(
        rows.flatten(0, -2), table, mode="sum", per_sample_weights=weights.flatten(0, -2)
    )
    return sums.unflatten(0, rows.shape[:-1])


class _HostProduct(torch.autograd.Function):
    """SciPy's product, whose gradient needs no sorting of the columns."""

    @staticmethod
    def forward(context: Any, rows: sparse.csr_array, dense: Tensor) -> Tensor:
        context.rows = rows
        return torch.from_numpy(rows @ dense.detach().numpy())

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[None, Tensor]:
        return None, torch.from_numpy(context.rows.T @ gradient.numpy())


def totals_by_row(values: Tensor, rows: Tensor, zeros: Tensor) -> Tensor:
    """For each of ``rows``, the sum of all its ``values``. ``zeros`` is left as it was found."""
    totals = devices.add_rows(zeros, rows, values).index_select(0, rows)
    zeros.index_fill_(0, rows, 0)
    return totals
