"""NARRE (Chen et al., 2018) as DUPLE adapts it: attention over attributes, not reviews."""

import torch
from torch import Tensor, nn

from duple_lite.data.dataset import Likes
from duple_lite.models.base import ALL, Scorer, TripletModel, pairwise_loss
from duple_lite.models.layers import attribute_vectors, linear, matrix, table
from duple_lite.settings import Training
from duple_lite.tensors.deferred import rows_of
from duple_lite.tensors.products import dot

_ATTENTION_SIZE = 32


class NARRE(TripletModel):
    """BPR with item biases, and a weighted mean of attribute vectors added to each item's."""

    defaults = Training(learning_rate=5e-3, penalty=0.01)

    def __init__(self, likes: Likes, settings: Training) -> None:
        super().__init__(likes, settings)
        dim = settings.dim
        self.users, self.items = table(self.n_users, dim), table(self.n_items, dim)
        self.biases = table(self.n_items, 1, sd=0)
        self.bags = attribute_vectors(likes)
        self.attributes, self.mixer = matrix(self.bags.shape[1], dim), matrix(dim, dim)
        self.attention = nn.Sequential(linear(dim, _ATTENTION_SIZE), nn.ReLU())
        self.usefulness = matrix(_ATTENTION_SIZE, 1)

    def summaries(self, items: Tensor | slice) -> Tensor:
        """Each item's attribute vectors, weighted by a softmax over them; 0 if it has none.

        A logit depends on the attribute alone, so one sum gives numerator and denominator.
        """
        logits = self.attention(self.attributes) @ self.usefulness
        weights = (logits - logits.detach().mean()).clamp(-30, 30).exp()
        weighted = weights * self.attributes @ self.mixer
        sums = self.bags.times(torch.cat([weighted, weights], 1), items)
        numerator, denominator = sums.split([len(self.mixer), 1], -1)
        return numerator / (denominator + (denominator == 0))

    def loss(self, users: Tensor, items: Tensor) -> Tensor:
        vectors = self.items(items) + self.summaries(items)
        return pairwise_loss(dot(self.users(users), vectors) + self.biases(items)[..., 0])

    def scorer(self) -> Scorer:
        vectors = self.items.weight + self.summaries(ALL)
        return lambda users, items: (
            dot(self.users(users), rows_of(vectors, items)) + self.biases.weight[items, 0]
        )


class PlainNARRE(NARRE):
    """NARRE without attributes, which leaves BPR with item biases."""

    def __init__(self, likes: Likes, settings: Training) -> None:
        super().__init__(likes.without_attributes(), settings)
