from itertools import permutations, product

import numpy as np
import pytest
from sklearn import metrics as reference

from duple_lite.evaluation.metrics import LIST_METRICS, list_metrics, ranking_metrics


def of_scores(scores):
    """The metrics of the first score against the rest."""
    own, others = scores[0], scores[1:]
    counts = [(others > own).sum(), (others == own).sum(), len(others)]
    return {name: v.item() for name, v in ranking_metrics(*np.array(counts)[:, None]).items()}


@pytest.mark.parametrize("rank", [1, 2, 10, 11, 101])
def test_without_ties_all_four_agree_with_scikit_learn(rank):
    scores, truth = np.roll(-np.arange(101.0), 1 - rank), np.arange(101) == 0
    assert of_scores(scores) == pytest.approx(
        {
            "auc": reference.roc_auc_score(truth, scores),
            "mrr": reference.label_ranking_average_precision_score([truth], [scores]),
            "hr@10": reference.top_k_accuracy_score([0], [scores], k=10, labels=range(101)),
            "ndcg@10": reference.ndcg_score([truth], [scores], k=10),
        }
    )


@pytest.mark.parametrize("seed", range(5))
def test_with_ties_auc_and_ndcg_agree_with_scikit_learn(seed):
    scores, truth = np.random.default_rng(seed).integers(4, size=20), np.arange(20) == 0
    found = of_scores(scores)
    assert found["auc"] == pytest.approx(reference.roc_auc_score(truth, scores))
    assert found["ndcg@10"] == pytest.approx(reference.ndcg_score([truth], [scores], k=10))


@pytest.mark.parametrize("above", [0, 7, 9, 10])
def test_a_tie_counts_as_the_mean_over_every_way_to_break_it(above):
    ranks = np.array([above + 1 + order.index(0) for order in permutations(range(5))])
    scores = np.array([1] * 5 + [2] * above + [0] * (20 - above))
    assert of_scores(scores) == pytest.approx(
        {
            "auc": np.mean((25 - ranks) / 24),
            "mrr": np.mean(1 / ranks),
            "hr@10": np.mean(ranks <= 10),
            "ndcg@10": np.mean(np.where(ranks <= 10, 1 / np.log2(ranks + 1), 0)),
        }
    )


def test_a_user_without_negatives():
    assert of_scores(np.ones(1)) == {"auc": 0.5, "mrr": 1, "hr@10": 1, "ndcg@10": 1}


def by_definition(liked, k):
    """The metrics of one list, in which ``liked`` marks the hidden likes."""
    top, discounts = liked[:k], 1 / np.log2(np.arange(2, len(liked) + 2))
    return [
        top.any(),
        discounts[:k] @ top / discounts[: min(k, liked.sum())].sum(),
        top.sum() / liked.sum(),
        top.sum() / k,
        (top * top.cumsum() / np.arange(1, len(top) + 1)).sum() / liked.sum(),
    ]


@pytest.mark.parametrize("seed", range(8))
def test_list_metrics_are_the_means_over_every_order_of_the_ties(seed):
    random, cutoffs = np.random.default_rng(seed), (1, 3, 5, 50)
    scores, liked = random.integers(1 + seed % 5, size=(3, 6)), random.random((3, 6)) < 0.4
    liked[:, 0] = True
    owners, items = liked.nonzero()
    own = scores[owners, items, None]
    counts = (scores[owners] > own).sum(1), (scores[owners] == own).sum(1)
    found = list_metrics(owners, *counts, cutoffs)
    for user, k in product(range(3), cutoffs):
        orders = [
            p for p in map(list, permutations(range(6))) if (np.diff(scores[user, p]) <= 0).all()
        ]
        expected = np.mean([by_definition(liked[user, order], k) for order in orders], 0)
        assert [found[f"{name}@{k}"][user] for name in LIST_METRICS] == pytest.approx(expected)
