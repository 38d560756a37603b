"""What the numbers in a column of ratings mean: which are likes, and which say "not rated"."""

import numpy as np
import pandas as pd

from duple_lite.data.reading.options import question
from duple_lite.settings import checked_number

NINES = (99, 999, 9999, -9, -99, -999, -9999)
"""What questionnaires write for no answer."""


def usual_like(tally: pd.Series) -> float | None:
    """The lowest like, if the values are on a usual scale. ``tally`` counts each value's rows."""
    values, shares = tally.index.to_numpy(), tally.to_numpy() / tally.sum()
    low, high = values.min(), values.max()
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


def suspected_codes(tally: pd.Series) -> list[float]:
    """The values that may stand for "not rated", because they lie outside the others' scale."""
    values, codes = sorted(tally.index, key=abs), []
    if len(values) > 1:
        last, top = abs(values[-1]), abs(values[-2])
        past_stars = len(values) > 4 and 4 <= top <= 10 and last >= 1.8 * top
        if past_stars or (values[-1] in NINES and last > 1.5 * top):
            codes.append(values.pop())
    below = [value for value in values if value <= 0]
    # On a fine scale, such as 0 to 100, a 0 is one rating among many unless it is the commonest.
    stands_out = len(values) <= 22 or tally.idxmax() in below or -1 in below
    if set(below) <= {0, -1} and max(values) > 2 and stands_out:
        codes += below
    return sorted(codes)


def refuse_codes(where: str, tally: pd.Series, codes: list[float]) -> None:
    """Stop and ask whether these values stand for "not rated"."""
    rest, listed = tally.index.drop(codes), [plain(code) for code in codes]
    found = " and ".join(f"{tally[code]:,} ratings of {code:g}" for code in codes)
    every = listed[0] if len(codes) == 1 else ",".join(map(str, listed))
    raise question(
        f'{where} has {found}, which may mean "not rated": the others run from {rest.min():g} '
        f"to {rest.max():g}.",
        ("To leave them out", "unrated", every),
        *((f"To leave out {code} alone", "unrated", code) for code in listed if len(codes) > 1),
        ("If they are real ratings", "unrated", "none"),
    )


def lowest_like(where: str, tally: pd.Series, given: float | None, counted: bool) -> float:
    """The lowest rating that is a like. ``counted`` says that the values count something."""
    if given is not None:
        return float(np.float32(checked_number("like_from", given, -1e30, 1e30, whole=False)))
    values = tally.index
    low, high, usual = values.min(), values.max(), usual_like(tally)
    if usual is not None and not (counted and high > 1):
        return usual
    answers = [
        (
            "For the top quarter of that range",
            "like_from",
            plain(float(f"{high - (high - low) / 4:.3g}")),
        )
    ]
    if high > 0 and (low >= 0 or counted):
        least = ("If every count above 0 is a like", "like_from", plain(values[values > 0].min()))
        answers = [least] if counted else [least, *answers]
    raise question(
        f"The values in {where} run from {low:g} to {high:g}, and do not look like five points, "
        "ten points or likes. Say what a like is with --like-from.",
        *answers,
        ("If they do not measure liking, and every row is a like", "rating_column", "none"),
    )


def plain(value: float) -> float:
    """The value as a person would type it: 4, and not 4.0 or 4.000000119."""
    return int(value) if value == int(value) else float(str(np.float32(value)))
