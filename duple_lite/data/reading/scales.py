"""What counts as a like in a user's own ratings."""

import numpy as np
import pandas as pd

from duple_lite.data.reading.tables import Table
from duple_lite.errors import InputError
from duple_lite.settings import checked_number


def lowest_like(
    table: Table,
    scale: np.ndarray,
    codes: np.ndarray,
    places: pd.Index,
    given: float | None,
    counted: bool,
) -> tuple[float, str]:
    """The lowest rating that is a like, and the same in words.

    The ratings are ``scale[codes]``, at ``places`` in the table. They are ``counted`` if their
    column is named as a count, such as of plays.
    """
    parts = np.array_split(codes, len(codes) // 2**18 + 1)  # bincount copies its input
    counts = np.sum([np.bincount(part, minlength=len(scale)) for part in parts], axis=0)
    values, counts = scale[counts > 0], counts[counts > 0]
    low, high = values.min(), values.max()
    if given is not None:
        like_from = float(np.float32(checked_number("like_from", given, -1e30, 1e30, whole=False)))
    elif (usual := _usual_like(values, counts)) is None or (counted and high > 1):
        highest = places[scale[codes].argmax()]
        raise InputError(
            f"The values in {table.name} run from {low:g} to {high:g} ({table.unit} {highest}), "
            "and do not look like five points, ten points or likes. Say what a like is with "
            f"--like-from (like_from= in Python): for play counts, {low:g} keeps them all."
        )
    else:
        like_from = usual
    if like_from > high:
        raise InputError(
            f"No rating of {table.name} reaches {like_from:g}: the highest is {high:g}. "
            "Say what a like is with --like-from."
        )
    if low == high:
        return like_from, "every row is a like"
    return like_from, f"ratings from {low:g} to {high:g}, of which {like_from:g} or more is a like"


def _usual_like(values: np.ndarray, counts: np.ndarray) -> float | None:
    """The lowest like, if the distinct ``values``, met ``counts`` times, are on a usual scale."""
    low, high, shares = values.min(), values.max(), counts / counts.sum()
    if set(values) <= {-1, 0, 1}:
        return 1.0
    if low == high > 0:
        return float(low)
    if low < 0:
        return None
    # Counts of plays or clicks can stay below ten, but most of them are the lowest.
    if len(values) > 2 and low <= 1 and shares[values == low].sum() > 0.5:
        return None
    if 4 <= high <= 5:
        return 4.0
    # A stray 10 among five stars must not turn every other rating into a dislike.
    return 8.0 if 8 <= high <= 10 and shares[values > 5].sum() > 0.1 else None
