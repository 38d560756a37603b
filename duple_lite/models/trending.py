"""The reference that ignores who is asking, but knows what has been liked lately."""

from dataclasses import dataclass
from typing import ClassVar

import torch

from duple_lite.data import recency
from duple_lite.data.dataset import Likes
from duple_lite.errors import InputError
from duple_lite.models.popularity import Popularity
from duple_lite.settings import Range, SearchSpace, Settings, number


@dataclass(frozen=True)
class TrendingSettings(Settings):
    """The settings of ``trending``."""

    half_life: float = number(0.02, low=1e-6)
    """A like's weight halves each time this share of the log's likes has come after it."""


class Trending(Popularity):
    """Scores an item by its likes, of which the older ones count for less."""

    defaults = TrendingSettings()
    space: ClassVar[SearchSpace] = {"half_life": Range(0.002, 0.3)}

    def solve(self, likes: Likes) -> None:
        if (times := recency.moments(likes.times)) is None:
            raise InputError(
                "trending needs to know when the likes were given, and these have no times, or "
                "all have the same one. Name the column with --time-column, or use popularity."
            )
        counts = recency.recent_likes(likes.matrix, recency.ages(times), self.settings.half_life)
        self.counts.copy_(torch.as_tensor(counts))
