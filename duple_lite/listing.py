"""From a model's scores to ranked lists with reasons, a part at a time."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch
from scipy import sparse
from torch import Tensor

from duple_lite.data.dataset import Likes
from duple_lite.evaluation.ranking import top_items
from duple_lite.models.base import Model

ROWS_AT_ONCE = 30_000


@dataclass(frozen=True, eq=False)
class Listing:
    """Who is asking, and what they may be offered."""

    network: Model
    likes: Likes
    names: pd.Index
    """What each person is called in the table."""
    users: np.ndarray
    """Their row numbers in the ``network``."""
    rated: sparse.csr_array
    """A row for each person, of the items that they must not be offered."""
    titles: pd.Series
    """The ``network``'s items, by id."""
    offered: np.ndarray | None = None
    """The row numbers of the items to rank, unless that is all of them."""
    strangers: tuple[np.ndarray, Model] | None = None
    """Which people have no like, and the model that serves them in place of the ``network``."""

    def parts(self, k: int, profile_size: int | None) -> Iterator[pd.DataFrame]:
        """Each person's best ``k`` items. Without a ``profile_size`` they have no reasons."""
        size = max(1, ROWS_AT_ONCE // min(k, len(self.titles)))
        for start in range(0, len(self.users), size):
            people = np.arange(start, min(start + size, len(self.users)))
            groups = [(self.network, people)]
            if self.strangers:
                is_one, fallback = self.strangers[0][people], self.strangers[1]
                groups = [(self.network, people[~is_one]), (fallback, people[is_one])]
            found = [
                self._rows(model, some, k, profile_size) for model, some in groups if len(some)
            ]
            person, place, item, score, because = map(np.concatenate, zip(*found, strict=True))
            order = np.argsort(person, kind="stable")
            columns = {
                "user": self.names.array.take(person[order]),
                "rank": place[order] + 1,
                "item": self.titles.index.array.take(item[order]),
                "score": score[order],
                "title": self.titles.array.take(item[order]),
            }
            reasons = {"because": pd.array(because[order], str)} if profile_size else {}
            yield pd.DataFrame(columns | reasons, copy=False)

    def _rows(
        self, model: Model, people: np.ndarray, k: int, profile_size: int | None
    ) -> tuple[np.ndarray, ...]:
        """The person, place, item, score and reason of each row."""
        users, rated = self.users[people], self.rated[people]
        if self.offered is None:
            scores, items = top_items(model, users, rated, k)
        elif len(self.offered):
            among = _Among(self.likes, model, self.offered)
            scores, places = top_items(among, users, rated[:, self.offered], k)
            items = self.offered[places]
        else:
            scores, items = np.zeros((2, len(people), 0), int)
        row, place = np.nonzero(np.isfinite(scores))
        chosen, because = items[row, place], np.full(len(row), "", object)
        if profile_size:
            because[:] = model.reasons_for(self.likes, users[row], chosen, profile_size)
        return people[row], place, chosen, scores[row, place], because


class Counted(Model):
    """Offers everyone the items with the highest ``counts``, and gives one ``reason`` for all."""

    def __init__(self, likes: Likes, counts: np.ndarray, reason: str) -> None:
        super().__init__(likes, None)
        self.counts, self.reason = torch.tensor(counts, dtype=torch.float32), reason

    def scores(self, users: Tensor) -> Tensor:
        return self.counts.expand(len(users), -1)

    def reasons_for(
        self, likes: Likes, users: np.ndarray, items: np.ndarray, size: int
    ) -> list[str]:
        return [self.reason] * len(users)


class _Among(Model):
    """A model whose only items are some of another's."""

    def __init__(self, likes: Likes, model: Model, items: np.ndarray) -> None:
        super().__init__(likes, model.settings)
        self.score, self.n_items = model.scorer(), len(items)
        self.items = torch.as_tensor(items, device=model.device)
        self.to(model.device)

    def scores(self, users: Tensor) -> Tensor:
        return self.score(users, slice(None))[:, self.items]
