from collections import Counter
from itertools import product

import numpy as np
import pytest
import torch
from scipy import sparse, stats

from duple_lite import InputError
from duple_lite.settings import NEGATIVES
from duple_lite.training.sampling import TripletSampler


def triplets(batches):
    return batches.transpose(1, 2).reshape(-1, 3).tolist()


def test_consecutive_draws_reach_each_unliked_item_exactly_once():
    # One user for each of the 32 ways to like five items, none and all among them.
    liked = np.array(list(product([False, True], repeat=5)))
    sampler, counts = TripletSampler(sparse.csr_array(liked), 1000), Counter()
    for draw in range(60):  # a multiple of every possible number of unliked items
        sampler.random.integers = lambda *shape, draw=draw: torch.full(shape, draw)
        counts.update(map(tuple, triplets(sampler.epoch())))
    assert counts == {
        (user, i, j): 60 // (~row).sum()
        for user, row in enumerate(liked)
        for i, j in product(np.flatnonzero(row), np.flatnonzero(~row))
    }


def test_negatives_are_uniform_and_independent_of_the_liked_item():
    liked = np.tile([True, False, False, True, True, False, False], (3000, 1))
    _, i, j = np.array(triplets(TripletSampler(sparse.csr_array(liked), 500).epoch())).T
    counts = np.unique(7 * i + j, return_counts=True)[1]
    assert len(counts) == 3 * 4
    assert stats.chisquare(counts).pvalue > 1e-3


@pytest.mark.parametrize("negatives", NEGATIVES)
@pytest.mark.parametrize("batch_size", [1, 100, 10**6])
def test_an_epoch_has_each_like_once_and_then_fills_its_last_batch(data, negatives, batch_size):
    likes = data.likes.matrix
    batches = TripletSampler(likes, batch_size, negatives).epoch()
    size = min(batch_size, likes.nnz)
    assert batches.shape == (-(-likes.nnz // size), 3, size)
    pairs = [triplet[:2] for triplet in triplets(batches)]
    assert sorted(pairs[: likes.nnz]) == np.argwhere(likes.toarray()).tolist()
    assert pairs[likes.nnz :] == pairs[: len(pairs) - likes.nnz]


def test_epochs_differ_and_a_seed_repeats_them(data):
    first, again, other = (TripletSampler(data.likes.matrix, 64, seed=s) for s in (1, 1, 2))
    epochs = [first.epoch(), first.epoch()]
    assert all(torch.equal(epoch, again.epoch()) for epoch in epochs)
    for different in (epochs[1], other.epoch()):
        assert (epochs[0] == different).float().mean() < 0.05


def test_in_batch_negatives_are_the_batchs_likes_and_so_follow_popularity():
    items = np.repeat([0, 1, 2], [3000, 1500, 500])
    likes = sparse.csr_array(np.eye(4, dtype=bool)[items])
    batches = TripletSampler(likes, 4, "in-batch").epoch()
    assert all(set(other) <= set(liked) for _, liked, other in batches.tolist())
    shares = np.bincount(batches[:, 2].ravel(), minlength=4) / len(items)
    assert shares == pytest.approx([0.6, 0.3, 0.1, 0], abs=0.025)
    # A row takes its own like one time in four, and otherwise that of an independent row.
    same = (batches[:, 1] == batches[:, 2]).float().mean().item()
    assert same == pytest.approx(1 / 4 + 3 / 4 * (0.6**2 + 0.3**2 + 0.1**2), abs=0.025)


@pytest.mark.parametrize("negatives", NEGATIVES)
def test_a_user_who_likes_everything_gives_no_triplet(negatives):
    likes = sparse.csr_array(np.array([[True, True], [True, False]]))
    assert [t[:2] for t in triplets(TripletSampler(likes, 8, negatives).epoch())] == [[1, 0]]
    with pytest.raises(InputError, match="an item not liked"):
        TripletSampler(likes[[0]], 8, negatives)
