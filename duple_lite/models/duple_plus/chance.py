"""Telling a word that names a series from one that two titles happen to share."""

import re
from collections.abc import Sequence

import numpy as np
from scipy import sparse

NAME_LENGTH = 5
"""Titles with at most so many words, at the median, are names. Longer ones are descriptions."""
SURPRISE = 4.0
"""Sharing other attributes that one item in e⁴ has is evidence enough by itself."""
CORRELATION = 0.2
"""So is this correlation between two items' fans."""
_FEW_FANS = 5
_ONE_WORD = re.compile(r"(\w+)(?:(:? (?:part )?(?:\d\d?|[ivx]{1,4})\b.*)| \(\d{4}\))?", re.I)


def are_names(titles: Sequence[str]) -> bool:
    """Whether the titles name their items, as a film's does, and do not describe them."""
    return bool(np.median([len(title.split()) for title in titles]) <= NAME_LENGTH)


def in_numbered_series(titles: Sequence[str]) -> np.ndarray:
    """Which titles are like "Rocky II", or like "Rocky" where there is a "Rocky II"."""
    matches = list(map(_ONE_WORD.fullmatch, titles))
    series = {match[1].lower() for match in matches if match and match[2]}
    return np.array([bool(match and match[1].lower() in series) for match in matches])


def chance_words(
    in_title: sparse.csr_array, others: sparse.csr_array, likes: sparse.csr_array
) -> sparse.csr_array:
    """The entries of ``in_title`` where an item is unlike the other items that have the word.

    ``in_title`` and ``others`` are (items, attributes): the words that only the title has, and
    those of the rest of the text. An item is like the others if it shares rare attributes with
    them, or fans. A word stays where there is neither kind of evidence to go by.
    """
    (n_users, n_items), counts = likes.shape, likes.sum(axis=0)
    rarity = np.log(n_items / others.sum(axis=0).clip(min=1))
    surprise = _mean_products(in_title, others @ sparse.diags_array(rarity**0.5))
    # The few extra fans keep two obscure items from being tied together by a single user.
    scales = (counts * (1 - counts / n_users) + _FEW_FANS) ** -0.5
    together = _mean_products(in_title, sparse.diags_array(scales) @ likes.T)
    expected = _mean_products(in_title, sparse.csr_array((scales * counts)[:, None])) / n_users
    evidence = surprise / SURPRISE + (together - expected).clip(min=0) / CORRELATION
    items, words = in_title.nonzero()
    can_tell = (np.diff(others.indptr) > 0) | (counts >= 2 * _FEW_FANS)
    chance = (evidence < 1) & can_tell[items] & (in_title.sum(axis=0)[words] > 1)
    return sparse.csr_array((chance, (items, words)), in_title.shape)


def _mean_products(has: sparse.csr_array, vectors: sparse.sparray) -> np.ndarray:
    """For each entry of ``has``, the item's mean dot product with the others that have the word."""
    (items, words), vectors = has.nonzero(), sparse.csr_array(vectors)
    totals, own = sparse.csr_array(has.T @ vectors).sorted_indices(), vectors[items].tocoo()
    if not own.nnz:
        return np.zeros(len(items))
    products = own.data * (totals[words[own.row], own.col] - own.data)
    return np.bincount(own.row, products, len(items)) / (has.sum(axis=0)[words] - 1).clip(min=1)
