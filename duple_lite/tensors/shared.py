"""Vᵀ(x − μ) for a batch of triplets, without a copy of a user's V for each of their triplets.

The forward pass is a sampled product, and each gradient is a weighted sum of rows. It runs only on
a CPU, where a batch's distinct users are known.
"""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from duple_lite.tensors.sparse import csr_tensor, weighted_sums


class _Plan(NamedTuple):
    """Where the terms of the sums are. A pair is one item of one triplet."""

    columns: Tensor
    """For each pair in turn, the ``rank`` rows of the table of columns that it needs."""
    starts: Tensor
    pairs: Tensor
    """For each of those rows in turn, the pairs that need it."""
    firsts: Tensor
    places: Tensor
    """For each entry of ``pairs``, the place of the same term in ``columns``."""


@lru_cache(maxsize=1)  # the general and the specific preference have the same users
def _plan(users: Tensor, count: int, width: int, rank: int) -> _Plan:
    owners, ranks = users.numpy().repeat(width), np.arange(rank, dtype=np.int32)
    order = owners.astype(np.min_scalar_type(count)).argsort(kind="stable").astype(np.int32)
    sizes = np.bincount(owners, minlength=count).astype(np.int32)
    before, lengths = sizes.cumsum(dtype=np.int32) - sizes, sizes.repeat(rank)
    firsts = lengths.cumsum(dtype=np.int32) - lengths
    steps = np.arange(len(owners) * rank, dtype=np.int32)
    pairs = order.take(steps + (before.repeat(rank) - firsts).repeat(lengths))
    columns = (owners.astype(np.int32)[:, None] * rank + ranks).ravel()
    places = pairs * rank + np.tile(ranks, count).repeat(lengths)
    starts = np.arange(0, len(steps) + 1, rank, dtype=np.int32)
    return _Plan(*map(torch.from_numpy, (columns, starts, pairs, firsts, places)))


class SharedOffsets(torch.autograd.Function):
    """``(items - means[users, None]) @ columns[users].mT``, of shape (batch, candidates, rank).

    Shapes: items (batch, candidates, dim), means (distinct users, dim), columns (distinct users,
    rank, dim) and users (batch,).
    """

    @staticmethod
    def forward(
        context: Any, items: Tensor, means: Tensor, columns: Tensor, users: Tensor
    ) -> Tensor:
        (batch, width, dim), (count, rank, _) = items.shape, columns.shape
        plan = context.plan = _plan(users, count, width, rank)
        offsets = (items - means.index_select(0, users)[:, None]).reshape(-1, dim)
        columns, zeros = columns.reshape(-1, dim), offsets.new_zeros(len(plan.columns))
        context.save_for_backward(offsets, columns.detach(), users)
        wanted = csr_tensor(plan.starts, plan.columns, zeros, len(columns))
        products = torch.sparse.sampled_addmm(wanted, offsets, columns.T, beta=0)
        return products.values().view(batch, width, rank)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, Tensor, Tensor, None]:
        (offsets, columns, users), plan = context.saved_tensors, context.plan
        (batch, width, rank), weights = gradient.shape, gradient.flatten()
        of_items = weighted_sums(columns, plan.columns, weights, plan.starts[:-1])
        of_columns = weighted_sums(
            offsets, plan.pairs, weights.index_select(0, plan.places), plan.firsts
        )
        totals = gradient.new_zeros(len(columns) // rank, rank).index_add_(
            0, users, gradient.sum(1)
        )
        of_means = weighted_sums(columns, torch.arange(len(columns)).view_as(totals), -totals)
        return of_items.view(batch, width, -1), of_means, of_columns.view(*totals.shape, -1), None
