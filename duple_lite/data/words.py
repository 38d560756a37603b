"""From an item's text and tags to its words, in any script."""

import random
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

import numpy as np

Words = tuple[str, ...]
TAG_SEPARATOR = "|"


@dataclass(frozen=True, eq=False, repr=False)
class Descriptions:
    """What is written about each item, as rating models read it."""

    texts: tuple[str, ...]
    tags: tuple[str, ...]
    vectors: np.ndarray | None = None
    """Ready vectors to use in place of skip-gram's. A row of NaN has no description."""

    @cached_property
    def words(self) -> tuple[Words, ...]:
        """Each item's words, as the sentence that skip-gram reads."""
        return sentences(self.texts, self.tags)


def joined(fields: Iterable[str]) -> str:
    """An item's fields as one text. The commas keep a phrase from running across two of them."""
    return ", ".join(filter(None, map(str.strip, fields)))


def tokenise(text: str) -> list[str]:
    """The runs of letters, marks and numbers, without case. Hindi writes its vowels as marks."""
    plain = unicodedata.normalize("NFKC", text).casefold()
    runs = groupby(plain, lambda character: unicodedata.category(character)[0] in "LMN")
    return ["".join(run) for is_word, run in runs if is_word]


def tokenise_tag(tag: str) -> list[str]:
    """A tag's words. One in Chinese has no spaces to split at, and stays whole."""
    words = tokenise(tag)
    whole = "".join(words)
    return [whole] if "W" in map(unicodedata.east_asian_width, whole) else words


def sentences(texts: Iterable[str], tags: Iterable[str]) -> tuple[Words, ...]:
    """Each item's text, followed by its tags in a seeded order.

    Tags are a set. In sorted order, skip-gram would take neighbours in the alphabet for context.
    """
    draw, result = random.Random(0).random, []
    for text, listed in zip(texts, tags, strict=True):
        own = sorted(filter(None, map(tokenise_tag, listed.split(TAG_SEPARATOR))))
        own.sort(key=lambda _: draw())
        result.append((*tokenise(text), *(word for tag in own for word in tag)))
    return tuple(result)
