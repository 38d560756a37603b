"""The paired t test."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import ttest_1samp

from duple_lite.errors import InputError
from duple_lite.evaluation.statistics import Difference, interval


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
