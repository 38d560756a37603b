"""Intervals: for a mean over seeds, and for a difference over both users and seeds."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from duple_lite.errors import InputError

CONFIDENCE = 0.95


def interval(values: ArrayLike) -> tuple[float, float]:
    """The mean, and half the width of its 95% Student's t interval, which is NaN for one value."""
    sample = np.asarray(values, dtype=float)
    if sample.ndim != 1 or not len(sample):
        raise InputError(f"Expected a list of at least one number, not the shape {sample.shape}.")
    if len(sample) == 1:
        return float(sample[0]), math.nan
    quantile = stats.t.ppf((1 + CONFIDENCE) / 2, len(sample) - 1)
    return float(sample.mean()), float(quantile * sample.std(ddof=1) / math.sqrt(len(sample)))


@dataclass(frozen=True)
class Difference:
    """A mean difference, its 95% interval, and its two-sided p."""

    mean: float
    low: float
    high: float
    p: float


def over_users_and_seeds(differences: ArrayLike, comparisons: int = 1) -> Difference:
    """The mean of paired ``differences`` (seeds, users), where NaN marks a user not in that test.

    Other users would give another mean, and so would other seeds, so the interval allows for both.
    It is never narrower than the t interval of the seeds' own means: a few seeds can agree by
    chance, and the users would then seem to be all that varies.

    With several ``comparisons``, the interval and p have Bonferroni's correction: all of their
    intervals then hold together with 95% confidence.
    """
    table = np.atleast_2d(np.asarray(differences, float))
    both, seeds = (_crossed(each, comparisons) for each in (table, np.nanmean(table, 1)[:, None]))
    return seeds if seeds.high > both.high else both


def _crossed(table: np.ndarray, comparisons: int) -> Difference:
    """The variance is that of the users' means plus that of the seeds', less the noise in both.

    It is never less than either alone. The degrees of freedom are Satterthwaite's.
    """
    present = ~np.isnan(table)
    weights = present / present.sum(1, keepdims=True) / len(table)
    mean = float(np.nansum(weights * table))
    errors = np.nan_to_num(weights * (table - mean))
    counts = np.array([len(table), present.any(0).sum(), present.sum()])
    sums = [np.square(part).sum() for part in (errors.sum(1), errors.sum(0), errors)]
    freedom = np.maximum(counts - 1, 1)
    of_seeds, of_users, noise = sums * counts / freedom
    variance = max(of_seeds + of_users - noise, of_seeds, of_users)
    if counts[2] < 2:
        return Difference(mean, math.nan, math.nan, math.nan)
    if variance <= (1e-12 * mean) ** 2:
        return Difference(mean, mean, mean, float(mean == 0))
    degrees = variance**2 / (of_seeds**2 / freedom[0] + of_users**2 / freedom[1])
    spread = stats.t(max(degrees, min(freedom[counts > 1])), scale=math.sqrt(variance))
    half = float(spread.isf((1 - CONFIDENCE) / 2 / comparisons))
    p = min(1.0, 2 * comparisons * float(spread.sf(abs(mean))))
    return Difference(mean, mean - half, mean + half, p)
