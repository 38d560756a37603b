"""From scores to ranks: against sampled negatives or the whole catalogue, in bounded memory."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import torch
from scipy import sparse
from torch import Tensor

from duple_lite import devices
from duple_lite.data.split import PAD, HeldOut
from duple_lite.errors import TrainingError
from duple_lite.evaluation.metrics import METRICS, ranking_metrics
from duple_lite.models.base import Model, Scorer
from duple_lite.settings import Settings
from duple_lite.tensors.selection import first_best

PROTOCOLS = {"sampled": METRICS, "sampled_popular": METRICS, "full": ("hr@10", "ndcg@10")}
"""What a hidden like is ranked against, and the metrics of each."""
_MIN_USERS = 16
_TILE_USERS = 64  # a product for fewer users would wait on memory

Metrics = dict[str, np.ndarray]


@torch.no_grad()
def measure(network: Model, held: HeldOut, protocol: str = "sampled") -> pd.DataFrame:
    """A row of metrics for each held-out user.

    The negatives are 100 drawn uniformly (``sampled``), 100 drawn by popularity
    (``sampled_popular``), or all the items that the user has not liked (``full``).
    """
    if protocol == "full":
        metrics = full_metrics(network, held)
    else:
        negatives = {"sampled": lambda: held.uniform, "sampled_popular": lambda: held.popular}
        candidates = Candidates(held, negatives[protocol](), network.device)
        metrics = candidates.metrics(network.scorer(), _cost(network))
    return pd.DataFrame(metrics)[list(PROTOCOLS[protocol])]


@torch.no_grad()
def by_option(network: Model, candidates: "Candidates") -> tuple[list[Settings], pd.DataFrame]:
    """The model's options, such as DUPLE's values of λ, and a row of mean metrics for each."""
    options, score = network.options()
    metrics = candidates.metrics(score, _cost(network))
    return options, pd.DataFrame({name: values.mean(-1) for name, values in metrics.items()})


class Candidates:
    """Each user's held-out item and sampled negatives, kept on the device between epochs."""

    def __init__(self, held: HeldOut, negatives: np.ndarray, device: torch.device) -> None:
        self.users = torch.as_tensor(held.users, device=device)
        self.items = torch.as_tensor(np.column_stack([held.items, negatives]), device=device)

    @torch.no_grad()
    def metrics(self, score: Scorer, cost: int = 0) -> Metrics:
        """Each user's metrics. Leading axes of the scores, such as one for λ, are kept.

        ``cost`` is how many scores the model works out for each user, beyond those asked for.
        """
        counts = []
        # A candidate's vector is copied for each user, so it costs more than a shared item.
        for part in _parts(len(self.users), 16 * self.items.shape[1] + cost, self.users.device):
            items = self.items[part]
            scores = _checked(score(self.users[part], items.clamp(min=0)))
            others = scores[..., 1:].masked_fill(items[:, 1:] == PAD, -torch.inf)
            counts.append(_above_and_tied(others, scores[..., :1]))
        above, tied = torch.cat(counts, dim=-1).cpu().numpy()
        return ranking_metrics(above, tied, (self.items[:, 1:] != PAD).sum(1).cpu().numpy())


@torch.no_grad()
def full_metrics(model: Model, held: HeldOut) -> Metrics:
    """Each user's metrics against every item that they have not liked."""
    items, counts = torch.as_tensor(held.items, device=model.device), []
    for part, scores, known in _catalogue_scores(model, held.users, held.known[held.users]):
        own = scores.gather(1, items[part, None])
        scores[known] = -torch.inf
        counts.append(_above_and_tied(scores, own))
    above, tied = torch.cat(counts, dim=-1).cpu().numpy()
    unliked = held.known.shape[1] - np.diff(held.known.indptr)[held.users]
    return ranking_metrics(above, tied, unliked)


@torch.no_grad()
def top_items(
    model: Model, users: np.ndarray, excluded: sparse.csr_array, k: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each user's best ``k`` scores and their items, leaving out that user's row of ``excluded``.

    Places that cannot be filled score -inf.
    """
    best = []
    for _, scores, known in _catalogue_scores(model, users, excluded):
        scores[known] = -torch.inf
        best.append(first_best(scores, k))
    values, items = (torch.cat(column).cpu().numpy() for column in zip(*best, strict=True))
    order = np.lexsort((items, -values))
    return np.take_along_axis(values, order, 1), np.take_along_axis(items, order, 1)


def _catalogue_scores(
    model: Model, users: np.ndarray, marked: sparse.csr_array
) -> Iterator[tuple[slice, Tensor, tuple[Tensor, ...]]]:
    """Slices of ``users``, their scores for every item, and where ``marked`` falls among those.

    The scores are a copy, which the caller may write into and the next slice overwrites.
    """
    device, score, items = model.device, model.scorer(), marked.shape[1]
    resident = torch.as_tensor(users, device=device)
    rows, columns = torch.as_tensor(np.array(marked.nonzero(), np.int64), device=device)
    width, kept = devices.pairs_at_once(device) // _TILE_USERS, None
    width = width if model.scores_slices and items > 2 * width else items
    for part in _parts(len(users), width, device):
        some = resident[part]
        for start in range(0, items, width):
            tile = _checked(score(some, slice(start, start + width)))
            kept = tile.new_empty(len(some), items) if kept is None else kept
            kept[: len(some), start : start + width] = tile
        span = slice(marked.indptr[part.start], marked.indptr[part.stop])
        assert kept is not None
        yield part, kept[: len(some)], (rows[span] - part.start, columns[span])


def _cost(model: Model) -> int:
    return 0 if model.scores_slices else model.n_items


def _parts(users: int, width: int, device: torch.device) -> Iterator[slice]:
    size = max(_MIN_USERS, devices.pairs_at_once(device) // width)
    return (slice(start, min(start + size, users)) for start in range(0, users, size))


def _checked(scores: Tensor) -> Tensor:
    if not scores.sum().isfinite():
        raise TrainingError("The model gave a score that is NaN or infinite, so it has no ranking.")
    return scores


def _above_and_tied(others: Tensor, own: Tensor) -> Tensor:
    """How many of ``others`` are above ``own``, and how many equal it. It overwrites them."""
    signs = others.sub_(own).sign_()
    net, unequal = signs.sum(-1).long(), signs.abs_().sum(-1).long()
    return torch.stack([(unequal + net) // 2, others.shape[-1] - unequal])
