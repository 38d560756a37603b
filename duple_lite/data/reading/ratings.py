"""From the columns of one table to its ratings: one for each pair of a user and an item."""

import numpy as np
import pandas as pd
from scipy import sparse

from duple_lite.data.reading import cells, names
from duple_lite.data.reading.columns import Column, Layout, choices, labels
from duple_lite.data.reading.options import NONE, Answer, Reading, Values, question
from duple_lite.data.reading.roles import ROLES, Roles
from duple_lite.data.reading.times import read_times, why_unread
from duple_lite.data.repeats import latest
from duple_lite.errors import InputError


class Ratings:
    """The rows of a table that have a user, an item and a rating, and an account of the others."""

    def __init__(self, layout: Layout, roles: Roles, reading: Reading) -> None:
        self.layout, self.roles, self.table = layout, roles, layout.table
        user, item, lines = roles.user, roles.item, roles.user.cells.index
        gaps = {"no user": _where(user, user.ids == ""), "no item": _where(item, item.ids == "")}
        values = np.ones(len(lines), np.float32)
        if roles.rating:
            values = _values(roles.rating, reading.unrated)
            gaps["no rating"] = np.isnan(values)
        dropped = np.logical_and.reduce(list(gaps.values()))  # an empty row needs no mention
        if roles.event:
            whole = ~np.logical_or.reduce(list(gaps.values()))
            gaps["another event"] = _other_events(roles, roles.event, whole, reading.events)
        left_out = []
        for what, gap in gaps.items():
            if count := int((new := gap & ~dropped).sum()):
                left_out.append(
                    f"{count:,} with {what} (first at {self.table.unit} {lines[new.argmax()]})"
                )
                dropped |= new
        self.notes = [f"rows left out: {', '.join(left_out)}"] if left_out else []
        if dropped.all():
            raise InputError("; ".join([f"{self.table.name} has no ratings", *self.notes]) + ".")
        self.kept = ~dropped if dropped.any() else slice(None)
        self.values, self.lines = values[self.kept], lines[self.kept]
        self.users, self.items = (
            set(
                column.ids[pd.unique(column.factors[0][self.kept])] if dropped.any() else column.ids
            )
            for column in (user, item)
        )

    def account(self, pairs: pd.DataFrame, like_from: float) -> str:
        """The table's line of the summary, once it is merged into ``pairs``."""
        low, high = pairs["rating"].min(), pairs["rating"].max()
        scale = f"ratings from {low:g} to {high:g}, of which {like_from:g} or more is a like"
        roles = {role: getattr(self.roles, role) for role in ROLES}
        parts = [
            self.layout.describe(roles, self.roles.melted),
            "every row is a like" if low == high >= like_from else scale,
            f"{len(pairs):,} ratings by {len(self.users):,} users of {len(self.items):,} items",
        ]
        return f"{'; '.join(parts + self.notes)}.{self.table.doubt}"

    def merge(self, users: pd.Index, items: pd.Index, repeats: str | None) -> pd.DataFrame:
        """A row for each pair, as in ``Dataset.ratings``. ``repeats`` is None if in doubt."""
        user, item = (
            ids.get_indexer(column.ids).astype(np.int32)[column.factors[0][self.kept]]
            for ids, column in ((users, self.roles.user), (items, self.roles.item))
        )
        times, unread = self._times()

        def when(rows: np.ndarray) -> np.ndarray:
            """The times of the rows whose pair is repeated. A row without one is the earliest."""
            if repeats is None:
                raise question(
                    f"{self.table.name} has several rows for one user and item, such as "
                    f"{self.table.unit} {self.lines[rows[0]]}.",
                    ("If the values are counts, to add them up", "repeats", "add"),
                    ("If they are ratings, to keep the latest", "repeats", "latest"),
                )
            if repeats == "latest" and self.roles.rating and unread[rows].any():
                doubt, answers = self._time_doubt(rows[unread[rows]].min())
                last: Answer = ("To let the last row count", "time_column", NONE)
                raise question(
                    f"{doubt}, and it decides which of two ratings counts.", *answers, last
                )
            return rows if times is None else np.nan_to_num(times[rows], nan=-np.inf)

        last = latest(user, item, when)

        def pick(column: np.ndarray) -> np.ndarray:
            return column if isinstance(last, slice) else column.take(last)  # quicker than [last]

        pairs = {"user": pick(user), "item": pick(item), "rating": pick(self.values)}
        if merged := len(user) - len(pairs["user"]):
            how = f"keeping a pair's {'last' if times is None else 'latest'} rating"
            if repeats == "add":
                sums = sparse.csr_array((self.values.astype(float), (user, item)))
                pairs["rating"], how = sums.data.astype(np.float32), "adding up a pair's counts"
            self.notes.insert(0, f"{merged:,} merged, {how}")
        self.doubts_times, self.log = bool(unread.any()), None
        if self.doubts_times:
            self.notes.append(f"the times are not kept ({self._time_doubt(unread.argmax())[0]})")
        elif times is not None and not np.isnan(times).all():
            pairs["time"] = pick(times)
            if merged:
                self.log = pd.DataFrame(
                    {"user": user, "item": item, "rating": self.values, "time": times}
                )
        return pd.DataFrame(pairs, copy=False)

    def _times(self) -> tuple[np.ndarray | None, np.ndarray]:
        """Each kept row's time, and whether it is in doubt."""
        if not self.roles.time or self.roles.rivals.get("time"):
            return None, np.full(len(self.values), bool(self.roles.time))
        times, unread = read_times(self.roles.time.cells)
        return times[self.kept], unread[self.kept]

    def _time_doubt(self, row: int | np.integer) -> tuple[str, list[Answer]]:
        """Why the time of this kept row is in doubt, and what the user could answer."""
        assert self.roles.time
        if rivals := self.roles.rivals.get("time"):
            both = [self.roles.time, *rivals]
            doubt = f"{self.table.name} may have the time in any of {labels(both)}"
            return doubt, choices("time_column", both)
        why = why_unread(cells.as_line(self.roles.time.cells[self.kept].iloc[row]))
        return f"{self.table.fault(self.lines[row], why)}; write dates as 2024-01-31", []


def _where(column: Column, marked: np.ndarray) -> np.ndarray:
    """The rows that hold one of the ``marked`` distinct cells."""
    return marked[column.factors[0]] if marked.any() else np.zeros(len(column.cells), bool)


def _values(column: Column, unrated: Values | None) -> np.ndarray:
    """Each row's rating, or NaN if it has none."""
    codes, lines = cells.spelt(unrated), column.read(cells.as_line)
    values = list(map(cells.as_rating, lines))
    for line, value in zip(lines, values, strict=True):
        if value is None and (word := cells.spelling(line)) not in codes:
            place = column.cells.index[_where(column, lines == line).argmax()]
            fault = f"{line[:60]!r} is not a rating. Write a plain number, such as 4 or 3.5."
            listed = ",".join(filter(None, [*codes, word]))
            answers = (
                [] if cells.is_number(word) else [('If it means "not rated"', "unrated", listed)]
            )
            raise question(str(column.table.fault(place, fault)), *answers)
    scale = np.array(values, np.float32)
    scale[np.isin(scale, np.array(list(map(cells.as_rating, codes)), np.float32))] = np.nan
    return scale[column.factors[0]]


def _other_events(
    roles: Roles, column: Column, whole: np.ndarray, wanted: Values | None
) -> np.ndarray:
    """The rows whose event is not ``wanted``. Ask which are, if the ``whole`` rows have several."""
    events = column.read(cells.spelling)
    if wanted is not None:
        return _where(column, ~np.isin(events, cells.spelt(wanted)))
    counts = pd.Series(np.bincount(column.factors[0][whole], minlength=len(events)), events)
    counts = counts[counts > 0].groupby(level=0).sum().sort_values(ascending=False, kind="stable")
    if len(counts) < 2:
        return np.zeros(len(whole), bool)
    listed = ", ".join(f"{event or 'empty'} ({n:,})" for event, n in counts.head(20).items())
    keen = [
        event for usual in names.KEEN_EVENTS for event in counts.index if names.key(event) == usual
    ]
    examples = keen[:1] or list(filter(None, counts.index))[:6]
    raise question(
        f"{column.label} in {column.table.name} may change what a row means. It holds: {listed}. "
        "Say which of these are likes, with commas between them; the other rows are left out.",
        *((f"To keep only {event}", "events", event) for event in examples),
        *choices("event_column", roles.rivals.get("event", [])),
        ("If it does not matter, to keep every row", "event_column", NONE),
    )
