"""Bayesian personalised ranking (Rendle et al., 2009): a user as a point."""

from torch import Tensor

from duple_lite.data.dataset import Likes
from duple_lite.models.base import Scorer, TripletModel, pairwise_loss
from duple_lite.models.layers import table
from duple_lite.settings import Training
from duple_lite.tensors.deferred import rows_of
from duple_lite.tensors.products import dot


class BPR(TripletModel):
    """Scores a pair by the dot product of the user's and the item's embeddings."""

    defaults = Training(learning_rate=5e-3, penalty=0.01)

    def __init__(self, likes: Likes, settings: Training) -> None:
        super().__init__(likes, settings)
        self.users = table(self.n_users, settings.dim)
        self.items = table(self.n_items, settings.dim)

    def loss(self, users: Tensor, items: Tensor) -> Tensor:
        return pairwise_loss(dot(self.users(users), self.items(items)))

    def scorer(self) -> Scorer:
        return lambda users, items: dot(self.users(users), rows_of(self.items.weight, items))
