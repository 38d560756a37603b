"""Section 4.4: the two variants of Table 4, and one of our own that sees no attributes.

The paper's two have diagonal matrices, so each of their distributions is a mean and a diagonal of
precisions, both of shape (users, dim).
"""

from typing import ClassVar

import torch
from torch import Tensor

from duple_lite.data.dataset import Likes
from duple_lite.models.base import ALL, Model, Scorer
from duple_lite.models.duple import equations
from duple_lite.models.duple.base import DupleBase, DupleSettings
from duple_lite.models.duple.precision import Duple
from duple_lite.settings import SearchSpace
from duple_lite.tensors.deferred import LinearMap, once_each
from duple_lite.tensors.dense import linear
from duple_lite.tensors.products import in_tiles


class DupleDiag(Duple):
    """Keeps the diagonal p of VVᵀ, and then the diagonal of W diag(p) Wᵀ."""

    general_preference = staticmethod(equations.diagonal_preference)  # Eq. 5
    specific_preference = staticmethod(equations.diagonal_preference)  # Eq. 9

    @once_each
    def factor(self, f_u: Tensor) -> Tensor:
        """The diagonal (users, dim) of Eq. 3's VVᵀ, which takes the place of V."""
        return super().factor(f_u).square().sum(-1)

    @staticmethod
    @once_each
    def specific_distribution(mean: Tensor, factor: Tensor, W: LinearMap) -> tuple[Tensor, Tensor]:
        """Eq. 8: Wμ, and the diagonal of W diag(p) Wᵀ. Both are (users, attributes)."""
        return linear(mean, W.tensor), linear(factor, W.tensor.square())

    def specific_matrix(self, users: Tensor, attributes: Tensor) -> Tensor:
        _, diagonal = self.specific_distribution(*self.distribution(users), self.attribute_map())
        return torch.diag_embed(diagonal[:, attributes])


class DupleIden(DupleDiag):
    """Both matrices are the identity, so a preference is minus a squared Euclidean distance."""

    space: ClassVar[SearchSpace] = DupleBase.space  # it has no V, and so no rank

    @once_each
    def factor(self, f_u: Tensor) -> Tensor:
        """The identity's diagonal (users, dim)."""
        return torch.ones_like(f_u)

    @staticmethod
    @once_each
    def specific_distribution(mean: Tensor, factor: Tensor, W: LinearMap) -> tuple[Tensor, Tensor]:
        """Eq. 8's Wμ, and the identity's diagonal. Both are (users, attributes)."""
        specific_mean = linear(mean, W.tensor)
        return specific_mean, specific_mean.new_ones(()).expand_as(specific_mean)


class PlainDuple(Duple):
    """The general preference alone. It is not in the paper, and shows what the attributes add."""

    defaults = DupleSettings(blend=1)

    def __init__(self, likes: Likes, settings: DupleSettings) -> None:
        super().__init__(likes.without_attributes(), settings)

    def loss(self, users: Tensor, items: Tensor) -> Tensor:
        p_general = self.general_preference(self.items(items), *self.distribution(users))  # Eq. 5
        return self.ranking_loss(p_general)  # Eq. 12

    def scorer(self) -> Scorer:
        f = self.items(ALL)
        return lambda users, items: in_tiles(
            self.general_preference, f, items, *self.distribution(users)
        )

    reasons_for, profile_of = Model.reasons_for, Model.profile_of
    relations_of = Model.relations_of
