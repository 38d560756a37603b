"""Scores of ``duple-plus`` taken apart: each is a sum over the liked items, and the trend."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import torch
from scipy import sparse

from duple_lite.models.duple_plus.settings import TERMS, TIME_TERMS
from duple_lite.models.duple_plus.space import entry_rows, liked_only, with_values
from duple_lite.models.duple_plus.tastes import Targets
from duple_lite.models.duple_plus.timeline import FAINT, recent

if TYPE_CHECKING:
    from duple_lite.models.duple_plus.model import DuplePlus

NONE = -1
WORTH_NAMING = 0.1
"""A liked item is among the strongest only with this much of the first one's share."""
_NAMES = [*TERMS, *TIME_TERMS]
_CELLS_AT_ONCE = 2**19


@dataclass(frozen=True, eq=False)
class Pairs:
    """Pairs of a history and a target."""

    histories: sparse.csr_array
    owners: np.ndarray
    """Each pair's row in ``histories``. It never decreases."""
    targets: Targets
    chosen: np.ndarray
    """Each pair's row in ``targets``."""
    scales: np.ndarray | None = None
    """The scales (terms, pairs) of the histories, if they have been worked out already."""


@dataclass(frozen=True, eq=False)
class Explanation:
    """One item's score for one history."""

    liked: pd.DataFrame
    """What each liked item (by row number, the largest first) adds through each term."""
    attributes: pd.Series
    """The specific means and the covariance again, divided among the item's attributes.

    For a new item this is the whole score, since its general term comes from its text too.
    """
    reasons: dict[str, list[int]]
    """The attributes that can be named, the strongest first, with the liked items that have each.

    Such an attribute raised the score, is no year, and belongs to at least one liked item.
    """
    trend: float = 0.0
    """What the item's recent likes add, whoever is asking."""

    @property
    def score(self) -> float:
        """The score that the parts add up to."""
        return float(self.liked.to_numpy().sum() + self.trend)


@dataclass(frozen=True, eq=False)
class _Shares:
    """Some pairs' scores, with a row of each matrix for each pair."""

    pairs: np.ndarray
    liked: sparse.csr_array
    by_term: np.ndarray
    """A row for each term, and a column for each entry of ``liked``."""
    trend: np.ndarray
    attributes: sparse.csr_array
    is_reason: np.ndarray
    """For each entry of ``attributes``."""


@dataclass(frozen=True, eq=False)
class Heads:
    """What to name in each pair's reason. The tables are (pairs, count), filled up by ``NONE``."""

    liked: np.ndarray
    """The liked items that raised the score most."""
    follows: np.ndarray
    """Whether each of those did so mainly because the target often follows it."""
    attributes: np.ndarray
    """The strongest reasons."""
    behind: np.ndarray
    """The first liked item of each reason."""
    trend: np.ndarray
    """The trend's share (pairs,) of all that raised the score."""


def explain(
    network: DuplePlus, liked: Sequence[int] | sparse.csr_array, targets: Targets
) -> list[Explanation]:
    """Why each target scores as it does, for a history or the rows ``liked``, earliest first."""
    history = liked if isinstance(liked, sparse.csr_array) else network.history(liked)
    chosen, explanations = np.arange(len(targets)), []
    for shares in _take_apart(network, Pairs(history, 0 * chosen, targets, chosen)):
        for row in range(len(shares.pairs)):
            mine, its = (slice(*m.indptr[row : row + 2]) for m in (shares.liked, shares.attributes))
            parts = shares.by_term[:, mine]
            table = pd.DataFrame(parts.T, shares.liked.indices[mine], _NAMES[: len(parts)])
            table = table.iloc[np.argsort(-table.sum(axis=1), kind="stable")]
            order = np.argsort(-shares.attributes.data[its], kind="stable") + its.start
            columns, names = shares.attributes.indices[order], network.attributes.names
            has = network.attributes.matrix[table.index][:, columns].toarray()
            reasons = {
                names[columns[n]]: table.index[has[:, n]].tolist()
                for n in np.flatnonzero(shares.is_reason[order])
            }
            pulls = pd.Series(shares.attributes.data[order], names[columns])
            explanations.append(Explanation(table, pulls, reasons, float(shares.trend[row])))
    return explanations


def strongest(network: DuplePlus, asked: Pairs, count: int) -> Heads:
    """The ``count`` largest parts of each pair's score."""
    items, attributes, behind = np.full((3, len(asked.owners), count), NONE)
    follows, trend = np.zeros(items.shape, bool), np.zeros(len(items))
    for shares in _take_apart(network, asked):
        liked, totals, pairs = shares.liked, shares.by_term.sum(axis=0), shares.pairs
        pair, most = entry_rows(liked), np.zeros(len(pairs), totals.dtype)
        np.maximum.at(most, pair, totals)
        entries = _largest(pair, totals, totals > WORTH_NAMING * most[pair], len(pairs), count)
        items[pairs] = _at(liked.indices, entries)
        gains = np.bincount(pair, totals, len(pairs)).clip(min=0) + shares.trend
        trend[pairs] = shares.trend / (gains + 1e-20)
        if network.timeline and len(shares.by_term) > len(TERMS):
            target = asked.targets.items[asked.chosen[pairs]][:, None]
            often = network.timeline.often_follows(items[pairs], target)
            mainly = _at(shares.by_term[-1], entries) > _at(totals, entries) / 2
            follows[pairs] = mainly & often & (entries != NONE)
        pulls = shares.attributes
        best = _largest(entry_rows(pulls), pulls.data, shares.is_reason, len(pairs), count)
        attributes[pairs] = reasons = _at(pulls.indices, best)
        for place in np.flatnonzero((reasons != NONE).any(axis=0)):
            has = (wanted := reasons[pair, place]) != NONE
            has[has] = _entries(network.attributes.matrix, liked.indices[has], wanted[has])
            first = _largest(pair, totals, has, len(pairs), 1)[:, 0]
            behind[pairs, place] = _at(liked.indices, first)
    return Heads(items, follows, attributes, behind, trend)


def _take_apart(network: DuplePlus, asked: Pairs) -> Iterator[_Shares]:
    """What a liked item gives a target is the same for everyone but for their scales.

    So the pairs are taken in the order of their targets, and each target is worked on once.
    """
    histories, owners, targets, chosen = asked.histories, asked.owners, asked.targets, asked.chosen
    network, paired = network.at("any") if targets.are_new else network, targets[chosen]
    weights, by_text = _of_histories(network, asked, paired)
    order, cost = np.argsort(chosen, kind="stable"), network.widest
    cost *= targets.are_new or not network.has_table
    cells = np.diff(histories.indptr)[owners[order]]
    cells = cells + (np.diff(chosen[order], prepend=NONE) > 0) * cost
    cuts = np.flatnonzero(np.diff(cells.cumsum() // max(_CELLS_AT_ONCE, 64 * cost))) + 1
    for pairs in np.split(order, cuts) if len(order) else []:
        distinct, column = np.unique(chosen[pairs], return_inverse=True)
        liked, pulls, own = histories[owners[pairs]], by_text[pairs], weights[:, pairs]
        pair, row = entry_rows(liked), entry_rows(pulls)
        parts, trend = network.links(liked.indices, targets[distinct], column[pair]), 0 * own[0]
        cosines = with_values(liked, parts[2].clip(min=0) ** 0.5)
        spread = _entries(cosines @ network.specific.vectors, row, pulls.indices)
        pulls.data += own[2, row] * spread * paired.attributes[pairs].data
        is_reason = (pulls.data > 0) & (spread > 0) & network.can_be_named[pulls.indices]
        if network.timeline and network.horizon != "any":
            items, lately = paired.items[pairs], liked.data * (liked.data >= FAINT)
            follows, some = np.zeros_like(lately), lately > 0
            follows[some] = network.timeline.links(liked.indices[some], items[pair[some]])
            parts = np.vstack([parts, parts[:2] * lately, follows * lately])
            trend = own[-1] * network.timeline.trend[items]
        parts *= own[: len(parts)].repeat(np.diff(liked.indptr), axis=1)
        yield _Shares(pairs, liked, parts, trend, pulls, is_reason)


@torch.no_grad()
def _of_histories(
    network: DuplePlus, asked: Pairs, targets: Targets
) -> tuple[np.ndarray, sparse.csr_array]:
    """Each raw term's weight (terms, pairs), and what each attribute of a pair's target adds.

    That is through the specific means, and for a new item through the general term too.
    """
    T, weights, first = targets.attributes, network.weights(targets).cpu().numpy(), 0
    rows, pulls, owners = entry_rows(T), np.zeros(T.nnz, np.float32), asked.owners
    for some in network.batches(asked.histories):
        pairs = slice(*owners.searchsorted([first, first + some.shape[0]]))
        span, means = slice(*T.indptr[[pairs.start, pairs.stop]]), {1: liked_only(some)}
        places = (owners[rows[span]] - first, T.indices[span])
        if asked.scales is None:
            ask = network.general_by_attribute if targets.are_new else network.terms
            general, scales = ask(some)
            weights[:, pairs] /= scales[:, 0].cpu().numpy()[:, owners[pairs] - first]
        else:
            weights[:, pairs] /= asked.scales[:, pairs]
        if targets.are_new:
            pulls[span] = weights[0, rows[span]] * general.T.cpu().numpy()[places]
        if network.horizon != "any":
            means[_NAMES.index("recent specific")] = recent(some)
        for term, liked in means.items():
            mean = network.specific_mean(liked).cpu().numpy()[places]
            pulls[span] += weights[term, rows[span]] * mean * T.data[span]
        first += some.shape[0]
    return weights, with_values(T, pulls)


def _largest(
    rows: np.ndarray, values: np.ndarray, allowed: np.ndarray, height: int, count: int
) -> np.ndarray:
    """The places (height, count) of each row's largest allowed values. The first wins a tie."""
    found, places = np.full((height, count), NONE), np.flatnonzero(allowed)
    rows, values = rows[places], values[places]
    for column in range(count):
        top = np.full(height, -np.inf, values.dtype)
        np.maximum.at(top, rows, values)
        best = np.flatnonzero((values == top[rows]) & (values > -np.inf))
        best = best[np.diff(rows[best], prepend=NONE) > 0]
        found[rows[best], column], values[best] = places[best], -np.inf
    return found


def _at(values: np.ndarray, places: np.ndarray) -> np.ndarray:
    """``values[places]``, where ``NONE`` gives ``NONE``."""
    return np.append(values, np.array(NONE, values.dtype))[places]


def _entries(matrix: sparse.csr_array, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    return matrix[rows, columns] if len(rows) else np.zeros(0, matrix.dtype)
