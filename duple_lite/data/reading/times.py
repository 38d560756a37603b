"""When each row was rated, as a number."""

import re
from contextlib import suppress

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from duple_lite.data.reading.cells import CLOCK, MISSING

_GROUPED = "[0-9]{1,3}(?:[,. \xa0\u202f][0-9]{3}){2,}"
_YEAR_LAST = r"^(\d\d?)[/.-](\d\d?)[/.-]\d{2,4}\b"


def read_times(cells: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """Each row's time, NaN where it has none, and which rows have one that cannot be read.

    Dates become seconds since 1970, and so do milliseconds. Other numbers stay as they are.
    """
    with suppress(ValueError, TypeError, NotImplementedError):
        cells.head(100).astype("int64[pyarrow]")  # a cast that fails takes as long as its input
        if cells.dtype.kind not in "Mm":
            numbers = cells.astype("int64[pyarrow]").to_numpy(float, na_value=np.nan)
            return _in_seconds(numbers), np.zeros(len(cells), bool)
    if cells.dtype.kind == "M":
        return _since_1970(pd.to_datetime(cells, utc=True)), np.zeros(len(cells), bool)
    codes, distinct = pd.factorize(cells, use_na_sentinel=False)
    text = pd.Series(distinct).astype("string[pyarrow]").fillna("").str.strip()
    known = ~text.str.lower().isin(MISSING).to_numpy(bool)
    sample = _numbers(text[known].iloc[:: len(text) // 1000 + 1])
    is_numeric = 2 * np.isfinite(sample).sum() >= len(sample)
    times = _in_seconds(_numbers(text)) if is_numeric else _dates(text)
    return times[codes], (known & ~np.isfinite(times))[codes]


def why_unread(cell: str) -> str:
    """What is wrong with a time that ``read_times`` could not read."""
    parts = re.match(_YEAR_LAST, cell)
    if parts and max(map(int, parts.groups())) <= 12:
        return f"{cell!r} may have its day or its month first"
    return f"{cell[:60]!r} is not a time like the others"


def _numbers(text: pd.Series) -> np.ndarray:
    digits = text.mask(text.str.fullmatch(_GROUPED), text.str.replace(r"\D", "", regex=True))
    numbers = pd.to_numeric(digits.str.replace(",", "."), errors="coerce")
    return numbers.to_numpy(float, na_value=np.nan, copy=True)


def _in_seconds(numbers: np.ndarray) -> np.ndarray:
    """Counts of milli-, micro- and nanoseconds are known by their size, from 1973 to 2286."""
    if not (numbers >= 1e11).any():
        return numbers
    for unit in (1e3, 1e6, 1e9):
        numbers = np.where(
            (numbers >= 1e8 * unit) & (numbers < 1e10 * unit), numbers / unit, numbers
        )
    return numbers


def _dates(text: pd.Series) -> np.ndarray:
    """01/02/2024 is read only if the other dates show whether the day or the month is first."""
    text = text.str.replace(r" ?(UTC|GMT)$", "", regex=True)
    text = text.str.replace(r"(UTC|GMT)([+-])", r"\2", regex=True)  # or pandas turns the sign
    year_last = text.str.match(_YEAR_LAST).to_numpy(bool)
    starts = text[year_last].str[:10].drop_duplicates().str.extract(_YEAR_LAST)
    day_first, month_first = map(bool, (starts.astype(int) > 12).any())
    readable = (text.str.contains(r"\d") & ~text.str.fullmatch(CLOCK)).to_numpy(bool)
    times = np.full(len(text), np.nan)
    for rows, first in [(readable & ~year_last, False), (year_last, day_first)]:
        if not rows.any() or (rows is year_last and day_first == month_first):
            continue
        # One format for all is many times quicker than "mixed", which takes what that leaves.
        for form in filter(None, (_format(text.iloc[rows.argmax()], first), "mixed")):
            left = rows & np.isnan(times)
            dates = pd.to_datetime(
                text[left], format=form, dayfirst=first, errors="coerce", utc=True
            )
            times[left] = _since_1970(dates)
    return times


def _format(date: str, day_first: bool) -> str:
    """The date's format, if pandas can tell it, for which it needs the year in full."""
    full = re.sub(r"^(\d\d?[/.-]\d\d?[/.-])\d\d\b", r"\g<1>1999", date)
    form = guess_datetime_format(full, dayfirst=day_first) or ""
    return form if full == date else form.replace("%Y", "%y")


def _since_1970(dates: pd.Series) -> np.ndarray:
    return (dates.dt.tz_localize(None).to_numpy() - np.datetime64(0, "s")) / np.timedelta64(1, "s")
