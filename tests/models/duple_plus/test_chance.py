"""Words that titles share by chance, and words that name a series."""

import pandas as pd
import pytest

import duple_lite as dl
from duple_lite.models.duple_plus.chance import in_numbered_series
from duple_lite.models.duple_plus.phrases import by_chance, extract_phrases, item_texts


@pytest.fixture(scope="module")
def films():
    return dl.fit("duple-plus", "ml-small-2016", phrases=False, holdout=0, device="cpu")


@pytest.mark.parametrize(("film", "word"), [("Notting Hill", "Hill"), ("Frozen (2013)", "Frozen")])
def test_a_chance_word_brings_in_no_film(films, film, word):
    assert not films.similar(film, 30)["title"].str.contains(word).any()
    assert not films.recommend(liked=film, k=30)["title"].str.contains(word).any()


def test_the_setting_brings_the_chance_words_back():
    keywords = {"phrases": False, "holdout": 0, "device": "cpu", "horizon": "any"}
    films = dl.fit("duple-plus", "ml-small-2016", chance_words=True, **keywords)
    assert films.similar("Notting Hill", 30)["title"].str.contains("Hill").any()


@pytest.mark.parametrize("word", ["Shrek", "Rocky", "Godfather", "Matrix", "Scream"])
def test_a_sequel_survives(films, word):
    first = films.similar(word, 5).iloc[0]
    assert word in first["title"]
    assert f"shares {word.lower()}" in first["because"]


def test_a_numbered_series():
    titles = [
        "Rocky (1976)",
        "Rocky II (1979)",
        "Rocky Horror (1975)",
        "Heat (1995)",
        "Saw: Part 2",
    ]
    assert in_numbered_series(titles).tolist() == [True, True, False, False, True]


@pytest.mark.parametrize(
    ("start", "kinds", "dropped"),
    [("", ["comedy", "horror"], 2), ("", ["", ""], 0), ("a b c d e f ", ["comedy", "horror"], 0)],
    ids=["names", "nothing else to go by", "descriptions"],
)
def test_a_word_goes_only_on_evidence(start, kinds, dropped):
    titles = [f"{start}green hill", f"{start}dark hill"]
    items = pd.DataFrame({"item": ["a", "b"], "title": titles, "genres": kinds})
    likes = dl.load(pd.DataFrame({"user": ["x", "y"], "item": ["a", "b"]}), items, quiet=True).likes
    assert by_chance(extract_phrases(item_texts(likes), join=False), likes).sum() == dropped
