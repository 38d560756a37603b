"""What every model must do, whether it is registered or a reader's own."""

from copy import deepcopy

import numpy as np
import pandas as pd
import pytest
import torch

import duple_lite as dl
from duple_lite.models import MODELS
from duple_lite.models.base import ALL
from tests.models.own import OWN
from tests.planted import (
    RANKERS,
    TRAINED,
    frames,
    genre,
    liking,
    quick,
    same_weights,
    timed,
    untrained,
)

IMPERSONAL = ("popularity", "trending")


def test_an_unknown_model_is_named_beside_the_known_ones(data):
    with pytest.raises(dl.InputError, match=r"'dupel'.*duple, duple-covariance"):
        dl.evaluate("dupel", data)


@pytest.mark.parametrize("name", [*MODELS, *OWN])
def test_a_seed_gives_one_result_whatever_the_global_random_state(data, evaluated, name):
    first = evaluated(name)
    with torch.random.fork_rng(devices=[]):
        state = torch.manual_seed(99).get_state()
        again = dl.evaluate(name, data, **quick(name))
        assert torch.equal(torch.get_rng_state(), state)
    assert same_weights(first.model.network, again.model.network)
    pd.testing.assert_frame_equal(first.per_user, again.per_user, check_exact=True)
    other = dl.evaluate(name, data, **quick(name, seed=1))
    assert not same_weights(first.model.network, other.model.network)


@pytest.mark.parametrize("name", [name for name in RANKERS + OWN if name not in IMPERSONAL])
def test_a_model_finds_the_planted_tastes(data, name):
    report = dl.evaluate(name, data, **quick(name, dim=16, epochs=25))
    table = report.model.recommend(data.users, 5)
    # Chance gives 0.17. duple-plain is not told the genres, and is noisy on so few likes.
    least = 0.6 if name == "duple-plain" else 0.8
    assert np.mean(table["user"].map(genre) == table["item"].map(genre)) > least
    assert report.sampled["auc"] > 0.75


@pytest.mark.parametrize("name", [*MODELS, *OWN])
@torch.no_grad()
def test_a_score_depends_on_neither_the_other_candidates_nor_the_other_users(evaluated, name):
    score, users = evaluated(name).model.network.scorer(), torch.tensor([3, 40, 11])
    everything = score(users, ALL)
    items = torch.tensor([[5, 0, 159, 5], [8, 2, 1, 90], [70, 71, 72, 3]])
    torch.testing.assert_close(score(users, items), everything.gather(1, items))
    torch.testing.assert_close(score(users[1:2], items[1:2, :1]), everything[1:2, 8:9])


@pytest.mark.parametrize("name", [*MODELS, *OWN])
def test_ranking_leaves_the_model_as_it_was(fitted, name):
    model = fitted(name)
    before, weights = model.recommend("u000", 200), deepcopy(model.network)
    model.recommend(model.likes.users, exclude=model.likes.items.index)
    assert same_weights(model.network, weights)
    pd.testing.assert_frame_equal(model.recommend("u000", 200), before)


@pytest.mark.parametrize("name", RANKERS)
def test_data_without_attributes(name, tmp_path):
    data = dl.load(timed()[0])
    assert data.likes.stats()["attributes"] == 0
    report = dl.evaluate(name, data, **quick(name, epochs=15, learning_rate=0.02, blend=0.5))
    assert np.isfinite(report.per_user).all(axis=None)
    report.model.save(tmp_path)
    table = dl.load_model(tmp_path).recommend("u000", 3)
    liked_alone = r"liked i\d+ and i\d+" if name == "duple-plus" else ""
    assert list(table["because"].str.fullmatch(liked_alone)) == [True] * 3
    assert table["score"].is_unique or name in (*IMPERSONAL, "content")


@pytest.mark.parametrize("name", RANKERS + OWN)
def test_two_users_with_one_like_each(name):
    model = dl.fit(name, liking({"ann": "a", "bo": "b"}), **quick(name, dim=1, rank=1))
    assert list(model.recommend(["ann", "bo"])["item"]) == ["b", "a"]


@pytest.mark.parametrize("name", RANKERS + OWN)
def test_a_user_or_item_seen_only_in_the_test_split_is_counted(name):
    data = liking({"ann": "abcd", "bo": "bcde", "new": "z", "all": "abcdez"})
    report = dl.evaluate(name, data, **quick(name))
    assert report.split.train.matrix[[data.users.get_loc("new")]].nnz == 0
    assert set(report.per_user.index) == {"ann", "bo", "new", "all"}
    assert np.isfinite(report.per_user).all(axis=None)


@pytest.mark.parametrize("name", TRAINED)
def test_data_that_leaves_nothing_to_train_on_is_refused(name):
    with pytest.raises(dl.InputError, match="No user has both"):
        dl.evaluate(name, liking({"ann": "a", "bo": "b"}), **quick(name))


def test_popularity_counts_likes_and_not_low_ratings(fitted):
    ratings = frames()[0]
    counts = ratings[ratings["rating"] >= 4]["item"].value_counts()
    table = fitted("popularity").recommend("u000", 200)
    assert list(table["score"]) == [counts.get(item, 0) for item in table["item"]]


def test_the_loss_of_bpr_is_that_of_its_paper(data):
    network = untrained("bpr", data.likes).double()
    P, Q = (table.weight.detach().numpy() for table in (network.users, network.items))
    margins = np.array([P[2] @ Q[5] - P[2] @ Q[9], P[7] @ Q[1] - P[7] @ Q[5]])
    loss = network.loss(torch.tensor([2, 7]), torch.tensor([[5, 9], [1, 5]]))
    assert loss.item() == pytest.approx(-np.log(1 / (1 + np.exp(-margins))).mean(), rel=1e-12)
