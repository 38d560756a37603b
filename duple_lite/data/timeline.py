"""Cutting a data set's whole log at two moments."""

from collections.abc import Sequence
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from duple_lite.data.dataset import Dataset, Likes
from duple_lite.data.repeats import merge_repeats
from duple_lite.errors import InputError

CUTS = (0.8, 0.9)


def times_of(data: Dataset, ratings: pd.DataFrame) -> np.ndarray:
    """The times of some of the data's ``ratings``, or an error if they cannot be put in order."""
    if "time" not in ratings:
        raise InputError(
            f"{data.name} has no times, so it cannot be split by them. If it has a column of "
            "times, name it with --time-column, and see what the summary says about it."
        )
    if missing := int(ratings["time"].isna().sum()):
        raise InputError(
            f"{missing:,} rows of {data.name} have no time, so it cannot be split by time. "
            "Give them one, or remove them."
        )
    if ratings["time"].min() == ratings["time"].max():
        raise InputError(f"Every row of {data.name} has the same time. Use the random split.")
    return ratings["time"].to_numpy()


def cut(data: Dataset, cuts: Sequence[Any], seed: int) -> tuple[Dataset, list[pd.DataFrame]]:
    """The data set as it stood at the first cut, and the new ratings after each cut.

    The first knows of no user, item or tag from later on. The others have ids for their ``user``
    and ``item``. A pair with several rows belongs to the part in which it first appears.
    """
    log = data.ratings if data.log is None else data.log
    times, random = times_of(data, log), np.random.default_rng([seed, 4])
    draws = int(random.integers(2**32))  # both cuts break ties alike, so parts never overlap
    first, second = (_before(times, each, draws) for each in cuts)
    if not first.any() or second.all() or (first > second).any():
        raise InputError(
            f"The cuts {tuple(cuts)} must be in order, with ratings before the first and after the "
            f"second. The times of {data.name} run from {_shown(times.min())} to "
            f"{_shown(times.max())}."
        )
    pairs = np.arange(len(log))  # without a log, no pair has two rows
    if data.log is not None:
        pairs = log.groupby(["user", "item"], sort=False).ngroup().to_numpy()
    later = []
    for before, until in [(first, second), (second, np.ones_like(second))]:
        is_old = np.zeros(len(log), bool)
        is_old[pairs[before]] = True
        new = merge_repeats(log[until & ~is_old[pairs]], data.adds_up)
        ids = {"user": data.users, "item": data.items.index}
        later.append(new.assign(**{x: pd.Categorical.from_codes(new[x], ids[x]) for x in ids}))
    return _with_only(data, merge_repeats(log[first], data.adds_up)), later


def _before(times: np.ndarray, cut: Any, draws: int) -> np.ndarray:
    """Which rows come before a moment, or are among the earliest share of the rows."""
    if not (isinstance(cut, Real) and 0 <= float(cut) <= 1):
        return times < _moment(cut)
    count = min(round(float(cut) * len(times)), len(times) - 1)
    moment = np.partition(times, count)[count]
    chosen, tied = times < moment, np.flatnonzero(times == moment)
    chosen[np.random.default_rng(draws).permutation(tied)[: count - chosen.sum()]] = True
    return chosen


def _moment(cut: Any) -> float:
    try:
        return float(cut) if isinstance(cut, Real) else pd.Timestamp(cut).timestamp()
    except (TypeError, ValueError) as error:
        raise InputError(
            f"A cut is a share of the ratings, such as 0.8, or a date, such as 2024-01-31, not "
            f"{cut!r}."
        ) from error


def _shown(time: float) -> str:
    return f"{pd.Timestamp(time, unit='s'):%Y-%m-%d}" if 1e8 < time < 1e10 else f"{time:g}"


def _with_only(data: Dataset, ratings: pd.DataFrame) -> Dataset:
    """The data set of these ratings, and of no user or item that they do not name."""
    (rows, users), (columns, items) = (
        pd.factorize(ratings[side].to_numpy(), sort=True) for side in ("user", "item")
    )
    described = data.items.iloc[items]
    return replace(
        data,
        users=data.users[users],
        items=described.assign(tags="") if data.users_wrote_tags else described,
        ratings=ratings.assign(user=rows, item=columns).reset_index(drop=True),
        vectors=None if data.vectors is None else data.vectors[items],
        log=None,
    )


def locate(
    later: pd.DataFrame, users: pd.Index, items: pd.Index
) -> tuple[pd.DataFrame, dict[str, int]]:
    """The ``later`` ratings of these users and items, by row number, and counts of the others."""
    rows, columns = users.get_indexer(later["user"]), items.get_indexer(later["item"])
    known = (rows >= 0) & (columns >= 0)
    left_out = {
        "users": later["user"][rows < 0].nunique(),
        "items": later["item"][columns < 0].nunique(),
        "pairs": int((~known).sum()),
    }
    return later.assign(user=rows, item=columns)[known], left_out


def latest_of_each(users: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Which rows have their user's latest time."""
    return times == pd.Series(times).groupby(users).transform("max").to_numpy()


def horizon(likes: Likes, hidden: np.ndarray) -> str:
    """Where most of the ``hidden`` likes lie, in parts that a user made.

    They are ``later`` than nearly all the others, or ``next`` after their own user's others, or
    else at ``any`` time.
    """
    if likes.times is None or hidden.all() or not hidden.any():
        return "any"
    times, users = pd.Series(likes.times), likes.matrix.nonzero()[0]
    kept = times.mask(hidden)
    ends = {"later": kept.quantile(0.99), "next": kept.groupby(users).transform("max")}
    return next((name for name, end in ends.items() if (times < end)[hidden].mean() < 0.1), "any")


def one_of_each(
    users: np.ndarray, eligible: np.ndarray, at_least: int, seed: Sequence[int]
) -> np.ndarray:
    """One random ``eligible`` row of each user who has ``at_least`` rows. ``users`` is sorted."""
    rows, counts = np.flatnonzero(eligible), np.bincount(users)
    choices = np.bincount(users[rows], minlength=len(counts))
    chosen, enough = np.zeros(len(users), bool), counts >= at_least
    offsets = np.random.default_rng([*seed, 0]).random(enough.sum()) * choices[enough]
    chosen[rows[(choices.cumsum() - choices)[enough] + offsets.astype(int)]] = True
    return chosen
