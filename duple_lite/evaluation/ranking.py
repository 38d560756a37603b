"""From scores to ranks: against sampled negatives or the whole catalogue, in bounded memory."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import torch
from scipy import sparse
from torch import Tensor

from duple_lite import devices
from duple_lite.data.split import PAD, HeldOut
from duple_lite.errors import TrainingError
from duple_lite.evaluation.metrics import CUTOFFS, METRICS, list_metrics, ranking_metrics
from duple_lite.models.base import Model, Scorer
from duple_lite.settings import Settings
from duple_lite.tensors.selection import first_best

PROTOCOLS = {"sampled": METRICS, "sampled_popular": METRICS, "full": ("hr@10", "ndcg@10")}
"""What a hidden like is ranked against, with the metrics that the book reports for each: 100
negatives drawn uniformly, 100 drawn by popularity, or every item that is not a known like."""
_MIN_USERS = 16
_TILE_USERS = 64  # a product for fewer users would wait on memory

Metrics = dict[str, np.ndarray]


def measure(
    network: Model, held: HeldOut, protocol: str = "sampled", cutoffs: Sequence[int] = CUTOFFS
) -> pd.DataFrame:
    """A row of metrics for each of ``held.people``, under one of the ``PROTOCOLS``."""
    with torch.no_grad():
        return pd.DataFrame(_metrics(network, network.scorer(), held, protocol, cutoffs))


@torch.no_grad()
def by_option(
    network: Model, held: HeldOut, protocol: str = "sampled", cutoffs: Sequence[int] = CUTOFFS
) -> tuple[list[Settings], pd.DataFrame]:
    """The model's options, such as DUPLE's values of λ, and a row of mean metrics for each."""
    options, score = network.options()
    metrics = _metrics(network, score, held, protocol, cutoffs)
    return options, pd.DataFrame({name: values.mean(-1) for name, values in metrics.items()})


def _metrics(
    network: Model, score: Scorer, held: HeldOut, protocol: str, cutoffs: Sequence[int]
) -> Metrics:
    if protocol == "full":
        return full_ranking(network, held, cutoffs, score).metrics
    negatives = held.uniform if protocol == "sampled" else held.popular
    cost = 0 if network.scores_slices else network.n_items
    return Candidates(held, negatives, network.device).metrics(score, cutoffs, cost)


class Candidates:
    """Each user's hidden likes, and the sampled negatives that each of those is ranked against."""

    def __init__(self, held: HeldOut, negatives: np.ndarray, device: torch.device) -> None:
        self.counts = np.bincount(held.owners)
        self.filled = np.arange(self.counts.max()) < self.counts[:, None]
        hidden = np.zeros(self.filled.shape, np.int64)
        hidden[self.filled] = held.items
        self.users, self.hidden, self.negatives = (
            torch.as_tensor(array, device=device) for array in (held.people, hidden, negatives)
        )

    @torch.no_grad()
    def metrics(self, score: Scorer, cutoffs: Sequence[int] = CUTOFFS, cost: int = 0) -> Metrics:
        """Each user's metrics. Leading axes of the scores, such as one for λ, are kept.

        ``cost`` is how many scores the model works out for each user, beyond those asked for.
        """
        most, sampled, counts = self.hidden.shape[1], self.negatives.shape[1], []
        # A candidate's vector is copied for each user, so it costs more than a shared item.
        for part in _parts(len(self.users), sampled * (16 + most) + cost, self.users.device):
            width, negatives = self.counts[part].max(), self.negatives[part]
            items = torch.cat([self.hidden[part, :width], negatives.clamp(min=0)], 1)
            scores = _checked(score(self.users[part], items))
            others = scores[..., width:].masked_fill(negatives == PAD, -torch.inf)
            signs = (others[..., None, :] - scores[..., :width, None]).sign_()
            net, unequal = signs.sum(-1).long(), signs.abs_().sum(-1).long()
            found = torch.stack([(unequal + net) // 2, sampled - unequal]).cpu().numpy()
            counts.append(found[..., self.filled[part, :width]])
        above, tied = np.concatenate(counts, -1)
        drawn = (self.negatives != PAD).sum(1).cpu().numpy().repeat(self.counts)
        firsts = self.counts.cumsum() - self.counts
        return {
            name: np.add.reduceat(values, firsts, -1) / self.counts
            for name, values in ranking_metrics(above, tied, drawn, cutoffs).items()
        }


class FullRanking(NamedTuple):
    """Each user's metrics, and their best items in order, which ``PAD`` fills up."""

    metrics: Metrics
    items: np.ndarray


@torch.no_grad()
def full_ranking(
    model: Model, held: HeldOut, cutoffs: Sequence[int] = CUTOFFS, score: Scorer | None = None
) -> FullRanking:
    """Rank each user's hidden likes among all the items that they are not otherwise known to like.

    Only the best ``max(cutoffs)`` scores can matter, so only those are kept.
    """
    owners, hidden = (torch.as_tensor(x, device=model.device) for x in (held.owners, held.items))
    found = []
    for part, scores in _catalogue_scores(model, held.people, held.earlier[held.people], score):
        pairs = slice(*held.owners.searchsorted([part.start, part.stop]))
        rows, leading = owners[pairs] - part.start, scores.shape[:-2]
        each = [
            _places(one, rows, hidden[pairs], max(cutoffs))
            for one in scores.view(-1, *scores.shape[-2:])
        ]
        found.append([torch.stack(column).cpu().numpy() for column in zip(*each, strict=True)])
    above, level, values, items = (np.concatenate(x, 1) for x in zip(*found, strict=True))
    by_option = [
        list_metrics(held.owners, *each, cutoffs) for each in zip(above, level, strict=True)
    ]
    metrics = {m: np.reshape([x[m] for x in by_option], (*leading, -1)) for m in by_option[0]}
    values, items = _in_order(values[0], items[0])
    return FullRanking(metrics, np.where(np.isfinite(values), items, PAD))


def _places(scores: Tensor, rows: Tensor, items: Tensor, k: int) -> tuple[Tensor, ...]:
    """How many scores are above and level with each of ``scores[rows, items]``, and the top k.

    A score below all of its row's top k is said to have just those above it.
    """
    values, best = first_best(scores, k)
    own, rivals = scores[rows, items][:, None], values[rows]
    above, level = (rivals > own).sum(1), (rivals == own).sum(1)
    # A tie for the last place may take in items that were left out of the top k.
    (last,) = ((level > 0) & (above + level == values.shape[1])).nonzero(as_tuple=True)
    tied, places = rows[last].unique(return_inverse=True)
    level[last] = (scores[tied] == values[tied].amin(1, keepdim=True)).sum(1)[places]
    return above, level.clamp(min=1), values, best


@torch.no_grad()
def top_items(
    model: Model, users: np.ndarray, excluded: sparse.csr_array, k: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each user's best ``k`` scores and their items, leaving out that user's row of ``excluded``.

    Places that cannot be filled score -inf.
    """
    best = [first_best(scores, k) for _, scores in _catalogue_scores(model, users, excluded)]
    values, items = (torch.cat(column).cpu().numpy() for column in zip(*best, strict=True))
    return _in_order(values, items)


@torch.no_grad()
def pair_scores(model: Model, users: np.ndarray, items: np.ndarray) -> np.ndarray:
    """The score of each pair of a user and an item. Each user is scored once."""
    (people, owners), found = np.unique(users, return_inverse=True), np.zeros(len(users))
    order, nothing = np.argsort(owners), sparse.csr_array((len(people), model.n_items), dtype=bool)
    firsts = owners[order].searchsorted(np.arange(len(people) + 1))
    for part, scores in _catalogue_scores(model, people, nothing):
        pairs = order[firsts[part.start] : firsts[part.stop]]
        places = torch.as_tensor(np.array([owners[pairs] - part.start, items[pairs]]))
        found[pairs] = scores[tuple(places.to(scores.device))].cpu().numpy()
    return found


def _in_order(values: np.ndarray, items: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    order = np.lexsort((items, -values))
    return np.take_along_axis(values, order, 1), np.take_along_axis(items, order, 1)


def _catalogue_scores(
    model: Model, users: np.ndarray, excluded: sparse.csr_array, score: Scorer | None = None
) -> Iterator[tuple[slice, Tensor]]:
    """Slices of ``users``, and their scores for every item, with -inf where it is ``excluded``.

    The scores are a copy of the model's, which the next slice overwrites.
    """
    device, score, items = model.device, score or model.scorer(), excluded.shape[1]
    resident = torch.as_tensor(users, device=device)
    rows, columns = torch.as_tensor(np.array(excluded.nonzero(), np.int64), device=device)
    width, kept = devices.pairs_at_once(device) // _TILE_USERS, torch.empty(0)
    width = width if model.scores_slices and items > 2 * width else items
    for part in _parts(len(users), width, device):
        some = resident[part]
        for start in range(0, items, width):
            tile = _checked(score(some, slice(start, start + width)))
            if kept.shape != (shape := (*tile.shape[:-1], items)):
                kept = tile.new_empty(shape)
            kept[..., start : start + width] = tile
        span = slice(excluded.indptr[part.start], excluded.indptr[part.stop])
        kept[..., rows[span] - part.start, columns[span]] = -torch.inf
        yield part, kept


def _parts(users: int, width: int, device: torch.device) -> Iterator[slice]:
    size = max(_MIN_USERS, devices.pairs_at_once(device) // width)
    return (slice(start, min(start + size, users)) for start in range(0, users, size))


def _checked(scores: Tensor) -> Tensor:
    if not scores.sum().isfinite():
        raise TrainingError("The model gave a score that is NaN or infinite, so it has no ranking.")
    return scores
