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
from duple_lite.models.duple_plus.shares import NONE, Pairs, strongest
from duple_lite.models.duple_plus.space import liked_only
from duple_lite.models.duple_plus.tastes import Targets

if TYPE_CHECKING:
    from duple_lite.models.duple_plus.model import DuplePlus

MOST_LIKED, MOST_ATTRIBUTES = 2, 3
"""How many liked items lead a reason, and how many attributes follow."""
TRENDING = "popular lately"
TREND_NAMED, TREND_FIRST = 0.25, 0.5
"""The shares of a score from which the trend is named, and is named first."""


class Newcomers(Model):
    """``network`` for users who have these ``histories``, and for ``texts`` if they are given."""

    def __init__(
        self, likes: Likes, network: DuplePlus, histories: sparse.csr_array, texts: list[str] | None
    ) -> None:
        super().__init__(likes, network.settings)
        self.network, self.histories, self.texts = network, histories, texts
        self.targets = network.targets(texts)
        self.n_users, self.n_items = histories.shape[0], len(self.targets)
        self._anchor = network.blend.new_empty(0)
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
    history = liked_only(network.histories[[user]])
    mean = network.specific_mean(history)[0].cpu().numpy()
    named = network.can_be_named & (mean > 0)
    named &= (history @ network.attributes.matrix).toarray()[0] > 0
    return pd.Series(mean, network.attributes.names)[named].nlargest(size)


def sentences(
    network: DuplePlus,
    likes: Likes,
    histories: sparse.csr_array,
    users: np.ndarray,
    targets: Targets,
    chosen: np.ndarray,
    scales: np.ndarray | None = None,
) -> list[str]:
    """For each pair of a user and a target, some of these clauses, the weightiest first.

    "often follows A; liked B; shares x, y with A; z with C; popular lately"
    """
    if not len(users):
        return []
    starts = np.diff(users, prepend=NONE) != 0  # a user's pairs are side by side
    owners = starts.cumsum() - 1
    pairs = Pairs(histories[users[starts]], owners, targets, chosen, scales)
    heads = strongest(network, pairs, MOST_ATTRIBUTES)
    titles = likes.items["title"]
    liked, behind = (_named(titles, rows) for rows in (heads.liked[:, :MOST_LIKED], heads.behind))
    words = _named(network.attributes.names, heads.attributes)
    return list(map(_sentence, liked, heads.follows.tolist(), words, behind, heads.trend.tolist()))


def _sentence(
    liked: list[str], follows: list[bool], words: list[str], behind: list[str], trend: float
) -> str:
    leads: dict[str, list[str]] = {}
    for title, it_follows in zip(liked, follows, strict=False):
        leads.setdefault("often follows" if it_follows else "liked", []).append(title)
    groups: dict[str, list[str]] = {}
    for word, title in zip(words, behind, strict=False):
        groups.setdefault(title, []).append(word)
    clauses = [f"{verb} {' and '.join(titles)}" for verb, titles in leads.items()]
    if shared := [f"{', '.join(some)} with {title}" for title, some in groups.items()]:
        clauses.append(f"shares {'; '.join(shared)}")
    if trend >= TREND_NAMED:
        clauses.insert(0 if trend >= TREND_FIRST else len(clauses), TRENDING)
    return "; ".join(clauses)


def _named(names: pd.Series | pd.Index, rows: np.ndarray) -> list[list[str]]:
    """Each row of row numbers as a list of names, without the places that are not filled."""
    used = np.unique(rows[rows != NONE])
    known = dict(zip(used.tolist(), names.array.take(used).tolist(), strict=True))
    return [[known[each] for each in row if each != NONE] for row in rows.tolist()]
