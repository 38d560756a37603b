"""Attentive multitask collaborative filtering (Pan et al., 2020), with a ranking loss."""

from dataclasses import dataclass
from typing import ClassVar

from torch import Tensor, nn

from duple_lite.data.dataset import Likes
from duple_lite.models.base import Scorer, TripletModel, pairwise_loss
from duple_lite.models.layers import DistinctTable, attribute_vectors, linear, matrix, table
from duple_lite.settings import Range, SearchSpace, Training, number
from duple_lite.tensors.deferred import alongside, once_each, rows_of
from duple_lite.tensors.products import dot
from duple_lite.tensors.sparse import weighted_sums


@dataclass(frozen=True)
class AMCFSettings(Training):
    """The settings of ``amcf``."""

    attribute_weight: float = number(0.05)
    """The weight of the distance between an item's embedding and its attributes' mixture."""


class AMCF(TripletModel):
    """BPR with item biases, and a second task: to rebuild each item from its attributes."""

    defaults = AMCFSettings(learning_rate=5e-3, penalty=0.01)
    space: ClassVar[SearchSpace] = TripletModel.space | {"attribute_weight": Range(0.01, 2.0)}

    def __init__(self, likes: Likes, settings: AMCFSettings) -> None:
        super().__init__(likes, settings)
        dim = settings.dim
        self.users, self.items = table(self.n_users, dim), DistinctTable(self.n_items, dim)
        self.biases = table(self.n_items, 1, sd=0)
        self.bags = attribute_vectors(likes)
        self.attributes = matrix(self.bags.shape[1], dim)
        self.attention = nn.Sequential(
            linear(dim, 50), linear(50, 25), linear(25, self.bags.shape[1])
        )

    @once_each
    def distances(self, items: Tensor, embedded: Tensor) -> Tensor:
        """How far each item is from the mixture of its attributes; 0 if it has none."""
        index, value = self.bags.lists(items)
        logits = self.attention(embedded.detach()).gather(-1, index)
        weights = logits.masked_fill(value == 0, -1e9).softmax(-1)
        gap = weighted_sums(self.attributes, index, weights) - embedded
        return gap.norm(dim=-1) * (value[..., 0] > 0)

    def loss(self, users: Tensor, items: Tensor) -> Tensor:
        embedded = self.items(items)
        ranking = pairwise_loss(dot(self.users(users), embedded) + self.biases(items)[..., 0])
        distances = self.distances(alongside(embedded, items), embedded)
        return ranking + self.settings.attribute_weight * distances.mean()

    def scorer(self) -> Scorer:
        return lambda users, items: (
            dot(self.users(users), rows_of(self.items.weight, items)) + self.biases.weight[items, 0]
        )
