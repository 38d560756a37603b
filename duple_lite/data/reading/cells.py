"""What a cell means as an id, a rating, a time or text. Each distinct cell is read once."""

import math
import re
import unicodedata
from collections.abc import Callable
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

from duple_lite.data.reading.tables import Table

MISSING = {"", "-", "?", "na", "n/a", "#n/a", "nan", "null", "none", "\\n"}
VERDICTS = {
    **dict.fromkeys(["true", "yes", "y", "like", "liked", "up", "thumbs up", "👍"], 1.0),
    **dict.fromkeys(["false", "no", "n", "dislike", "disliked", "down", "thumbs down", "👎"], 0.0),
}
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+|\d+,\d\d?)(e[+-]?\d+)?", re.IGNORECASE)
_WITH_POINT = re.compile(r"-?\d+\.0+|\d[.,]\d+[eE]\+\d\d")
_GROUPED = "[0-9]{1,3}(?:[,. \xa0\u202f][0-9]{3}){2,}"
_YEAR_LAST = r"^(\d\d?)[/.-](\d\d?)[/.-]\d{2,4}\b"
_CONTROLS = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\x7f\ufeff\u200b]")


def is_number(text: str) -> bool:
    """Whether the text is a number, with a decimal point or a decimal comma."""
    return bool(_NUMBER.fullmatch(text))


def is_date(text: str) -> bool:
    """Whether the text starts like a date, or is a count of seconds since 1970."""
    return bool(re.match(r"\d{9,}|\d{1,4}[/.-]\d\d?[/.-]\d{1,4}", text))


def as_line(cell: Any) -> str:
    """The cell as one line of text. The entries of a list are joined by ``|``."""
    if isinstance(cell, list | tuple | np.ndarray):
        return "|".join(map(as_line, cell))
    if isinstance(cell, bytes):
        cell = cell.decode(errors="replace")
    if isinstance(cell, float | np.floating) and cell.is_integer():
        cell = int(cell)
    text = cell if isinstance(cell, str) else "" if pd.isna(cell) else str(cell)
    return " ".join(unicodedata.normalize("NFC", _CONTROLS.sub("", text)).split())


def as_id(cell: Any) -> str:
    """The cell as text. Spreadsheets and data frames write the id 7 as 7.0; 007 and 1e5 stay."""
    if isinstance(cell, str) and cell.isascii() and cell.isalnum():
        return cell
    text = as_line(cell)
    if _WITH_POINT.fullmatch(text):
        number = Decimal(text.replace(",", "."))
        if int(number.as_tuple().exponent) > 0 and number.adjusted() > 10:
            raise ValueError("is an id that a spreadsheet has rounded. Export the ids as text.")
        if number == int(number):
            return str(int(number))
    return text


def as_rating(cell: Any) -> float:
    """The cell as a number, and NaN if it says that there is none."""
    text = unicodedata.normalize("NFKC", as_line(cell)).casefold().replace("_", " ")
    if text in MISSING or text in VERDICTS:
        return VERDICTS.get(text, math.nan)
    if not is_number(text) or abs(value := float(text.replace(",", "."))) > 1e30:
        raise ValueError("is not a rating. Write a plain number, such as 4 or 3.5.")
    return value


def distinct(
    table: Table, column: pd.Series, read: Callable[[Any], Any]
) -> tuple[np.ndarray, list[Any]]:
    """Each row's place in a list, and that list: what ``read`` makes of the distinct cells."""
    try:
        codes, cells = _factorise(column)
    except (TypeError, NotImplementedError) as error:
        raise table.fault(column.index[0], "expected one value in a cell, not several.") from error
    values = []
    for code, cell in enumerate(cells):
        try:
            values.append(read(cell))
        except ValueError as error:
            place = column.index[(codes == code).argmax()]
            raise table.fault(place, f"{str(cell)[:60]!r} {error}") from error
    return codes, values


def times(table: Table, column: pd.Series, rows: np.ndarray) -> np.ndarray:
    """Numbers that put those ``rows`` in order of time. A row without one is the earliest."""
    wanted = np.zeros(len(column), bool)
    wanted[rows] = True
    text = column[wanted].astype("string").fillna("").str.strip()
    known = ~text.str.lower().isin(MISSING).to_numpy(bool)
    digits = text.mask(text.str.fullmatch(_GROUPED), text.str.replace(r"\D", "", regex=True))
    values = pd.to_numeric(digits.str.replace(",", "."), errors="coerce")
    if 2 * values.notna().sum() < known.sum():
        first = _is_day_first(table, column, text)
        values = pd.to_datetime(text, errors="coerce", format="mixed", dayfirst=first, utc=True)
    if (bad := known & values.isna().to_numpy()).any():
        raise table.fault(
            text.index[bad.argmax()],
            f"{text.iloc[bad.argmax()]!r} is not a time like the others. Mend it, or use "
            "--time-column none to let the last row count.",
        )
    return values.rank().to_numpy(float, na_value=0.0)[np.sort(rows).searchsorted(rows)]


def _factorise(column: pd.Series) -> tuple[np.ndarray, list[Any]]:
    """Each row's place among the column's distinct cells, and those cells."""
    if (numbers := _plain_numbers(column)) is None:
        codes, cells = pd.factorize(column, use_na_sentinel=False)
        return codes.astype(np.int32), cells.tolist()
    met = np.zeros(numbers.max() + 1, bool)
    met[numbers] = True
    places = np.cumsum(met, dtype=np.int32) - 1
    return places[numbers], list(map(str, np.flatnonzero(met).tolist()))


def _plain_numbers(column: pd.Series) -> np.ndarray | None:
    """Small numbers without a leading zero index a table, which is quicker than hashing."""
    is_text = isinstance(column.dtype, pd.ArrowDtype) and column.dtype.type is str
    if not is_text or column.empty or column.hasnans:
        return None
    try:
        column.head(100).astype("uint32[pyarrow]")  # a failing cast takes as long as its input
        numbers = column.astype("uint32[pyarrow]").to_numpy()
    except ValueError:
        return None
    zeros = column[column.str.startswith("0")].unique()
    return numbers if set(zeros) <= {"0"} and numbers.max() <= len(numbers) else None


def _is_day_first(table: Table, column: pd.Series, needed: pd.Series) -> bool:
    """Whether 01/02/2024 is in February, going by the column's dates that can be read one way."""
    if (doubtful := needed[needed.str.match(_YEAR_LAST).to_numpy(bool)]).empty:
        return False
    parts = column.drop_duplicates().astype("string").str.strip().str.extract(_YEAR_LAST)
    first, second = (parts.dropna().astype(int) > 12).any()
    if first == second:
        raise table.fault(
            doubtful.index[0],
            f"{doubtful.iloc[0]!r} may have its day or its month first, and it decides which of "
            "two ratings counts. Write dates as 2024-01-31, or use --time-column none.",
        )
    return bool(first)
