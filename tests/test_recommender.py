import numpy as np
import pandas as pd
import pytest
import torch

import duple_lite as dl
from duple_lite.models import MODELS
from tests.models.duple.dense import Dense
from tests.planted import DUPLES, frames, genre, liking, quick

RATINGS, ITEMS = frames()
WORDS = ITEMS.set_index("item")["text"].str.split()


@pytest.mark.parametrize("name", MODELS)
def test_recommendations_are_the_best_items_not_rated_however_low(fitted, name):
    model = fitted(name)
    table, score = model.recommend(["u009", "u002"], 7), model.network.scorer()
    assert list(table) == ["user", "rank", "item", "score", "title", "because"]
    assert list(table["user"]) == ["u009"] * 7 + ["u002"] * 7
    assert list(table["title"]) == list("Film " + table["item"])
    for user, rows in table.groupby("user"):
        scores = score(torch.tensor([int(user[1:])]), torch.arange(len(ITEMS))[None])
        scores = pd.Series(scores[0].detach().numpy(), ITEMS["item"])
        rated = RATINGS[RATINGS["user"] == user]["item"]
        best = scores.drop(rated).sort_values(ascending=False, kind="stable")[:7]
        assert list(rows["rank"]) == list(range(1, 8))
        assert list(rows["item"]) == list(best.index)
        np.testing.assert_allclose(rows["score"], best, rtol=1e-4, atol=1e-5)
        assert set(model.recommend(user, 1000)["item"]) == set(ITEMS["item"]) - set(rated)


def test_an_exclusion_list_still_leaves_exactly_k(fitted):
    model = fitted("bpr")
    best = list(model.recommend("u000", 8)["item"])
    rated = RATINGS["item"][0]
    table = model.recommend("u000", 5, exclude=[best[0], best[0], best[2], rated, "unknown"])
    assert list(table["item"]) == [best[1], *best[3:7]]
    assert list(model.recommend("u000", 5, exclude=best[0])["item"]) == best[1:6]


@pytest.mark.parametrize("name", ["duple", "popularity"])
def test_fewer_than_k_items_give_a_shorter_list(name):
    items = pd.DataFrame({"item": list("abc"), "text": ["red", "red wine", "wine"]})
    model = dl.fit(name, liking({"all": "abc", "most": "ab"}, items), **quick(name))
    table = model.recommend(["all", "most"])
    assert table[["user", "rank", "item"]].to_numpy().tolist() == [["most", 1, "c"]]
    assert model.recommend("all").empty
    assert list(model.recommend("all")) == list(table)


def test_a_number_and_its_text_are_one_id_and_leading_zeros_make_another():
    model = dl.fit("popularity", liking({7: [1], "007": [2], 8: [1, 2]}))
    for user in (7, "7", np.int64(7), 7.0):
        assert model.recommend(user)[["user", "item"]].to_numpy().tolist() == [["7", "2"]]
    assert model.recommend("007")[["user", "item"]].to_numpy().tolist() == [["007", "1"]]
    assert model.recommend(7, exclude=[2.0]).empty


@pytest.mark.parametrize("name", DUPLES)
@torch.no_grad()
def test_profiles_explanations_and_relations_follow_eq_8_and_10(fitted, name):
    model = fitted(name)
    names = model.likes.attributes.names
    dense = Dense(name, model.network, model.likes)
    (mean, _), (_, matrix) = dense.gaussians(5)
    profile = pd.Series((dense.W @ mean).numpy(), names, name="preference").nlargest(4)
    pd.testing.assert_series_equal(model.profile("u005", 4), profile, rtol=1e-4)
    assert len(model.profile("u005", 1000)) == len(names)

    table = model.recommend(["u006", "u005"], 1000, profile_size=4).query("user == 'u005'")
    reasons = [[word for word in profile.index if word in WORDS[item]] for item in table["item"]]
    assert {0, 1, 2} <= set(map(len, reasons))
    assert list(table["because"]) == [", ".join(words) for words in reasons]
    assert [model.explain("u005", item, 4) for item in table["item"][::10]] == reasons[::10]

    chosen = ["wry", "horror", "cosy"]
    block = pd.DataFrame(matrix.numpy(), names, names).loc[chosen, chosen]
    relations, scale = model.relations("u005", chosen), np.sqrt(np.diag(block))
    pd.testing.assert_frame_equal(relations, block / np.outer(scale, scale), atol=1e-5)
    assert relations.attrs["matrix"] == ("covariance" if "covariance" in name else "precision")


def test_the_profile_finds_the_planted_genre(data):
    model = dl.fit("duple", data, **quick("duple", epochs=15, learning_rate=0.02))
    assert np.mean([genre(user) in model.profile(user, 2) for user in data.users]) > 0.8


def test_without_attributes_a_profile_is_empty():
    model = dl.fit("duple", liking({1: "ab", 2: "bc"}), **quick("duple"))
    assert model.profile(1).empty
    assert model.explain(1, "c") == []


def test_a_model_without_profiles_gives_no_reasons_and_says_so_when_asked(fitted):
    model = fitted("bpr")
    assert set(model.recommend("u000")["because"]) == {""}
    with pytest.raises(dl.InputError, match="bpr has no attribute profiles"):
        model.profile("u000")


@pytest.mark.parametrize(
    ("method", "arguments", "message"),
    [
        ("recommend", ["nobody"], r"no user 'nobody'.*such as 'u000'.*fit it"),
        ("recommend", [["u000", "nobody"]], "no user 'nobody'"),
        ("recommend", [[]], "at least one user"),
        ("recommend", ["u000", 0], "k must be a whole number of at least 1"),
        ("recommend", ["u000", 2.5], "k must be a whole number"),
        ("profile", ["u000", 0], "size must be"),
        ("explain", ["u000", "nothing"], "no item 'nothing'"),
        ("relations", ["u000", ["horror", "opera"]], "no attribute 'opera'"),
    ],
)
def test_bad_input_is_named(fitted, method, arguments, message):
    with pytest.raises(dl.InputError, match=message):
        getattr(fitted("duple"), method)(*arguments)
