"""Deep variational matrix factorisation, as section 4.3 of DUPLE describes it."""

from dataclasses import dataclass
from typing import ClassVar

import torch
from torch import Tensor, nn

from duple_lite.data.dataset import Likes
from duple_lite.models.base import ALL, Scorer, TripletModel, pairwise_loss
from duple_lite.models.layers import DistinctTable, attribute_vectors, linear, matrix
from duple_lite.settings import Range, SearchSpace, Training, number
from duple_lite.tensors.deferred import alongside, once_each, rows_of
from duple_lite.tensors.products import dot
from duple_lite.tensors.randomness import RandomStream

_INITIAL_LOG_VARIANCE = -4.0


@dataclass(frozen=True)
class DVMFSettings(Training):
    """The settings of ``dvmf`` and ``ex-dvmf``."""

    divergence_weight: float = number(1e-3)
    """κ, the weight of each Gaussian's divergence from the standard normal."""


class DenselyConnected(nn.Module):
    """A perceptron whose layers each see all before them. It gives a mean and a log variance."""

    def __init__(self, dim: int) -> None:
        super().__init__()
        self.hidden = nn.ModuleList([linear(dim, dim), linear(2 * dim, dim)])
        self.output = linear(3 * dim, 2 * dim)

    @once_each
    def forward(self, seen: Tensor) -> tuple[Tensor, Tensor]:
        for layer in self.hidden:
            seen = torch.cat([seen, layer(seen).relu()], -1)
        mean, log_variance = self.output(seen).chunk(2, -1)
        return mean.contiguous(), log_variance + _INITIAL_LOG_VARIANCE


@once_each
def divergence(mean: Tensor, log_variance: Tensor) -> Tensor:
    """The Kullback-Leibler divergence (...) of each Gaussian (..., dim) from the standard one."""
    return (mean * mean + log_variance.exp() - log_variance - 1).sum(-1) / 2


@once_each
def _deviation(log_variance: Tensor) -> Tensor:
    return (log_variance / 2).exp()


class DVMF(TripletModel):
    """Users and items are Gaussians. Training scores draws from them, and ranking their means."""

    defaults = DVMFSettings(learning_rate=1e-3, penalty=0.01)
    space: ClassVar[SearchSpace] = TripletModel.space | {"divergence_weight": Range(1e-5, 1e-2)}

    def __init__(self, likes: Likes, settings: DVMFSettings) -> None:
        super().__init__(likes, settings)
        self.users = DistinctTable(self.n_users, settings.dim)
        self.items = DistinctTable(self.n_items, settings.dim)
        self.user_network = DenselyConnected(settings.dim)
        self.item_network = DenselyConnected(settings.dim)
        self.noise = RandomStream(int(torch.randint(2**62, ())))

    def item_inputs(self, items: Tensor | slice) -> Tensor:
        """What the items' network starts from."""
        return self.items(items)

    def loss(self, users: Tensor, items: Tensor) -> Tensor:
        of_users = self.user_network(self.users(users))
        of_items = self.item_network(self.item_inputs(items))
        noise = self.noise.normal(len(users), 3, self.settings.dim)  # for the user and both items
        user = of_users[0] + _deviation(of_users[1]) * noise[:, 0]
        both = of_items[0] + _deviation(of_items[1]) * noise[:, 1:]
        divergences = divergence(*of_users).sum() + divergence(*of_items).sum()
        weight = self.settings.divergence_weight / len(users)
        return pairwise_loss(dot(user, both)) + weight * divergences

    def scorer(self) -> Scorer:
        means = self.item_network(self.item_inputs(ALL))[0]
        return lambda users, items: dot(
            self.user_network(self.users(users))[0], rows_of(means, items)
        )


class ExDVMF(DVMF):
    """DVMF with a projection of the item's attributes added to its embedding."""

    def __init__(self, likes: Likes, settings: DVMFSettings) -> None:
        super().__init__(likes, settings)
        self.bags = attribute_vectors(likes)
        self.projection = matrix(self.bags.shape[1], settings.dim)

    def item_inputs(self, items: Tensor | slice) -> Tensor:
        embedded = self.items(items)
        return self._with_attributes(embedded, alongside(embedded, items))

    @once_each
    def _with_attributes(self, embedded: Tensor, items: Tensor | slice) -> Tensor:
        return embedded + self.bags.times(self.projection, items)
