"""What every form of DUPLE shares: its parameters, and the equations that use them.

Each equation is a method. A subclass that replaces one changes training, scoring and λ alike.
"""

from dataclasses import dataclass
from typing import Any, cast

import numpy as np
import pandas as pd
from torch import Tensor, nn

from duple_lite.data.dataset import Likes
from duple_lite.models.base import TripletModel
from duple_lite.models.duple import equations, explanations
from duple_lite.models.layers import DistinctTable, attribute_vectors, linear, matrix
from duple_lite.settings import Training, number
from duple_lite.tensors.deferred import Bags, LinearMap, computed, once_each
from duple_lite.tensors.products import unit


@dataclass(frozen=True)
class DupleSettings(Training):
    """The settings of DUPLE and its variants."""

    rank: int = number(8, low=1)
    """The number D′ of columns of V."""
    blend: float | None = number(None, high=1)
    """λ, the weight of the general preference. ``None`` leaves the choice to validation."""


class Encoder(nn.Module):
    """Section 4.2: an embedding passes through a two-layer perceptron. We scale it to length 1."""

    def __init__(self, rows: int, dim: int) -> None:
        super().__init__()
        self.embedding = DistinctTable(rows, dim)
        self.perceptron = nn.Sequential(linear(dim, dim), nn.ReLU(), linear(dim, dim))

    def forward(self, rows: Tensor | slice) -> Tensor:
        """The vectors f (..., dim) of some users or items."""
        return unit(once_each(self.perceptron.forward)(self.embedding(rows)))


class DupleBase(TripletModel):
    """Each user is a Gaussian among the items' embeddings, and W carries it to the attributes."""

    matrix_role: str
    """Whether VVᵀ is read as a ``precision`` or as a ``covariance``."""
    groups_triplets = True

    def __init__(self, likes: Likes, settings: Any) -> None:
        """Line 1 of Algorithm 1."""
        super().__init__(likes, settings)
        dim = settings.dim
        self.users, self.items = Encoder(self.n_users, dim), Encoder(self.n_items, dim)
        self.bags = attribute_vectors(likes)
        self.to_mean = linear(dim, dim)  # Eq. 2
        self.to_factor = linear(dim, settings.rank * dim)  # Eq. 4
        self.to_attributes = matrix(self.bags.shape[1], dim)  # Eq. 6

    @once_each
    def mean(self, f_u: Tensor) -> Tensor:
        """Eq. 2: the mean μ (users, dim), from the users' embeddings (users, dim)."""
        return equations.general_mean(f_u, self.to_mean.weight, self.to_mean.bias)

    @once_each
    def factor(self, f_u: Tensor) -> Tensor:
        """Eq. 4: the factor V (users, dim, rank) of Eq. 3's matrix VVᵀ."""
        dim, layer = self.settings.dim, self.to_factor
        W, b = layer.weight.view(dim, -1, dim).transpose(0, 1), layer.bias.view(dim, -1).T
        return equations.general_factor(f_u, W, b)

    predicted_attributes = staticmethod(equations.predicted_attributes)  # Eq. 6
    attribute_loss = staticmethod(equations.attribute_loss)  # Eq. 7
    specific_distribution = staticmethod(equations.specific_distribution)  # Eq. 8
    preferred_attributes = staticmethod(equations.preferred_attributes)  # Eq. 10
    ranking_loss = staticmethod(equations.ranking_loss)  # Eq. 12

    def distribution(self, users: Tensor) -> tuple[Tensor, Tensor]:
        """The general preference distribution: μ (users, dim) and V (users, dim, rank)."""
        f_u = self.users(users)
        return self.mean(f_u), self.factor(f_u)

    def attribute_map(self) -> LinearMap:
        """The matrix W (attributes, dim) of Eq. 6 and 8."""
        return LinearMap(self.to_attributes)

    def true_attributes(self, items: Tensor | slice, W: LinearMap) -> Tensor:
        """The items' vectors t (..., attributes), at length 1."""
        return cast(Tensor, Bags(W, self.bags, items))

    def specific_mean(self, users: Tensor) -> Tensor:
        """Eq. 8's mean μˢ (users, attributes)."""
        mean, _ = self.specific_distribution(*self.distribution(users), self.attribute_map())
        return computed(mean)

    def specific_matrix(self, users: Tensor, attributes: Tensor) -> Tensor:
        """The block (users, attributes, attributes) of Eq. 8's matrix, for a few attributes."""
        _, factor = self.specific_distribution(*self.distribution(users), self.attribute_map())
        return equations.general_covariance(factor[:, attributes])

    def reasons_for(
        self, likes: Likes, users: np.ndarray, items: np.ndarray, size: int
    ) -> list[str]:
        return explanations.reasons(self, likes.attributes, users, items, size)

    def profile_of(self, likes: Likes, user: int, size: int) -> pd.Series:
        values, columns = explanations.profiles(self, likes.attributes, np.array([user]), size)
        return pd.Series(values[0], likes.attributes.names[columns[0]])

    def relations_of(self, likes: Likes, user: int, attributes: np.ndarray) -> pd.DataFrame:
        return explanations.relations(self, likes.attributes, user, attributes)
