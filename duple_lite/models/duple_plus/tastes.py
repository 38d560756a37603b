"""The four terms of ``duple-plus`` that need no times: two means, the spread and the fans.

Each is a sum over the liked items. ``add_terms`` works out the sums, and ``links`` their parts.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from duple_lite.data.attributes import Attributes
from duple_lite.models.base import Model
from duple_lite.models.duple_plus.phrases import attribute_weights, can_be_a_reason
from duple_lite.models.duple_plus.settings import TERMS
from duple_lite.models.duple_plus.space import Space, as_columns
from duple_lite.models.duple_plus.spread import Spread, squared_cosines
from duple_lite.tensors.sparse import SparseMatrix, weighted_sums

SMALL_CATALOGUE = 4096
"""Up to so many items, and no more than there are users, every link is kept in a table."""
_PLAIN_RIDGE = 40.0
_CELLS_AT_ONCE = 2**19


@dataclass(frozen=True, eq=False)
class Targets:
    """Items whose scores are to be explained: their row numbers, and a row each of attributes."""

    items: np.ndarray
    attributes: sparse.csr_array
    are_new: bool = False

    def __getitem__(self, rows: Sequence[int] | np.ndarray) -> Targets:
        rows = np.asarray(rows, int)
        return Targets(self.items[rows], self.attributes[rows], self.are_new)

    def __len__(self) -> int:
        return len(self.items)


class Tastes(Model):
    """The two spaces of the items. Dense tensors have a column for each history or target."""

    user_scales: Tensor
    asked_about: float = np.inf
    """How many histories are expected. A table of links repays its cost only if they are many."""

    def set_likes(self, matrix: sparse.csr_array) -> None:
        """Describe each item by who likes it. The space has yet to be solved."""
        self.general = Space(sparse.csr_array(matrix.T), self.settings.general_rank)
        scales = self._anchor.new_tensor(matrix.sum(axis=1).clip(min=1) ** -0.5)
        self.register_buffer("user_scales", scales, persistent=False)
        self._kept: dict[Any, Any] = {}
        self.to(self.device)

    def set_attributes(self, attributes: Attributes, dropped: np.ndarray) -> None:
        """Keep the attributes as tensors too, since a saved model has no texts to read again.

        The words that were ``dropped`` from each item still take their share of its length.
        """
        self.attributes, self._kept = attributes, {}
        self.can_be_named = np.fromiter(map(can_be_a_reason, attributes.names.tolist()), bool)
        self.register_buffer("dropped", torch.tensor(dropped, dtype=torch.int32))
        self.specific = Space(
            attribute_weights(attributes, None, dropped), self.settings.specific_rank
        )
        self.spread = Spread(self.specific.vectors)
        spelling = np.frombuffer("\n".join(attributes.names).encode(), np.uint8)
        self.register_buffer("spelling", torch.tensor(spelling))
        self.register_buffer("starts", torch.tensor(attributes.matrix.indptr, dtype=torch.int64))
        self.register_buffer("columns", torch.tensor(attributes.matrix.indices, dtype=torch.int32))
        self.to(self.device)

    def specific_mean(self, histories: sparse.csr_array) -> Tensor:
        """Σ⁻¹μ (histories, attributes): what sets each history apart from the catalogue."""
        return self.specific.whiten(self._columns(histories @ self.specific.vectors)).T

    def add_terms(self, terms: Tensor, liked: sparse.csr_array) -> None:
        """Fill ``terms`` (terms, items, histories) with the first two terms, or with all four."""
        if self.has_table:
            starts, items, weights = (
                torch.tensor(x, device=self.device)
                for x in (liked.indptr, liked.indices, liked.data)
            )
            for term, links in zip(terms, self._table, strict=False):
                term.copy_(weighted_sums(links, items.long(), weights, starts[:-1].long()).T)
            return
        general, specific = self.general, self.specific
        mean = general.whiten(self._columns(liked @ general.vectors))
        terms[0] = general.match(mean) / general.unexplained[:, None]
        terms[1] = by_text = specific.match(self.specific_mean(liked).T)
        if len(terms) == len(TERMS) and self.settings.covariance:
            terms[2] = self.spread(liked)
        if len(terms) == len(TERMS) and self.settings.fans:
            agreement = general.total(by_text) * self.user_scales[:, None]
            terms[3] = general.match(agreement - agreement.mean(0))

    def terms_of_new(self, liked: sparse.csr_array, new: Targets, pulls: Tensor) -> Tensor:
        """The terms of new items, given what each attribute adds to their general term."""
        T, has = (SparseMatrix(x).to(self.device) for x in (new.attributes, new.attributes > 0))
        spread = squared_cosines(liked, self.specific.vectors, T)
        return torch.stack([has @ pulls, T @ self.specific_mean(liked).T, spread, 0 * spread])

    def targets(self, texts: Sequence[str] | None = None) -> Targets:
        """The catalogue, or else new items that have these texts and no fans."""
        if texts is None:
            return Targets(np.arange(self.n_items), self.specific.vectors)
        return Targets(np.arange(len(texts)), attribute_weights(self.attributes, texts), True)

    def links(self, liked: np.ndarray, targets: Targets, columns: np.ndarray) -> np.ndarray:
        """What each ``liked`` item adds to each raw term (terms, pairs) of its target."""
        if self.has_table and not targets.are_new:
            links, columns = self._table, targets.items[columns]
        else:
            links = self._all_links(targets)
        places = torch.as_tensor(liked * np.int64(links.shape[2]) + columns, device=self.device)
        return torch.stack([term.take(places) for term in links]).cpu().numpy()

    @property
    def has_table(self) -> bool:
        """Whether the terms are read from a table of every pair of items."""
        return self.n_items <= min(SMALL_CATALOGUE, self.n_users, self.asked_about)

    @property
    def widest(self) -> int:
        """The most rows that a dense tensor has, when it is worked out without the table."""
        return max(self.n_users, *self.specific.vectors.shape)

    def batches(self, histories: sparse.csr_array) -> Iterator[sparse.csr_array]:
        """The histories, as many at a time as are worked on in modest memory."""
        size = max(16, _CELLS_AT_ONCE // (self.n_items if self.has_table else self.widest))
        if histories.shape[0] <= size:
            return iter([histories])
        return (histories[start : start + size] for start in range(0, histories.shape[0], size))

    @property
    def plain(self) -> Space:
        """The attributes as noughts and ones. Only new items need it, so it waits for the first."""
        if "plain" not in self._kept:
            self._kept["plain"] = Space(self.attributes.matrix, self.settings.specific_rank)
            self._kept["plain"].solve(_PLAIN_RIDGE, np.random.default_rng(0))
        return self._kept["plain"].to(self.device)

    @property
    def _table(self) -> Tensor:
        """Every link (terms, liked items, targets). It is made when it is first needed."""
        if (key := (self.device, self.user_scales.dtype)) not in self._kept:
            table = self.user_scales.new_empty(len(TERMS), self.n_items, self.n_items)
            size, every = max(16, _CELLS_AT_ONCE // self.widest), self.targets()
            for start in range(0, self.n_items, size):
                some = every[every.items[start : start + size]]
                table[..., start : start + size] = self._all_links(some)
            self._kept[key] = table
        return self._kept[key]

    def _all_links(self, targets: Targets) -> Tensor:
        """What liking an item adds to each raw term (terms, items, targets)."""
        general, specific, T = self.general, self.specific, self._columns(targets.attributes)
        by_text, cosines = specific.match(specific.whiten(T)), specific.match(T)
        if targets.are_new:
            likeness = self.plain.match(self.plain.whiten(T.sign())) * self.settings.predicted_fans
            fans = general.total(likeness / general.unexplained[:, None])
            by_fans = torch.zeros_like(by_text)
        else:
            fans = self._columns(general.vectors[targets.items])
            tastes = general.match((fans - fans.mean(0)) * self.user_scales[:, None])
            by_fans = specific.match(specific.whiten(specific.total(tastes)))
            fans /= general.unexplained[torch.as_tensor(targets.items, device=self.device)]
        return torch.stack([general.match(general.whiten(fans)), by_text, cosines**2, by_fans])

    def _columns(self, rows: sparse.csr_array) -> Tensor:
        return as_columns(rows, self.user_scales)
