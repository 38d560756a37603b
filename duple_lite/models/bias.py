"""The reference that knows only how generous each user is, and how well each item is liked."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
import torch
from scipy import sparse
from scipy.sparse.linalg import cg
from torch import Tensor

from duple_lite.data.dataset import Likes
from duple_lite.data.feedback import Feedback, Pairs
from duple_lite.models.rating import RatingModel
from duple_lite.settings import Range, SearchSpace, Settings, choice, number

MIN_RIDGE = 1e-3


@dataclass(frozen=True)
class BiasSettings(Settings):
    """The settings of ``bias``. A ridge of k shrinks a bias as k more ratings at the mean would."""

    user_ridge: float = number(2.0, low=MIN_RIDGE)
    """The penalty on each user's bias."""
    item_ridge: float = number(3.0, low=MIN_RIDGE)
    """The penalty on each item's bias."""
    pooled: bool = choice(True, False)
    """Whether the labels count as ratings."""


def pool(feedback: Feedback) -> Pairs:
    """The ratings, and each label as the mean rating on its side of ``like_from``.

    Labels on a side that has no rating are left out, since nothing says what they are worth.
    """
    pairs, ratings = feedback.ratings, feedback.ratings.values
    for liked in (False, True):
        if len(side := ratings[(ratings >= feedback.like_from) == liked]):
            labels = feedback.labels[feedback.labels.values == liked]
            pairs += replace(labels, values=np.full(len(labels), side.mean()))
    return pairs


def solve_biases(
    pairs: Pairs, n_users: int, F: np.ndarray, ridges: tuple[float, float, float]
) -> tuple[np.ndarray, np.ndarray]:
    """The ridge regression of the values on b_u + b_i, where b_i = c_i + g·F_i.

    ``ridges`` penalise b_u, c_i and g. The features F (items, width) may have a width of 0.
    """
    M = replace(pairs, values=np.ones(len(pairs))).matrix((n_users, len(F)))
    # An item's bias is its row of ``basis`` times (c, g).
    basis = sparse.hstack([sparse.eye_array(len(F)), sparse.csr_array(F)], format="csr")
    shared = M @ basis
    by_user, by_item = (sparse.diags_array(M.sum(axis=axis)) for axis in (1, 0))
    gram = sparse.block_array([[by_user, shared], [shared.T, basis.T @ by_item @ basis]])
    gram = gram.tocsr() + sparse.diags_array(np.repeat(ridges, [n_users, *F.shape]))
    T = pairs.matrix(M.shape)
    right = np.append(T.sum(axis=1), basis.T @ T.sum(axis=0))
    solution, _ = cg(gram, right, rtol=1e-12, M=sparse.diags_array(1 / gram.diagonal()))
    return solution[:n_users], basis @ solution[n_users:]


class Bias(RatingModel):
    """Rates a pair by μ + b_u + b_i. It learns from the labels too, as RECF does."""

    defaults = BiasSettings()
    space: ClassVar[SearchSpace] = {"user_ridge": Range(0.5, 30.0), "item_ridge": Range(0.5, 30.0)}
    user_bias: Tensor
    item_bias: Tensor

    def __init__(self, likes: Likes, settings: BiasSettings) -> None:
        super().__init__(likes, settings)
        self.allocate(user_bias=(self.n_users,), item_bias=(self.n_items,))

    def start(self, feedback: Feedback, seed: int = 0) -> None:
        super().start(feedback, seed)
        pairs = pool(feedback) if self.settings.pooled else feedback.ratings
        self.assign(offset=pairs.values.mean())
        self._fit(replace(pairs, values=pairs.values - pairs.values.mean()), feedback, seed)

    def factors(self) -> tuple[Tensor, Tensor]:
        users, items = self.user_bias, self.item_bias
        return (
            torch.stack([users, torch.ones_like(users)], 1),
            torch.stack([torch.ones_like(items), items], 1),
        )

    def _fit(self, centred: Pairs, feedback: Feedback, seed: int) -> None:
        ridges = (self.settings.user_ridge, self.settings.item_ridge, 0)
        users, items = solve_biases(centred, self.n_users, np.empty((self.n_items, 0)), ridges)
        self.assign(user_bias=users, item_bias=items)
