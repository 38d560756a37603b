"""Scores of ``duple-plus`` taken apart: each is a sum over the liked items.

A pair is a history and a target. ``owners`` and ``chosen`` give each pair's row in ``histories``
and in ``targets``, and ``owners`` never decreases.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import torch
from scipy import sparse

from duple_lite.models.duple_plus.settings import TERMS

if TYPE_CHECKING:
    from duple_lite.models.duple_plus.model import DuplePlus

NONE = -1
WORTH_NAMING = 0.1
"""A liked item is among the strongest only with this much of the first one's share."""
_CELLS_AT_ONCE = 2**21


@dataclass(frozen=True, eq=False)
class Targets:
    """Items whose scores are to be explained, with a row for each."""

    fans: sparse.csr_array
    attributes: sparse.csr_array
    unexplained: np.ndarray
    are_new: bool = False

    def __getitem__(self, rows: Sequence[int] | np.ndarray) -> Targets:
        rows = np.asarray(rows, int)
        return Targets(self.fans[rows], self.attributes[rows], self.unexplained[rows], self.are_new)


@dataclass(frozen=True, eq=False)
class Explanation:
    """One item's score for one history."""

    liked: pd.DataFrame
    """What each liked item (by row number, the largest first) adds through each term."""
    attributes: pd.Series
    """The specific and covariance terms again, divided among the item's attributes.

    For a new item this is the whole score, since its general term comes from its text too.
    """
    reasons: dict[str, list[int]]
    """The attributes that can be named, the strongest first, with the liked items that have each.

    Such an attribute raised the score, is no year, and belongs to at least one liked item.
    """

    @property
    def score(self) -> float:
        """The score that the parts add up to."""
        return float(self.liked.to_numpy().sum())


@dataclass(frozen=True, eq=False)
class _Shares:
    """Some pairs' scores, with a row of each matrix for each pair."""

    pairs: np.ndarray
    liked: sparse.csr_array
    by_term: np.ndarray
    """A row for each entry of ``liked``, and a column for each term."""
    attributes: sparse.csr_array
    is_reason: np.ndarray
    """For each entry of ``attributes``."""


def explain(network: DuplePlus, liked: Sequence[int], targets: Targets) -> list[Explanation]:
    """Why each target scores as it does for someone who likes the rows ``liked``."""
    chosen, explanations = np.arange(len(targets.unexplained)), []
    for shares in _take_apart(network, network.history(liked), 0 * chosen, targets, chosen):
        for row in range(len(shares.pairs)):
            mine, its = (slice(*m.indptr[row : row + 2]) for m in (shares.liked, shares.attributes))
            table = pd.DataFrame(shares.by_term[mine], shares.liked.indices[mine], list(TERMS))
            table = table.iloc[np.argsort(-table.sum(axis=1), kind="stable")]
            order = np.argsort(-shares.attributes.data[its], kind="stable") + its.start
            columns, names = shares.attributes.indices[order], network.attributes.names
            has = network.attributes.matrix[table.index][:, columns].toarray()
            reasons = {
                names[columns[n]]: table.index[has[:, n]].tolist()
                for n in np.flatnonzero(shares.is_reason[order])
            }
            pulls = pd.Series(shares.attributes.data[order], names[columns])
            explanations.append(Explanation(table, pulls, reasons))
    return explanations


def strongest(
    network: DuplePlus,
    histories: sparse.csr_array,
    owners: np.ndarray,
    targets: Targets,
    chosen: np.ndarray,
    count: int,
) -> np.ndarray:
    """What to name in the reason for each pair, as row numbers (3, pairs, count), or ``NONE``.

    The three are the liked items that raised the score most, the strongest reasons, and the first
    liked item of each reason.
    """
    heads = np.full((3, len(owners), count), NONE)
    for shares in _take_apart(network, histories, owners, targets, chosen):
        liked, totals, has = shares.liked, shares.by_term.sum(axis=1), network.attributes.matrix
        reasons = _largest(shares.attributes, shares.attributes.data, shares.is_reason, count)
        pair, most = _entry_rows(liked), np.zeros(len(shares.pairs), totals.dtype)
        np.maximum.at(most, pair, totals)
        heads[0, shares.pairs] = _largest(liked, totals, totals > WORTH_NAMING * most[pair], count)
        heads[1, shares.pairs] = reasons
        for place in np.flatnonzero((reasons != NONE).any(axis=0)):
            wanted = reasons[pair, place]
            behind = (wanted != NONE) & _entries(has, liked.indices, wanted)
            heads[2, shares.pairs, place] = _largest(liked, totals, behind, 1)[:, 0]
    return heads


def _take_apart(
    network: DuplePlus,
    histories: sparse.csr_array,
    owners: np.ndarray,
    targets: Targets,
    chosen: np.ndarray,
) -> Iterator[_Shares]:
    """What a liked item gives a target is the same for everyone but for their scales.

    So the pairs are taken in the order of their targets, and each target is worked on once.
    """
    vectors = network.specific.vectors
    scales, means, predicted = _of_histories(network, histories, owners, targets[chosen])
    order = np.argsort(chosen, kind="stable")
    is_first = np.diff(chosen[order], prepend=NONE) > 0
    cells = np.diff(histories.indptr)[owners[order]] + is_first * network.widest
    cuts = np.flatnonzero(np.diff(cells.cumsum() // max(_CELLS_AT_ONCE, 16 * network.widest))) + 1
    for pairs in np.split(order, cuts) if len(order) else []:
        distinct, column = np.unique(chosen[pairs], return_inverse=True)
        links, weights = (x.cpu().numpy() for x in network.links(targets[distinct]))
        weights = weights[:, column] / scales[:, owners[pairs]]  # (terms, pairs)
        liked, T = histories[owners[pairs]], targets.attributes[chosen[pairs]]
        pair, row = _entry_rows(liked), _entry_rows(T)
        parts = links[liked.indices, column[pair]]
        cosines = _with_values(liked, parts[:, 2].copy())
        parts[:, 2] **= 2
        spread = _entries(cosines @ vectors, row, T.indices)
        pulls = T.data * (weights[1, row] * means[pairs].data + weights[2, row] * spread)
        pulls += weights[0, row] * predicted[pairs].data
        is_reason = (pulls > 0) & (spread > 0) & network.can_be_named[T.indices]
        yield _Shares(pairs, liked, parts * weights.T[pair], _with_values(T, pulls), is_reason)


@torch.no_grad()
def _of_histories(
    network: DuplePlus, histories: sparse.csr_array, owners: np.ndarray, targets: Targets
) -> tuple[np.ndarray, sparse.csr_array, sparse.csr_array]:
    """The scales (terms, histories), and two values at each attribute of each pair's target.

    They are the specific mean, and the attribute's part in the general term of a new item.
    """
    T, scales, values, first = targets.attributes, [], [], 0
    whose = owners[_entry_rows(T)]
    for some in network.batches(histories):
        span = slice(*whose.searchsorted([first, first + some.shape[0]]))
        places = (whose[span] - first, T.indices[span])
        mean = network.specific_mean(some).cpu().numpy()[places]
        if targets.are_new:
            pulls, scale = network.general_by_attribute(some)
            values.append([mean, pulls.T.cpu().numpy()[places]])
        else:
            scale = network.terms(some)[1]
            values.append([mean, 0 * mean])
        scales.append(scale[:, 0].cpu().numpy())
        first += some.shape[0]
    means, predicted = (_with_values(T, each) for each in np.hstack(values))
    return np.hstack(scales), means, predicted


def _largest(
    rows: sparse.csr_array, values: np.ndarray, allowed: np.ndarray, count: int
) -> np.ndarray:
    """The columns (rows, count) of each row's largest allowed values. The first wins a tie."""
    found, row = np.full((rows.shape[0], count), NONE), _entry_rows(rows)[allowed]
    values, columns = values[allowed], rows.indices[allowed]
    for place in range(count):
        top = np.full(rows.shape[0], -np.inf, values.dtype)
        np.maximum.at(top, row, values)
        best = np.flatnonzero((values == top[row]) & (values > -np.inf))
        best = best[np.diff(row[best], prepend=NONE) > 0]
        found[row[best], place], values[best] = columns[best], -np.inf
    return found


def _entries(matrix: sparse.csr_array, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    return matrix[rows, columns] if len(rows) else np.zeros(0, matrix.dtype)


def _entry_rows(matrix: sparse.csr_array) -> np.ndarray:
    return np.arange(matrix.shape[0]).repeat(np.diff(matrix.indptr))


def _with_values(matrix: sparse.csr_array, values: np.ndarray) -> sparse.csr_array:
    return sparse.csr_array((values, matrix.indices, matrix.indptr), matrix.shape)
