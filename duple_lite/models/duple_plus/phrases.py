"""The attributes of ``duple-plus``: every word, with phrases kept whole, weighted by TF-IDF."""

import re
import unicodedata
from collections.abc import Container, Iterable, Iterator
from functools import cache
from itertools import chain, groupby

import numpy as np
import pandas as pd
from scipy import sparse

from duple_lite.data.attributes import Attributes, inverse_frequency, pieces, tfidf
from duple_lite.data.dataset import Likes, pair_matrix
from duple_lite.models.duple_plus import chance

MIN_COUNT = 3
MIN_NPMI = 0.7
"""Normalised pointwise mutual information: 0 for unrelated words, 1 for an inseparable pair."""
_VOWEL_SIGNS = "".join(
    c for c in map(chr, range(0x590, 0x1100)) if unicodedata.category(c)[0] == "M"
)
_TOKEN = re.compile(rf"[\w{_VOWEL_SIGNS}]{{2,}}|[^\w\s'’-]")  # a word, or a mark that ends a phrase
_UNSPACED = re.compile("[\u3005\u3040-\u30ff\u3400-\u9fff]+")  # Chinese and Japanese
_NUMBER = re.compile(r"\d+s?")


def can_be_a_reason(name: str) -> bool:
    """A year, a decade or any other bare number counts in a score, but tells a reader nothing."""
    return not _NUMBER.fullmatch(name)


def item_texts(likes: Likes) -> list[str]:
    """Each item's text, and the attributes from its tags if the data set takes any from them."""
    texts = likes.items["text"].tolist()
    for item in np.flatnonzero(likes.items["tags"] != "").tolist():
        said = set(_tokens(texts[item]))
        texts[item] += "".join(
            f", {name}" for name in likes.attributes.of(item) if name not in said
        )
    return texts


def extract_phrases(texts: Iterable[str], *, join: bool = True) -> Attributes:
    """Every word but the stop words. With ``join``, two words that go together become one."""
    split = list(_runs(texts))
    phrases = _find_phrases(chain.from_iterable(split)) if join else set()
    bags = [_bag(runs, phrases) for runs in split]
    names = pd.Index(sorted(set().union(*bags)), dtype=str)
    return Attributes(names, _incidence(bags, names))


def by_chance(attributes: Attributes, likes: Likes) -> sparse.csr_array:
    """Where an item has a word that its title shares by chance, as Notting Hill does "hill".

    A phrase is seldom shared by chance, and a year is no part of a name, so both stay.
    """
    names, has, titles = attributes.names, attributes.matrix, likes.items["title"].tolist()
    if not chance.are_names(titles):
        return has > has
    pairs = zip(item_texts(likes), titles, strict=True)
    rests, known = [text.replace(title, ",", 1) for text, title in pairs], set(names)
    is_word = np.array([can_be_a_reason(name) and " " not in name for name in names], bool)
    rest = _incidence([_bag(runs, known) for runs in _runs(rests)], names)
    in_title = sparse.csr_array((has > rest) * is_word) > 0
    doubtful = chance.chance_words(in_title, rest, likes.matrix)
    return sparse.csr_array(doubtful * ~chance.in_numbered_series(titles)[:, None]) > 0


def attribute_weights(
    attributes: Attributes, texts: Iterable[str] | None = None, unknown: np.ndarray | int = 0
) -> sparse.csr_array:
    """TF-IDF vectors (items, attributes) for the items of ``attributes``, or for new ``texts``.

    An unknown word has no column, but takes its share of the length as the rarest words do. Of
    the items' own words, so many are treated as ``unknown``.
    """
    has, idf = attributes.matrix, inverse_frequency(attributes.matrix)
    rarest = 1 + np.log((1 + has.shape[0]) / 2)
    if texts is not None:
        known = set(attributes.names)
        bags = [_bag(runs, known) for runs in _runs(texts)]
        has = _incidence(bags, attributes.names)
        unknown = np.array([len(bag) for bag in bags]) - np.diff(has.indptr)
    return tfidf(has, idf, unknown * rarest**2).astype(np.float32)


def _tokens(text: str) -> list[str]:
    spaced = _UNSPACED.sub(lambda run: f",{','.join(pieces(run[0]))},", text.lower())
    return _TOKEN.findall(spaced)


def _runs(texts: Iterable[str]) -> Iterator[list[list[str]]]:
    """Each text as runs of words. Punctuation and stop words end a run; a number stands alone."""
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    @cache
    def is_word(token: str) -> bool:
        return len(token) > 1 and token not in ENGLISH_STOP_WORDS and can_be_a_reason(token)

    for text in texts:
        tokens = _tokens(text)
        runs = [list(run) for of_words, run in groupby(tokens, is_word) if of_words]
        yield runs + [[token] for token in filter(_NUMBER.fullmatch, tokens)]


def _find_phrases(runs: Iterable[list[str]]) -> set[str]:
    from gensim.models.phrases import Phrases

    finder = Phrases(runs, MIN_COUNT, MIN_NPMI, delimiter=" ", scoring="npmi")
    return set(finder.export_phrases())


def _bag(runs: list[list[str]], phrases: Container[str]) -> set[str]:
    """The words of ``runs``, joined in pairs from the left wherever they make a phrase."""
    bag = set()
    for run in runs:
        place = 0
        while place < len(run):
            pair = " ".join(run[place : place + 2])
            whole = pair in phrases
            bag.add(pair if whole else run[place])
            place += 2 if whole else 1
    return bag


def _incidence(bags: list[set[str]], names: pd.Index) -> sparse.csr_array:
    columns = names.get_indexer(pd.Index(chain.from_iterable(bags), dtype=str))
    rows = np.arange(len(bags)).repeat([len(bag) for bag in bags])
    known = columns >= 0
    return pair_matrix(rows[known], columns[known], (len(bags), len(names)))
