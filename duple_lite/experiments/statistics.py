"""Paired differences: between two lists of numbers, and between two methods' records."""

import math
import zlib
from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.stats import ttest_1samp

from duple_lite.errors import InputError
from duple_lite.evaluation.ranking import PROTOCOLS
from duple_lite.evaluation.statistics import Difference, interval, over_users_and_seeds
from duple_lite.experiments.records import Record, unpack

ERRORS = ("mae", "rmse")
GROUPS = 50
"""A rating record keeps its users' errors in this many groups, so that it stays small."""


def paired(a: ArrayLike, b: ArrayLike) -> Difference:
    """The paired t test of ``a`` less ``b``, which list the same splits or users in one order."""
    if np.size(a) != np.size(b):
        raise InputError(f"Cannot pair {np.size(a)} values with {np.size(b)}.")
    differences = np.asarray(a, float) - np.asarray(b, float)
    mean, half = interval(differences)
    if half > 1e-9 * abs(mean):
        p = ttest_1samp(differences, 0).pvalue
    else:  # every difference is the same, so there is no spread to divide by
        p = half if np.isnan(half) else mean == 0
    return Difference(mean, mean - half, mean + half, float(p))


def difference(
    a: Sequence[Record], b: Sequence[Record], measure: str = "sampled", comparisons: int = 1
) -> Difference:
    """One method's figure less another's, with an interval that covers both users and seeds.

    ``a`` and ``b`` each hold a method's records on one data set, one for each seed. Only the seeds
    that both have are used, and with none the result is NaN. For ranking, ``measure`` names the
    candidates, such as "sampled" or "full", and the figure is NDCG@10 in points. For ratings it is
    "mae" or "rmse". Rating records without ``per_group`` give an interval over the seeds alone.

    Give the number of ``comparisons`` that are read together, and all of their intervals hold at
    once with 95% confidence.
    """
    first, second = paired_figures(measure, a, b)
    if not first.size:
        return Difference(math.nan, math.nan, math.nan, math.nan)
    return over_users_and_seeds(first - second, comparisons)


def paired_figures(measure: str, *methods: Sequence[Record]) -> list[np.ndarray]:
    """For each method's records, a table (seeds, users) in which a row's mean is that run's figure.

    The tables share their rows and columns. For ratings a column is a group of users, and if any
    record lacks the groups, there is a single column.
    """
    if measure not in (known := [*PROTOCOLS, *ERRORS]):
        raise InputError(f"There is no measure named {measure!r}. Choose from: {', '.join(known)}.")
    by_seed = [{record["seed"]: record for record in runs} for runs in methods]
    if any(len(found) < len(runs) for found, runs in zip(by_seed, methods, strict=True)):
        raise InputError("Give one record for each seed: one method, recipe and data set.")
    seeds = sorted(set.intersection(*map(set, by_seed)))
    chosen = [[found[seed] for seed in seeds] for found in by_seed]
    records = [record for runs in chosen for record in runs]
    if len({(record["data"], record.get("fingerprint")) for record in records}) > 1:
        raise InputError("These records were made from different data, so they cannot be paired.")
    grouped = all("per_group" in record for record in records)
    return [np.array([_row(record, measure, grouped) for record in runs]) for runs in chosen]


def _row(record: Record, measure: str, grouped: bool) -> np.ndarray:
    if measure not in record.get("metrics" if measure in ERRORS else "per_user", {}):
        raise InputError(
            f"This {record['study']} record of {record['model']} has no {measure!r} to pair."
        )
    if measure in PROTOCOLS:
        return 100 * unpack(chosen_for(record, measure)["per_user"][measure])
    return record["metrics"][measure] + np.array(record["per_group"][measure] if grouped else [0])


def chosen_for(record: Record, candidates: str) -> Record:
    """The part of a ranking record whose epoch and λ were chosen against these candidates.

    A record that made only one choice, against uniform candidates, gives that one.
    """
    return record.get("by_popular", record) if candidates == "sampled_popular" else record


def per_group(contributions: pd.DataFrame) -> dict[str, list[float]]:
    """What a rating record keeps as ``per_group``, from a ``RatingReport``'s ``contributions()``.

    A user's id decides their group, so it is the same in every run. Each number is the sum of how
    far a group's users lie from the mean, scaled as if the groups were of one size.
    """
    groups = [zlib.crc32(str(user).encode()) % GROUPS for user in contributions.index]
    sums = (contributions - contributions.mean()).groupby(np.array(groups)).sum()
    return (sums.reindex(range(GROUPS), fill_value=0) * GROUPS / len(groups)).to_dict("list")
