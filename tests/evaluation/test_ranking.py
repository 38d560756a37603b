"""Ranks from a table of made-up scores, against loops over that table."""

from copy import deepcopy
from dataclasses import replace

import numpy as np
import pytest
import torch
from sklearn.metrics import ndcg_score, roc_auc_score

import duple_lite as dl
from duple_lite import TrainingError, devices
from duple_lite.data.split import PAD, leave_one_out
from duple_lite.evaluation import ranking
from duple_lite.evaluation.ranking import PROTOCOLS, measure
from duple_lite.models.base import Model
from duple_lite.settings import Settings
from duple_lite.tensors import selection
from tests.planted import ITEMS, TRAINED, USERS, liking, timed, untrained


class Table(Model):
    def __init__(self, likes, scores):
        super().__init__(likes, Settings())
        self.scores, self.calls = torch.tensor(scores, dtype=torch.float32), []

    def scorer(self):
        def score(users, items):
            self.calls.append(len(users))
            rows = self.scores[users]
            return rows[:, items] if isinstance(items, slice) else rows.gather(1, items)

        return score


@pytest.fixture(autouse=True)
def _small_chunks(monkeypatch):
    monkeypatch.setattr(devices, "pairs_at_once", lambda _: 25 * ITEMS)


@pytest.fixture
def scores():
    """Few distinct values, so that ties are everywhere."""
    return np.random.default_rng(0).integers(-10, 10, (USERS, ITEMS))


def by_scikit_learn(scores, item, negatives):
    ranked = scores[[item, *negatives]]
    truth = np.arange(len(ranked)) == 0
    return [roc_auc_score(truth, ranked), ndcg_score([truth], [ranked], k=10)]


def test_full_ranking_in_chunks(data, scores):
    test, liked = leave_one_out(data.likes).test, data.likes.matrix.toarray()
    model = Table(data.likes, scores)
    model.scores_slices = False
    found = measure(model, test, "full")
    assert model.calls == [25, 25, 14]
    expected = [
        by_scikit_learn(scores[user], item, np.flatnonzero(~liked[user]))
        for user, item in zip(test.users, test.items, strict=True)
    ]
    np.testing.assert_allclose(found["ndcg@10"], np.array(expected)[:, 1], atol=1e-12)


@pytest.mark.parametrize(
    ("protocol", "kind"), [("sampled", "uniform"), ("sampled_popular", "popular")]
)
def test_sampled_ranking_in_chunks(data, scores, protocol, kind):
    test, model = leave_one_out(data.likes).test, Table(data.likes, scores)
    found = measure(model, test, protocol)
    assert len(model.calls) > 2
    expected = list(map(by_scikit_learn, scores[test.users], test.items, getattr(test, kind)))
    np.testing.assert_allclose(found[["auc", "ndcg@10"]], expected, atol=1e-12)


def test_padding_is_not_a_candidate_and_users_without_likes_are_skipped():
    likes = liking({1: [0], 2: [1], 3: [2], 4: [3]}).likes
    likes = replace(likes, times=None)
    likes.matrix[0, 0] = False
    likes.matrix.eliminate_zeros()
    test, model = leave_one_out(likes).test, Table(likes, np.tile([9, 3, 2, 1], (4, 1)))
    assert ((test.uniform != PAD).sum(1) == 3).all()
    found = measure(model, test)
    assert list(found["auc"]) == pytest.approx([2 / 3, 1 / 3, 0])
    for reciprocal_ranks in (found["mrr"], measure(model, test, "full")["map@10"]):
        assert list(reciprocal_ranks) == pytest.approx([1 / 2, 1 / 3, 1 / 4])


def test_constant_scores_do_as_well_as_chance(data):
    test, model = leave_one_out(data.likes).test, Table(data.likes, np.ones((USERS, ITEMS)))
    means = measure(model, test).mean()
    assert (means["auc"], means["hr@10"]) == pytest.approx((0.5, 10 / 101))
    candidates = ITEMS - data.likes.matrix.sum(axis=1) + 1
    np.testing.assert_allclose(measure(model, test, "full")["hr@10"], 10 / candidates)


@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf])
def test_a_score_that_is_not_a_number_is_an_error(data, scores, bad):
    test, scores = leave_one_out(data.likes).test, scores.astype(float)
    scores[-1, test.items[-1]] = bad
    model = Table(data.likes, scores)
    for protocol in PROTOCOLS:
        with pytest.raises(TrainingError, match="NaN or infinite"):
            measure(model, test, protocol)
    with pytest.raises(TrainingError, match="NaN or infinite"):
        ranking.top_items(model, test.users, data.likes.rated, 3)


@pytest.mark.parametrize("k", [1, 10, 150, 159, 160, 1000])
@pytest.mark.parametrize("block", [4, 7, 128])
@pytest.mark.parametrize("levels", [3, 100, 10**6])
def test_the_top_items_are_the_start_of_a_stable_sort(data, k, block, levels, monkeypatch):
    monkeypatch.setattr(selection, "_BLOCK", block)
    scores = np.random.default_rng(0).integers(levels, size=(USERS, ITEMS))
    users, rated = np.arange(USERS)[::-1].copy(), data.likes.rated
    values, items = ranking.top_items(Table(data.likes, scores), users, rated[users], k)
    allowed = np.where(rated.toarray(), -np.inf, scores)[users]
    expected = np.argsort(-allowed, kind="stable")[:, :k]
    np.testing.assert_array_equal(items, expected)
    np.testing.assert_array_equal(values, np.take_along_axis(allowed, expected, 1))


@pytest.mark.parametrize("name", TRAINED)
def test_a_catalogue_in_tiles_ranks_as_it_does_whole(data, name, monkeypatch):
    monkeypatch.setattr(ranking, "_TILE_USERS", 60)
    network, test = untrained(name, data.likes).double(), leave_one_out(data.likes).test

    def ranked():
        best = ranking.top_items(network, test.users, data.likes.rated, 10)
        return [*best, *ranking.full_ranking(network, test).metrics.values()]

    tiled = ranked()
    assert 2 * devices.pairs_at_once(network.device) // ranking._TILE_USERS < ITEMS
    monkeypatch.setattr(network, "scores_slices", False)
    for found, expected in zip(tiled, ranked(), strict=True):
        np.testing.assert_allclose(found, expected, atol=1e-12)


@pytest.mark.parametrize("levels", [3, 40, 10**6])
def test_several_hidden_likes_are_ranked_in_one_list_or_each_among_its_negatives(levels):
    split = dl.split(timed()[0], split="time", cuts=(0.6, 0.7))
    test, known = split.test, split.test.known.toarray()
    scores = np.random.default_rng(0).integers(levels, size=known.shape)
    model, full, sampled = Table(split.train, scores), [], []
    assert np.bincount(test.users).max() > 4
    for user, negatives in zip(test.people, test.uniform, strict=True):
        hidden = test.items[test.users == user]
        ranked = np.r_[hidden, np.flatnonzero(~known[user])]
        truth = np.isin(ranked, hidden)
        full.append([ndcg_score([truth], [scores[user, ranked]], k=k) for k in (3, 20)])
        sampled.append(np.mean([by_scikit_learn(scores[user], i, negatives) for i in hidden], 0))
    np.testing.assert_allclose(measure(model, test, "full", (3, 20))[["ndcg@3", "ndcg@20"]], full)
    np.testing.assert_allclose(measure(model, test)[["auc", "ndcg@10"]], sampled)


def test_each_option_is_ranked_as_it_would_be_alone(evaluated):
    report = evaluated("duple")
    network, held = deepcopy(report.model.network), report.split.validation
    network.settings = network.settings.change(blend=None)
    options, table = ranking.by_option(network, held, "full")
    for option, row in zip(options, table.to_dict("records"), strict=True):
        network.settings = option
        assert row == pytest.approx(measure(network, held, "full").mean().to_dict())
