"""Finding a table's header, and which column is which."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from duple_lite.data.reading.cells import is_date, is_number
from duple_lite.data.reading.tables import Table
from duple_lite.errors import InputError

Column = str | int
"""A column's name, or its place counted from 1."""
NONE = "none"


def _ids(things: str) -> list[str]:
    return [thing + end for end in ("id", "", "name") for thing in things.split()]


_THINGS = "item movie film book product song track game anime business recipe article course"
COUNTS = ["plays", "playcount", "playcounts", "count", "counts", "listens", "listencount"]
COUNTS += ["clicks", "views", "purchases", "quantity", "hours", "playtime", "weight"]
TITLES = ["title", "name", *(t + end for end in ("title", "name", "") for t in _THINGS.split())]
LISTS = ["genres", "genre", "categories", "category", "keywords", "attributes", "features", "类型"]
PROSE = ["description", "overview", "summary", "synopsis", "plot", "abstract"]
PROSE += ["author", "authors", "bookauthor", "artist", "director", "brand", "简介"]
NAMES = {
    "user": [*_ids("user customer reviewer member reader visitor student person"), "uid", "用户"],
    "item": [
        *_ids(_THINGS),
        "iid",
        "asin",
        "parentasin",
        "isbn",
        "sku",
        "物品",
        *TITLES,
        *_ids("artist"),
    ],
    "rating": [
        *("rating", "ratings", "score", "stars", "star", "rate", "overall", "userrating"),
        *("bookrating", "starrating", "grade", "vote", "liked", "like", "thumbs", "thumb"),
        *("label", "value", "评分", *COUNTS),
    ],
    "time": [
        *("timestamp", "time", "date", "datetime", "ts", "unixreviewtime", "ratedat"),
        *("createdat", "updatedat", "ratingdate", "daterated", "时间"),
    ],
    "title": [*TITLES, "标题"],
    "tags": ["tags", "tag", "标签"],
}
"""For each role, the names that it goes by, the likeliest first, as ``key`` spells them."""


def key(name: object) -> str:
    """A name without its case, spaces and punctuation, or a suffix such as ``(1-5)``."""
    plain = unicodedata.normalize("NFKC", str(name)).casefold()
    return re.sub(r"\(.*\)|:(token|float)(_seq)?$|[\W_]", "", plain)


@dataclass(frozen=True)
class Layout:
    """Where a table's rows start, and what its columns are called."""

    table: Table
    start: int
    """The first row of data, counted from 0."""
    width: int
    header: list[str] | None

    @classmethod
    def of(cls, table: Table, required: Sequence[Sequence[Column]]) -> Layout:
        """The header is the first row with one of the names for each ``required`` column."""
        rows = [[cell.strip() for cell in row] for row in table.head]
        if table.labelled:
            return cls(table, 1, len(rows[0]), rows[0])
        full = [n for n, row in enumerate(rows) if sum(map(bool, row)) > 1]
        if not full:
            raise InputError(
                f"{table.name} has no table of two or more columns in its first rows "
                f"({table.form})." + " If it should, use --separator." * (table.unit == "line")
            )
        wanted = [set(map(key, names)) for names in required]
        found = {n: sum(bool(names & _words(rows[n])) for names in wanted) for n in full}
        # A row of data may hold a name by chance, but seldom without a number beside it.
        named = [n for n in full if found[n] == len(wanted) > 1 or _is_words(rows[n])]
        best = max(named, key=found.__getitem__, default=full[0])
        if not (named and found[best]):
            best = full[0]
            below = zip(*(rows[n] for n in full[1:]), strict=False)
            if not (_is_words(rows[best]) and any(all(map(is_number, c)) for c in below)):
                return cls(table, best, len(rows[best]), None)
        return cls(table, best + 1, len(rows[best]), rows[best])

    def rows(self) -> pd.DataFrame:
        """The cells below the header, with columns numbered from 0."""
        return self.table.rows(self.start, range(self.width))

    def sample(self, column: int) -> list[str]:
        """The column's first few cells that are not empty."""
        cells = (row[column].strip() for row in self.table.head[self.start :] if column < len(row))
        return list(filter(None, cells))

    def label(self, column: int) -> str:
        """What to call the column in a message."""
        return (self.header and self.header[column]) or f"column {column + 1}"

    def named(self, names: Sequence[str], taken: Sequence[int | None] = ()) -> list[int]:
        """The columns that have one of ``names``, in the order of those."""
        keys = [key(cell) for cell in self.header or ()]
        found = (n for name in dict.fromkeys(names) for n, k in enumerate(keys) if k == name)
        return [n for n in found if n not in taken]

    def chosen(self, column: Column) -> int | None:
        """The column that an option names."""
        exact = [n for n, cell in enumerate(self.header or ()) if cell == str(column)]
        if found := exact or (self.named([key(column)]) if key(column) else []):
            return found[0]
        if str(column).isdecimal() and 1 <= int(column) <= self.width:
            return int(column) - 1
        if column == NONE:
            return None
        raise InputError(f"{self.table.name} has no column {column!r}. {self._listing()}")

    def assign(
        self, names: Mapping[str, Sequence[str]], given: Mapping[str, Column | None]
    ) -> dict[str, int | None]:
        """Each role's column: the one given, the one with a usual name, or the next in order."""
        roles = {role: self.chosen(name) for role, name in given.items() if name is not None}
        if len(used := [n for n in roles.values() if n is not None]) > len(set(used)):
            raise InputError(f"One column of {self.table.name} is given two meanings.")
        for role in (role for role in names if role not in roles):
            free = [n for n in range(self.width) if n not in roles.values() and self.sample(n)]
            found = self.named(names[role], list(roles.values())) if self.header else free
            if self.header and len(found) > 1 and self.label(found[0]) == self.label(found[1]):
                raise InputError(f"{self.table.name} has two columns {self.label(found[0])!r}.")
            if not self.header and found and role == "rating" and self._holds_times(found[0]):
                found = []
            roles[role] = found[0] if found else None
        return {role: roles[role] for role in names}

    def require(self, column: int | None, what: str, option: str) -> int:
        """``column``, or an error that says how to name it."""
        if column is None:
            raise InputError(
                f"Cannot tell which column of {self.table.name} ({self.table.form}) holds the "
                f"{what}. {self._listing()} Name it with {option}."
            )
        return column

    def describe(self, roles: Mapping[str, int | None]) -> str:
        """The file, how it was read, and the columns' meanings."""
        notes = [self.table.form] + ["no header"] * (self.header is None)
        above = self.table.head[: self.start - (self.header is not None)]
        if count := sum(any(map(str.strip, row)) for row in above):
            notes.append(f"skipping {count} above the table")
        pairs = [f"{role} = {self.label(n)}" for role, n in roles.items() if n is not None]
        return f"{self.table.name} ({', '.join(notes)}): {', '.join(pairs)}"

    def _holds_times(self, column: int) -> bool:
        return all(map(is_date, self.sample(column)))

    def _listing(self) -> str:
        if self.header is None:
            return f"It has no header, and columns 1 to {self.width}."
        return f"Its columns are: {', '.join(map(self.label, range(min(self.width, 30))))}."


def _words(row: list[str]) -> set[str]:
    return {key(cell) for cell in row if cell and not is_number(cell)}


def _is_words(row: list[str]) -> bool:
    return not any(map(is_number, row))
