"""A fitted model together with its ids: recommendations, profiles and explanations."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd
import torch
from scipy import sparse

from duple_lite import ids, reasons, storage
from duple_lite.data.dataset import Likes, pair_matrix
from duple_lite.errors import InputError
from duple_lite.ids import Id, Ids
from duple_lite.models import shares
from duple_lite.models.base import Model
from duple_lite.models.duple_base import DupleBase
from duple_lite.models.duple_plus import DuplePlus
from duple_lite.models.popularity import Popularity
from duple_lite.models.rating_base import RatingModel
from duple_lite.models.scored import Scored
from duple_lite.ranking import top_items
from duple_lite.settings import checked_number
from duple_lite.titles import Titles

PROFILE_SIZE = 10
NEW_USER = "new"
NewItems: TypeAlias = str | Iterable[str] | Mapping[Id, str] | pd.Series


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
        titles, texts, network = self.likes.items["title"], None, self.network
        if new_items is not None:
            titles = _described(new_items)
            texts, rated = titles.tolist(), sparse.csr_array((len(users), len(titles)), dtype=bool)
        if liked is not None or texts is not None:
            network = self._scoring(histories, texts)
            users = np.arange(len(users))
        finder = self.titles if texts is None else Titles(titles)
        banned = finder.rows(ids.several(exclude), skip_unknown_ids=True)
        excluded = rated + pair_matrix(
            np.arange(len(users)).repeat(len(banned)), np.tile(banned, len(users)), rated.shape
        )
        scores, items = top_items(network, users, excluded, k)
        cold = (np.diff(histories.indptr) == 0) & (not isinstance(network, RatingModel))
        if cold.any() and texts is None:
            popular = Popularity(self.likes, Popularity.defaults)
            popular.solve(self.likes)
            scores[cold], items[cold] = top_items(popular, users[cold], excluded[cold], k)
        row, place = np.nonzero(np.isfinite(scores))
        chosen, because = items[row, place], [""] * len(row)
        if isinstance(self.network, DupleBase):
            profiles = reasons.profiles(self.network, self.likes.attributes, users, size)[1]
            because = reasons.in_profiles(self.likes.attributes, profiles[row], chosen)
        elif isinstance(self.network, DuplePlus):
            targets, known = self.network.targets(texts), self.likes.items["title"].tolist()
            because = reasons.from_histories(self.network, histories, row, targets, chosen, known)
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
        network, attributes = self.network, self.likes.attributes
        if isinstance(network, DuplePlus):
            return reasons.plus_profile(network, users[0], size).rename("preference")
        if not isinstance(network, DupleBase):
            raise InputError(f"{self.name} has no attribute profiles. Use duple-plus or duple.")
        values, columns = reasons.profiles(network, attributes, users, size)
        return pd.Series(values[0], attributes.names[columns[0]], name="preference")

    def explain(self, user: Id, item: Id, profile_size: int = PROFILE_SIZE) -> list[str]:
        """The item's attributes that are in the user's profile, the most preferred first.

        For duple-plus they are those that raised its score most, and at most ``profile_size``.
        """
        items = ids.rows(self.likes.items.index, [item], "item")
        if isinstance(self.network, DuplePlus):
            liked = self.likes.matrix[ids.rows(self.likes.users, [user], "user")].indices
            (why,) = shares.explain(self.network, liked, self.network.targets()[items])
            return list(why.reasons)[: _checked_size(profile_size)]
        has = self.likes.attributes.of(items[0])
        return [name for name in self.profile(user, profile_size).index if name in has]

    @torch.no_grad()
    def relations(self, user: Id, attributes: Sequence[str]) -> pd.DataFrame:
        """The user's specific matrix (Eq. 8) for ``attributes``, scaled to a diagonal of ones.

        Its ``attrs["matrix"]`` says whether it is a ``precision`` or a ``covariance``. A positive
        entry means "one stands in for the other" in the first, and "they go together" in the
        second.
        """
        network = self.network
        if not isinstance(network, DupleBase):
            raise InputError(f"{self.name} learns no relations between attributes. Use duple.")
        users = ids.rows(self.likes.users, [user], "user")
        columns = ids.rows(self.likes.attributes.names, attributes, "attribute")
        rows = [torch.as_tensor(array, device=network.device) for array in (users, columns)]
        block = network.specific_matrix(*rows)[0]
        scale = block.diagonal().clamp(min=1e-12).rsqrt()
        names = self.likes.attributes.names[columns]
        table = pd.DataFrame((block * scale * scale[:, None]).cpu().numpy(), names, names)
        table.attrs["matrix"] = network.matrix_role
        return table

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
            network = self._plus("recommend to a new user from liked items")
            if not len(rows := self.titles.rows(ids.several(liked))):
                raise InputError("Name at least one liked item.")
            history = network.history(rows)
            return pd.Index([NEW_USER]), np.zeros(1, int), history, history
        if user is None or liked is not None:
            raise InputError("Give either a user, or the items that a new user liked.")
        users = ids.rows(self.likes.users, user, "user")
        if not len(users):
            raise InputError("Name at least one user to recommend to.")
        return self.likes.users[users], users, self.likes.matrix[users], self.likes.rated[users]

    def _scoring(self, histories: sparse.csr_array, texts: list[str] | None) -> Model:
        """A model whose users are ``histories``, and whose items are ``texts`` if there are any."""
        network = self._plus("score new items from their text")

        def score(rows: torch.Tensor) -> torch.Tensor:
            some = histories[rows.cpu().numpy()]
            return network.score_texts(some, texts) if texts else network.score_histories(some)

        if texts and not network.targets(texts).attributes.nnz:
            raise InputError(
                "The new items have no word that the model has met, so it cannot rank them. "
                "Describe them as the items that it was fitted on are described."
            )
        return Scored(self.likes, score).to(network.device)

    def _plus(self, task: str) -> DuplePlus:
        if not isinstance(self.network, DuplePlus):
            raise InputError(f"{self.name} cannot {task}. Fit duple-plus, which can.")
        return self.network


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
