"""A fitted model together with its ids: recommendations, profiles and explanations."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
from scipy import sparse

from duple_lite import storage
from duple_lite.data import ids, recency
from duple_lite.data.dataset import Likes, pair_matrix
from duple_lite.data.ids import Id, Ids
from duple_lite.data.titles import Titles
from duple_lite.errors import InputError
from duple_lite.evaluation.ranking import pair_scores
from duple_lite.listing import Counted, Listing
from duple_lite.models.base import Model
from duple_lite.models.rating import RatingModel
from duple_lite.settings import checked_number

PROFILE_SIZE = 10
USUAL_LENGTH = 10
NEW_USER = "new"
type NewItems = str | Iterable[str] | Mapping[Id, str] | pd.Series


@dataclass(frozen=True, eq=False, repr=False)
class Recommender:
    """What ``fit`` and ``load_model`` return. It speaks in ids; its ``network`` in row numbers."""

    name: str
    network: Model
    likes: Likes

    @cached_property
    def titles(self) -> Titles:
        """What finds the items that a person names."""
        return Titles(self.likes.items["title"], self.likes.matrix.sum(axis=0))

    def recommend(
        self,
        user: Ids | None = None,
        k: int | None = None,
        *,
        liked: Ids | None = None,
        candidates: Ids | None = None,
        new_items: NewItems | None = None,
        exclude: Ids = (),
        reasons: bool = True,
        profile_size: int = PROFILE_SIZE,
    ) -> pd.DataFrame:
        """The ``k`` best items that each user has not rated, or as many as there are.

        ``candidates`` are the only items to rank. ``k`` is ten by default, or all the candidates.

        The columns are ``user``, ``rank``, ``item``, ``score``, ``title`` and ``because``, which
        ``reasons=False`` leaves out to save time. For DUPLE it holds the item's attributes that
        are in the user's profile. For duple-plus it names what raised the score most. Other models
        leave it empty. A ranking model has learnt nothing about a user with no like, who gets the
        most liked items, and is told so. To such a user all ``new_items`` are alike, and score 0.

        duple-plus also serves what it has never met. ``liked`` gives items that were just liked,
        the earliest first: by one known ``user``, or else by a new one. ``new_items`` are ranked
        in place of the catalogue: they are texts by id, or texts alone, which are numbered from 1.

        ``liked``, ``candidates`` and ``exclude`` take ids, or titles as people type them, such as
        "the matrix".
        """
        asked = {"liked": liked, "candidates": candidates, "new_items": new_items}
        parts = self.stream(
            user, k, exclude=exclude, reasons=reasons, profile_size=profile_size, **asked
        )
        first, *others = parts
        return pd.concat([first, *others], ignore_index=True) if others else first

    def stream(
        self,
        user: Ids | None = None,
        k: int | None = None,
        *,
        reasons: bool = True,
        profile_size: int = PROFILE_SIZE,
        **asked: Any,
    ) -> Iterator[pd.DataFrame]:
        """The table of ``recommend``, a few users at a time, so that it need not fit in memory."""
        listing, size = self._listing(user, **asked), _checked_size(profile_size)
        if k is None:
            k = USUAL_LENGTH if asked.get("candidates") is None else len(listing.titles)
        return listing.parts(checked_number("k", k, 1, whole=True), size if reasons else None)

    def similar(self, item: Ids, k: int = USUAL_LENGTH, *, reasons: bool = True) -> pd.DataFrame:
        """The ``k`` items that go best with each ``item``, which is an id or a title.

        They are what duple-plus offers someone who likes that item alone, whatever the time. The
        table is that of ``recommend``, with the item's id as ``to`` in place of ``user``.
        """
        rows = self._named(item, "Name at least one item.")
        people = np.arange(len(rows))
        alone = pair_matrix(people, rows, (len(rows), len(self.likes.items)))
        with self._able():
            network = self.network.for_newcomers(self.likes, alone, None, "any")
        titles = self.likes.items["title"]
        listing = Listing(network, self.likes, titles.index[rows], people, alone, titles)
        parts = listing.parts(checked_number("k", k, 1, whole=True), PROFILE_SIZE * reasons)
        return pd.concat(parts, ignore_index=True).rename(columns={"user": "to"})

    def score(self, user: Ids, item: Ids) -> float | np.ndarray:
        """The score of one pair of ids, or an array for several, as ``recommend`` gives it.

        One user goes with each of several items, and the other way round. Scores put one user's
        items in order, and are not comparable between users. An item that the user already likes
        is scored too, but the model has learnt from that like, so its score is no prediction.
        """
        users = ids.rows(self.likes.users, user, "user")
        users, items = _pairs(user, item, users, ids.rows(self.likes.items.index, item, "item"))
        scores, strangers = np.zeros(len(users)), self._strangers(users)
        for model, own in [(self.network, ~strangers), (self._fallback, strangers)]:
            scores[own] = pair_scores(model, users[own], items[own])
        return scores if ids.is_many(user) or ids.is_many(item) else float(scores[0])

    def predict(self, user: Ids, item: Ids) -> float | np.ndarray:
        """The rating of one pair, or an array for several, within the scale of the ratings.

        One user goes with each of several items, and the other way round. A user or an item that
        the model has never met is taken to be the average one.
        """
        network = self.rater
        users = self.likes.users.get_indexer(ids.texts(user))  # -1, the average row, if absent
        items = self.likes.items.index.get_indexer(ids.texts(item))
        rows = [torch.tensor(x, device=network.device) for x in _pairs(user, item, users, items)]
        ratings = network.predict(*rows).cpu().numpy()
        return ratings if ids.is_many(user) or ids.is_many(item) else float(ratings[0])

    @property
    def rater(self) -> RatingModel:
        """The network, if it is one that predicts ratings."""
        if not isinstance(self.network, RatingModel):
            raise InputError(f"{self.name} ranks items and predicts no ratings. Use recf-plus.")
        return self.network

    def profile(self, user: Id, size: int = PROFILE_SIZE) -> pd.Series:
        """Eq. 10: the user's ``size`` favourite attributes, with their entries of the mean."""
        users, size = ids.rows(self.likes.users, [user], "user"), _checked_size(size)
        with self._able():
            return self.network.profile_of(self.likes, users[0], size).rename("preference")

    def explain(self, user: Id, item: Id, profile_size: int = PROFILE_SIZE) -> list[str]:
        """The item's attributes that are in the user's profile, the most preferred first.

        For duple-plus they are those that raised its score most, and at most ``profile_size``.
        """
        (row,) = ids.rows(self.likes.users, [user], "user")
        (column,) = ids.rows(self.likes.items.index, [item], "item")
        with self._able():
            return self.network.explanation_of(self.likes, row, column, _checked_size(profile_size))

    def relations(self, user: Id, attributes: Sequence[str]) -> pd.DataFrame:
        """The user's specific matrix (Eq. 8) for ``attributes``, scaled to a diagonal of ones.

        Its ``attrs["matrix"]`` says whether it is a ``precision`` or a ``covariance``. A positive
        entry means "one stands in for the other" in the first, and "they go together" in the
        second.
        """
        (row,) = ids.rows(self.likes.users, [user], "user")
        columns = ids.rows(self.likes.attributes.names, attributes, "attribute")
        with self._able():
            return self.network.relations_of(self.likes, row, columns)

    def save(self, folder: str | Path) -> None:
        """Write the model to ``folder``. A model already there stays whole until this one is."""
        storage.save(Path(folder).expanduser(), self.name, self.network, self.likes)

    def __repr__(self) -> str:
        return f"Recommender({self.name!r}, {self.likes!r})"

    def _listing(
        self,
        user: Ids | None,
        liked: Ids | None = None,
        candidates: Ids | None = None,
        new_items: NewItems | None = None,
        exclude: Ids = (),
    ) -> Listing:
        """Who is asking and what they may be offered, with everything checked."""
        names, users, rated, histories = self._people(user, liked)
        titles, texts, network, finder = self.likes.items["title"], None, self.network, self.titles
        if new_items is not None:
            titles = _described(new_items)
            texts, rated = titles.tolist(), sparse.csr_array((len(users), len(titles)), dtype=bool)
            finder = Titles(titles)
        offered = None
        if candidates is not None:
            offered = np.sort(self._named(candidates, "Name at least one candidate.", finder))
        if len(banned := finder.rows(ids.several(exclude), skip_unknown_ids=True)):
            offered = np.setdiff1d(np.arange(len(titles)) if offered is None else offered, banned)
        if histories is None and texts is None:
            cold = self._strangers(users), self._fallback
            return Listing(network, self.likes, names, users, rated, titles, offered, cold)
        histories = network.histories_of(self.likes, users) if histories is None else histories
        with self._able():
            network = network.for_newcomers(self.likes, histories, texts, "next")
        return Listing(network, self.likes, names, np.arange(len(users)), rated, titles, offered)

    def _people(
        self, user: Ids | None, liked: Ids | None
    ) -> tuple[pd.Index, np.ndarray, sparse.csr_array, sparse.csr_array | None]:
        """Their ids, row numbers and rated items, and their histories if they have fresh likes."""
        if user is None and liked is None:
            raise InputError("Give either a user, or the items that a new user liked.")
        if user is None:
            names, users = pd.Index([NEW_USER]), np.zeros(1, int)
            rated = history = sparse.csr_array((1, len(self.likes.items)), dtype=bool)
        else:
            if not len(users := ids.rows(self.likes.users, user, "user")):
                raise InputError("Name at least one user to recommend to.")
            names, rated = self.likes.users[users], self.likes.rated[users]
            if liked is None:
                return names, users, rated, None
            if len(users) > 1:
                raise InputError("Fresh likes belong to one user. Ask for each user separately.")
            history = self.network.histories_of(self.likes, users)
        assert liked is not None
        given = pd.Series(list(ids.several(liked)), dtype=object, name=getattr(liked, "name", None))
        fresh = self._named(given.drop_duplicates(keep="last"), "Name at least one liked item.")
        history = recency.followed_by(history, fresh, not isinstance(liked, set | frozenset))
        return names, users, rated + (history > 0), history

    def _named(self, items: Any, if_none: str, finder: Titles | None = None) -> np.ndarray:
        """The row numbers of some items, given by id or by title."""
        if not len(rows := (finder or self.titles).rows(ids.several(items))):
            raise InputError(if_none)
        return rows

    def _strangers(self, users: np.ndarray) -> np.ndarray:
        """Which of these users the network has learnt nothing about."""
        starts = self.likes.matrix.indptr
        return (starts[users] == starts[users + 1]) & (self.network.task == "ranking")

    @cached_property
    def _fallback(self) -> Model:
        """What serves a user with no like."""
        counts, reason = self.network.most_liked(self.likes)
        return Counted(self.likes, counts, f"no likes yet, so this is what is {reason}")

    @contextmanager
    def _able(self) -> Iterator[None]:
        """A model says what it cannot do with ``NotImplementedError``. This adds its name."""
        try:
            yield
        except NotImplementedError as error:
            raise InputError(f"{self.name} {error}.") from None


def _checked_size(size: int) -> int:
    return checked_number("The profile's size", size, 1, whole=True)


def _pairs(user: Ids, item: Ids, users: np.ndarray, items: np.ndarray) -> tuple[np.ndarray, ...]:
    """The row numbers side by side, where a single id goes with each of the others."""
    if ids.is_many(user) and ids.is_many(item) and len(users) != len(items):
        raise InputError(f"{len(users)} users and {len(items)} items do not make pairs.")
    return tuple(map(np.array, np.broadcast_arrays(users, items)))


def _described(items: NewItems) -> pd.Series:
    """The new items' texts, by id."""
    if isinstance(items, pd.DataFrame):
        raise InputError("Give one column of texts as new_items, indexed by the items' ids.")
    if isinstance(items, Mapping | pd.Series):
        texts = pd.Series(items, dtype=object)
    else:
        texts = pd.Series(
            dict(enumerate(items if ids.is_many(items) else [items], 1)), dtype=object
        )
    texts = texts.set_axis(ids.texts(texts.index))
    if texts.empty or texts.index.has_duplicates or not all(isinstance(t, str) for t in texts):
        raise InputError("new_items needs at least one item, each with a text and its own id.")
    return texts
