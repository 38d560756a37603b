"""Metrics from ranks. Items that tie are taken in a random order, and a metric is its mean then."""

from collections.abc import Sequence

import numpy as np

METRICS = ("auc", "mrr", "hr@10", "ndcg@10")
"""The four metrics of DUPLE's paper."""
LIST_METRICS = ("hr", "ndcg", "recall", "precision", "map")
CUTOFFS = (10,)


def ranking_metrics(
    above: np.ndarray, tied: np.ndarray, negatives: np.ndarray, cutoffs: Sequence[int] = CUTOFFS
) -> dict[str, np.ndarray]:
    """Each hidden like's metrics, from how many of its ``negatives`` score above or level with it.

    A tied item is equally likely to take any rank from ``above + 1`` to ``above + tied + 1``.
    Without negatives, the AUC is one half.
    """
    ranks = np.arange(1, np.max(above + tied, initial=0) + 2)

    def expected(gain: np.ndarray) -> np.ndarray:
        return _sum_over(gain, above, above + tied + 1) / (tied + 1)

    metrics = {
        "auc": np.where(negatives, 1 - (above + tied / 2) / np.maximum(negatives, 1), 0.5),
        "mrr": expected(1 / ranks),
    }
    for k in cutoffs:
        metrics[f"hr@{k}"] = expected(ranks <= k)
        metrics[f"ndcg@{k}"] = expected((ranks <= k) / np.log2(ranks + 1))
    return metrics


def list_metrics(
    owners: np.ndarray, above: np.ndarray, level: np.ndarray, cutoffs: Sequence[int] = CUTOFFS
) -> dict[str, np.ndarray]:
    """Each user's ``LIST_METRICS``, where all their hidden likes are ranked in one list.

    For each hidden like, ``owners`` numbers its user from 0. ``above`` counts the items that score
    higher, and ``level`` those that score the same, itself included. The formulas for ties are
    those of McSherry and Najork (2008). Recall and MAP divide by the number of hidden likes.
    """
    order = np.lexsort((above, owners))
    owners, above, level = owners[order], above[order], level[order]
    counts, places = np.bincount(owners), np.arange(len(owners))
    firsts = counts.cumsum() - counts
    # Hidden likes that tie form a group. Each has so many fellows, and so many hidden likes ahead.
    opens = (np.diff(above, prepend=-1) != 0) | (np.diff(owners, prepend=-1) != 0)
    group = opens.cumsum() - 1
    opener = places[opens][group]
    fellows, ahead = np.bincount(group)[group] - 1, opener - firsts[owners]
    share = fellows / np.maximum(level - 1, 1)  # the chance that another tied item is a hidden like

    metrics: dict[str, np.ndarray] = {}
    for k in cutoffs:
        ranks = np.arange(1, min(k, max((above + level).max(), counts.max())) + 1)
        discounts, start = 1 / np.log2(ranks + 1), above.clip(max=len(ranks))
        slots = (k - above).clip(0, level)  # the places in the top k that its group shares
        hits = np.bincount(owners, slots / level)
        misses = 1 - slots / np.maximum(level - (places - opener), 1)
        gains = _sum_over(discounts, start, start + slots)
        reciprocals = _sum_over(1 / ranks, start, start + slots)
        precisions = (ahead + 1 - (above + 1) * share) * reciprocals + share * slots
        metrics |= {
            f"hr@{k}": 1 - np.multiply.reduceat(misses.clip(min=0), firsts),
            f"ndcg@{k}": np.bincount(owners, gains / level)
            / _sum_over(discounts, 0, counts.clip(max=k)),
            f"recall@{k}": hits / counts,
            f"precision@{k}": hits / k,
            f"map@{k}": np.bincount(owners, precisions / level) / counts,
        }
    return metrics


def _sum_over(values: np.ndarray, start: np.ndarray | int, stop: np.ndarray) -> np.ndarray:
    """``values[start:stop].sum()``, for many starts and stops."""
    totals = np.concatenate([[0], np.cumsum(values)])
    return totals[stop] - totals[start]
