import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

import duple_lite as dl
from duple_lite.data.dataset import Dataset
from duple_lite.data.words import sentences, tokenise, tokenise_tag
from duple_lite.models.recf import skip_gram
from duple_lite.models.recf.descriptions import Descriptions, description_matrix
from tests.planted import frames, quick

TEXTS = ("red red wine", "Red kite", "", "unique", "kite, wine")
SMALL = Descriptions(TEXTS, ("",) * 5)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("DUPLE_LITE_DATA", str(tmp_path / "data"))
    return tmp_path / "data"


@pytest.fixture
def no_gensim(monkeypatch):
    return lambda: monkeypatch.setitem(sys.modules, "gensim.models", None)


def test_words_keep_letters_marks_and_numbers_of_any_script():
    assert tokenise("Ame\u0301lie (2001): हिन्दी_film!") == ["amélie", "2001", "हिन्दी", "film"]
    assert tokenise_tag("dark comedy") == ["dark", "comedy"]
    assert tokenise_tag(" 加西亚·马尔克斯 ") == ["加西亚马尔克斯"]


def test_tags_follow_the_text_in_an_order_that_owes_nothing_to_the_given_one():
    tags = ["村上春树", "小说", *"abcdefgh"]
    (first,), (second,) = (sentences(["A title"], [" | ".join(t)]) for t in (tags, tags[::-1]))
    assert first == second
    assert first[:2] == ("a", "title")
    assert sorted(first[2:]) == sorted(tags) != list(first[2:])


def test_a_description_is_the_mean_of_its_distinct_words_or_is_masked():
    pytest.importorskip("gensim")
    model = skip_gram.train(SMALL.words)
    assert (model.sg, model.hs, model.negative) == (1, 1, 0)
    described = description_matrix(SMALL)
    assert list(described.mask) == [True, True, False, False, True]
    means = [model.wv[words].mean(0) for words in (["red", "wine"], ["red", "kite"])]
    np.testing.assert_allclose(described.matrix[:2], means, atol=1e-8)
    assert not described.matrix[2:4].any()


def test_binary_and_tfidf_hold_the_same_words():
    expected = TfidfVectorizer(vocabulary=["kite", "red", "wine"]).fit_transform(TEXTS).toarray()
    np.testing.assert_allclose(description_matrix(SMALL, "tfidf").matrix.toarray(), expected)
    np.testing.assert_array_equal(
        description_matrix(SMALL, "binary").matrix.toarray(), expected > 0
    )


@pytest.mark.parametrize("texts", [("", ""), ("all", "differ"), ("same", "same")])
def test_too_few_words_describe_nothing(texts):
    assert not description_matrix(Descriptions(texts, ("", ""))).mask.any()


def test_the_controls_keep_the_descriptions_or_their_mean(data):
    plain = description_matrix(data.descriptions, "binary")
    C = plain.matrix.toarray()
    first, second = (
        description_matrix(data.descriptions, "binary", "shuffled", s).matrix.toarray()
        for s in (0, 1)
    )
    assert sorted(map(tuple, first)) == sorted(map(tuple, C))
    assert min((first != C).any(1).mean(), (first != second).any(1).mean()) > 0.8
    assert not first[~plain.mask].any()
    constant = description_matrix(data.descriptions, "binary", "constant").matrix
    means = np.outer(plain.mask, C[plain.mask].mean(0))
    np.testing.assert_allclose(constant @ constant.T, means @ means.T)


def test_another_process_learns_the_same_vectors(data, folder, tmp_path):
    pytest.importorskip("gensim")
    words, hash_seed = data.descriptions.words, str(int(os.environ.get("PYTHONHASHSEED") or 0) + 1)
    code = f"from duple_lite.models.recf import skip_gram; skip_gram.word_vectors({words!r})"
    subprocess.run(
        [sys.executable, "-"],
        input=code.encode(),
        env=os.environ | {"PYTHONHASHSEED": hash_seed, "DUPLE_LITE_DATA": str(tmp_path / "other")},
        cwd=Path(dl.__file__).parents[1],
        check=True,
    )
    skip_gram.word_vectors(words)
    (theirs,) = (tmp_path / "other").rglob("*.safetensors")
    assert theirs.read_bytes() == (folder / "word-vectors" / theirs.name).read_bytes()


def test_the_cache_serves_without_gensim_and_only_its_own_words(folder, no_gensim, monkeypatch):
    pytest.importorskip("gensim")
    vectors, path = skip_gram.word_vectors(SMALL.words), skip_gram.cache_path(SMALL.words)
    whole = path.read_bytes()
    path.write_bytes(whole[:100])
    skip_gram.word_vectors(SMALL.words)
    assert path.read_bytes() == whole
    no_gensim()
    np.testing.assert_array_equal(skip_gram.word_vectors(SMALL.words), vectors)
    with pytest.raises(dl.InputError, match=r"needs gensim.*with_vectors"):
        skip_gram.word_vectors(SMALL.words[::-1])
    monkeypatch.setitem(skip_gram.SETTINGS, "window", 2)
    assert skip_gram.cache_path(SMALL.words) != path


def test_a_data_folder_that_cannot_be_written_only_loses_the_cache(folder):
    pytest.importorskip("gensim")
    folder.write_text("a file")
    assert skip_gram.word_vectors(SMALL.words).shape == (3, 50)


def test_equal_descriptions_share_one_matrix():
    fresh = (Descriptions(("the same",) * 20, ("",) * 20) for _ in range(2))
    first, second = (description_matrix(each, "tfidf") for each in fresh)
    assert first is second


def test_ready_vectors_are_matched_by_id_and_need_no_gensim(folder, no_gensim):
    no_gensim()
    data = dl.load(*frames())
    table = pd.DataFrame([[1, 2], [np.nan] * 2, [0, 0], [5, 6]], ["i007", "i001", "i003", "other"])
    ready = data.with_vectors(table)
    described = description_matrix(ready.descriptions)
    assert list(np.flatnonzero(described.mask)) == [3, 7]
    assert list(described.matrix[7]) == [1, 2] == list(described.matrix.sum(0))
    recf, csvd = (dl.evaluate(name, ready, **quick(name)).rmse for name in ("recf", "csvd"))
    assert recf != csvd
    assert data.vectors is None


@pytest.mark.parametrize(
    ("vectors", "message"),
    [
        (np.ones((3, 2)), "a row for each of 160"),
        (np.ones(160), "a row for each of 160"),
        (np.full((160, 2), [1, np.nan]), "'i000' must be finite"),
        (pd.DataFrame({"x": [1.0]}), "by item id"),
        (pd.DataFrame({"x": [1.0, 2.0]}, ["i000"] * 2), "each id once"),
        (pd.DataFrame({"x": ["high"]}, ["i000"]), "must be numbers"),
    ],
)
def test_bad_vectors_are_named(data, vectors, message):
    with pytest.raises(dl.InputError, match=message):
        data.with_vectors(vectors)


def test_the_fingerprint_follows_what_a_rating_model_reads_but_not_names():
    ratings, items = frames()
    data = dl.load(ratings, items)
    renamed = dl.load(ratings.assign(user="x" + ratings["user"])[::-1], items.assign(title="?"))
    assert renamed.fingerprint() == data.fingerprint()
    others = [
        dl.load(ratings.replace({"rating": {1: 2}}), items),
        dl.load(ratings, items.assign(tags="小说")),
        replace(data, like_from=5),
        data.with_vectors(np.zeros((160, 1))),
        data.with_vectors(np.full((160, 1), np.nan)),
    ]
    assert len({each.fingerprint() for each in [data, *others]}) == 6


def test_a_users_unrated_items_are_kept_and_a_publishers_are_not():
    ratings = pd.DataFrame({"user": ["a"], "item": [10], "rating": [5]})
    items = pd.DataFrame({"item": [10, 9], "title": ["Rated", "Cold"]})
    data = dl.load(ratings, items)
    assert data.items["title"].to_dict() == {"9": "Cold", "10": "Rated"}
    assert list(dl.fit("popularity", data).recommend("a")["title"]) == ["Cold"]
    assert list(Dataset.from_frames(ratings, items).items["title"]) == ["Rated"]
