"""Item attributes: the frequent words of the items' text (section 4.1 of DUPLE)."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from duple_lite.data.words import tokenise

MIN_SHARE = 0.001
MAX_ATTRIBUTES, MAX_WORDS = 5000, 200
_HAN, _HIRAGANA, _KATAKANA = "\u3005\u3400-\u9fff", "\u3040-\u309f", "\u30a0-\u30ff"
_SCRIPTS = re.compile(f"([{_HAN}]+)|([{_KATAKANA}]{{2,}}|[^{_HAN}{_HIRAGANA}{_KATAKANA}]{{2,}})")


@dataclass(frozen=True, eq=False)
class Attributes:
    """The attributes' names, and a matrix (items, attributes) whose row i is the paper's t_i."""

    names: pd.Index
    matrix: sparse.csr_array

    @classmethod
    def none(cls, items: int) -> Self:
        """No attribute for any of so many items."""
        return cls(pd.Index([], dtype=str), sparse.csr_array((items, 0), dtype=bool))

    def of(self, item: int) -> list[str]:
        """The attributes of the item in row ``item``."""
        start, stop = self.matrix.indptr[item : item + 2]
        return list(self.names[self.matrix.indices[start:stop]])


def extract_attributes(texts: Iterable[str]) -> Attributes:
    """Keep the words found in more than ``MIN_SHARE`` of the texts, less English stop words."""
    return _frequent(list(texts), MIN_SHARE, stop_words="english")


def paper_attributes(items: pd.DataFrame) -> Attributes:
    """The paper's rule, on the items' text."""
    return extract_attributes(items["text"])


def own_attributes(items: pd.DataFrame) -> Attributes:
    """The paper's rule for a catalogue of any size and script, on the items' text and tags.

    A word must be in two items, since one that is not relates no item to another. Only an item's
    first ``MAX_WORDS`` words count, and only the ``MAX_ATTRIBUTES`` commonest are kept.
    """
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    def words(text: str) -> list[str]:
        found = dict.fromkeys(piece for run in tokenise(text) for piece in pieces(run))
        return [word for word in found if word not in ENGLISH_STOP_WORDS][:MAX_WORDS]

    texts = list(items["tags"] + " " + items["text"])
    found = _frequent(texts, max(MIN_SHARE, 1.5 / len(texts)), analyzer=words)
    keep = np.sort(np.argsort(-found.matrix.sum(axis=0), kind="stable")[:MAX_ATTRIBUTES])
    return Attributes(found.names[keep], found.matrix[:, keep].sorted_indices())


def inverse_frequency(has: sparse.csr_array) -> np.ndarray:
    """Each column's weight in TF-IDF, by scikit-learn's formula. A rarer one weighs more."""
    return 1 + np.log((1 + has.shape[0]) / (1 + (has != 0).sum(axis=0)))


def tfidf(
    counts: sparse.csr_array, idf: np.ndarray, others: np.ndarray | float = 0
) -> sparse.csr_array:
    """Each row's counts times ``idf``, at length 1.

    ``others`` is the squared length of whatever else each row holds that has no column.
    """
    weights = counts.data * idf[counts.indices]
    weighted = sparse.csr_array((weights, counts.indices, counts.indptr), counts.shape)
    weighted.data /= np.sqrt(weighted.power(2).sum(axis=1) + others).repeat(np.diff(counts.indptr))
    return weighted


def pieces(run: str) -> Iterator[str]:
    """Chinese and Japanese have no spaces, so a long run of ideographs gives each pair of them.

    Hiragana mostly spells grammar, and only parts the words around it.
    """
    for ideographs, other in _SCRIPTS.findall(run):
        if len(ideographs) > 4:
            yield from (ideographs[n : n + 2] for n in range(len(ideographs) - 1))
        else:
            yield ideographs or other


def _frequent(texts: list[str], min_share: float, **tokens: Any) -> Attributes:
    from sklearn.feature_extraction.text import CountVectorizer

    counter = CountVectorizer(binary=True, dtype=np.int8, **tokens)
    if not any(map(counter.build_analyzer(), texts)):
        return Attributes.none(len(texts))
    matrix = sparse.csr_array(counter.fit_transform(texts), dtype=bool)
    keep = np.flatnonzero(matrix.sum(axis=0) > min_share * len(texts))
    names = pd.Index(counter.get_feature_names_out()[keep], dtype=str)
    return Attributes(names, matrix[:, keep].sorted_indices())
