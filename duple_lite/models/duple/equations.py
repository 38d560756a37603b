"""DUPLE's equations, as functions on tensors. Every preference is a logarithm.

``dim`` is the paper's D and ``rank`` its D′. A ``factor`` is its V, of shape (users, dim, rank).
``items`` are (users, candidates, dim), or (items, dim) where all the users share them. Among the
attributes, ``dim`` becomes the number of attributes.

Eq. 11, the triplets, is ``training.sampling``, and the loop of Algorithm 1 is ``training.trainer``.
"""

import torch
from torch import Tensor

from duple_lite.models.base import pairwise_loss
from duple_lite.tensors.deferred import LinearMap, once_each
from duple_lite.tensors.dense import linear
from duple_lite.tensors.products import (
    along,
    dot,
    gram,
    inverse_and_log_determinant,
    squared_distance,
    unit,
)


def mixture(general: Tensor, specific: Tensor, blend: Tensor) -> Tensor:
    """Eq. 1: log(λ pᵍ + (1 − λ) pˢ), from log pᵍ and log pˢ (users, candidates). λ is ``blend``."""
    return torch.logaddexp(general + blend.log(), specific + (1 - blend).log())


def weighted_sum(general: Tensor, specific: Tensor, blend: Tensor) -> Tensor:
    """Eq. 1 as the authors' code has it: λ weighs the logarithms (users, candidates) themselves."""
    return blend * general + (1 - blend) * specific


def general_mean(f_u: Tensor, W: Tensor, b: Tensor) -> Tensor:
    """Eq. 2: μ = W f_u + b.

    Shapes: f_u (users, dim), W (dim, dim), b (dim,), and the result (users, dim).
    """
    return linear(f_u, W, b)


def general_covariance(factor: Tensor) -> Tensor:
    """Eq. 3: Σ = VVᵀ (users, dim, dim).

    Eq. 5 and 9 below work from V itself, so Σ is formed only when someone wants to look at it.
    """
    return factor @ factor.mT


def general_factor(f_u: Tensor, W: Tensor, b: Tensor) -> Tensor:
    """Eq. 4: column j of V is Wʲ f_u + bʲ.

    Shapes: f_u (users, dim), W (rank, dim, dim), b (rank, dim), and the result (users, dim, rank).
    """
    columns = linear(f_u, W.flatten(0, 1), b.flatten())
    return columns.unflatten(-1, b.shape).mT


def covariance_preference(items: Tensor, mean: Tensor, factor: Tensor, floor: float) -> Tensor:
    """Eq. 5 and 9: the log density (users, candidates) under the covariance VVᵀ + εI.

    VVᵀ alone has no inverse, hence ε, the ``floor``. The density's constant is left out. By the
    Woodbury identity and the determinant lemma, only the small matrix M has to be inverted.
    """
    inverse, log_determinant = inverse_and_log_determinant(_small_matrix(gram(factor), floor))
    z = along(items, mean, factor)  # Vᵀ(x − μ)
    tolerated = ((z @ inverse) * z).sum(-1) / floor
    distance = (squared_distance(items, mean) - tolerated) / floor
    return -(distance + log_determinant) / 2


@once_each
def _small_matrix(products: Tensor, floor: float) -> Tensor:
    """M = I + VᵀV / ε (users, rank, rank), from VᵀV."""
    return torch.eye(products.shape[-1], device=products.device) + products / floor


def precision_preference(items: Tensor, mean: Tensor, factor: Tensor) -> Tensor:
    """Eq. 5 and 9 as the authors' code has them: −‖Vᵀ(x − μ)‖² (users, candidates).

    Here VVᵀ is the precision, which is the inverse of a covariance, and so nothing is inverted.
    """
    return -along(items, mean, factor).square().sum(-1)


def diagonal_preference(items: Tensor, mean: Tensor, precisions: Tensor) -> Tensor:
    """Eq. 5 and 9 in section 4.4: −Σ p(x − μ)² (users, candidates), for precisions p (users, dim).

    The square is multiplied out, so that an item's few attributes are all that is visited.
    """
    pulled, constant = _expanded(mean, precisions)
    return 2 * dot(pulled, items) - dot(precisions, items.square()) - constant


@once_each
def _expanded(mean: Tensor, precisions: Tensor) -> tuple[Tensor, Tensor]:
    pulled = precisions * mean
    return pulled, (pulled * mean).sum(-1, keepdim=True)


@once_each
def predicted_attributes(f: Tensor, W: LinearMap) -> Tensor:
    """Eq. 6: t̂ = W f.

    Shapes: f (..., dim), W (attributes, dim), and the result (..., attributes).
    """
    return W.times(f)


def attribute_loss(predicted: Tensor, true: Tensor) -> Tensor:
    """Eq. 7: the mean of −log σ(cos(t̂_i, t_i) − cos(t̂_i, t_j)).

    Shapes: predicted (batch, attributes), and true (batch, 2, attributes), which holds t_i and t_j
    at length 1.
    """
    cosines = dot(unit(predicted), true)
    return pairwise_loss(cosines)


@once_each
def specific_distribution(mean: Tensor, factor: Tensor, W: LinearMap) -> tuple[Tensor, Tensor]:
    """Eq. 8: the mean Wμ, and the factor WV of the matrix WΣWᵀ = (WV)(WV)ᵀ.

    The results are (users, attributes) and (users, attributes, rank).
    """
    return W.times(mean), W.times_columns(factor)


def preferred_attributes(specific_mean: Tensor, size: int) -> tuple[Tensor, Tensor]:
    """Eq. 10: the ``size`` largest entries of μˢ (users, attributes), and their attributes."""
    return specific_mean.topk(size)


def ranking_loss(preferences: Tensor) -> Tensor:
    """Eq. 12's second term: the mean of −log(p_ui / (p_ui + p_uj)), from log p (batch, 2).

    The fraction equals σ(log p_ui − log p_uj), so this is the loss of BPR.
    """
    return pairwise_loss(preferences)
