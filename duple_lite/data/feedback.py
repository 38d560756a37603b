"""The view of a data set that rating models learn from: ratings, labels and descriptions."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from duple_lite.data.attributes import Attributes
from duple_lite.data.dataset import Dataset, Likes, pair_matrix
from duple_lite.data.words import Descriptions
from duple_lite.errors import InputError


@dataclass(frozen=True, eq=False)
class Pairs:
    """Users and items as row numbers, with a value for each pair."""

    users: np.ndarray
    items: np.ndarray
    values: np.ndarray

    @classmethod
    def of(cls, ratings: pd.DataFrame) -> Pairs:
        """The pairs of a table like ``Dataset.ratings``."""
        user, item, rating = (ratings[key].to_numpy() for key in ("user", "item", "rating"))
        return cls(user, item, rating.astype(np.float64))

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, which: np.ndarray | slice) -> Pairs:
        return Pairs(self.users[which], self.items[which], self.values[which])

    def __add__(self, other: Pairs) -> Pairs:
        columns = zip(vars(self).values(), vars(other).values(), strict=True)
        return Pairs(*map(np.concatenate, columns))

    def matrix(self, shape: tuple[int, int]) -> sparse.csr_array:
        """The values in their places. An observed zero is stored like any other value."""
        return sparse.csr_array((self.values, (self.users, self.items)), shape=shape)


@dataclass(frozen=True, eq=False, repr=False)
class Feedback:
    """RECF's R, L and Q, for every user and item. It holds no rating of a labelled pair."""

    users: pd.Index
    items: pd.DataFrame
    ratings: Pairs
    labels: Pairs
    """1 for a like and 0 for a dislike, on pairs that have no rating here."""
    like_from: float
    descriptions: Descriptions

    @classmethod
    def of(cls, data: Dataset) -> Feedback:
        """Every rating, and no label."""
        if data.ratings.empty:
            raise InputError(f"{data.name} has no ratings to learn from.")
        pairs = Pairs.of(data.ratings)
        labels = pairs[np.arange(0)]
        return cls(data.users, data.items, pairs, labels, data.like_from, data.descriptions)

    @property
    def shape(self) -> tuple[int, int]:
        """How many users and items there are."""
        return len(self.users), len(self.items)

    @property
    def density(self) -> float:
        """The share of all pairs that have a rating."""
        return len(self.ratings) / (len(self.users) * len(self.items))

    @cached_property
    def likes(self) -> Likes:
        """The same pairs as a ``Recommender`` keeps them, with no filter and no attributes."""
        rated = self.ratings + self.labels
        liked = rated[np.append(self.ratings.values >= self.like_from, self.labels.values > 0)]
        matrix, seen = (pair_matrix(each.users, each.items, self.shape) for each in (liked, rated))
        return Likes(self.users, self.items, matrix, seen, Attributes.none(len(self.items)))

    def __repr__(self) -> str:
        names = ("users", "items", "ratings", "labels")
        return f"Feedback({', '.join(f'{len(getattr(self, name)):,} {name}' for name in names)})"
