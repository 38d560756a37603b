"""Building blocks that several models share."""

from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch import nn

from duple_lite import devices
from duple_lite.data.dataset import Likes
from duple_lite.tensors import dense
from duple_lite.tensors.deferred import Rows
from duple_lite.tensors.sparse import SparseMatrix

INITIAL_SD = 0.1
_MOSTLY_DISTINCT = 0.8  # above this share of distinct rows, the copying costs more than it saves


def table(rows: int, dim: int, sd: float = INITIAL_SD) -> nn.Embedding:
    """An embedding with sparse gradients, so that a step touches only the rows that it used."""
    return nn.Embedding.from_pretrained(sd * torch.randn(rows, dim), freeze=False, sparse=True)


class DistinctTable(nn.Embedding):
    """A ``table`` that defers its rows in training, so that ``once_each`` can skip repeats."""

    def __init__(self, rows: int, dim: int) -> None:
        super().__init__(rows, dim, sparse=True, _weight=INITIAL_SD * torch.randn(rows, dim))

    def forward(self, rows: Any) -> Any:
        if isinstance(rows, slice):
            return self.weight[rows]
        found = devices.distinct(rows) if self.training else None
        if found is None or len(found[0]) > _MOSTLY_DISTINCT * rows.numel():
            return super().forward(rows)
        return Rows(dense.rounded_up(super().forward(found[0])), found[1])


def matrix(*shape: int) -> nn.Parameter:
    """A matrix with normal entries."""
    return nn.Parameter(INITIAL_SD * torch.randn(shape))


def linear(inputs: int, outputs: int) -> nn.Linear:
    """A fully connected layer with normal weights and biases."""
    layer = dense.Linear(inputs, outputs)
    layer.weight, layer.bias = matrix(outputs, inputs), matrix(outputs)
    return layer


def attribute_vectors(likes: Likes) -> SparseMatrix:
    """The items' vectors t_i (items, attributes), scaled to length 1. It has at least a column."""
    has = likes.attributes.matrix
    counts = np.diff(has.indptr)
    values = (1 / np.sqrt(counts.clip(min=1))).repeat(counts)
    shape = (has.shape[0], max(has.shape[1], 1))
    return SparseMatrix(sparse.csr_array((values, has.indices, has.indptr), shape))
