"""A user's own ratings and items as a data set, with an account of how they were read."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations, product, repeat
from pathlib import Path

import numpy as np
import pandas as pd

from duple_lite.data.attributes import own_attributes
from duple_lite.data.dataset import TEST, TRAINING, VALIDATION, Dataset, describe_items, sorted_ids
from duple_lite.data.reading import cells, names, scales
from duple_lite.data.reading.columns import Column, Layout
from duple_lite.data.reading.items import ID_NAMES, join, read_items, refuse_strangers
from duple_lite.data.reading.options import HEADER, NONE, Answer, Name, Reading, question
from duple_lite.data.reading.ratings import Ratings
from duple_lite.data.reading.roles import ROLES, Roles, find_roles
from duple_lite.data.reading.tables import Source, open_table
from duple_lite.errors import InputError

__all__ = ["Reading", "Source", "read", "read_several"]


def read(
    ratings: Source,
    items: Source | None,
    reading: Reading,
    validation: Source | None = None,
    test: Source | None = None,
) -> Dataset:
    """Every user and every item of the tables. No filter applies.

    With ``validation`` or ``test``, each rating has the ``part`` that its table is for.
    """
    given = {TRAINING: ratings, VALIDATION: validation, TEST: test}
    parts = {part: source for part, source in given.items() if source is not None}
    data, tables = read_several(list(parts.values()), items, reading)
    if len(parts) > 1:
        data.ratings["part"] = np.array(list(parts), np.int8)[tables]
    return replace(data, origin=(ratings, items, reading))


def read_several(
    sources: Sequence[Source], items: Source | None, reading: Reading
) -> tuple[Dataset, np.ndarray]:
    """One data set from several tables of ratings, and for each of its ratings, the table's place.

    The tables are parts of one whole, such as a training and a test set. What a like is, is decided
    on all of them together, and no pair of a user and an item may be in two.
    """
    numbers = range(1, len(sources) + 1) if len(sources) > 1 else [0]
    first, *others = map(_open, sources, numbers, repeat(reading))
    roles = find_roles(first, reading)
    if items is not None:
        catalogue = _open_items(items, roles.item, reading)
        roles.item, key = join(catalogue, [roles.item, *roles.rivals.get("item", [])], reading)
    every = [roles, *(_same_roles(layout, roles, reading) for layout in others)]
    _check_events(every, reading)
    tables = list(map(Ratings, [first, *others], every, repeat(reading)))

    _refuse_respelt_ids(tables)
    users = sorted_ids(user for table in tables for user in table.users)
    rated = {item for table in tables for item in table.items}
    described, about_items = pd.DataFrame({"item": []}), ""
    if items is not None:
        refuse_strangers(catalogue, key, first, rated)
        described, about_items = read_items(catalogue, key, rated, reading)
    item_ids = sorted_ids([*rated, *described["item"]])

    like_from, repeats = _meaning(tables, reading)
    parts = {table: table.merge(users, item_ids, repeats) for table in tables}
    ratings, origin = _together(parts, users, item_ids)
    high = max(ratings["rating"].max(), *(table.values.max() for table in tables))
    if like_from > high:
        doubt = f"No rating of {first.table.name} reaches {like_from:g}: the highest is {high:g}."
        answers: list[Answer] = [("If every row is a like", "rating_column", NONE)]
        if not roles.rating:
            answers = [("To count a pair's rows", "repeats", "add")] if repeats != "add" else []
        raise question(f"{doubt} Say what a like is with --like-from.", *answers)
    lines = [table.account(part, like_from) for table, part in parts.items()]
    dataset = Dataset(
        name="the data" if isinstance(sources[0], pd.DataFrame) else Path(sources[0]).name,
        users=users,
        items=describe_items(item_ids, described),
        ratings=ratings,
        like_from=like_from,
        min_likes=0,
        merged=sum(len(table.values) for table in tables) - len(ratings),
        summary="\n".join([*lines, about_items]).strip(),
        attribute_rule=own_attributes,
        log=tables[0].log if len(tables) == 1 else None,
        adds_up=repeats == "add",
    )
    return dataset, origin


def _open(source: Source, number: int, reading: Reading) -> Layout:
    """A table of ratings. A data frame has no name, so among several it goes by its ``number``."""
    table = open_table(source, "ratings", reading.encoding, reading.separator)
    if number and isinstance(source, pd.DataFrame):
        table = replace(table, name=f"ratings table {number}")
    given = reading.user_column, reading.item_column
    expected = [_expected(given[0], names.USERS), _expected(given[1], names.ITEMS)]
    layout = Layout.of(table, expected, "yes" if HEADER in given else reading.header)
    if reading.header is None:
        layout.check_first_row()
    return layout


def _open_items(source: Source, rated: Column, reading: Reading) -> Layout:
    table = open_table(source, "items", reading.encoding, reading.separator)
    usual = [rated.key, *ID_NAMES] if rated.key else ID_NAMES
    return Layout.of(table, [_expected(reading.id_column, usual)], None)


def _expected(given: Name | None, usual: list[str]) -> list[str]:
    """The names by which to know the header: the one that an option gives, or the usual ones."""
    is_name = given not in (None, NONE, HEADER) and not str(given).isdecimal()
    return [names.key(str(given).split("+")[0]), names.key(given)] if is_name else usual


def _same_roles(layout: Layout, first: Roles, reading: Reading) -> Roles:
    """The roles in a further table, in which a column means what it did in the ``first``."""
    same = {}
    for role in () if first.melted else ROLES:
        column: Column | None = getattr(first, role)
        if role == "time" and first.rivals.get(role):
            continue
        if column and bool(column.name) == layout.has_header and layout.find(column.option):
            same[f"{role}_column"] = column.option
    roles = find_roles(layout, replace(reading, **same))  # type: ignore[arg-type]
    if bool(roles.rating) != bool(first.rating):
        has, lacks = (roles, first) if roles.rating else (first, roles)
        raise question(
            f"{has.user.table.name} has a column of ratings, and {lacks.user.table.name} has none.",
            ("If every row of both is a like", "rating_column", "none"),
        )
    return roles


def _check_events(every: list[Roles], reading: Reading) -> None:
    """A slip in ``events`` must not quietly leave out the rows that were meant."""
    columns = [roles.event for roles in every if roles.event]
    seen = sorted({event for column in columns for event in cells.spelt(column.factors[1])})
    if reading.events is not None and (absent := set(cells.spelt(reading.events)) - set(seen)):
        found = f"{columns[0].label} holds: {', '.join(seen[:30])}. " if columns else ""
        raise InputError(
            f"{every[0].user.table.name} has no event {min(absent)!r}. {found}"
            "Name the column of events with --event-column if it is another."
        )


def _meaning(tables: list[Ratings], reading: Reading) -> tuple[float, str | None]:
    """The lowest like, and what to do with a repeated pair, which is None if that is in doubt."""
    tally = pd.concat(pd.Series(table.values).value_counts() for table in tables)
    tally, roles = tally.groupby(level=0).sum(), tables[0].roles
    where = " and ".join(table.table.name for table in tables)
    topic = roles.rating.topic if roles.rating and not roles.melted else ""
    counted = topic == "count" or reading.repeats == "add"
    codes = [] if counted else scales.suspected_codes(tally)
    if tally.sum() == len(roles.melted) * len(tables[0].users) and tally.index.min() == 0:
        codes = sorted({0, *codes})  # a sheet with no gap must mark its gaps somehow
    if codes and reading.unrated is None and len(codes) < len(tally):
        scales.refuse_codes(where, tally, codes)

    given = reading.like_from
    tops = sorted(set(filter(None, map(cells.out_of, roles.rating.sample if roles.rating else ()))))
    if len(tops) > 1:
        raise InputError(
            f"{where} has ratings out of {tops[0]} and out of {tops[1]}. Use one scale."
        )
    if given is None and tops:
        given = 0.8 * tops[0]
    # Numbers under an unknown name, and on no usual scale, may be counts or ratings.
    is_rating = topic == "rating" or tops or scales.usual_like(tally) is not None
    repeats = reading.repeats or ("add" if counted else "latest" if is_rating else None)
    return scales.lowest_like(where, tally, given, counted), repeats


def _refuse_respelt_ids(tables: list[Ratings]) -> None:
    """Stop where a spreadsheet has rewritten one table's ids, as 007 to 7 or 1197 to 1,197."""

    def bare(ids: set[str]) -> dict[str, str]:
        numbers = filter(re.compile(r"\d+|\d{1,3}([\s,.']\d{3})+").fullmatch, sorted(ids))
        return {re.sub(r"\D", "", each).lstrip("0"): each for each in numbers}

    for (first, second), side in product(combinations(tables, 2), ["users", "items"]):
        ours, theirs = set(getattr(first, side)), set(getattr(second, side))
        here, there = bare(ours - theirs), bare(theirs - ours)
        if same := min(here.keys() & there.keys(), default=None):
            raise InputError(
                f"Among the {side}, {first.table.name} has {here[same]!r} and {second.table.name} "
                f"has {there[same]!r}. A spreadsheet may have rewritten the ids of one of them. "
                "Save both with the ids as text, spelt alike."
            )


def _together(
    parts: dict[Ratings, pd.DataFrame], users: pd.Index, items: pd.Index
) -> tuple[pd.DataFrame, np.ndarray]:
    """The tables' ratings in order of user and item, and the table that each came from."""
    tables = list(parts)
    origin = np.repeat(np.arange(len(parts), dtype=np.int16), list(map(len, parts.values())))
    if len(parts) == 1:
        return parts[tables[0]], origin
    ratings = pd.concat(parts.values(), ignore_index=True)
    if any(table.doubts_times for table in tables):
        ratings = ratings.drop(columns="time", errors="ignore")
    pairs = ratings["user"].to_numpy(np.int64) * len(items) + ratings["item"].to_numpy()
    order = pairs.argsort(kind="stable")
    if len(twice := np.flatnonzero(np.diff(pairs[order]) == 0)):
        first, second = (tables[n].table.name for n in origin[order[twice[0] : twice[0] + 2]])
        user, item = divmod(pairs[order[twice[0]]], len(items))
        raise InputError(
            f"User {users[user]!r} has item {items[item]!r} in both {first} and {second} (pairs in "
            f"two tables: {len(twice):,}). Keep each pair in one table."
        )
    return ratings.take(order).reset_index(drop=True), origin[order]
