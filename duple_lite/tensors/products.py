"""Lengths and inner products of batches of vectors, which may be deferred.

``items`` are (users, candidates, dim), or (items, dim) where all the users share them.
"""

from collections.abc import Callable
from typing import Any, cast

import torch
from torch import Tensor

from duple_lite import devices
from duple_lite.tensors.deferred import Bags, Image, LinearMap, Rows, computed, once_each, rows_of
from duple_lite.tensors.shared import SharedOffsets
from duple_lite.tensors.sparse import SparseMatrix

_TINY = 1e-12  # the least squared length, since xᵀGx can round to below zero


@once_each
def squared_length(vectors: Tensor) -> Tensor:
    """‖x‖² (..., 1) for each x of ``vectors`` (..., dim)."""
    first, second = shortened(vectors, vectors)
    return (first * second).sum(-1, keepdim=True)


@once_each
def unit(vectors: Any) -> Tensor:
    """Each vector scaled to length 1. A zero vector stays zero."""
    if not isinstance(vectors, Image):
        return _Unit.apply(computed(vectors))
    scale = squared_length(cast(Tensor, vectors)).clamp(min=_TINY).rsqrt()
    scaled: Any = Image(vectors.W, vectors.source * scale)
    scaled.pulled = vectors.pulled * scale
    return scaled


def dot(users: Tensor, items: Tensor) -> Tensor:
    """The dot products (users, candidates) of ``users`` (users, dim) with their ``items``."""
    if isinstance(items, Bags) and _map_of(users) is None:
        whose = users.index if isinstance(users, Rows) else None
        return items.matrix.dot(computed(_table(users)), items.rows, whose)
    users, items = computed(shortened(users, items))
    return users @ items.T if items.dim() == 2 else (users[:, None] * items).sum(-1)


def squared_distance(items: Tensor, mean: Tensor) -> Tensor:
    """‖x − μ‖² (users, candidates) from each user's ``mean`` (users, dim) to their ``items``."""
    return squared_length(items)[..., 0] - 2 * dot(mean, items) + squared_length(mean)


def along(items: Tensor, mean: Tensor, factor: Tensor) -> Tensor:
    """Vᵀ(x − μ) (users, candidates, rank): the items' offsets along the columns of ``factor``.

    It equals ``(items - mean[:, None]) @ factor``, for a factor (users, dim, rank).
    """
    factor, items, mean = shortened(factor, items, mean)
    if items.dim() == 2:
        columns = factor.mT
        return (columns.contiguous() @ items.T).sub_(columns @ mean[:, :, None]).mT
    if isinstance(factor, Rows) and isinstance(mean, Rows) and factor.index is mean.index:
        return SharedOffsets.apply(computed(items), mean.table, factor.table.mT, factor.index)
    return (items - mean[:, None]) @ factor


@once_each
def gram(factor: Tensor) -> Tensor:
    """VᵀV (users, rank, rank) for each V of ``factor`` (users, dim, rank)."""
    first, second = shortened(factor, factor)
    return first.mT @ second


@once_each
def inverse_and_log_determinant(matrices: Tensor) -> tuple[Tensor, Tensor]:
    """M⁻¹ (users, rank, rank) and log det M (users, 1), for symmetric positive definite M."""
    return _Inverse.apply(matrices)


def squared_norm(A: Tensor | SparseMatrix, B: Tensor | None = None) -> Tensor:
    """The sum of the squared entries of A, or of the product A B, which is not formed."""
    entries = A.values if isinstance(A, SparseMatrix) else A
    if B is None:
        return entries.flatten() @ entries.flatten()
    return ((entries.T @ entries) * (B @ B.T)).sum()


def observed_gram(T: SparseMatrix, U: Tensor, V: Tensor) -> Tensor:
    """Σ xxᵀ (d², d²) over the entries (u, v) of T, where x = U_u ⊗ V_v."""
    d = U.shape[1]
    # U_ua U_uc is symmetric in a and c, so only the products with a ≤ c are formed.
    first, second = torch.triu_indices(d, d, device=U.device)
    column = first.new_empty(d, d)
    column[first, second] = column[second, first] = torch.arange(len(first), device=U.device)
    identity = torch.eye(d, dtype=U.dtype, device=U.device)
    left, right = identity[:, first], identity[:, second]  # products pick columns the fastest
    UU, VV = ((A @ left).mul_(A @ right) for A in (U, V))
    sums = UU.T @ (T.mask @ VV)
    return sums[column[:, None, :, None], column[None, :, None, :]].view(d * d, d * d)


def moments(items: Tensor) -> tuple[Tensor, Tensor]:
    """The means (dim,) of x and of x², over ``items`` (items, dim)."""
    if not isinstance(items, Bags):
        return items.mean(0), items.square().mean(0)
    matrix = items.matrix.T
    shares = matrix.values.new_full((matrix.shape[1], 1), 1 / matrix.shape[1])
    return (matrix @ shares)[:, 0], (matrix.squared @ shares)[:, 0]


def in_tiles(
    preference: Callable[..., Tensor], catalogue: Tensor, items: Tensor | slice, *of_users: Tensor
) -> Tensor:
    """``preference(catalogue[items], *of_users)``. A slice is taken in parts that fit the cache."""
    if not isinstance(items, slice):
        return preference(rows_of(catalogue, items), *of_users)
    first, last, _ = items.indices(len(catalogue))
    device = (_source(of_users[0]) if isinstance(of_users[0], Image) else of_users[0]).device
    size = max(1, devices.pairs_at_once(device) // 8 // len(of_users[0]))
    tiles = (slice(start, min(start + size, last)) for start in range(first, last, size))
    return torch.cat([preference(rows_of(catalogue, tile), *of_users) for tile in tiles], 1)


def shortened(first: Any, *others: Any) -> tuple[Any, ...]:
    """Vectors whose inner products with the first are unchanged, in as few dimensions as can be.

    Where ``first`` is Wx, they are x and Wᵀ times each of the others, because (Wx)ᵀy = xᵀ(Wᵀy).
    """
    if (W := _map_of(first)) is None:
        return first, *others
    return _source(first), *(_pulled(other, W) for other in others)


def _table(x: Any) -> Any:
    return x.table if isinstance(x, Rows) else x


def _map_of(x: Any) -> LinearMap | None:
    return _table(x).W if isinstance(_table(x), Image) else None


@once_each
def _source(image: Any) -> Tensor:
    return image.source


@once_each
def _pulled(x: Any, W: LinearMap) -> Tensor:
    return x.pulled if isinstance(x, Image | Bags) and x.W is W else x @ W.tensor


class _Unit(torch.autograd.Function):
    """x / ‖x‖, whose gradient is the part of the incoming one at right angles to x."""

    @staticmethod
    def forward(context: Any, vectors: Tensor) -> Tensor:
        length = torch.linalg.vector_norm(vectors, dim=-1, keepdim=True).clamp_(min=_TINY**0.5)
        context.save_for_backward(scaled := vectors / length, length)
        return scaled

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> Tensor:
        scaled, length = context.saved_tensors
        parallel = (gradient * scaled).sum(-1, keepdim=True)
        return gradient.addcmul(scaled, parallel, value=-1).div_(length)


class _Inverse(torch.autograd.Function):
    """Both results from one Cholesky factor, with gradients that need no second one."""

    @staticmethod
    def forward(context: Any, matrices: Tensor) -> tuple[Tensor, Tensor]:
        root = torch.linalg.cholesky_ex(matrices).L
        identity = torch.eye(root.shape[-1], dtype=root.dtype, device=root.device)
        half = torch.linalg.solve_triangular(root, identity, upper=False)
        context.save_for_backward(inverse := half.mT @ half)
        return inverse, 2 * root.diagonal(dim1=-2, dim2=-1).log().sum(-1, keepdim=True)

    @staticmethod
    def backward(context: Any, of_inverse: Tensor, of_log: Tensor) -> Tensor:
        (inverse,) = context.saved_tensors
        return of_log[..., None] * inverse - inverse @ of_inverse @ inverse
