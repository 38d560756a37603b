"""Word vectors by skip-gram with hierarchical softmax, the first step of RECF's Algorithm 1."""

from __future__ import annotations

import hashlib
import json
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import safetensors.numpy

from duple_lite.data.words import Words
from duple_lite.errors import InputError
from duple_lite.files import data_folder, write_atomically

if TYPE_CHECKING:
    from gensim.models import Word2Vec

SETTINGS: dict[str, Any] = {
    "sg": 1,
    "hs": 1,
    "negative": 0,
    "vector_size": 50,
    "window": 5,
    "min_count": 2,
    "sample": 1e-3,
    "epochs": 20,
    "seed": 0,
    "workers": 1,  # several would update the vectors in an order that no seed fixes
}


def vocabulary(sentences: Sequence[Words]) -> list[str]:
    """The words that occur often enough to have a vector, sorted."""
    counts = Counter(word for sentence in sentences for word in sentence)
    return sorted(word for word, count in counts.items() if count >= SETTINGS["min_count"])


def train(sentences: Sequence[Words]) -> Word2Vec:
    """Eq. 1: gensim maximises the log probability of each word's neighbours, on a Huffman tree."""
    from gensim.models import Word2Vec

    return Word2Vec([list(sentence) for sentence in sentences if sentence], **SETTINGS)


def cache_path(sentences: Sequence[Words]) -> Path:
    """Where the vectors of these sentences are kept."""
    key = hashlib.sha256(json.dumps([SETTINGS, sentences]).encode()).hexdigest()[:16]
    return data_folder() / "word-vectors" / f"{key}.safetensors"


def word_vectors(sentences: Sequence[Words]) -> np.ndarray:
    """A row for each word of the vocabulary. gensim is needed only where the cache lacks them."""
    path = cache_path(sentences)
    with suppress(OSError, KeyError, safetensors.SafetensorError):  # missing or damaged
        return safetensors.numpy.load(path.read_bytes())["vectors"]
    try:
        vectors = train(sentences).wv[vocabulary(sentences)]
    except ImportError as error:
        raise InputError(
            f"Learning word vectors needs gensim ({error}). Install it, copy {path.name} into "
            f"{path.parent} from a machine that has it, or use Dataset.with_vectors."
        ) from error
    with suppress(InputError):  # a read-only data folder costs time, not the result
        write_atomically(path, safetensors.numpy.save({"vectors": vectors}))
    return vectors
