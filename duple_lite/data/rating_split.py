"""Dealing a data set's ratings into test, validation, labels and ratings."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from decimal import ROUND_DOWN, Context
from typing import Any

import numpy as np
import pandas as pd

from duple_lite.data import dataset, timeline
from duple_lite.data.dataset import Dataset
from duple_lite.data.feedback import Feedback, Pairs
from duple_lite.data.split import unseen_among
from duple_lite.errors import InputError
from duple_lite.settings import checked_number

TEST, VALIDATION, LABELS = 20, 5, 40  # per cent


@dataclass(frozen=True, eq=False)
class RatingSplit:
    """The ratings and labels to learn from, and two held-out sets. No pair is in two of them."""

    train: Feedback
    validation: Pairs
    test: Pairs
    left_out: dict[str, int] = field(default_factory=dict)
    """For a split by time, how many test ``users``, ``items`` and ``pairs`` came too late."""

    def frames(self) -> dict[str, pd.DataFrame]:
        """The parts, and any ``labels``, as tables of ``user``, ``item`` and ``rating``."""
        parts = {"train": self.train.ratings, "validation": self.validation, "test": self.test}
        parts |= {"labels": self.train.labels} if len(self.train.labels) else {}
        frame = self.train.likes.frame
        return {name: frame(x.users, x.items, rating=x.values) for name, x in parts.items()}

    def fingerprint(self) -> str:
        """A digest of the training and validation parts."""
        train, parts = self.train, (self.train.ratings, self.train.labels, self.validation)
        words = np.frombuffer(
            json.dumps([train.descriptions.words, train.like_from]).encode(), np.uint8
        )
        ready = [] if train.descriptions.vectors is None else [train.descriptions.vectors]
        return dataset.digest(words, *ready, *(x for part in parts for x in vars(part).values()))

    def unseen(self) -> dict[str, int]:
        """How many test ``users``, ``items`` and ``pairs`` are scored with nothing in training."""
        known = self.train.ratings + self.train.labels
        return unseen_among(known.users, known.items, self.test.users, self.test.items)


def split_ratings(
    data: Dataset, seed: int = 0, density: float | None = None, labels: float | None = None
) -> RatingSplit:
    """Deal 20% to test, 5% to validation and 40% to labels. The rest stay ratings.

    ``density`` keeps only that share of users x items as ratings, and ``labels`` only that share of
    the labels. With one seed, a lower value keeps a subset of what a higher one keeps, and the
    other sets are the same.
    """
    whole = Feedback.of(data)
    pairs = whole.ratings
    sizes = [len(pairs) * share // 100 for share in (TEST, VALIDATION, LABELS)]
    if not sizes[0]:
        raise InputError(f"{data.name} has only {len(pairs)} ratings: too few to hold some out.")
    sizes.append(_kept(data, density, len(pairs) - sum(sizes)))
    share = 1 if labels is None else checked_number("labels", labels, 0, 1, whole=False)
    sizes[2:3] = [count := round(share * sizes[2]), sizes[2] - count]
    test, validation, labelled, _, ratings = _deal(pairs, sizes, seed)
    liked = replace(labelled, values=(labelled.values >= data.like_from).astype(np.float64))
    return RatingSplit(replace(whole, ratings=ratings, labels=liked), validation, test)


def split_last_ratings(data: Dataset, seed: int = 0) -> RatingSplit:
    """Hide each user's latest rating for testing, and the one before it for validation."""
    users, times = data.ratings["user"].to_numpy(), timeline.times_of(data, data.ratings)
    parts = np.zeros(len(users), int)
    for part, at_least in [(dataset.TEST, 1), (dataset.VALIDATION, 2)]:
        left = np.flatnonzero(parts == 0)
        latest = timeline.latest_of_each(users[left], times[left])
        parts[left[timeline.one_of_each(users[left], latest, at_least, (seed, part))]] = part
    return split_into_parts(data, parts, seed)


def split_into_parts(data: Dataset, parts: np.ndarray, seed: int = 0) -> RatingSplit:
    """Put each rating in its part. Without a validation part, one is drawn from training."""
    whole = Feedback.of(data)
    train, validation, test = (whole.ratings[parts == part] for part in range(3))
    if not len(train):
        raise InputError(f"The split of {data.name} leaves no rating to learn from.")
    if not len(validation):
        return RatingSplit(*hold_out_ratings(replace(whole, ratings=train), seed), test)
    return RatingSplit(replace(whole, ratings=train), validation, test)


def split_ratings_by_time(
    data: Dataset, seed: int = 0, cuts: Sequence[Any] = timeline.CUTS
) -> RatingSplit:
    """Cut the log as ``split_by_time`` does, and leave out the users and items that came later."""
    past, later = timeline.cut(data, cuts, seed)
    (validation, _), (test, left_out) = (
        timeline.locate(ratings, past.users, past.items.index) for ratings in later
    )
    return RatingSplit(Feedback.of(past), Pairs.of(validation), Pairs.of(test), left_out)


def hold_out_ratings(feedback: Feedback, seed: int = 0) -> tuple[Feedback, Pairs]:
    """Hide 5% of the ratings for validation."""
    count = len(feedback.ratings)
    hidden = count * VALIDATION // 100
    validation, rest = _deal(feedback.ratings, [hidden, count - hidden], seed)
    return replace(feedback, ratings=rest), validation


def _kept(data: Dataset, density: float | None, available: int) -> int:
    if density is None:
        return available
    cells = len(data.users) * len(data.items)
    count = round(checked_number("density", density, 0, whole=False) * cells)
    if not 1 <= count <= available:
        largest = Context(4, ROUND_DOWN).divide(available, cells)
        raise InputError(
            f"A density of {density:g} means {count:,} ratings, and the split of {data.name} can "
            f"give from 1 to {available:,}. The largest possible density is {largest:f}."
        )
    return count


def _deal(pairs: Pairs, sizes: list[int], seed: int) -> list[Pairs]:
    """Consecutive parts of one shuffle, each in the order that the pairs had."""
    place = np.random.default_rng([seed, 2]).permutation(len(pairs))
    stops = np.cumsum(sizes)
    return [
        pairs[np.flatnonzero((stop - size <= place) & (place < stop))]
        for size, stop in zip(sizes, stops, strict=True)
    ]
