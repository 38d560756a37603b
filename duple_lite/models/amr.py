"""Adversarial multimedia recommendation (Tang et al., 2020), with attributes as the content."""

import math
from dataclasses import dataclass
from typing import ClassVar

import torch
from torch import Tensor

from duple_lite.data.dataset import Likes
from duple_lite.models.base import Scorer, TripletModel, pairwise_loss
from duple_lite.models.layers import attribute_vectors, matrix, table
from duple_lite.settings import Range, SearchSpace, Training, number
from duple_lite.tensors.deferred import rows_of
from duple_lite.tensors.dense import linear
from duple_lite.tensors.products import dot
from duple_lite.tensors.sparse import totals_by_row


@dataclass(frozen=True)
class AMRSettings(Training):
    """The settings of ``amr``."""

    radius: float = number(0.1)
    """The length ε of the change that the adversary makes to an item's content."""
    adversary_weight: float = number(1.0)
    """The weight of the loss under that change, beside the plain loss."""
    warm_up: int = number(5)
    """The epochs before the adversary starts."""


class AMR(TripletModel):
    """BPR with a projection of each item's content, trained against the worst change to that."""

    defaults = AMRSettings(learning_rate=5e-3, penalty=0.01)
    space: ClassVar[SearchSpace] = TripletModel.space | {
        "radius": Range(0.03, 3.0),
        "adversary_weight": Range(0.1, 3.0),
    }
    steps_to_wait: Tensor
    zeros: Tensor

    def __init__(self, likes: Likes, settings: AMRSettings) -> None:
        super().__init__(likes, settings)
        self.users = table(self.n_users, settings.dim)
        self.items = table(self.n_items, settings.dim)
        self.bags = attribute_vectors(likes)
        self.projection = matrix(self.bags.shape[1], settings.dim)
        wait = settings.warm_up * math.ceil(likes.matrix.nnz / settings.batch_size)
        self.register_buffer("steps_to_wait", torch.tensor(wait), persistent=False)
        self.register_buffer("zeros", torch.zeros(self.n_items, settings.dim), persistent=False)

    def loss(self, users: Tensor, items: Tensor) -> Tensor:
        points = self.users(users)
        scores = dot(points, self.items(items) + self.bags.times(self.projection, items))
        attacked = scores + dot(points, self.attack(points.detach(), items, scores.detach()))
        weight = self.settings.adversary_weight * (self.steps_to_wait.sub_(1) < 0)
        return pairwise_loss(scores) + weight * pairwise_loss(attacked)

    def attack(self, points: Tensor, items: Tensor, scores: Tensor) -> Tensor:
        """EΔ (batch, 2, dim), where Δ is the loss's gradient in an item's content, at length ε.

        E is the projection. If h is the gradient in the item's vector, that in its content is Eᵀh.
        So EΔ needs only the small matrix EEᵀ.
        """
        pull = (scores[:, 1:] - scores[:, :1]).sigmoid() * points
        slopes = torch.stack([-pull, pull], 1).flatten(0, 1)
        slopes = totals_by_row(slopes, items.flatten(), self.zeros).view(*items.shape, -1)
        moved = self.projected(slopes)
        squared_length = (moved.detach() * slopes).sum(-1, keepdim=True)
        return moved * (self.settings.radius * squared_length.clamp(min=1e-24).rsqrt())

    def projected(self, slopes: Tensor) -> Tensor:
        """EEᵀh (..., dim), for each gradient h in an item's vector."""
        return linear(slopes, self.projection.T @ self.projection.detach())

    def scorer(self) -> Scorer:
        vectors = self.items.weight + self.bags @ self.projection
        return lambda users, items: dot(self.users(users), rows_of(vectors, items))


class PlainAMR(AMR):
    """AMR without attributes. With no content to change, the adversary changes the embedding."""

    def __init__(self, likes: Likes, settings: AMRSettings) -> None:
        super().__init__(likes.without_attributes(), settings)

    def projected(self, slopes: Tensor) -> Tensor:
        return slopes
