"""A user's own ratings and items, from files or data frames, with an account of the reading."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from duple_lite.data.attributes import own_attributes
from duple_lite.data.dataset import Dataset, describe_items, latest, sorted_ids
from duple_lite.data.reading import cells
from duple_lite.data.reading.columns import COUNTS, LISTS, NAMES, PROSE, Column, Layout, key
from duple_lite.data.reading.scales import lowest_like
from duple_lite.data.reading.tables import Table, open_table
from duple_lite.data.words import joined
from duple_lite.errors import InputError, TooLargeError

MAX_IDS = 5_000_000
TOTALS = {"total", "totals", "grand total", "sum", "average"}
Source: TypeAlias = str | Path | pd.DataFrame


@dataclass(frozen=True)
class Reading:
    """What a user may say about their tables. Whatever is ``None`` is worked out."""

    user_column: Column | None = None
    item_column: Column | None = None
    rating_column: Column | None = None
    """``"none"`` makes every row a like."""
    time_column: Column | None = None
    """``"none"`` makes the last of a repeated pair's rows count."""
    id_column: Column | None = None
    """This and the next two are columns of the items."""
    title_column: Column | None = None
    text_columns: Sequence[Column] | Column | None = None
    like_from: float | None = None
    encoding: str | None = None
    separator: str | None = None

    @classmethod
    def of(cls, options: dict[str, Any]) -> Reading:
        """These options, or an error that lists the ones there are."""
        known = [field.name for field in fields(cls)]
        if unknown := sorted(options.keys() - known):
            raise InputError(f"There is no option {unknown[0]!r}. There are: {', '.join(known)}.")
        return cls(**options)


def read(ratings: Source, items: Source | None, reading: Reading) -> Dataset:
    """Every user and every item of the two tables. No filter applies."""
    table = open_table(ratings, "ratings", reading.encoding, reading.separator)
    layout, roles = _rating_columns(table, reading)
    user, item, rating, time = roles.values()
    rows = layout.rows()
    user_codes, user_ids = _ids(table, rows[user], "users")
    item_codes, item_ids = _ids(table, rows[item], "items")
    codes, values = np.zeros(len(rows), np.int32), [1.0]
    if rating is not None:
        codes, values = cells.distinct(table, rows[rating], cells.as_rating)
    scale = np.array(values, np.float32)
    gaps = {"user": _among(user_ids == "", user_codes), "item": _among(item_ids == "", item_codes)}
    if rating is not None:
        gaps["rating"] = _among(np.isnan(scale), codes)
    kept, left_out = _complete(table, rows, gaps)
    if not kept.any():
        raise InputError(f"{table.name} has no ratings{'; ' * bool(left_out)}{left_out}.")
    places = rows.index
    if not kept.all():
        user_codes, item_codes = user_codes[kept], item_codes[kept]
        codes, places = codes[kept], places[kept]

    counted = rating is not None and key(layout.label(rating)) in COUNTS
    like_from, meaning = lowest_like(table, scale, codes, places, reading.like_from, counted)
    users, rated = sorted_ids(_met(user_ids, user_codes)), _met(item_ids, item_codes)
    described, about_items = pd.DataFrame({"item": []}), ""
    if items is not None:
        described, about_items = _items(items, reading, layout.label(roles["item"] or 0), rated)
    catalogue = sorted_ids([*rated, *described["item"]])
    user_rows = users.get_indexer(user_ids).astype(np.int32)[user_codes]
    item_rows = catalogue.get_indexer(item_ids).astype(np.int32)[item_codes]

    def times(repeated: np.ndarray) -> np.ndarray:
        return cells.times(table, rows[time], np.flatnonzero(kept)[repeated])

    last = latest(user_rows, item_rows, None if time is None else times)
    columns = {"user": user_rows[last], "item": item_rows[last], "rating": scale[codes][last]}
    count = len(columns["user"])
    merged = len(codes) - count
    notes = [meaning, f"{count:,} ratings by {len(users):,} users of {len(rated):,} items"]
    if merged:
        which = "last" if time is None else "latest"
        notes.append(f"{merged:,} merged, keeping a pair's {which} rating")
    summary = "; ".join(filter(None, [layout.describe(roles), *notes, left_out]))
    return Dataset(
        name="the data" if isinstance(ratings, pd.DataFrame) else Path(ratings).name,
        users=users,
        items=describe_items(catalogue, described),
        ratings=pd.DataFrame(columns, copy=False),
        like_from=like_from,
        min_likes=0,
        merged=merged,
        summary=f"{summary}.{table.doubt}\n{about_items}".strip(),
        attribute_rule=own_attributes,
    )


def _rating_columns(table: Table, reading: Reading) -> tuple[Layout, dict[str, int | None]]:
    names = {role: NAMES[role] for role in ("user", "item", "rating", "time")}
    given = {role: getattr(reading, f"{role}_column") for role in names}
    required = {role: [given[role]] if given[role] else names[role] for role in ("user", "item")}
    layout = Layout.of(table, list(required.values()))
    roles = layout.assign(names, given)
    for role in required:
        layout.require(roles[role], f"{role}s", f"--{role}-column")
    if roles["rating"] is None and reading.rating_column is None:
        for column in set(range(layout.width)) - set(roles.values()):
            if _could_be_ratings(layout, column):
                advice = "--rating-column, or use --rating-column none if every row is a like"
                layout.require(None, "ratings", advice)
    return layout, roles


def _could_be_ratings(layout: Layout, column: int) -> bool:
    """Whether a column without a known name holds numbers, and is no id or row number."""
    name = key(layout.header[column]) if layout.header else ""
    if not name or re.search(r"id$|^index$|^unnamed", name):
        return False
    sample = layout.sample(column)
    return any(cells.is_number(cell) or cell.casefold() in cells.VERDICTS for cell in sample)


def _ids(table: Table, column: pd.Series, what: str) -> tuple[np.ndarray, np.ndarray]:
    codes, ids = cells.distinct(table, column, cells.as_id)
    if len(ids) > MAX_IDS:
        raise TooLargeError(f"{table.name} has more than {MAX_IDS:,} {what}, the limit.")
    return codes, np.array(ids, object)


def _among(marked: np.ndarray, codes: np.ndarray) -> np.ndarray:
    return marked[codes] if marked.any() else np.zeros(len(codes), bool)


def _met(ids: np.ndarray, codes: np.ndarray) -> set[str]:
    met = np.zeros(len(ids), bool)
    met[codes] = True
    return set(ids[met])


def _complete(
    table: Table, rows: pd.DataFrame, gaps: dict[str, np.ndarray]
) -> tuple[np.ndarray, str]:
    """Which rows have no gap, and an account of the others. An empty row needs none."""
    dropped, notes = np.logical_and.reduce(list(gaps.values())), []
    if not dropped.all():
        end = len(rows) - 1 - dropped[::-1].argmin()
        if cells.as_line(rows.iat[end, 0]).casefold().rstrip(":") in TOTALS:
            dropped[end] = True
            notes.append(f"1 of totals ({table.unit} {rows.index[end]})")
    for what, gap in gaps.items():
        if count := int((new := gap & ~dropped).sum()):
            first = rows.index[new.argmax()]
            notes.append(f"{count:,} with no {what} (first at {table.unit} {first})")
            dropped |= new
    return ~dropped, f"rows left out: {', '.join(notes)}" if notes else ""


def _items(
    source: Source, reading: Reading, like: str, rated: set[str]
) -> tuple[pd.DataFrame, str]:
    """The items as ``describe_items`` takes them. ``like`` heads their column in the ratings."""
    table = open_table(source, "items", reading.encoding, reading.separator)
    names = {"id": [key(like), "item", "itemid", "id", *NAMES["item"]], "title": NAMES["title"]}
    layout = Layout.of(table, [[reading.id_column] if reading.id_column else names["id"]])
    if layout.header:
        names["tags"] = NAMES["tags"]
    roles = layout.assign(names, {"id": reading.id_column, "title": reading.title_column})
    rows = layout.rows()
    codes, ids = _ids(table, rows[layout.require(roles["id"], "ids", "--id-column")], "items")
    has_id = (ids != "")[codes]
    nameless = sum(any(map(cells.as_line, row)) for row in rows[~has_id].to_numpy(object))
    rows, ids = rows[has_id], ids[codes[has_id]]

    def lines(column: int | None) -> list[str]:
        return [""] * len(rows) if column is None else list(map(cells.as_line, rows[column]))

    sources = _text_columns(layout, roles, reading.text_columns)
    parts = [
        [_for_attributes(line, layout, column) for line in lines(column)] for column in sources
    ]
    text = list(map(joined, zip(*parts, strict=True))) if parts else ""
    tags = [re.sub("[,;，、]", "|", line) for line in lines(roles.get("tags"))]
    items = pd.DataFrame({"item": ids, "title": lines(roles["title"]), "text": text, "tags": tags})

    listed = set(ids)
    missing = sorted_ids(rated - listed)
    if len(missing) == len(rated):
        has = f"such as {ids[0]!r}" if len(ids) else "none at all"
        raise InputError(
            f"No rated item, such as {missing[0]!r}, is among the ids of {table.name} ({has}). "
            "Write the ids the same way in both, or name their column with --id-column."
        )
    used = {*sources, *roles.values()}
    unused = [layout.label(n) for n in range(layout.width) if n not in used and layout.sample(n)]
    notes = {
        f"text = {' + '.join(map(layout.label, sources))}": sources,
        f"not used: {', '.join(unused[:8])} (see --text-columns)": unused,
        f"{len(listed):,} items": True,
        f"{len(listed - rated):,} of them unrated": listed - rated,
        f"{nameless:,} rows left out with no id": nameless,
        f"{len(ids) - len(listed):,} merged, keeping an id's last row": len(ids) > len(listed),
        f"{len(missing):,} rated items have no row, such as {list(missing[:3])}": len(missing),
    }
    return items, "; ".join([layout.describe(roles), *filter(notes.get, notes)]) + f".{table.doubt}"


def _text_columns(
    layout: Layout, roles: dict[str, int | None], given: Sequence[Column] | Column | None
) -> list[int]:
    """The columns given, or the one called text, or else the title and all that describe."""
    if given is not None:
        chosen = map(layout.chosen, [given] if isinstance(given, str | int) else given)
        return [column for column in chosen if column is not None]
    if layout.header is None:
        others = [n for n in range(layout.width) if n != roles["id"]]
        return [n for n in others if not all(map(cells.is_number, layout.sample(n)))]
    title = layout.named(["title", "name"]) if roles["title"] is None else [roles["title"]]
    return layout.named(["text"]) or title + layout.named([*LISTS, *PROSE], [roles["id"], *title])


def _for_attributes(line: str, layout: Layout, column: int) -> str:
    """Without HTML tags. In a list, Sci-Fi loses its hyphen to stay one word."""
    line = re.sub(r"</?[a-zA-Z][^<>]*>|&#?\w+;|\(no genres listed\)", " ", line)
    is_list = key(layout.label(column)) in LISTS or (layout.header is None and column > 1)
    return line.replace("-", "").replace("|", ", ") if is_list else line
