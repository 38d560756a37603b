"""DUPLE in the precision form, which its authors' code computes."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, ClassVar

from torch import Tensor

from duple_lite.models.base import ALL, Scorer
from duple_lite.models.duple import equations
from duple_lite.models.duple.averages import catalogue_mean
from duple_lite.models.duple.base import DupleBase, DupleSettings
from duple_lite.settings import Range, SearchSpace, Settings
from duple_lite.tensors.deferred import LinearMap, once_each
from duple_lite.tensors.products import in_tiles, unit

BLENDS = [step / 10 for step in range(11)]
"""The values of λ that validation chooses among."""


class Duple(DupleBase):
    """VVᵀ is a precision, and Eq. 9 scores an item's true attributes.

    The two preferences have a loss each, and λ blends them only when scoring.
    """

    defaults = DupleSettings()
    space: ClassVar[SearchSpace] = DupleBase.space | {"rank": Range(2, 32)}
    matrix_role = "precision"

    preference = staticmethod(equations.weighted_sum)  # Eq. 1
    general_preference: Any = staticmethod(equations.precision_preference)  # Eq. 5
    specific_preference: Any = staticmethod(equations.precision_preference)  # Eq. 9

    def mean(self, f_u: Tensor) -> Tensor:
        """Eq. 2, scaled to length 1."""
        return unit(super().mean(f_u))

    @once_each
    def factor(self, f_u: Tensor) -> Tensor:
        """Eq. 4, with its negative entries set to 0."""
        return super().factor(f_u).relu()

    def distributions(self, users: Tensor, W: LinearMap) -> tuple[tuple[Tensor, Tensor], ...]:
        """The general and the specific distribution. The specific mean is scaled to length 1."""
        general = self.distribution(users)  # Eq. 2 to 4
        mean, factor = self.specific_distribution(*general, W)  # Eq. 8
        return general, (unit(mean), factor)

    def loss(self, users: Tensor, items: Tensor) -> Tensor:
        """Lines 4 to 7 of Algorithm 1, for users (batch,) and their items i and j (batch, 2)."""
        W = self.attribute_map()
        general, specific = self.distributions(users, W)  # Eq. 2 to 4, and 8
        f, t = self.items(items), self.true_attributes(items, W)
        t_hat = self.predicted_attributes(f[:, 0], W)  # Eq. 6
        p_general = self.general_preference(f, *general)  # Eq. 5
        p_specific = self.specific_preference(t, *specific)  # Eq. 9
        ranking = self.ranking_loss(p_general) + self.ranking_loss(p_specific)
        return self.attribute_loss(t_hat, t) + ranking  # Eq. 7 and 12

    def terms(self) -> Callable[[Tensor, Tensor | slice], list[Tensor]]:
        """A scorer of both preferences, each scaled so that its mean over the catalogue is −1.

        The scaling makes one λ mean the same for every user, whichever candidates are ranked.
        """
        W = self.attribute_map()
        preferences = (self.general_preference, self.specific_preference)
        catalogues = (self.items(ALL), self.true_attributes(ALL, W))

        @lru_cache(maxsize=1)  # a large catalogue is asked for in slices, for the same users
        def prepared(users: Tensor) -> list[tuple[Any, ...]]:
            terms = zip(preferences, catalogues, self.distributions(users, W), strict=True)
            return [(p, x, gaussian, catalogue_mean(p, x, *gaussian)) for p, x, gaussian in terms]

        def scaled(users: Tensor, items: Tensor | slice) -> list[Tensor]:
            return [
                in_tiles(preference, catalogue, items, *gaussian) / mean.abs().clamp(min=1e-12)
                for preference, catalogue, gaussian, mean in prepared(users)
            ]

        return scaled

    def scorer(self) -> Scorer:
        blend = 0.5 if self.settings.blend is None else self.settings.blend
        return self._blended(self.to_attributes.new_full((), blend))

    def options(self) -> tuple[list[Settings], Scorer]:
        blends = BLENDS if self.settings.blend is None else [self.settings.blend]
        weights = self.to_attributes.new_tensor(blends)[:, None, None]
        return [self.settings.change(blend=blend) for blend in blends], self._blended(weights)

    def _blended(self, blend: Tensor) -> Scorer:
        terms = self.terms()

        def score(users: Tensor, items: Tensor | slice) -> Tensor:
            general, specific = terms(users, items)
            return self.preference(general, specific, blend)

        return score
