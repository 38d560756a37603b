"""Candidates, pairs, similar items and long tables."""

import numpy as np
import pandas as pd
import pytest

import duple_lite as dl
from tests.planted import frames, genre, quick

NAMES = ["duple-plus", "duple", "ease", "bias"]


@pytest.mark.parametrize("name", NAMES)
def test_candidates_keep_the_order_scores_and_reasons_of_the_whole_list(fitted, name):
    model = fitted(name)
    whole = model.recommend("u003", 1000)
    rated = model.likes.items.index[model.likes.rated[[3]].indices[0]]
    wanted = whole[3::7].reset_index(drop=True)
    table = model.recommend("u003", candidates=[*wanted["title"][::-1], rated])
    assert len(table) > 10
    pd.testing.assert_frame_equal(table, wanted.assign(rank=range(1, len(wanted) + 1)))
    assert model.recommend("u003", candidates=rated).empty
    assert model.recommend("u003", candidates="i001", exclude="i001").empty


@pytest.mark.parametrize("name", NAMES)
def test_a_pairs_score_is_the_one_in_the_list(fitted, name):
    model = fitted(name)
    table = model.recommend(model.likes.users, 3).sample(frac=1, random_state=0)
    np.testing.assert_allclose(model.score(table["user"], table["item"]), table["score"], rtol=1e-4)
    user, item, score = table.iloc[0][["user", "item", "score"]]
    assert model.score(user, item) == pytest.approx(score, rel=1e-4)
    assert model.score(user, []).shape == (0,)


def test_similar_items_have_the_items_genre_and_are_not_itself(fitted):
    table = fitted("duple-plus").similar(["Film i002", "i005"], 5)
    assert list(table["to"]) == ["i002"] * 5 + ["i005"] * 5
    assert list(table["item"].map(genre)) == list(table["to"].map(genre))
    assert not (table["item"] == table["to"]).any()


def test_reasons_can_be_left_out(fitted, monkeypatch):
    model = fitted("duple-plus")
    expected = model.recommend("u001").drop(columns="because")
    monkeypatch.setattr(type(model.network), "reasons_for", None)
    pd.testing.assert_frame_equal(model.recommend("u001", reasons=False), expected)


def test_a_table_in_parts_is_the_whole_table_with_strangers_in_their_places(monkeypatch):
    ratings, items = frames()
    ratings.loc[ratings["user"].isin(["u002", "u009"]), "rating"] = 1
    model = dl.fit("duple-plus", dl.load(ratings, items, quiet=True), **quick("duple-plus"))
    users = model.likes.users[:12]
    alone = pd.concat([model.recommend(user, 4) for user in users], ignore_index=True)
    monkeypatch.setattr("duple_lite.listing.ROWS_AT_ONCE", 20)
    assert [len(part) for part in model.stream(users, 4)] == [20, 20, 8]
    pd.testing.assert_frame_equal(model.recommend(users, 4), alone, rtol=1e-4)
    np.testing.assert_allclose(model.score(alone["user"], alone["item"]), alone["score"], rtol=1e-4)


@pytest.mark.parametrize(
    ("name", "ask", "message"),
    [
        ("duple-plus", lambda m: m.recommend("u001", candidates=[]), "at least one candidate"),
        ("duple-plus", lambda m: m.recommend("u001", candidates="i999"), "no item 'i999'"),
        ("duple-plus", lambda m: m.score("u999", "i001"), "no user 'u999'"),
        ("duple-plus", lambda m: m.score(["u001"] * 2, ["i001"] * 3), "do not make pairs"),
        ("duple-plus", lambda m: m.similar("i001", 0), "k must be"),
        ("duple", lambda m: m.similar("i001"), "Fit duple-plus"),
        ("duple", lambda m: m.recommend("u001", liked="i002"), "Fit duple-plus"),
    ],
)
def test_bad_input_is_named(fitted, name, ask, message):
    with pytest.raises(dl.InputError, match=message):
        ask(fitted(name))
