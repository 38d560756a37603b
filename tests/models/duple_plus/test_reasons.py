"""duple-plus in a reader's terms: new users, new items, and the words of its reasons."""

import re

import numpy as np
import pandas as pd
import pytest

import duple_lite as dl
from tests.planted import GENRES, frames, genre, quick

RATINGS, ITEMS = frames()
LIKES = RATINGS[RATINGS["rating"] >= 4].groupby("user")["item"].agg(list)
WORDS = ITEMS.set_index("item")["text"].str.split()


def fit(data):
    return dl.fit("duple-plus", data, **quick("duple-plus"))


@pytest.fixture
def model(fitted):
    return fitted("duple-plus")


def test_a_new_user_is_served_as_a_known_one_with_the_same_likes(model):
    rated = RATINGS[RATINGS["user"] == "u005"]["item"]
    by_title = [f"Film {item}" for item in LIKES["u005"][:3]] + LIKES["u005"][2:]
    table = model.recommend(liked=by_title, exclude=rated)
    pd.testing.assert_frame_equal(table, model.recommend("u005").assign(user="new"))
    assert set(model.recommend(liked="i002", k=1000)["item"]) == set(ITEMS["item"]) - {"i002"}


def test_new_items_are_ranked_by_their_text(model):
    texts = {f"new {name}": f"an unheard {name}" for name in GENRES}
    table = model.recommend(model.likes.users, 1, new_items=texts)
    assert list(table["item"]) == ["new " + genre(user) for user in model.likes.users]
    assert all(f"shares {genre(row.user)} with" in row.because for row in table.itertuples())
    table = model.recommend(liked="i002", new_items=["western", "horror", "comedy"], exclude=3)
    assert table[["item", "title"]].to_numpy().tolist() == [["2", "horror"], ["1", "western"]]


def test_a_reason_names_the_users_own_likes_and_words_that_both_items_have(model):
    for row in model.recommend(model.likes.users[::8], 3).itertuples():
        assert row.because.startswith("liked Film")
        assert set(re.findall(r"i\d+", row.because)) <= set(LIKES[row.user])
        groups = re.findall(r"([a-z, ]+) with Film (i\d+)", row.because.partition("shares")[2])
        named = {word.strip(): item for words, item in groups for word in words.split(",")}
        assert set(named) == set(model.explain(row.user, row.item, 3))
        assert all(word in WORDS[item] and word in WORDS[row.item] for word, item in named.items())


def test_taking_back_the_like_that_is_named_first_lowers_the_score_most(model):
    liked = ["i002", "i006", "i010", "i001"]
    for row in model.recommend(liked=liked, k=3).itertuples():
        tables = {
            gone: model.recommend(liked=set(liked) - {gone}, k=1000).set_index("item")
            for gone in liked
        }
        weakest = min(liked, key=lambda gone: tables[gone]["score"][row.item])
        assert row.because.startswith(f"liked Film {weakest}")


def test_a_profile_leads_with_the_genre_and_holds_no_year():
    years = [f" {1990 + GENRES.index(genre(item))}" for item in ITEMS["item"]]
    model = fit(dl.load(RATINGS, ITEMS.assign(text=ITEMS["text"] + years), quiet=True))
    profiles = {user: model.profile(user).index for user in model.likes.users[:12]}
    assert np.mean([genre(user) in names[:2] for user, names in profiles.items()]) > 0.8
    assert all(name.isalpha() for names in profiles.values() for name in names)
    assert not model.recommend(model.likes.users)["because"].str.contains("199").any()


@pytest.mark.parametrize(
    ("column", "words", "shared"),
    [
        ("tags", ["noir|slow", "noir|loud", "opera", "opera"], "noir"),
        ("text", ["हिंदी कहानी", "हिंदी कविता", "opera", "opera"], "हिंदी"),
        ("text", ["古老的武侠故事", "武侠传奇新篇", "opera", "opera"], "武侠"),
    ],
)
def test_a_readers_tags_and_scripts_give_reasons(column, words, shared):
    ratings = pd.DataFrame({"user": list("wxyz"), "item": list("abcd")})
    model = fit(dl.load(ratings, pd.DataFrame({"item": list("abcd"), column: words}), quiet=True))
    best = model.recommend("w").iloc[0]
    assert (best["item"], best["because"]) == ("b", f"liked a; shares {shared} with a")


def test_users_with_no_like_or_nothing_left():
    ratings = pd.DataFrame({"user": list("xxyz"), "item": list("abac"), "rating": [5, 5, 5, 1]})
    items = pd.DataFrame({"item": list("abc"), "text": ["red wine", "red hat", "blue hat"]})
    model = fit(dl.load(ratings, items, quiet=True, like_from=4))
    assert list(model.recommend("z")["because"]) == ["no likes yet, so this is what is popular"] * 2
    assert list(model.recommend("z", new_items="red")["because"]) == [""]
    assert model.profile("z").empty
    assert model.explain("z", "a") == []
    assert model.recommend(liked=["a", "b", "c"]).empty


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({}, "either a user"),
        ({"user": ["u000", "u001"], "liked": "i000"}, "belong to one user"),
        ({"liked": []}, "at least one liked"),
        ({"liked": ["i000", "Flim i077"]}, "no item 'Flim i077'. The nearest are 'Film i077'"),
        ({"user": "u000", "new_items": []}, "at least one item"),
        ({"user": "u000", "new_items": {"a": None}}, "each with a text"),
        ({"user": "u000", "new_items": ITEMS}, "one column"),
        ({"user": "u000", "new_items": "unheard"}, "no word that the model has met"),
    ],
)
def test_bad_input_is_named(model, keywords, message):
    with pytest.raises(dl.InputError, match=message):
        model.recommend(**keywords)
