"""DUPLE as printed, with the smallest repair that defines its densities."""

from dataclasses import dataclass
from typing import ClassVar

import torch
from torch import Tensor

from duple_lite.models.base import ALL, Scorer
from duple_lite.models.duple import equations
from duple_lite.models.duple.base import DupleBase, DupleSettings
from duple_lite.settings import Range, SearchSpace, number
from duple_lite.tensors.products import in_tiles


@dataclass(frozen=True)
class CovarianceSettings(DupleSettings):
    """The settings of ``duple-covariance``."""

    blend: float = number(0.5, high=1)
    """λ of Eq. 1. It is part of the loss, so it is fixed before training."""
    floor: float = number(0.1, low=1e-4)
    """The ε that is added to both covariances' diagonals."""


class DupleCovariance(DupleBase):
    """VVᵀ + εI is a covariance, Eq. 9 scores t̂, and Eq. 12 is applied to Eq. 1's mixture."""

    defaults = CovarianceSettings()
    space: ClassVar[SearchSpace] = DupleBase.space | {
        "rank": Range(2, 32),
        "blend": Range(0.0, 1.0, log=False),
        "floor": Range(0.02, 2.0),
    }
    matrix_role = "covariance"

    preference = staticmethod(equations.mixture)  # Eq. 1

    def general_preference(self, f: Tensor, mean: Tensor, factor: Tensor) -> Tensor:
        """Eq. 5: log pᵍ (users, candidates), from the items' embeddings."""
        return equations.covariance_preference(f, mean, factor, self.settings.floor)

    def specific_preference(self, t_hat: Tensor, mean: Tensor, factor: Tensor) -> Tensor:
        """Eq. 9: log pˢ (users, candidates), from the items' predicted attributes."""
        return equations.covariance_preference(t_hat, mean, factor, self.settings.floor)

    def loss(self, users: Tensor, items: Tensor) -> Tensor:
        """Lines 4 to 7 of Algorithm 1, for users (batch,) and their items i and j (batch, 2)."""
        W = self.attribute_map()
        general = self.distribution(users)  # Eq. 2 to 4
        specific = self.specific_distribution(*general, W)  # Eq. 8
        f, t = self.items(items), self.true_attributes(items, W)
        t_hat = self.predicted_attributes(f, W)  # Eq. 6
        p_general = self.general_preference(f, *general)  # Eq. 5
        p_specific = self.specific_preference(t_hat, *specific)  # Eq. 9
        p = self.preference(p_general, p_specific, self._blend())  # Eq. 1
        return self.attribute_loss(t_hat[:, 0], t) + self.ranking_loss(p)  # Eq. 7 and 12

    def scorer(self) -> Scorer:
        W, f = self.attribute_map(), self.items(ALL)
        t_hat = self.predicted_attributes(f, W)

        def score(users: Tensor, items: Tensor | slice) -> Tensor:
            general = self.distribution(users)
            specific = self.specific_distribution(*general, W)
            p_general = in_tiles(self.general_preference, f, items, *general)
            p_specific = in_tiles(self.specific_preference, t_hat, items, *specific)
            return self.preference(p_general, p_specific, self._blend())

        return score

    def specific_matrix(self, users: Tensor, attributes: Tensor) -> Tensor:
        floor = self.settings.floor * torch.eye(len(attributes), device=self.device)
        return super().specific_matrix(users, attributes) + floor

    def _blend(self) -> Tensor:
        return self.to_attributes.new_full((), self.settings.blend)
