"""Small synthetic data whose structure is known, and settings that train on it quickly."""

from dataclasses import fields

import numpy as np
import pandas as pd
import torch

from duple_lite.data.dataset import Dataset
from duple_lite.models import MODELS, model_class, resolve
from duple_lite.models.base import TripletModel, build
from duple_lite.models.rating import RatingModel

GENRES = ["western", "musical", "horror", "comedy"]
MOODS = ["bleak", "brisk", "cosy", "eerie", "grand", "quiet", "tender", "wry"]
USERS, ITEMS = 64, 160
QUICK = {"dim": 8, "rank": 3, "epochs": 2, "batch_size": 128, "learning_rate": 0.01}
QUICK |= {"phrases": False}  # phrases need gensim, which a machine that only trains may lack
QUICK |= {"horizon": "any"}  # these times mean nothing; tests/models/duple_plus has some that do

RATERS = [name for name in MODELS if issubclass(model_class(name), RatingModel)]
RANKERS = [name for name in MODELS if name not in RATERS]
TRAINED = [name for name in RANKERS if issubclass(model_class(name), TripletModel)]
DUPLES = ["duple", "duple-covariance", "duple-diag", "duple-iden"]


def genre(identifier):
    """The genre that a user prefers, or that an item has."""
    return GENRES[int(identifier[1:]) % len(GENRES)]


def frames():
    """Each user likes 12 to 20 items of their genre and one other, and dislikes three others.

    An item's text is its genre and up to three moods, which mean nothing. The last has no text.
    """
    random = np.random.default_rng(0)
    items = np.array([f"i{n:03}" for n in range(ITEMS)])
    genres = np.array([genre(item) for item in items])
    texts = [" ".join([g, *random.permutation(MOODS)[: random.integers(4)]]) for g in genres]
    rows = []
    for user in (f"u{n:03}" for n in range(USERS)):
        own = random.permutation(items[genres == genre(user)])[: random.integers(12, 21)]
        stray, *disliked = random.permutation(items[genres != genre(user)])[:4]
        rows += [(user, item, random.integers(4, 6)) for item in [*own, stray]]
        rows += [(user, item, random.integers(1, 3)) for item in disliked]
    titles = [f"Film {item}" for item in items]
    return (
        pd.DataFrame(rows, columns=["user", "item", "rating"]),
        pd.DataFrame({"item": items, "title": titles, "text": [*texts[:-1], ""]}),
    )


def timed():
    """``frames``, with a day from 0 to 49 for each rating. Many ratings share their time."""
    ratings, items = frames()
    days = np.random.default_rng(1).integers(50, size=len(ratings))
    return ratings.assign(time=1_700_000_000 + 86_400 * days), items


def planted():
    """With ready vectors, summed from random ones for the words, so that no model needs gensim."""
    ratings, items = timed()
    words = items.set_index("item")["text"].str.get_dummies(" ")[GENRES + MOODS]
    vectors = words[words.any(axis=1)] @ np.random.default_rng(0).random((words.shape[1], 6))
    return Dataset.from_frames(ratings, items, name="planted").with_vectors(vectors)


def liking(likes, items=None):
    """A data set from {user: the items that they like}, which are liked in that order."""
    rows = [(user, item, 5) for user, liked in likes.items() for item in liked]
    ratings = pd.DataFrame(rows, columns=["user", "item", "rating"])
    return Dataset.from_frames(ratings.assign(time=ratings.index), items)


def serial(users=300, seed=0):
    """A log with a present and with sequences, in which the genres of ``frames`` mean nothing.

    Each user makes two visits, and likes a run of five neighbouring items in each. The first item
    of a run is one of the few that are in fashion at that time.
    """
    random, rows = np.random.default_rng(seed), []
    for user in range(users):
        for day in random.uniform(0, 100, 2):
            first = int(day // 25) * 40 + 5 * random.integers(4)
            rows += [(f"u{user:03}", f"i{first + n:03}", 5, day + n / 1000) for n in range(5)]
    log = pd.DataFrame(rows, columns=["user", "item", "rating", "time"])
    return log.drop_duplicates(["user", "item"]), frames()[1]


def settings_for(name, **changes):
    """The quick settings and ``changes``, less those that the model does not have."""
    known = {setting.name for setting in fields(resolve(name)[1].defaults)}
    return {key: value for key, value in {**QUICK, **changes}.items() if key in known}


def quick(name, *, seed=0, device="cpu", **changes):
    """Keywords for a quick ``evaluate`` or ``fit``."""
    return {"seed": seed, "device": device, "progress": False, **settings_for(name, **changes)}


def untrained(name, likes, seed=0, **changes):
    _, kind = resolve(name)
    return build(kind, likes, kind.defaults.change(**settings_for(name, **changes)), seed)


def same_weights(first, second):
    first, second = first.state_dict(), second.state_dict()
    return first.keys() == second.keys() and all(
        torch.equal(first[key].cpu(), second[key].cpu()) for key in first
    )
