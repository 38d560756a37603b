import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

import duple_lite as dl
from duple_lite.models.duple_plus.phrases import attribute_weights, can_be_a_reason, extract_phrases

SHOES = [
    *(f"New Balance {what} (2012) trainers" for what in ["red", "blue", "grey", "tan"]),
    "new sandals",
    *(f"{colour} boots, {colour} laces, size{n}" for n, colour in enumerate(["red", "blue"] * 4)),
]


def test_a_brand_stays_whole_and_a_year_joins_nothing():
    pytest.importorskip("gensim")
    found = extract_phrases(SHOES)
    assert found.of(0) == ["2012", "new balance", "red", "trainers"]
    assert found.of(4) == ["new", "sandals"]
    new = attribute_weights(found, ["NEW BALANCE", "new, balance", "new to balance"])
    assert [list(found.names[new[[n]].indices]) for n in range(3)] == [
        ["new balance"],
        ["new"],
        ["new"],
    ]


def test_no_phrase_runs_across_two_columns_or_two_entries_of_a_list():
    pytest.importorskip("gensim")
    items = pd.DataFrame({"item": range(len(SHOES)), "title": SHOES})
    items.loc[:3, ["brand", "categories"]] = ["Acme", "Running|Outdoor"]
    ratings = pd.DataFrame({"user": "ann", "item": items["item"]})
    found = extract_phrases(dl.load(ratings, items, quiet=True).items["text"])
    assert found.of(0) == ["2012", "acme", "new balance", "outdoor", "red", "running", "trainers"]


def test_without_phrases_it_is_the_tfidf_of_scikit_learn():
    found = extract_phrases([*SHOES, "", "of the"], join=False)
    theirs = TfidfVectorizer(stop_words="english", binary=True)
    expected = theirs.fit_transform([*SHOES, "", "of the"]).toarray()
    assert list(found.names) == list(theirs.get_feature_names_out())
    np.testing.assert_allclose(attribute_weights(found).toarray(), expected, atol=1e-6)
    np.testing.assert_allclose(attribute_weights(found, SHOES).toarray(), expected[:-2], atol=1e-6)


def test_an_unknown_word_weighs_as_much_as_the_rarest():
    found = extract_phrases(SHOES, join=False)
    rare, unknown = attribute_weights(found, ["red sandals", "red wellingtons"]).toarray()
    red = found.names.get_loc("red")
    assert unknown[red] == pytest.approx(rare[red])
    assert np.count_nonzero(unknown) == 1


def test_numbers_are_no_reasons():
    names = ["1994", "1980s", "501", "3d", "new balance"]
    assert list(filter(can_be_a_reason, names)) == ["3d", "new balance"]
