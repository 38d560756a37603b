"""AUC, MRR, HR@10 and NDCG@10 for one held-out item a user, with ties at their expected value."""

import numpy as np

METRICS = ("auc", "mrr", "hr@10", "ndcg@10")
CUTOFF = 10


def ranking_metrics(
    above: np.ndarray, tied: np.ndarray, negatives: np.ndarray
) -> dict[str, np.ndarray]:
    """Each user's metrics, from how many of their ``negatives`` score above or level with the item.

    A tied item is equally likely to take any rank from ``above + 1`` to ``above + tied + 1``.
    A user without negatives has an AUC of one half.
    """
    ranks = np.arange(1, np.max(above + tied, initial=0) + 2)

    def expected(gain: np.ndarray) -> np.ndarray:
        total = np.concatenate([[0], np.cumsum(gain)])
        return (total[above + tied + 1] - total[above]) / (tied + 1)

    return {
        "auc": np.where(negatives, 1 - (above + tied / 2) / np.maximum(negatives, 1), 0.5),
        "mrr": expected(1 / ranks),
        "hr@10": expected(ranks <= CUTOFF),
        "ndcg@10": expected((ranks <= CUTOFF) / np.log2(ranks + 1)),
    }
