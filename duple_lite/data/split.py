"""Splitting the likes into training, validation and test, and drawing the negatives to rank."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from duple_lite.data import timeline
from duple_lite.data.dataset import TEST, TRAINING, VALIDATION, Dataset, Likes, digest, pair_matrix

SAMPLED = 100
PAD = -1


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Hidden likes, as pairs of row numbers in order of user. A user may have several."""

    users: np.ndarray
    items: np.ndarray
    known: sparse.csr_array
    """Every like before these were hidden. None of them serves as a negative."""
    seed: tuple[int, int]
    times: np.ndarray | None = None

    @cached_property
    def people(self) -> np.ndarray:
        """Each of ``users`` once."""
        return pd.unique(self.users)

    @cached_property
    def owners(self) -> np.ndarray:
        """For each hidden like, its user's place among ``people``."""
        return pd.factorize(self.users)[0]

    @cached_property
    def earlier(self) -> sparse.csr_array:
        """The ``known`` likes but for these."""
        return self.known > pair_matrix(self.users, self.items, self.known.shape)

    @cached_property
    def uniform(self) -> np.ndarray:
        """Negatives (people, 100) drawn uniformly; ``PAD`` fills a row that has fewer."""
        return self._draw(np.ones(self.known.shape[1]), stream=1)

    @cached_property
    def popular(self) -> np.ndarray:
        """Like ``uniform``, but an item's chance is proportional to its number of likes."""
        return self._draw(self.known.sum(axis=0), stream=2)

    def _draw(self, weights: np.ndarray, stream: int) -> np.ndarray:
        random = np.random.default_rng([*self.seed, stream])
        edges, allowed = np.cumsum(weights), weights > 0
        drawable = int(allowed.sum())
        negatives = np.full((len(self.people), SAMPLED), PAD)
        for row, user in zip(negatives, self.people, strict=True):
            liked = self.known.indices[self.known.indptr[user] : self.known.indptr[user + 1]]
            allowed[liked] = False
            drawn = np.flatnonzero(allowed) if drawable - len(liked) <= SAMPLED else liked[:0]
            attempts = 3 * SAMPLED // 2
            while len(drawn) < min(SAMPLED, drawable - len(liked)):
                more = edges.searchsorted(random.random(attempts) * edges[-1], side="right")
                drawn = pd.unique(np.concatenate([drawn, more[allowed[more]]]))[:SAMPLED]
                attempts *= 2
            row[: len(drawn)] = drawn
            allowed[liked] = True
        return negatives


@dataclass(frozen=True, eq=False)
class Split:
    """The likes to learn from, and two held-out sets."""

    train: Likes
    validation: HeldOut
    test: HeldOut
    left_out: dict[str, int] = field(default_factory=dict)
    """For a split by time, how many test ``users``, ``items`` and ``pairs`` came too late."""

    def frames(self) -> dict[str, pd.DataFrame]:
        """``train``, ``validation`` and ``test`` as tables of ``user``, ``item`` and ``time``."""
        train = self.train
        parts = {
            "train": (*train.matrix.nonzero(), train.times),
            **{
                n: (x.users, x.items, x.times)
                for n, x in vars(self).items()
                if isinstance(x, HeldOut)
            },
        }
        return {
            name: train.frame(users, items, time=times)
            for name, (users, items, times) in parts.items()
        }

    def fingerprint(self) -> str:
        """A digest of the training and validation parts."""
        train, held = self.train, self.validation
        times = [] if train.times is None else [train.times]
        words = json.dumps([train.fingerprint(), *train.items["text"], *train.items["tags"]])
        shape = np.array(train.matrix.shape)
        return digest(
            np.frombuffer(words.encode(), np.uint8), shape, held.users, held.items, *times
        )

    def unseen(self) -> dict[str, int]:
        """How many test ``users``, ``items`` and ``pairs`` are scored with no like in training."""
        users, items = self.train.matrix.nonzero()
        return unseen_among(users, items, self.test.users, self.test.items)


def unseen_among(
    known_users: np.ndarray, known_items: np.ndarray, users: np.ndarray, items: np.ndarray
) -> dict[str, int]:
    """How many of these users and items are not among the known ones, and in how many pairs."""
    new_user, new_item = ~np.isin(users, known_users), ~np.isin(items, known_items)
    return {
        "users": len(np.unique(users[new_user])),
        "items": len(np.unique(items[new_item])),
        "pairs": int((new_user | new_item).sum()),
    }


@lru_cache(maxsize=6)  # models that are compared share a split, and its negatives are drawn once
def leave_one_out(likes: Likes, seed: int = 0, latest: bool = False) -> Split:
    """Hide one like of each user for testing, and then another for validation.

    They are random likes, or else the ``latest``. The validation set is made from what the test set
    leaves, so it knows nothing of it.
    """
    likes = replace(likes, horizon="next" if latest else "any")
    rest, test = _hide_one(likes, (seed, 0), 1, latest)
    return Split(*hold_out_validation(rest, seed, latest), test)


def hold_out_validation(likes: Likes, seed: int = 0, latest: bool = False) -> tuple[Likes, HeldOut]:
    """Hide one like of each user who has another to learn from: a random one, or the ``latest``."""
    return _hide_one(likes, (seed, 1), 2, latest)


@lru_cache(maxsize=6)
def split_by_time(data: Dataset, seed: int = 0, cuts: Sequence[Any] = timeline.CUTS) -> Split:
    """Learn from what came before the first cut, validate up to the second, and test on the rest.

    The model has no row for a user or an item from after the first cut, so their likes are left
    out.
    """
    past, later = timeline.cut(data, cuts, seed)
    train, held = replace(past.likes, horizon="later"), []
    known = train.matrix
    for ratings, number in zip(later, (1, 0), strict=True):
        likes = ratings[ratings["rating"] >= data.like_from]
        likes, left_out = timeline.locate(likes, train.users, train.items.index)
        users, items, times = (likes[key].to_numpy(copy=True) for key in ("user", "item", "time"))
        known = known + pair_matrix(users, items, known.shape)
        held.append(HeldOut(users, items, known, (seed, number), times))
    return Split(train, held[0], held[1], left_out)


@lru_cache(maxsize=6)
def split_as_given(data: Dataset, seed: int = 0) -> Split:
    """The parts that the data came in. Without a validation part, one is drawn from training."""
    parts = data.ratings["part"].to_numpy()[data.like_rows]
    likes = replace(data.likes, horizon=timeline.horizon(data.likes, parts != TRAINING))
    rest, test = hide(likes, parts == TEST, (seed, 0))
    if not (data.ratings["part"] == VALIDATION).any():
        return Split(*hold_out_validation(rest, seed), test)
    return Split(*hide(rest, parts[parts != TEST] == VALIDATION, (seed, 1)), test)


def without_validation(split: Split, data: Dataset) -> Split:
    """The same test set, with the validation likes back among those to learn from."""
    hidden = pair_matrix(split.test.users, split.test.items, split.test.known.shape)
    numbered = data.likes.matrix.astype(np.int8) + hidden
    rest, _ = hide(
        replace(data.likes, horizon=split.train.horizon), numbered.data > 1, split.test.seed
    )
    return Split(*hide(rest, np.zeros(rest.matrix.nnz, bool), split.validation.seed), split.test)


def _hide_one(
    likes: Likes, seed: tuple[int, int], at_least: int, latest: bool
) -> tuple[Likes, HeldOut]:
    users, eligible = likes.matrix.nonzero()[0], np.ones(likes.matrix.nnz, bool)
    if latest:
        assert likes.times is not None
        eligible = timeline.latest_of_each(users, likes.times)
    return hide(likes, timeline.one_of_each(users, eligible, at_least, seed), seed)


def hide(likes: Likes, hidden: np.ndarray, seed: tuple[int, int]) -> tuple[Likes, HeldOut]:
    """Take out the likes that ``hidden`` marks, which has an entry for each like in order."""
    users, items = (side[hidden].astype(np.int64) for side in likes.matrix.nonzero())
    gone = pair_matrix(users, items, likes.matrix.shape)
    kept, times = (
        (None, None) if likes.times is None else (likes.times[~hidden], likes.times[hidden])
    )
    rest = replace(likes, matrix=likes.matrix > gone, rated=likes.rated > gone, times=kept)
    return rest, HeldOut(users, items, likes.matrix, seed, times)
