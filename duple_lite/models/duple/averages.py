"""A preference's mean over the whole catalogue, by which ``duple`` scales it before λ blends."""

from collections.abc import Callable

from torch import Tensor

from duple_lite.models.base import ALL
from duple_lite.models.duple.equations import diagonal_preference, precision_preference
from duple_lite.tensors.products import in_tiles, moments, shortened


def catalogue_mean(preference: Callable[..., Tensor], items: Tensor, *of_users: Tensor) -> Tensor:
    """The mean (users, 1) of ``preference`` over ``items`` (items, dim).

    The two quadratic preferences have a closed form. Any other is given every item to score.
    """
    if preference is precision_preference:
        return _of_precision(items, *of_users)
    if preference is diagonal_preference:
        return _of_diagonal(items, *of_users)
    return in_tiles(preference, items, ALL, *of_users).mean(1, keepdim=True)


def _of_precision(items: Tensor, mean: Tensor, factor: Tensor) -> Tensor:
    """The preference at the items' centre, less tr(VᵀCV) for their covariance C."""
    factor, items, mean = shortened(factor, items, mean)
    centre = items.mean(0, keepdim=True)
    offsets = items - centre
    spread = (factor.mT @ (offsets.T @ offsets / len(items))) * factor.mT
    return precision_preference(centre, mean, factor) - spread.sum((1, 2))[:, None]


def _of_diagonal(items: Tensor, mean: Tensor, precisions: Tensor) -> Tensor:
    """Each coordinate's (x − μ)² has the mean E[x²] − 2μE[x] + μ²."""
    first, second = moments(items)
    return -(precisions * (second - 2 * mean * first + mean * mean)).sum(1, keepdim=True)
