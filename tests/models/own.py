"""Models as a reader might write them, each with a habit that the library has to allow for."""

import torch
from torch import nn

import duple_lite as dl
from duple_lite.models.bpr import BPR


class Table(dl.Model):
    """It hands out a view of its own weights, and draws random numbers when it learns."""

    def solve(self, likes):
        X = torch.tensor(likes.matrix.toarray(), dtype=torch.float32, device=self.device)
        U, S, V = torch.svd_lowrank(X, min(6, *X.shape))
        self.register_buffer("table", U * S @ V.T)

    def scores(self, users):
        whole = torch.equal(users.cpu(), torch.arange(self.n_users))
        return self.table if whole else self.table[users]


class Plain(dl.TripletModel):
    """Ordinary embeddings, dropout, two calls to one embedding, and only ``scores``."""

    defaults = BPR.defaults

    def __init__(self, likes, settings):
        super().__init__(likes, settings)
        self.users = nn.Embedding(self.n_users, settings.dim)
        self.items = nn.Embedding(self.n_items, settings.dim)
        self.dropout = nn.Dropout(0.2)
        for embedding in (self.users, self.items):
            nn.init.normal_(embedding.weight, std=0.1)

    def loss(self, users, items):
        gaps = self.items(items[:, 1]) - self.items(items[:, 0])
        return nn.functional.softplus((self.dropout(self.users(users)) * gaps).sum(-1)).mean()

    def scores(self, users):
        return self.dropout(self.users(users)) @ self.items.weight.T


class Tempered(BPR):
    """It changes the scores of a model that has a ``scorer``."""

    def scores(self, users):
        return super().scores(users).tanh()


OWN = [Table, Plain, Tempered]
