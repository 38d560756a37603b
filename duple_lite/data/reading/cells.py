"""What one cell means: as text, as an id or as a rating, and what kind of thing it is."""

import math
import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

MISSING = {"", "-", "?", "na", "n/a", "#n/a", "nan", "null", "none", "\\n"}
_FOR = "true,yes,y,like,liked,up,thumbs up,👍,positive,recommended"
_AGAINST = "false,no,n,dislike,disliked,down,thumbs down,👎,negative,not recommended"
VERDICTS = dict.fromkeys(_FOR.split(","), 1.0) | dict.fromkeys(_AGAINST.split(","), 0.0)

NUMBER = r"[+-]?(?:\d+\.?\d*|\.\d+|\d+,\d\d?)(?:e[+-]?\d+)?"
ADDRESS = r"(?:https?://|www\.)\S+"
CLOCK = r"\d\d?:\d\d(?::[\d.]+)? ?(?:[aApP][mM])?"
_AFTER = r" ?(?:stars?|[★⭐%]\ufe0f?)|(?: [-–=]|:| ?\() ?[^\W\d].*"
_GRADE = rf"({NUMBER})(?: ?(?:/|out of) ?(\d+))?(?:{_AFTER})?"
_STARS = "(?:[★⭐]\ufe0f? ?)+½?☆*|½☆*"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DATES = (
    r"(?:19|20)\d\d[/.年-]\d\d?[/.月-]\d\d?日?",
    r"\d\d?[/. -]\d\d?,?[/. -](?:19|20)\d\d|\d\d?/\d\d?/\d\d|\d\d[.-]\d\d[.-]\d\d",
    rf"(?:[a-z]+,? )?(?:\d\d?[ -]{_MONTH}|{_MONTH} \d\d?)(?:,?[ -]\d\d(?:\d\d)?|(?= \d\d:))",
)
_KINDS = {
    "dates": rf"(?:{'|'.join(_DATES)})(?:,?[ t]\d.*)?",
    "epochs": r"(?:[1-9]|[12][,. ]?\d)\d\d(?:[,. ]?\d{3}){2,}(?:[.,]\d+)?",  # seconds since 1970
    "clocks": CLOCK,
    "addresses": ADDRESS,
    "numbers": f"{_GRADE}|{_STARS}",
    "verdicts": "|".join(VERDICTS).replace(" ", "[ _]"),
    "words": ".*",
}
_KIND = re.compile("|".join(f"(?P<{name}>{form})" for name, form in _KINDS.items()), re.IGNORECASE)
_WITH_POINT = re.compile(r"-?\d+\.0+|\d[.,]\d+[eE]\+\d\d")
_CONTROLS = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\x7f\ufeff\u200b]")


def kind(line: str) -> str:
    """The first of ``_KINDS`` that the line is one of."""
    found = _KIND.fullmatch(line)
    return str(found and found.lastgroup)


def is_number(text: str) -> bool:
    """Whether the text is a number, with a decimal point or a decimal comma."""
    return bool(re.fullmatch(NUMBER, text, re.IGNORECASE))


def as_line(cell: Any) -> str:
    """The cell as one line of text. The entries of a list are joined by ``|``."""
    if isinstance(cell, list | tuple | np.ndarray):
        return "|".join(map(as_line, cell))
    if isinstance(cell, bytes):
        cell = cell.decode(errors="replace")
    if isinstance(cell, float | np.floating) and float(cell).is_integer():
        cell = int(cell)
    text = cell if isinstance(cell, str) else "" if pd.isna(cell) else str(cell)
    return " ".join(unicodedata.normalize("NFC", _CONTROLS.sub("", text)).split())


def as_id(cell: Any) -> str:
    """The cell as text. Spreadsheets and data frames write the id 7 as 7.0; 007 and 1e5 stay."""
    if isinstance(cell, str) and cell.isascii() and cell.isalnum():
        return cell
    text = as_line(cell)
    if text.startswith('="') and text.endswith('"'):  # how an export protects leading zeros
        return text[2:-1]
    if _WITH_POINT.fullmatch(text):
        number = Decimal(text.replace(",", "."))
        if int(number.as_tuple().exponent) > 0 and number.adjusted() > 10:
            raise ValueError("is an id that a spreadsheet has rounded. Export the ids as text.")
        if number == int(number):
            return str(int(number))
    return text


def as_rating(cell: Any) -> float | None:
    """The cell as a number: NaN if it says that there is none, and None if it is no rating.

    ``4``, ``4/5``, ``4 stars``, ``4 - Good`` and ``★★★★☆`` are all 4.
    """
    line = as_line(cell)
    if re.fullmatch(_STARS, line):
        return sum(map(line.count, "★⭐")) + line.count("½") / 2
    text = unicodedata.normalize("NFKC", line).casefold().replace("_", " ")
    if text in MISSING or text in VERDICTS:
        return VERDICTS.get(text, math.nan)
    if not (grade := re.fullmatch(_GRADE, text)):
        return None
    value = float(grade[1].replace(",", "."))
    return value if abs(value) <= 1e30 else None


def spelling(cell: Any) -> str:
    """The cell as it is compared with an option's values: without case, or commas."""
    return as_id(cell).casefold().replace(",", "")


def spelt(values: Any) -> list[str]:
    """The ``spelling`` of each of an option's values, which commas part in a string."""
    listed = values.split(",") if isinstance(values, str) else values
    return list(map(spelling, listed if isinstance(listed, Iterable) else [listed]))


def out_of(line: str) -> int | None:
    """The top of the scale, if the rating says it: 5 for ``4/5``."""
    grade = re.fullmatch(_GRADE, line, re.IGNORECASE)
    return int(grade[2]) if grade and grade[2] else None
