"""The reference that ignores who is asking."""

import torch
from torch import Tensor

from duple_lite.data.dataset import Likes
from duple_lite.models.base import Model, Scorer
from duple_lite.settings import Settings


class Popularity(Model):
    """Scores an item by how many users like it."""

    counts: Tensor

    def __init__(self, likes: Likes, settings: Settings) -> None:
        super().__init__(likes, settings)
        self.register_buffer("counts", torch.zeros(self.n_items))

    def solve(self, likes: Likes) -> None:
        self.counts.copy_(torch.as_tensor(likes.matrix.sum(axis=0)))

    def scorer(self) -> Scorer:
        return lambda users, items: self.counts[items].expand(len(users), -1)
