"""A table's columns: what each is called, and what kind of thing it holds."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import zip_longest
from typing import Any

import numpy as np
import pandas as pd

from duple_lite.data.reading import cells, names, scales
from duple_lite.data.reading.options import NONE, Answer, Name, question
from duple_lite.data.reading.tables import Table
from duple_lite.errors import InputError, TooLargeError

MAX_IDS = 5_000_000
SAMPLE, EVIDENCE = 1000, 100_000
"""How many rows show what a column holds, and how many show how two columns go together."""


@dataclass(frozen=True, eq=False)
class Column:
    """One column of cells, indexed by their lines in the table."""

    table: Table
    place: int
    """Counted from 1."""
    name: str
    """Empty if the header gives none."""
    cells: pd.Series

    @property
    def label(self) -> str:
        """What to call the column in a message."""
        return self.name or f"column {self.place}"

    @property
    def option(self) -> Name:
        """What to call the column in an option."""
        return self.name or self.place

    @cached_property
    def key(self) -> str:
        return names.key(self.name)

    @cached_property
    def topic(self) -> str:
        """What the name says that the column is about. A nameless first one numbers the rows."""
        return names.topic(self.name) if self.name or self.place > 1 else "fact"

    @cached_property
    def sample(self) -> Counter[str]:
        """How often each line occurs, in rows from all over the table. A missing cell is ``""``."""
        codes, distinct = self._part(slice(None, None, len(self.cells) // SAMPLE + 1))
        counts = np.bincount(codes).tolist()
        if len(distinct) == 1 and len(codes) < len(self.cells):  # the exceptions may be rare
            distinct = self.factors[1][:SAMPLE]
        found: Counter[str] = Counter()
        for line, count in zip_longest(map(cells.as_line, distinct), counts, fillvalue=1):
            found["" if str(line).casefold() in cells.MISSING else str(line)] += count
        return found

    @cached_property
    def kind(self) -> str:
        """The ``cells.kind`` of most of the distinct cells, or ``"empty"``."""
        kinds = Counter(map(cells.kind, filter(None, self.sample)))
        return max(sorted(kinds), key=kinds.__getitem__, default="empty")

    @property
    def varies(self) -> bool:
        return len(self.sample) > 1

    @property
    def is_few(self) -> bool:
        return len(self.sample) <= 20

    @property
    def is_graded(self) -> bool:
        return self.kind in ("numbers", "verdicts")

    @cached_property
    def ratings(self) -> np.ndarray:
        """The sample's cells that can be read as ratings."""
        values = np.array(list(map(cells.as_rating, self.sample)), float)
        values = values.repeat(list(self.sample.values()))
        return values[np.isfinite(values)]

    @property
    def looks_rated(self) -> bool:
        """Whether it holds five or ten points, with or without a code for "not rated"."""
        if self.kind != "numbers" or (tally := pd.Series(self.ratings).value_counts()).empty:
            return False
        tally = tally.drop(scales.suspected_codes(tally))
        return len(tally) > 1 and scales.usual_like(tally) in (4, 8)

    @property
    def is_worded(self) -> bool:
        """Whether it holds a few words, such as good and poor, whose worth only the user knows."""
        is_plain = self.kind != "numbers" and not re.search(r"\d", "".join(self.sample))
        return self.is_few and is_plain and None in map(cells.as_rating, self.sample)

    @property
    def could_be_ids(self) -> bool:
        """Dates are no ids, and nor are numbers with a fraction, unless the name says so."""
        fractions = sum(bool(re.fullmatch(r"-?\d+[.,]\d*[1-9]0*", line)) for line in self.sample)
        fits = self.kind not in ("dates", "clocks") and 2 * fractions <= len(self.sample)
        return fits or self.key.endswith("id")

    @cached_property
    def distinct_share(self) -> float:
        """1 if no cell is repeated, and near 0 if a few fill the column."""
        lines = list(filter(None, map(cells.as_line, self.cells.head(10 * SAMPLE))))
        return len(set(lines)) / max(len(lines), 1)

    def follows(self, other: Column) -> bool:
        """Whether ``other`` settles this column, as a film settles its genre.

        Rows with the same ``other`` must then disagree here far less often than chance would have
        them do. A table too small to show that gives False.
        """
        ours, theirs = self._evidence, other._evidence
        _, firsts = np.unique(theirs, return_index=True)
        by_chance = (len(ours) - len(firsts)) * (1 - np.bincount(ours).max() / len(ours))
        return bool(by_chance >= 4 and (ours != ours[firsts[theirs]]).sum() <= by_chance / 10)

    @cached_property
    def _evidence(self) -> np.ndarray:
        return self._part(slice(EVIDENCE))[0]

    def _part(self, rows: slice) -> tuple[np.ndarray, list[Any]]:
        return replace(self, cells=self.cells.iloc[rows]).factors

    @cached_property
    def factors(self) -> tuple[np.ndarray, list[Any]]:
        """Each row's place among the distinct cells, and those cells."""
        try:
            codes, distinct = pd.factorize(self.cells, use_na_sentinel=False)
        except (TypeError, NotImplementedError):  # lists cannot be hashed
            codes, distinct = pd.factorize(np.array(list(map(cells.as_line, self.cells)), object))
        return codes.astype(np.int32), distinct.tolist()

    def read(self, meaning: Callable[[Any], Any]) -> np.ndarray:
        """What ``meaning`` makes of each distinct cell. The rows' codes in ``factors`` index it."""
        values = []
        for code, cell in enumerate(self.factors[1]):
            try:
                values.append(meaning(cell))
            except ValueError as error:
                place = self.cells.index[(self.factors[0] == code).argmax()]
                raise self.table.fault(place, f"{str(cell)[:60]!r} {error}") from error
        return np.array(values, object)

    @cached_property
    def ids(self) -> np.ndarray:
        """The distinct cells as ids."""
        if any(isinstance(cell, list | tuple | dict | np.ndarray) for cell in self.cells.head(9)):
            raise self.table.fault(
                self.cells.index[0], "expected one value in a cell, not several."
            )
        if len(self.factors[1]) > MAX_IDS:
            raise TooLargeError(f"{self.table.name} has more than {MAX_IDS:,} ids, the limit.")
        return self.read(cells.as_id)

    def lines(self) -> np.ndarray:
        """Each row's cell as a line of text."""
        return self.read(cells.as_line)[self.factors[0]]

    def __add__(self, other: Column) -> Column:
        """The two columns as one, such as a title with its year, or a date with its hour."""
        both = pd.Series(self.lines() + " " + other.lines(), self.cells.index)
        return replace(self, name=f"{self.option}+{other.option}", cells=both)


def named(columns: Iterable[Column], usual: Sequence[str]) -> list[Column]:
    """The columns that have one of the ``usual`` names, in the order of those."""
    return sorted((c for c in columns if c.key in usual), key=lambda c: usual.index(c.key))


def first(columns: Iterable[Column]) -> Column | None:
    """The first of the columns, if there are any."""
    return next(iter(columns), None)


def choices(option: str, columns: Sequence[Column]) -> list[Answer]:
    """An answer for each of the first few columns, which gives that column to ``option``."""
    if len({column.label for column in columns}) < len(columns):
        return [(f"If it is column {column.place}", option, column.place) for column in columns]
    return [(f"If it is {column.label}", option, column.option) for column in columns[:6]]


def labels(columns: Sequence[Column], most: int = 12) -> str:
    """The first few columns' labels, for a message."""
    rest = f" and {len(columns) - most:,} more" * (len(columns) > most)
    return ", ".join(column.label[:60] for column in columns[:most]) + rest


@dataclass(frozen=True)
class Layout:
    """A table's columns, without the title above them or a row of totals below."""

    table: Table
    columns: list[Column]
    has_header: bool
    notes: list[str]

    @classmethod
    def of(cls, table: Table, expected: Sequence[Collection[str]], header: str | None) -> Layout:
        """``expected`` has the names of each column that the table needs, to know its header by."""
        head = [[cell.strip() for cell in row] for row in table.head]
        top, has_header = (0, True) if table.labelled else _first_row(table, head, expected)
        has_header = table.labelled or (has_header if header is None else header == "yes")
        rows = table.rows(top + has_header, range(len(head[top])))
        notes = [table.form] + ["no header"] * (not has_header)
        if above := sum(map(any, head[:top])):
            notes.append(f"skipping {above} above the table")
        # The first filled cell of each of the last rows, by the row's place from the end.
        starts = [
            next(filter(None, map(cells.as_line, row)), "") for row in rows.tail(9).to_numpy()
        ]
        end = max((n - len(starts) for n, cell in enumerate(starts) if cell), default=0)
        if end and names.key(starts[end]) in names.TOTALS:
            notes.append(f"skipping the totals on {table.unit} {rows.index[end]}")
            rows = rows.iloc[:end]
        if rows.empty:
            raise InputError(f"{table.name} has no rows below its header.")
        titles = [
            re.sub(r"^Unnamed: \d+$", "", cells.as_id(cell)) * has_header for cell in head[top]
        ]
        columns = [Column(table, n + 1, title, rows[n]) for n, title in enumerate(titles)]
        return cls(table, [c for c in columns if c.name or c.kind != "empty"], has_header, notes)

    def check_first_row(self) -> None:
        """Ask if a first row of words was taken for a rating, but alone has nothing that recurs."""
        top = [cells.as_line(column.cells.iloc[0]) for column in self.columns]
        if self.has_header or re.search(r"\d", "".join(top)):
            return
        recurs = [column.cells.head(EVIDENCE).duplicated(keep=False) for column in self.columns]
        if not (rows := np.any(recurs, axis=0))[0] and rows.sum() > 0.8 * (len(rows) - 1):
            doubt = f"Cannot tell whether the first row of {self.table.name} ({', '.join(top)})"
            answers = ("If it is", "header", "yes"), ("If it is a rating", "header", "no")
            raise question(f"{doubt} is a header.", *answers)

    def find(self, name: Name) -> Column | None:
        """The column that has this name, or else this place. ``A+B`` is two columns as one."""
        text, key = str(name), names.key(name)
        found = [column for column in self.columns if column.name == text]
        found += [column for column in self.columns if key and column.key == key]
        found += [column for column in self.columns if str(column.place) == text]
        if found or "+" not in text:
            return first(found)
        left, right = map(self.find, text.split("+", 1))
        return left + right if left and right else None

    def chosen(self, name: Name) -> Column | None:
        """The column that an option names, which is None for ``"none"``."""
        if (column := self.find(name)) or name == NONE:
            return column
        raise InputError(f"{self.table.name} has no column {name!r}. {self.listing()}")

    def listing(self) -> str:
        """A sentence that lists the columns."""
        if self.has_header:
            return f"Its columns are: {labels(self.columns, 30)}."
        return f"It has no header, and {len(self.columns)} columns."

    def describe(self, roles: Mapping[str, Column | None], used: Iterable[Column] = ()) -> str:
        """The file, how it was read, and what became of every column."""
        pairs = [f"{role} = {column.label}" for role, column in roles.items() if column]
        taken = {column.place for column in (*roles.values(), *used) if column}
        joined = {part for c in roles.values() if c and "+" in c.name for part in c.name.split("+")}
        unused = [c for c in self.columns if c.place not in taken and str(c.option) not in joined]
        rest = f"; not used: {labels(unused, 30)}" * bool(unused)
        return f"{self.table.name} ({', '.join(self.notes)}): {', '.join(pairs)}{rest}"


def _first_row(
    table: Table, rows: list[list[str]], expected: Sequence[Collection[str]]
) -> tuple[int, bool]:
    """Where the table starts among its first ``rows``, and whether it starts with a header."""
    full = [n for n, row in enumerate(rows) if sum(map(bool, row)) > 1]
    if not full:
        raise InputError(
            f"{table.name} has no table of two or more columns in its first rows "
            f"({table.form})." + " If it should, use --separator." * (table.unit == "line")
        )
    corners = {n: names.key(next(filter(None, rows[n]))) for n in full}

    def usual_names(n: int) -> int:
        """A row of data may hold a name by chance, but seldom with a number beside it."""
        keys = {names.key(cell) for cell in rows[n]}
        found = sum(not keys.isdisjoint(usual) for usual in expected)
        starts_with_name = any(corners[n] in usual for usual in expected)
        is_corner = starts_with_name and list(corners.values()).count(corners[n]) == 1
        is_words = not any(map(cells.is_number, rows[n]))
        return found if is_words or found == len(expected) > 1 or is_corner else 0

    if usual_names(best := max(full, key=usual_names)):
        return best, True
    # A header of unknown names has no number, above a column in which every cell has one.
    top, below = rows[full[0]], zip(*(rows[n] for n in full[1:]), strict=False)
    has_number = cells.is_number if re.search(r"\d", "".join(top)) else re.compile(r"\d").search
    is_numbered = any(
        any(column) and all(map(has_number, filter(None, column))) for column in below
    )
    return full[0], is_numbered and not any(map(has_number, top))
