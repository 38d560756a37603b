"""Step 1 of RECF's Algorithm 1: the matrix C, of averaged word vectors or of the words alone."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy import sparse

from duple_lite.data.attributes import inverse_frequency, tfidf
from duple_lite.data.words import Descriptions, Words
from duple_lite.errors import InputError
from duple_lite.models.recf import skip_gram

KINDS = ("skip-gram", "binary", "tfidf", "none")
CONTROLS = ("none", "shuffled", "constant")


@dataclass(frozen=True, eq=False)
class Described:
    """The matrix C (items, columns), and z (items,): whether an item has a description.

    The row of an item without one is zero, and stands for the paper's "?". Runs share these
    arrays, so copy one before changing it.
    """

    matrix: np.ndarray | sparse.csr_array
    mask: np.ndarray

    def shuffled(self, seed: int) -> Described:
        """The same descriptions, dealt at random among the described items."""
        order = np.arange(len(self.mask))
        order[self.mask] = np.random.default_rng([seed, 3]).permutation(order[self.mask])
        return Described(self.matrix[order], self.mask)

    def constant(self) -> Described:
        """The mean description for every described item.

        Turning the columns of C changes no prediction, so one column holds the mean's length.
        """
        mean = self.matrix.sum(axis=0) / max(self.mask.sum(), 1)
        return Described(self.mask[:, None] * np.linalg.norm(mean), self.mask)


def description_matrix(
    descriptions: Descriptions, kind: str = "skip-gram", control: str = "none", seed: int = 0
) -> Described:
    """C of one of ``KINDS``. A control removes what C says about any one item."""
    if kind not in KINDS or control not in CONTROLS:
        raise InputError(f"Choose a kind from {KINDS} and a control from {CONTROLS}.")
    if kind == "none":
        described = _nothing(len(descriptions.texts))
    elif kind == "skip-gram" and (ready := descriptions.vectors) is not None:
        described = Described(np.nan_to_num(ready), ~np.isnan(ready[:, 0]))
    else:
        described = _from_words(descriptions.words, kind)
    if control == "none":
        return described
    return described.shuffled(seed) if control == "shuffled" else described.constant()


def _nothing(items: int) -> Described:
    return Described(np.zeros((items, 1)), np.zeros(items, bool))


@lru_cache(maxsize=32)
def _from_words(words: tuple[Words, ...], kind: str) -> Described:
    """All kinds share one vocabulary, so they describe the same items."""
    from sklearn.feature_extraction.text import CountVectorizer

    vocabulary = skip_gram.vocabulary(words)
    if len(vocabulary) < 2:  # a Huffman tree needs two leaves
        return _nothing(len(words))
    counts = sparse.csr_array(
        CountVectorizer(analyzer=list, vocabulary=vocabulary).transform(words)
    )
    has = sparse.csr_array(counts > 0, dtype=np.float64)
    sizes = has.sum(axis=1)
    if kind == "skip-gram":
        # An item's row is the mean of the vectors of its distinct words.
        matrix = has @ skip_gram.word_vectors(words) / sizes.clip(min=1)[:, None]
    else:
        weighted = has if kind == "binary" else tfidf(counts, inverse_frequency(counts))
        matrix = sparse.csr_array(weighted).sorted_indices()
    return Described(matrix, sizes > 0)
