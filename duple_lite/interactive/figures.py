"""Three figures that respond in a web page, with no kernel, library or network."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from duple_lite.data import ids
from duple_lite.data.dataset import Likes
from duple_lite.data.named import DATASETS
from duple_lite.errors import InputError
from duple_lite.evaluation.ranking import PROTOCOLS
from duple_lite.evaluation.statistics import interval
from duple_lite.experiments import grids
from duple_lite.experiments.records import Record, rounded
from duple_lite.interactive.embedding import Figure
from duple_lite.models.duple.base import DupleBase
from duple_lite.plots import COLOURS, NAMES
from duple_lite.recommender import PROFILE_SIZE, Recommender

SHOWN = 10
"""The length of a ranking, and of the part of a history that is listed."""
PLOTTED = 150
"""The items in a plane."""
LONGEST_PROFILE = 30
RELATED = 8
"""The attributes in a relation map: as many as fit a phone."""


def audiences(likes: Likes, pair: Sequence[str] = ("action", "comedy")) -> pd.DataFrame:
    """Points for ``preference``: the best-liked items, by their fans' taste for two attributes.

    A user's taste for an attribute is the share of their likes that have it. An item gets the mean
    over its fans, in standard deviations from the average item shown. Data that lacks this ``pair``
    is shown by its two commonest attributes.
    """
    names, has = likes.attributes.names, likes.attributes.matrix
    if len(names) < 2:
        raise InputError("This figure needs items with at least two attributes.")
    if not set(pair) <= set(names):
        pair = list(names[_largest(has.sum(axis=0), 2)])
    liked = likes.matrix.astype(float)
    tastes = liked @ has[:, names.get_indexer(pair)].toarray() / liked.sum(axis=1).clip(1)[:, None]
    counts = liked.sum(axis=0)
    best = _largest(counts, min(PLOTTED, int(np.count_nonzero(counts))))
    points = pd.DataFrame(
        liked[:, best].T @ tastes / counts[best, None],
        index=likes.items["title"].iloc[best],
        columns=[f"Its fans' taste for {name}" for name in pair],
    )
    return ((points - points.mean()) / points.std()).fillna(0).round(3)


def preference(points: pd.DataFrame, *, brief: bool = False) -> Figure:
    """Reshape a Gaussian over ``points`` and watch their ranking change.

    The index holds the items' titles, and the two columns the axes. Both axes are drawn to one
    scale, so give them like units, such as standard deviations. A ``brief`` figure has a shorter
    ranking and fewer controls, for a reader who has not met the idea yet.
    """
    if points.shape[1] != 2 or not all(map(pd.api.types.is_numeric_dtype, points.dtypes)):
        raise InputError("points needs exactly two columns of numbers, one for each axis.")
    values = points.to_numpy(float, na_value=np.nan)
    if not len(values) or not np.isfinite(values).all() or not np.ptp(values, axis=0).any():
        raise InputError("points needs at least two different rows, and only finite numbers.")
    data = {
        "axes": list(map(str, points.columns)),
        "titles": list(map(str, points.index)),
        "points": values.tolist(),
        "shown": SHOWN // 2 if brief else SHOWN,
        "brief": brief,
    }
    return Figure("preference", data)


def explanations(model: Recommender, users: ids.Ids) -> Figure:
    """Choose one of ``users``, and see their history, profile, relations and reasons."""
    likes = model.likes
    if not isinstance(model.network, DupleBase) or not len(likes.attributes.names):
        raise InputError("This figure needs a form of duple, trained on items with attributes.")
    names = list(dict.fromkeys(ids.texts(users)))
    recommended = model.recommend(names, SHOWN)
    commonest = _largest(likes.attributes.matrix.sum(axis=0), RELATED)
    related = list(likes.attributes.names[commonest])
    data = {
        "matrix": model.network.matrix_role,
        "related": related,
        "size": PROFILE_SIZE,
        "users": [
            _user(model, user, recommended[recommended["user"] == user], related) for user in names
        ],
    }
    return Figure("explanations", data)


def results(records: list[Record]) -> Figure:
    """Filter ``Results.of("duple")`` by data set, recipe and metric. Any subset will do."""
    found = defaultdict(list)
    for record in records:
        if record.get("study") != "table":
            raise InputError('This figure shows the records of Results.of("duple") only.')
        found[record["data"], record["recipe"], record["model"]].append(record["metrics"])
    recorded = {data for data, _, _ in found}
    names = sorted(
        dict.fromkeys([*grids.RANKING_DATA, *sorted(recorded)]),
        key=lambda name: (name not in recorded, DATASETS[name].stand_in),
    )
    cells = dict.fromkeys(
        (name, run.recipe, run.model) for name in names for run in grids.declared("duple", name)
    )
    data = {
        "data": [{"name": name, "standIn": DATASETS[name].stand_in} for name in names],
        "metrics": PROTOCOLS,
        "names": NAMES,
        "colours": COLOURS,
        "cells": [_cell(*cell, found[cell]) for cell in cells],
    }
    return Figure("results", data)


def _largest(counts: np.ndarray, size: int) -> np.ndarray:
    return np.argsort(-counts, kind="stable")[:size]


def _user(
    model: Recommender, user: str, recommended: pd.DataFrame, related: list[str]
) -> dict[str, Any]:
    """All that is shown of a user. A reason is given as a place in their profile."""
    likes, profile = model.likes, model.profile(user, LONGEST_PROFILE)
    liked = likes.matrix[[likes.users.get_loc(user)]].indices
    best_known = liked[_largest(likes.matrix.sum(axis=0)[liked], SHOWN)]
    rows = likes.items.index.get_indexer(recommended["item"])
    # A user with no like gets the most liked items, which the profile does not explain.
    places = [
        np.flatnonzero(profile.index.isin(likes.attributes.of(row))).tolist() if len(liked) else []
        for row in rows
    ]
    return {
        "id": user,
        "likes": len(liked),
        "history": likes.items["title"].iloc[best_known].tolist(),
        "profile": [[name, rounded(float(value), 3)] for name, value in profile.items()],
        "relations": model.relations(user, related).to_numpy(float).round(2).tolist(),
        "recommended": list(zip(recommended["title"], places, strict=True)),
    }


def _cell(data: str, recipe: str, model: str, runs: list[dict[str, Any]]) -> dict[str, Any]:
    """Each metric's mean and half interval, in per cent. One run has no interval."""
    values = {}
    for protocol, metrics in PROTOCOLS.items() if runs else ():
        for metric in metrics:
            mean, half = interval([100 * run[protocol][metric] for run in runs])
            values[f"{protocol} {metric}"] = rounded([mean, None if math.isnan(half) else half], 7)
    return {"data": data, "recipe": recipe, "model": model, "runs": len(runs), "values": values}
