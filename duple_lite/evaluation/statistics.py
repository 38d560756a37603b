"""Intervals for a mean."""

import math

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
