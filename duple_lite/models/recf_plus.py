"""A simpler use of RECF's descriptions: as known features of the items, on top of the biases."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
import torch
from scipy.sparse.linalg import aslinearoperator
from torch import Tensor

from duple_lite.data.dataset import Likes
from duple_lite.data.feedback import Feedback, Pairs
from duple_lite.models.bias import MIN_RIDGE, Bias, BiasSettings, solve_biases
from duple_lite.models.recf.descriptions import CONTROLS, KINDS, Described, description_matrix
from duple_lite.settings import Range, SearchSpace, choice, number
from duple_lite.tensors.svd import truncated_svd


@dataclass(frozen=True)
class RecfPlusSettings(BiasSettings):
    """The settings of ``recf-plus``. It also has those of ``bias``."""

    rank: int = number(20, low=1, high=64)
    """How many principal components of C an item has."""
    feature_ridge: float = number(10.0, low=MIN_RIDGE)
    """The penalty on g, the components' effect on everyone."""
    taste_ridge: float = number(10.0, low=MIN_RIDGE)
    """The penalty on p_u, their effect on one user."""
    descriptions: str = choice(*KINDS)
    """C holds ``skip-gram`` vectors, ``binary`` or ``tfidf`` weights of words, or ``none``."""
    control: str = choice(*CONTROLS)
    """Descriptions ``shuffled`` among the items, or ``constant``, say nothing about an item."""


def principal_features(described: Described, rank: int) -> np.ndarray:
    """F (items, rank): the centred C's principal components, with a mean squared length of 1.

    An item without a description is left at zero, the mean of the others.
    """
    F, rows = np.zeros((len(described.mask), rank)), np.flatnonzero(described.mask)
    if not len(rows):
        return F
    C = described.matrix[rows]
    mean = C.mean(axis=0)[None]
    means = aslinearoperator(np.ones((len(rows), 1))) @ aslinearoperator(mean)
    U, values, _ = truncated_svd(aslinearoperator(C) - means, rank)
    spread = np.linalg.norm(values) / np.sqrt(len(rows))
    if spread > 1e-9 * np.linalg.norm(mean):  # otherwise the rows differ by rounding alone
        F[rows, : len(values)] = U * values / spread
    return F


def solve_tastes(pairs: Pairs, n_users: int, F: np.ndarray, ridge: float) -> np.ndarray:
    """p (users, width): each user's ridge regression of their values on their items' features."""
    shape, width = (n_users, len(F)), F.shape[1]
    M = replace(pairs, values=np.ones(len(pairs))).matrix(shape)
    grams = np.stack([M @ (F * F[:, [a]]) for a in range(width)], 1) + ridge * np.eye(width)
    return np.linalg.solve(grams, (pairs.matrix(shape) @ F)[..., None])[..., 0]


class RecfPlus(Bias):
    """Rates a pair by μ + b_u + b_i + p_u·F_i, with b_i shrunk towards g·F_i and not towards 0."""

    defaults = RecfPlusSettings()
    space: ClassVar[SearchSpace] = Bias.space | {
        "rank": Range(4, 64),
        "feature_ridge": Range(1.0, 300.0),
        "taste_ridge": Range(2.0, 200.0),
    }
    tastes: Tensor
    features: Tensor

    def __init__(self, likes: Likes, settings: RecfPlusSettings) -> None:
        super().__init__(likes, settings)
        self.allocate(tastes=(self.n_users, settings.rank), features=(self.n_items, settings.rank))

    def factors(self) -> tuple[Tensor, Tensor]:
        users, items = super().factors()
        return torch.cat([users, self.tastes], 1), torch.cat([items, self.features], 1)

    def _fit(self, centred: Pairs, feedback: Feedback, seed: int) -> None:
        settings = self.settings
        described = description_matrix(
            feedback.descriptions, settings.descriptions, settings.control, seed
        )
        F = principal_features(described, settings.rank)
        ridges = (settings.user_ridge, settings.item_ridge, settings.feature_ridge)
        users, items = solve_biases(centred, self.n_users, F, ridges)
        left = replace(centred, values=centred.values - users[centred.users] - items[centred.items])
        tastes = solve_tastes(left, self.n_users, F, settings.taste_ridge)
        self.assign(user_bias=users, item_bias=items, tastes=tastes, features=F)
