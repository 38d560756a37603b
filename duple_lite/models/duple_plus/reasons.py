"""What ``duple-plus`` says to people: profiles, the words of ``because``, and new users' lists."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy import sparse
from torch import Tensor

from duple_lite.data.dataset import Likes
from duple_lite.errors import InputError
from duple_lite.models.base import Model
from duple_lite.models.duple_plus.shares import NONE, Targets, strongest

if TYPE_CHECKING:
    from duple_lite.models.duple_plus.model import DuplePlus

MOST_LIKED, MOST_ATTRIBUTES = 2, 3
"""How many liked items lead a reason, and how many attributes follow."""


class Newcomers(Model):
    """``network`` for users who have these ``histories``, and for ``texts`` if they are given."""

    def __init__(
        self, likes: Likes, network: DuplePlus, histories: sparse.csr_array, texts: list[str] | None
    ) -> None:
        super().__init__(likes, network.settings)
        self.network, self.histories, self.texts = network, histories, texts
        self.targets = network.targets(texts)
        self.n_users, self.n_items = histories.shape[0], len(self.targets.unexplained)
        if texts and not self.targets.attributes.nnz:
            raise InputError(
                "The new items have no word that the model has met, so it cannot rank them. "
                "Describe them as the items that it was fitted on are described."
            )

    def scores(self, users: Tensor) -> Tensor:
        some, network = self.histories[users.cpu().numpy()], self.network
        return (
            network.score_texts(some, self.texts) if self.texts else network.score_histories(some)
        )

    def reasons_for(
        self, likes: Likes, users: np.ndarray, items: np.ndarray, size: int
    ) -> list[str]:
        return sentences(self.network, likes, self.histories, users, self.targets, items)


def profile(network: DuplePlus, user: int, size: int) -> pd.Series:
    """The attributes of a user's liked items that set them apart most. None is a year."""
    history = network.histories[[user]]
    mean = network.specific_mean(history)[0].cpu().numpy()
    named = (history @ network.attributes.matrix).toarray()[0] & network.can_be_named & (mean > 0)
    return pd.Series(mean, network.attributes.names)[named].nlargest(size)


def sentences(
    network: DuplePlus,
    likes: Likes,
    histories: sparse.csr_array,
    users: np.ndarray,
    targets: Targets,
    chosen: np.ndarray,
) -> list[str]:
    """For each pair of a user and a target: "liked A and B; shares x, y with A; z with C"."""
    names, titles, sentences = network.attributes.names.tolist(), likes.items["title"].tolist(), []
    if not len(users):
        return []
    starts = np.diff(users, prepend=NONE) != 0  # a user's pairs are side by side
    owners = starts.cumsum() - 1
    heads = strongest(network, histories[users[starts]], owners, targets, chosen, MOST_ATTRIBUTES)
    for liked, attributes, behind in zip(*heads.tolist(), strict=True):
        lead = " and ".join(titles[item] for item in liked[:MOST_LIKED] if item != NONE)
        groups: dict[int, list[str]] = {}
        for attribute, item in zip(attributes, behind, strict=True):
            if attribute != NONE:
                groups.setdefault(item, []).append(names[attribute])
        shared = "; ".join(f"{', '.join(some)} with {titles[i]}" for i, some in groups.items())
        clauses = [lead and f"liked {lead}", shared and f"shares {shared}"]
        sentences.append("; ".join(filter(None, clauses)))
    return sentences
