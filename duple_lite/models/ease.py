"""EASE (Steck, 2019): a ridge regression of each item on all the others, in closed form."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from duple_lite import devices
from duple_lite.data.dataset import Likes
from duple_lite.errors import TooLargeError
from duple_lite.models.base import Model
from duple_lite.settings import Range, SearchSpace, Settings, number
from duple_lite.tensors.sparse import SparseMatrix

MAX_SIDE = 25_000
_BLOCK = 256


@dataclass(frozen=True)
class EaseSettings(Settings):
    """The settings of ``ease``."""

    ridge: float = number(250.0, low=1)
    """The penalty on the squared weights. A larger one leans more on popularity."""
    attribute_weight: float = number(3.0)
    """Each attribute counts as this many users who like the items that have it. 0 is plain EASE."""


def stacked(likes: Likes, attribute_weight: float) -> sparse.csr_array:
    """X: a row for each user, and then a row for each attribute if they have any weight."""
    extra = [likes.attributes.matrix.T * attribute_weight**0.5] if attribute_weight else []
    return sparse.csr_array(sparse.vstack([likes.matrix, *extra]), dtype=np.float32)


class EASE(Model):
    """With P = (XᵀX + λI)⁻¹, an item i that user u has not liked scores -(XP)[u, i] / P[i, i].

    XP is also (XXᵀ + λI)⁻¹X, so only the shorter side of X needs its matrix inverted.
    """

    defaults = EaseSettings()
    space: ClassVar[SearchSpace] = {
        "ridge": Range(10.0, 3000.0),
        "attribute_weight": Range(0.3, 30.0),
    }
    inverse: Tensor
    diagonal: Tensor

    def __init__(self, likes: Likes, settings: EaseSettings) -> None:
        super().__init__(likes, settings)
        X = stacked(likes, settings.attribute_weight)
        side, self.by_items = min(X.shape), X.shape[1] <= X.shape[0]
        if side > MAX_SIDE:
            raise TooLargeError(
                f"ease would invert a {side:,} x {side:,} matrix, in {12 * side**2 / 1e9:,.0f} GB. "
                f"It needs at most {MAX_SIDE:,} users, or at most that many items. Try bpr."
            )
        devices.require_memory(
            12 * side**2, f"ease, to invert a {side:,} x {side:,} matrix,", "Try bpr."
        )
        self.rows = SparseMatrix(X if self.by_items else sparse.csr_array(X.T))
        self.register_buffer("inverse", torch.zeros(side, side))
        self.register_buffer("diagonal", torch.ones(self.n_items))

    def solve(self, likes: Likes) -> None:
        X, ridge = stacked(likes, self.settings.attribute_weight), self.settings.ridge
        self.inverse.copy_(torch.as_tensor((X.T @ X if self.by_items else X @ X.T).toarray()))
        self.inverse.diagonal().add_(ridge)
        self.inverse.copy_(torch.cholesky_inverse(torch.linalg.cholesky(self.inverse)))
        if self.by_items:
            self.diagonal.copy_(self.inverse.diagonal())
            return
        explained = np.zeros(self.n_items)  # the diagonal of XᵀXP, which is I - λP
        for start in range(0, X.shape[0], _BLOCK):
            product = self.rows @ self.inverse[start : start + _BLOCK].T
            explained += (X[start : start + _BLOCK] * product.cpu().numpy().T).sum(axis=0)
        self.diagonal.copy_(torch.as_tensor((1 - explained) / ridge))

    def scores(self, users: Tensor) -> Tensor:
        if self.by_items:
            return self.rows.times(self.inverse, users) / -self.diagonal
        return (self.rows @ self.inverse[users].T).T / -self.diagonal


class PlainEASE(EASE):
    """EASE as Steck published it, which sees the likes and no attributes."""

    defaults = EaseSettings(attribute_weight=0)
    space: ClassVar[SearchSpace] = {"ridge": EASE.space["ridge"]}
