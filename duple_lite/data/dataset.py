"""A data set, and the view of it that ranking models learn from."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import filterfalse
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from duple_lite.data.attributes import Attributes, paper_attributes
from duple_lite.data.repeats import merge_repeats
from duple_lite.data.words import Descriptions
from duple_lite.errors import InputError

MIN_LIKES = 10
"""DUPLE keeps the users who have this many likes."""
TRAINING, VALIDATION, TEST = range(3)
"""The values of ``ratings["part"]``, for data that came in parts."""
ITEM_COLUMNS = ["title", "text", "tags"]


@dataclass(frozen=True, eq=False, repr=False)
class Likes:
    """Who likes what. Rows follow ``users`` and columns follow ``items``."""

    users: pd.Index
    items: pd.DataFrame
    matrix: sparse.csr_array
    """True where the user likes the item."""
    rated: sparse.csr_array
    """True where the user rated the item, however low."""
    attributes: Attributes
    times: np.ndarray | None = None
    """When each like was given, if that is known, in the order of the entries of ``matrix``."""
    horizon: str | None = None
    """In a split, when the hidden likes come: ``later``, ``next``, or at ``any`` time."""

    def frame(self, users: np.ndarray, items: np.ndarray, **more: Any) -> pd.DataFrame:
        """Pairs of row numbers as a table of ids, with further columns unless they are ``None``."""
        columns = {"user": self.users[users], "item": self.items.index[items], **more}
        return pd.DataFrame({name: x for name, x in columns.items() if x is not None})

    def without_attributes(self) -> Likes:
        """The same likes, of items that have no attributes."""
        return replace(self, attributes=Attributes.none(len(self.items)))

    def stats(self) -> dict[str, int]:
        """The four counts of DUPLE's Table 2."""
        return {
            "users": len(self.users),
            "items": len(self.items),
            "interactions": int(self.matrix.nnz),
            "attributes": len(self.attributes.names),
        }

    def fingerprint(self) -> str:
        """A digest of what a model can learn from. Ids enter only through their order."""
        return digest(*self.matrix.nonzero(), *self.attributes.matrix.nonzero())

    def __repr__(self) -> str:
        return f"Likes({', '.join(f'{n:,} {what}' for what, n in self.stats().items())})"


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Every rating, with ids as text outside and row numbers inside."""

    name: str
    users: pd.Index
    items: pd.DataFrame
    """Indexed by id: ``title`` to show, ``text`` to take attributes from, and users' ``tags``."""
    ratings: pd.DataFrame
    """Columns ``user`` and ``item`` (row numbers, sorted), ``rating``, and ``time`` if it is known.

    A date is in seconds since 1970, and a row without a time has NaN.
    """
    like_from: float
    """The lowest rating that counts as a like."""
    min_likes: int
    """Above 0, the paper's filter: keep the users with this many likes, and the items they like."""
    merged: int
    """How many rows repeated a user and an item, and gave way to the latest or were added up."""
    vectors: np.ndarray | None = None
    """What ``with_vectors`` gave: a row for each item, NaN where it has no description."""
    summary: str = ""
    """For a user's own data, what was understood: columns, scale, likes, merged and lost rows."""
    attribute_rule: Callable[[pd.DataFrame], Attributes] = paper_attributes
    log: pd.DataFrame | None = None
    """Every row, where rows with times were merged. A split by time needs the earlier ones."""
    adds_up: bool = False
    """Whether the rows of a repeated pair are counts, which add up."""
    users_wrote_tags: bool = False
    """If so, a tag may be from any time, and a split by time leaves the tags out."""
    origin: tuple[Any, ...] | None = None
    """For a user's own data, the ratings, items and options that it was read from."""

    @classmethod
    def from_frames(
        cls,
        ratings: pd.DataFrame,
        items: pd.DataFrame | None = None,
        *,
        name: str = "data",
        like_from: float = 4.0,
        min_likes: int = 0,
        keep_unrated: bool = False,
    ) -> Dataset:
        """Build a data set from two tables.

        ``ratings`` has the columns ``user``, ``item``, ``rating`` and optionally ``time``.
        ``items`` has ``item`` and any of ``title``, ``text`` and ``tags``. Those of its items
        that nobody rated join the catalogue only with ``keep_unrated``.
        """
        _require(ratings, "ratings", ["user", "item", "rating"])
        if items is None:
            items = pd.DataFrame({"item": []})
        _require(items, "items", ["item"])
        values = pd.to_numeric(ratings["rating"], errors="coerce").to_numpy(np.float32)
        if not np.isfinite(values).all():
            bad = ratings["rating"].iloc[np.isfinite(values).argmin()]
            raise InputError(f"The rating {str(bad)!r} is not a number.")
        user_rows, user_ids = _number(ratings["user"])
        item_rows, item_ids = _number(ratings["item"], items["item"] if keep_unrated else ())
        log = pd.DataFrame({"user": user_rows, "item": item_rows, "rating": values})
        if "time" in ratings:
            log["time"] = _seconds(ratings["time"])
        table, described = merge_repeats(log), describe_items(item_ids, items)
        merged = len(log) - len(table)
        kept = log if merged and "time" in log else None
        return cls(name, user_ids, described, table, like_from, min_likes, merged, log=kept)

    @cached_property
    def like_rows(self) -> np.ndarray:
        """Which of the ``ratings`` are the ``likes``."""
        user, liked = (
            self.ratings["user"].to_numpy(),
            self.ratings["rating"].to_numpy() >= self.like_from,
        )
        return liked & (np.bincount(user[liked], minlength=len(self.users)) >= self.min_likes)[user]

    @cached_property
    def likes(self) -> Likes:
        """The likes that pass this data set's filter, with their items' attributes."""
        user, item = self.ratings["user"].to_numpy(), self.ratings["item"].to_numpy()
        liked = self.ratings["rating"].to_numpy() >= self.like_from
        shape = (len(self.users), len(self.items))
        graded = sparse.csr_array((liked + np.int8(1), (user, item)), shape=shape)
        matrix, rated = graded > 1, graded.astype(bool)
        users, items = self.users, self.items
        if self.min_likes:
            rows = np.flatnonzero(np.diff(matrix.indptr) >= self.min_likes)
            columns = np.flatnonzero(np.bincount(matrix[rows].indices))
            matrix, rated = matrix[rows][:, columns], rated[rows][:, columns]
            users, items = users[rows], items.iloc[columns]
        if not matrix.nnz:
            raise InputError(
                f"No user of {self.name} has {max(self.min_likes, 1)} or more ratings of at least "
                f"{self.like_from:g}, so there are no likes to learn from."
            )
        times = self.ratings["time"].to_numpy()[self.like_rows] if "time" in self.ratings else None
        return Likes(users, items, matrix, rated, self.attribute_rule(items), times)

    @cached_property
    def descriptions(self) -> Descriptions:
        """The items' text and tags, as rating models read them."""
        return Descriptions(tuple(self.items["text"]), tuple(self.items["tags"]), self.vectors)

    def as_in_paper(self) -> Dataset:
        """A copy under DUPLE's filter and its rule for attributes, as a named set already is."""
        return replace(self, min_likes=MIN_LIKES, attribute_rule=paper_attributes)

    def with_vectors(self, vectors: pd.DataFrame | np.ndarray) -> Dataset:
        """A copy in which these vectors describe the items, in place of skip-gram's.

        Give a data frame indexed by item id, or an array in the order of ``items``. An item whose
        row is missing, or all NaN, has no description.
        """
        return replace(self, vectors=_aligned(vectors, self.items.index))

    def fingerprint(self) -> str:
        """A digest of what a rating model can learn from. Ids enter only through their order."""
        words = hashlib.sha256(json.dumps(self.descriptions.words).encode()).digest()
        ready = [] if self.vectors is None else [np.nan_to_num(self.vectors, nan=np.inf)]
        return digest(
            *self.ratings[["user", "item", "rating"]].to_numpy().T,
            np.array([len(self.users), self.like_from, *words]),
            *ready,
        )

    def __repr__(self) -> str:
        return (
            f"Dataset({self.name!r}, {len(self.users):,} users, {len(self.items):,} items, "
            f"{len(self.ratings):,} ratings)"
        )


def pair_matrix(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    """A sparse matrix that is True at the given pairs."""
    return sparse.csr_array((np.ones(len(rows), bool), (rows, columns)), shape=shape)


def digest(*arrays: np.ndarray) -> str:
    """A short hash of the arrays' values, whatever their types."""
    state = hashlib.sha256()
    for array in arrays:
        state.update(np.append(array, [len(array)]).astype("<f8").tobytes())
    return state.hexdigest()[:16]


def _require(table: pd.DataFrame, what: str, columns: list[str]) -> None:
    for column in columns:
        if column not in table:
            raise InputError(f"The {what} table has no {column!r} column: {list(table.columns)}.")
        if table[column].isna().any():
            row = table[column].isna().idxmax()
            raise InputError(f"Row {row} of the {what} table has no {column}.")


def as_text(ids: Iterable[object]) -> pd.Index:
    """Ids as text. A column that once had a gap holds 7.0 where it means 7."""
    return pd.Index(
        [str(int(x) if isinstance(x, float) and x.is_integer() else x) for x in ids], dtype=str
    )


def sorted_ids(ids: Iterable[str]) -> pd.Index:
    """Each id once: numbers by value, then the rest."""
    every = sorted(set(ids))
    numbers = sorted(filter(str.isdecimal, every), key=int)
    return pd.Index([*numbers, *filterfalse(str.isdecimal, every)], dtype=str)


def _seconds(times: pd.Series) -> np.ndarray:
    if pd.api.types.is_numeric_dtype(times):
        return times.to_numpy(float, na_value=np.nan)
    dates = pd.to_datetime(times, utc=True, format="mixed", errors="coerce")
    return (dates - pd.Timestamp(0, tz="UTC")).dt.total_seconds().to_numpy()


def _number(ids: pd.Series, others: Iterable[object] = ()) -> tuple[np.ndarray, pd.Index]:
    """Each id's row number, and the ids as sorted text."""
    codes, seen = pd.factorize(ids)
    text = as_text(seen)
    ordered = sorted_ids([*text, *as_text(others)])
    return ordered.get_indexer(text).astype(np.int32)[codes], ordered


def describe_items(ids: pd.Index, items: pd.DataFrame) -> pd.DataFrame:
    """A row for each of ``ids``. An item without a title is shown by its id."""
    table = items.set_index(as_text(items["item"]))
    table = table[~table.index.duplicated(keep="last")]
    table = table.reindex(index=ids.rename("item"), columns=ITEM_COLUMNS)
    table = table.astype(object).fillna("").astype(str)
    if "text" not in items:
        table["text"] = table["title"]
    table["title"] = table["title"].where(table["title"] != "", ids)
    return table


def _aligned(vectors: pd.DataFrame | np.ndarray, ids: pd.Index) -> np.ndarray:
    """A row of numbers for each of ``ids``."""
    if isinstance(vectors, pd.DataFrame):
        vectors = vectors.set_axis(as_text(vectors.index))
        if vectors.index.has_duplicates or not vectors.index.isin(ids).any():
            raise InputError(f"Index the vectors by item id, such as {ids[0]!r}, each id once.")
        vectors = vectors.reindex(ids)
    try:
        array = np.array(vectors, np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"The vectors must be numbers: {error}") from error
    if array.ndim != 2 or len(array) != len(ids) or not array.size:
        raise InputError(f"The vectors need a row for each of {len(ids)} items, not {array.shape}.")
    if (bad := ~(np.isfinite(array).all(1) | np.isnan(array).all(1))).any():
        raise InputError(f"The vector of item {ids[bad.argmax()]!r} must be finite, or all NaN.")
    return array
