"""A fitted model together with its ids: recommendations, profiles and explanations."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from scipy import sparse

from duple_lite import storage
from duple_lite.data import ids
from duple_lite.data.dataset import Likes, pair_matrix
from duple_lite.data.ids import Id, Ids
from duple_lite.data.titles import Titles
from duple_lite.errors import InputError
from duple_lite.evaluation.ranking import top_items
from duple_lite.models import model_class
from duple_lite.models.base import Model, build
from duple_lite.models.rating import RatingModel
from duple_lite.settings import Settings, checked_number

PROFILE_SIZE = 10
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
        """What finds the items that ``liked`` and ``exclude`` name."""
        return Titles(self.likes.items["title"], self.likes.matrix.sum(axis=0))

    def recommend(
        self,
        user: Ids | None = None,
        k: int = 10,
        *,
        liked: Ids | None = None,
        new_items: NewItems | None = None,
        exclude: Ids = (),
        profile_size: int = PROFILE_SIZE,
    ) -> pd.DataFrame:
        """The ``k`` best items that each user has not rated, or as many as there are.

        The columns are ``user``, ``rank``, ``item``, ``score``, ``title`` and ``because``. For
        DUPLE the last holds the item's attributes that are in the user's profile. For duple-plus
        it names the liked items and the attributes that raised the score most. Other models leave
        it empty. A ranking model has learnt nothing about a user with no like, who gets the most
        liked items, scored by their likes and with no reasons.

        duple-plus also serves what it has never met. In place of ``user``, ``liked`` gives a new
        user's liked items. ``new_items`` are ranked in place of the catalogue: they are texts by
        id, or texts alone, which are numbered from 1.

        ``liked`` and ``exclude`` take ids, or titles as people type them, such as "the matrix".
        """
        k, size = checked_number("k", k, 1, whole=True), _checked_size(profile_size)
        names, users, histories, rated = self._people(user, liked)
        titles, texts, network, finder = self.likes.items["title"], None, self.network, self.titles
        if new_items is not None:
            titles = _described(new_items)
            texts, rated = titles.tolist(), sparse.csr_array((len(users), len(titles)), dtype=bool)
            finder = Titles(titles)
        if liked is not None or texts is not None:
            with self._able():
                network = network.for_newcomers(self.likes, histories, texts)
            users = np.arange(len(users))
        banned = finder.rows(ids.several(exclude), skip_unknown_ids=True)
        excluded = rated + pair_matrix(
            np.arange(len(users)).repeat(len(banned)), np.tile(banned, len(users)), rated.shape
        )
        scores, items = top_items(network, users, excluded, k)
        cold = (np.diff(histories.indptr) == 0) & (network.task == "ranking")
        if cold.any() and texts is None:
            popular = build(model_class("popularity"), self.likes, Settings())
            popular.solve(self.likes)
            scores[cold], items[cold] = top_items(popular, users[cold], excluded[cold], k)
        row, place = np.nonzero(np.isfinite(scores))
        chosen = items[row, place]
        because = network.reasons_for(self.likes, users[row], chosen, size)
        return pd.DataFrame(
            {
                "user": names[row],
                "rank": place + 1,
                "item": titles.index[chosen],
                "score": scores[row, place],
                "title": titles.to_numpy()[chosen],
                "because": pd.Series(because, dtype=str).mask(cold[row], ""),
            }
        )

    def predict(self, user: Ids, item: Ids) -> float | np.ndarray:
        """The rating of one pair, or an array for several, within the scale of the ratings.

        One user goes with each of several items, and the other way round. A user or an item that
        the model has never met is taken to be the average one.
        """
        network = self.rater
        users = self.likes.users.get_indexer(ids.texts(user))  # -1, the average row, if absent
        items = self.likes.items.index.get_indexer(ids.texts(item))
        if ids.is_many(user) and ids.is_many(item) and len(users) != len(items):
            raise InputError(f"{len(users)} users and {len(items)} items do not make pairs.")
        rows = [torch.tensor(array, device=network.device) for array in (users, items)]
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

    def _people(
        self, user: Ids | None, liked: Ids | None
    ) -> tuple[pd.Index, np.ndarray, sparse.csr_array, sparse.csr_array]:
        """Their ids and row numbers, and a row each of what they like and what they have rated."""
        if user is None and liked is not None:
            if not len(rows := self.titles.rows(ids.several(liked))):
                raise InputError("Name at least one liked item.")
            history = pair_matrix(0 * rows, rows, (1, len(self.likes.items)))
            return pd.Index([NEW_USER]), np.zeros(1, int), history, history
        if user is None or liked is not None:
            raise InputError("Give either a user, or the items that a new user liked.")
        users = ids.rows(self.likes.users, user, "user")
        if not len(users):
            raise InputError("Name at least one user to recommend to.")
        return self.likes.users[users], users, self.likes.matrix[users], self.likes.rated[users]

    @contextmanager
    def _able(self) -> Iterator[None]:
        """A model says what it cannot do with ``NotImplementedError``. This adds its name."""
        try:
            yield
        except NotImplementedError as error:
            raise InputError(f"{self.name} {error}.") from None


def _checked_size(size: int) -> int:
    return checked_number("The profile's size", size, 1, whole=True)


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
