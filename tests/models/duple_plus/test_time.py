"""duple-plus where the likes have times, against counting by hand and on a planted log."""

from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
import torch

import duple_lite as dl
from duple_lite.data import recency
from duple_lite.data.dataset import Dataset
from duple_lite.models.duple_plus.shares import explain
from duple_lite.models.duple_plus.timeline import Timeline
from tests.planted import frames, serial, timed

QUIET = {"phrases": False, "progress": False, "device": "cpu"}
LOG, ITEMS = serial()


@pytest.fixture(scope="module")
def log():
    return Dataset.from_frames(LOG, ITEMS)


@pytest.fixture(scope="module")
def model(log):
    return dl.fit("duple-plus", log, **QUIET)


def test_the_timeline_is_what_a_loop_over_each_users_likes_counts():
    ratings = frames()[0].sample(400, random_state=0).assign(rating=5, time=range(400))
    likes = Dataset.from_frames(ratings).likes
    rows = ratings.assign(item=likes.items.index.get_indexer(ratings["item"]))
    after, faded = np.zeros((len(likes.items),) * 2), np.zeros(likes.matrix.shape)
    for user, (_, items) in enumerate(rows.groupby("user")["item"]):
        for place, item in enumerate(items):
            faded[user, item] = 0.7 ** (len(items) - 1 - place)
            for gap, later in enumerate(items.iloc[place + 1 : place + 11]):
                after[item, later] += 0.7**gap
    counts = likes.matrix.sum(axis=0)
    trend = (0.5 ** ((399 - rows["time"]) / 400 / 0.1)).groupby(rows["item"]).sum()
    found = Timeline(likes.matrix, recency.moments(likes.times), 0.1)
    np.testing.assert_allclose(found.histories.toarray(), faded, rtol=1e-5)
    follows = np.sqrt((after + after.T / 2) / counts[:, None])
    np.testing.assert_allclose(found.follows.toarray(), follows, rtol=1e-5)
    np.testing.assert_allclose(found.trend, trend)


def test_likes_that_tie_share_their_weights():
    rows = pd.DataFrame({"user": list("xxxy"), "item": list("abca"), "time": [1, 2, 2, 2]})
    likes = Dataset.from_frames(rows.assign(rating=5)).likes
    weights = recency.faded(likes.matrix, recency.moments(likes.times)).data
    np.testing.assert_allclose(weights, [0.49, 0.85, 0.85, 1], rtol=1e-6)


@pytest.mark.parametrize("split", ["last", "time"])
def test_times_pay_where_the_log_has_a_present(log, split):
    with_times, without = (
        dl.evaluate("duple-plus", log, split=split, horizon=horizon, **QUIET).full["ndcg@10"]
        for horizon in ("auto", "any")
    )
    assert with_times > (2 if split == "time" else 1) * without


@pytest.mark.parametrize(
    ("split", "horizon"), [("random", "any"), ("last", "next"), ("time", "later")]
)
def test_a_test_asks_for_the_horizon_that_it_hides_even_in_the_users_own_files(log, split, horizon):
    report = dl.evaluate("duple-plus", log, split=split, holdout=0, **QUIET)
    train, validation, test = report.split.frames().values()
    given = dl.load(train, validation=validation, test=test, quiet=True)
    again = dl.evaluate("duple-plus", given, holdout=0, **QUIET)
    assert report.model.network.horizon == again.model.network.horizon == horizon


def test_a_user_who_comes_back_is_offered_what_is_in_fashion_now(model):
    away = LOG.groupby("user")["time"].max().loc[lambda last: last < 50].index
    table = model.recommend(away, 5)
    assert (table["item"] >= "i120").mean() > 0.9
    assert table["because"].str.startswith("popular lately").mean() > 0.9


def test_the_order_of_fresh_likes_matters_unless_they_are_a_set(model):
    for liked, wanted in [(["i000", "i045"], "i046"), (["i045", "i000"], "i001")]:
        best = model.recommend(liked=liked, k=1).iloc[0]
        assert best["item"] == wanted
        assert best["because"].startswith(f"often follows Film {liked[-1]}")
    both = model.recommend(liked={"i000", "i045"}, k=1000).set_index("item")["score"]
    ends = [
        model.recommend(liked=x, k=1000).set_index("item")["score"]
        for x in pairwise(["i000", "i045", "i000"])
    ]
    assert ends[0]["i001"] < both["i001"] < ends[1]["i001"]


def test_an_item_given_twice_takes_its_later_place(model):
    expected = model.recommend(liked=["i045", "i000"])
    for liked in (["i000", "i045", "i000"], dict.fromkeys(["i045", "i000"]).keys()):
        pd.testing.assert_frame_equal(model.recommend(liked=liked), expected)


def test_a_basket_has_no_order_and_a_large_last_tie_keeps_its_weight():
    rows = [(user, item, 5, 2) for user in range(20) for item in "ab"] + [(0, "c", 5, 1)]
    likes = Dataset.from_frames(pd.DataFrame(rows, columns=LOG.columns)).likes
    found = Timeline(likes.matrix, recency.moments(likes.times), 0.002)
    assert not found.often_follows(np.array([0, 1]), np.array([1, 0])).any()
    np.testing.assert_allclose(found.trend, [20, 20, 0], atol=1e-9)


def test_an_item_with_no_like_rises_no_more_than_one_with_an_old_like():
    rows = pd.DataFrame({"user": list("xyz"), "item": list("abc"), "time": [1, 2, 3]})
    likes = Dataset.from_frames(rows.assign(rating=[5, 1, 5])).likes
    old, unliked, _ = Timeline(likes.matrix, recency.moments(likes.times), 0.01).rise
    assert unliked == pytest.approx(old)


def test_fresh_likes_carry_on_a_known_users_history(model):
    own = LOG[LOG["user"] == "u007"].sort_values("time")["item"].tolist()
    fresh = next(item for item in ["i000", "i040", "i080"] if item not in own)
    table = model.recommend("u007", liked=fresh)
    pd.testing.assert_frame_equal(table, model.recommend(liked=[*own, fresh]).assign(user="u007"))
    assert int(table["item"][0][1:]) == int(fresh[1:]) + 1


@pytest.mark.parametrize("horizon", ["later", "next"])
@pytest.mark.parametrize("table", [True, False])
def test_the_parts_and_the_trend_add_up_to_the_score(model, horizon, table):
    network = model.network.at(horizon)
    network.asked_about = np.inf if table else 0
    history, items = network.histories[[3]], [0, 21, 44, 79]
    scores = model.network.at(horizon).score_histories(history)[0, items]
    assert network.has_table == table
    torch.testing.assert_close(
        network.score_histories(history)[0, items], scores, atol=2e-3, rtol=1e-3
    )
    for why, score in zip(explain(network, history, network.targets()[items]), scores, strict=True):
        assert why.score == pytest.approx(float(score), abs=2e-3, rel=1e-3)
        of_text = why.liked[["specific", "covariance", "recent specific"]].to_numpy().sum()
        assert why.attributes.sum() == pytest.approx(of_text, abs=1e-3)


def test_one_users_sequence_is_not_called_often():
    rows = pd.DataFrame({"user": list("xxyyzz"), "item": list("abcdcd"), "time": [1, 2] * 3})
    model = dl.fit("duple-plus", dl.load(rows, quiet=True), general=False, **QUIET)
    assert model.recommend(liked="a")["because"][0].startswith("liked a")
    assert model.recommend(liked="c")["because"][0].startswith("often follows c")


@pytest.mark.parametrize("horizon", ["auto", "next"])
def test_a_saved_model_keeps_its_times(log, tmp_path, horizon):
    fitted = dl.fit("duple-plus", log, horizon=horizon, holdout=200, **QUIET)
    fitted.save(tmp_path)
    loaded = dl.load_model(tmp_path, device="cpu")
    for asked in (
        {"user": ["u001", "u002"]},
        {"liked": "i005"},
        {"user": "u001", "new_items": "wry"},
    ):
        pd.testing.assert_frame_equal(loaded.recommend(**asked), fitted.recommend(**asked))


def test_only_the_order_of_the_times_matters(model):
    other = Dataset.from_frames(LOG.assign(time=LOG["time"] ** 3).iloc[::-1], ITEMS)
    again = dl.fit("duple-plus", other, **QUIET)
    pd.testing.assert_frame_equal(again.recommend("u001"), model.recommend("u001"))


@pytest.mark.parametrize("times", [np.nan, 5.0])
def test_times_that_say_nothing_give_the_model_without_times(times):
    ratings, items = frames()
    sets = [Dataset.from_frames(each, items) for each in (ratings, ratings.assign(time=times))]
    tables = [dl.fit("duple-plus", each, holdout=50, **QUIET).recommend("u001") for each in sets]
    pd.testing.assert_frame_equal(*tables)
    with pytest.raises(dl.InputError, match="trending needs to know when"):
        dl.fit("trending", sets[1])


@pytest.mark.parametrize("seed", range(12))
def test_tiny_logs_with_ties_and_gaps_are_served(seed):
    random = np.random.default_rng(seed)
    rows = pd.DataFrame(random.integers(4, size=(2 + seed, 3)), columns=["user", "item", "time"])
    rows = rows.assign(rating=5, time=rows["time"].mask(random.random(len(rows)) < 0.2))
    model = dl.fit("duple-plus", Dataset.from_frames(rows), **QUIET)
    table = model.recommend(model.likes.users)
    assert len(table) == np.prod(model.likes.matrix.shape) - model.likes.matrix.nnz


def test_a_user_with_no_like_is_told_that_the_list_is_what_is_popular_lately():
    stranger = pd.DataFrame([("zed", "i000", 1, 50.0)], columns=LOG.columns)
    data = Dataset.from_frames(pd.concat([LOG, stranger]), ITEMS)
    table = dl.fit("duple-plus", data, holdout=0, **QUIET).recommend("zed")
    assert set(table["because"]) == {"no likes yet, so this is what is popular lately"}
    assert (table["item"] >= "i120").all()


def test_trending_halves_a_like_with_each_half_life():
    rows = pd.DataFrame({"user": list("wxyz"), "item": list("aabc"), "time": [1, 2, 3, 4]})
    model = dl.fit("trending", dl.load(rows, quiet=True), half_life=0.25, device="cpu")
    assert model.score("w", ["a", "b", "c"]).tolist() == [0.375, 0.5, 1]


@pytest.mark.gpu
@pytest.mark.parametrize("with_table", [True, False])
def test_a_card_answers_as_the_cpu_does(card, with_table, tmp_path):
    data = Dataset.from_frames(*(serial(100) if with_table else timed()))
    dl.fit("duple-plus", data, holdout=100, **QUIET | {"device": card}).save(tmp_path)
    models = [dl.load_model(tmp_path, device=device) for device in (card, "cpu")]
    assert models[0].network.has_table == with_table
    for asked in ({}, {"liked": "i005"}, {"candidates": ["i002", "i043", "i120"]}):
        tables = [each.recommend("u001", 3, **asked) for each in models]
        np.testing.assert_allclose(*(table["score"] for table in tables), rtol=1e-3)
    np.testing.assert_allclose(
        *(each.score("u001", ["i002", "i043"]) for each in models), atol=1e-3
    )
    assert len(models[0].similar("i002")) == 10
