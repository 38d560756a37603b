"""The reference that knows only the items' attributes."""

import numpy as np
import torch
from torch import Tensor

from duple_lite import devices
from duple_lite.data.attributes import inverse_frequency
from duple_lite.data.dataset import Likes
from duple_lite.models.base import Model, Scorer
from duple_lite.models.layers import attribute_vectors
from duple_lite.settings import Settings


class Content(Model):
    """Scores an item by the sum of its TF-IDF cosines with the items that the user likes."""

    profiles: Tensor
    scales: Tensor

    def __init__(self, likes: Likes, settings: Settings) -> None:
        super().__init__(likes, settings)
        self.bags = attribute_vectors(likes)
        what = f"content, for {self.n_users:,} users x {self.bags.shape[1]:,} attributes,"
        devices.require_memory(16 * self.n_users * self.bags.shape[1], what, "Try bpr.")
        self.register_buffer("profiles", torch.zeros(self.n_users, self.bags.shape[1]))
        self.register_buffer("scales", torch.zeros(self.n_items))

    def solve(self, likes: Likes) -> None:
        has = likes.attributes.matrix.astype(np.float32)
        squared_idf = inverse_frequency(has) ** 2
        lengths = np.sqrt(has @ squared_idf).clip(min=1)
        # The profile holds the IDF of both vectors, so that scoring needs only an item's bag.
        # The item's scale then makes up for its bag having length 1, and not its TF-IDF vector.
        profiles = (likes.matrix @ (has * squared_idf / lengths[:, None])).toarray()
        self.profiles[:, : has.shape[1]] = torch.as_tensor(profiles)
        self.scales.copy_(torch.as_tensor(np.sqrt(has.sum(axis=1)) / lengths))

    def scorer(self) -> Scorer:
        return lambda users, items: self.bags.dot(self.profiles[users], items) * self.scales[items]
