"""The highest few of many scores."""

import torch
from torch import Tensor

_BLOCK = 128


def first_best(scores: Tensor, k: int) -> tuple[Tensor, Tensor]:
    """Like ``topk``, but unsorted, and a tie for the last place always goes to the earlier item."""
    best, items = _best(scores, min(k + 1, scores.shape[1]))
    if best.shape[1] > k and len(rows := (best[:, k - 1] == best[:, k]).nonzero()[:, 0]):
        level, last = scores[rows], best[rows, k - 1 : k]
        tied, room = level == last, (best[rows, :k] == last).sum(1, keepdim=True)
        chosen = (level > last) | (tied & (tied.cumsum(1, dtype=torch.int32) <= room))
        items[rows, :k] = chosen.nonzero()[:, 1].view(-1, k)
    return scores.gather(1, items[:, :k]), items[:, :k]


def _best(scores: Tensor, k: int) -> tuple[Tensor, Tensor]:
    """``topk``, searching only the ``k`` blocks with the highest maxima, and the items left over.

    The best ``k`` scores must lie there, and a maximum is found far sooner than a ``topk``.
    """
    count, width = scores.shape
    if width < 2 * k * _BLOCK:
        return scores.topk(k)
    blocks = scores.unfold(1, _BLOCK, _BLOCK)
    chosen = blocks.amax(2).topk(k).indices
    places = torch.arange(_BLOCK, device=scores.device)
    rest = blocks.shape[1] * _BLOCK + places[: width % _BLOCK]
    items = torch.cat([(chosen[..., None] * _BLOCK + places).flatten(1), rest.expand(count, -1)], 1)
    best, among = scores.gather(1, items).topk(k)
    return best, items.gather(1, among)
