"""A sheet with a row for each user and a column for each item, or the other way round."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from duple_lite.data.reading import names
from duple_lite.data.reading.columns import Column, first, named
from duple_lite.data.reading.scales import NINES
from duple_lite.errors import InputError

_NO_TITLE = {word for about in ("summary", "fact") for word in names.WORDS[about]}
_NO_TITLE |= {*names.TOTALS, "count", "id", "of", "rated", "rating", "ratings", "score", "your"}


def is_sheet(down: Column, others: list[Column]) -> bool:
    """Whether each id in ``down`` has about one row, beside many columns on one scale."""
    if named(others, names.USUAL["rating"]) or down.distinct_share <= 0.8:
        return False
    rated = rated_columns(others)
    is_mixed = len({column.topic == "rating" for column in rated}) > 1  # as in one's own export
    is_alike = len(rated) > 2 and (max(map(_top, rated)) <= 10 or share_a_scale(rated))
    return len(rated) > 9 or (is_alike and not is_mixed)


def rated_columns(columns: list[Column]) -> list[Column]:
    """Those with ratings, and not a form's other answers, such as an age, a comment or a yes."""
    # "Total" and "Your age" are no items, but "Total Recall" and "Ice Age" are.
    free = [c for c in columns if not set() < names.words(c.name) <= _NO_TITLE]
    kind = max(["numbers", "verdicts"], key=[column.kind for column in free].count)
    rated = [column for column in free if column.kind in (kind, "empty")]
    if rated and np.median([_top(column) for column in rated]) <= 10:  # and so these are no counts
        rated = [column for column in rated if _top(column, 0.5) <= 10]
    return rated


def share_a_scale(columns: list[Column]) -> bool:
    """Whether there are three or more, of which the first and nearly all reach about as high."""
    filled = [column for column in columns if column.kind != "empty"]
    if len(filled) < 3 or not all(column.is_graded for column in filled):
        return False
    tops = np.array([_top(column) for column in filled])
    near = (tops <= 2 * np.median(tops)) & (3 * tops >= np.median(tops))
    return bool(near[0] and near.mean() >= 0.8)


def _top(column: Column, share: float = 0.9) -> float:
    """The size that this share of the column's ratings do not exceed."""
    sizes = np.abs(column.ratings[~np.isin(column.ratings, NINES)])
    return float(np.quantile(sizes, share, method="lower")) if len(sizes) else 0.0


def melt(
    free: list[Column], down: Column | None, time: Column | None
) -> tuple[Column, Column, Column, Column | None, list[Column]]:
    """A row for each filled cell: its column's name, its rating, and its row's id and time.

    The last result lists the columns that held the ratings.
    """
    free = [column for column in free if column is not time]
    if len(free) < 2:
        raise InputError("A sheet needs two or more columns of ratings.")
    rated, lines = rated_columns(free) or free, free[0].cells.index
    unique = (c for c in free if (c is free[0] or c.kind == "words") and c.distinct_share == 1)
    down = down or first(unique) or replace(free[0], name="the row", cells=lines.to_series())
    rated = [column for column in rated if column is not down]
    # A form heads a grid's columns with "How did you like these? [Alien]".
    headings = pd.Index([re.sub(r"^.+ \[(.+)\]$", r"\1", column.label) for column in rated])
    if (twice := headings.duplicated()).any():
        raise InputError(f"{down.table.name} has two columns {headings[twice][0]!r}.")
    grid = np.array([column.cells.to_numpy(object, na_value="") for column in rated], object).T
    rows, places = np.nonzero(grid != "")
    return (
        replace(down, name="the header", cells=pd.Series(headings[places], lines[rows])),
        replace(
            down, name=f"{len(rated):,} columns", cells=pd.Series(grid[rows, places], lines[rows])
        ),
        replace(down, cells=down.cells.iloc[rows]),
        time and replace(time, cells=time.cells.iloc[rows]),
        rated,
    )
