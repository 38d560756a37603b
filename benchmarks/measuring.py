"""Splitting MovieLens 1M and measuring over its whole catalogue, beside ranx."""

from collections.abc import Callable
from importlib.metadata import version
from importlib.util import find_spec

import numpy as np
import pandas as pd
import torch

from benchmarks.timing import Figures, side_by_side
from duple_lite.data import named
from duple_lite.data.dataset import MIN_LIKES
from duple_lite.data.split import Split, leave_one_out, split_by_time
from duple_lite.evaluation.metrics import LIST_METRICS
from duple_lite.evaluation.ranking import full_ranking
from duple_lite.models.base import Model, build
from duple_lite.models.bpr import BPR
from duple_lite.training.learning import learn_to_rank

DATA, CUTOFFS = "ml-1m", (10, 20)
CUTS = ("2000-12-02", "2000-12-29")
"""The days by which about 80% and 90% of its ratings had been given."""
Parts = dict[str, pd.DataFrame]
NAMES = {
    f"{metric}@{k}": f"{'hit_rate' if metric == 'hr' else metric}@{k}"
    for k in CUTOFFS
    for metric in LIST_METRICS
}
"""Our name of each figure, and ranx's."""


def measure(device: torch.device) -> Figures:
    """Both routes start from the data in memory and one trained BPR, and must agree.

    ranx does not split. Its route makes the cut by time with pandas, and is handed the random split
    for nothing. Ours always splits afresh, without the library's caches.
    """
    if not (named.is_available(DATA) and find_spec("ranx")):
        return {"not run": f"it needs ranx, and {DATA} in the data folder"}
    data = named.load(DATA)
    rows, random_parts = data.ratings, leave_one_out(data.likes).frames()
    log = rows.assign(user=data.users[rows["user"]], item=data.items.index[rows["item"]])
    routes = {
        "random": (lambda: leave_one_out.__wrapped__(data.likes), lambda: random_parts),
        "time": (lambda: split_by_time.__wrapped__(data, 0, CUTS), lambda: cut_with_pandas(log)),
    }
    figures = {name: _compare(*route, device) for name, route in routes.items()}
    return {"data": DATA, "ranx": version("ranx"), **figures}


def _compare(
    our_split: Callable[[], Split], their_split: Callable[[], Parts], device: torch.device
) -> Figures:
    split = our_split()
    model = build(BPR, split.train, BPR.defaults.change(epochs=3, batch_size=8192)).to(device)
    learn_to_rank(model, split.train)
    works = (lambda: ours(model, our_split()), lambda: by_ranx(model, split, their_split()))
    gaps = (pd.Series(works[0]()) - pd.Series(works[1]())).abs()
    np.testing.assert_allclose(gaps, 0, atol=1e-4)
    our_time, their_time = side_by_side(*works)
    return {
        "test users": len(split.test.people),
        "test likes": len(split.test.users),
        "largest difference in a figure": float(gaps.max()),
        "seconds": our_time,
        "seconds with ranx": their_time,
        "times the time with ranx": our_time / their_time,
    }


def cut_with_pandas(log: pd.DataFrame) -> Parts:
    """The likes before, between and after the cuts, of the users and items in training."""
    likes, (first, second) = log[log["rating"] >= 4], (pd.Timestamp(x).timestamp() for x in CUTS)
    train = likes[likes["time"] < first]
    train = train[train.groupby("user")["item"].transform("size") >= MIN_LIKES]
    later = likes[likes["time"] >= first]
    for side in ("user", "item"):
        later = later[later[side].isin(train[side].unique())]
    is_test = later["time"] >= second
    return {"train": train, "validation": later[~is_test], "test": later[is_test]}


def ours(model: Model, split: Split) -> dict[str, float]:
    """The mean of each figure over the test users."""
    found = full_ranking(model, split.test, CUTOFFS).metrics
    return {name: float(found[name].mean()) for name in NAMES}


@torch.no_grad()
def by_ranx(model: Model, split: Split, frames: Parts) -> dict[str, float]:
    """The same figures from the split's data frames: score, mask, take the top, and ask ranx."""
    from ranx import Qrels, Run, evaluate

    users, items, test = split.train.users, split.train.items.index, frames["test"]
    people = pd.Index(test["user"].unique())
    scores = model.scores(torch.as_tensor(users.get_indexer(people), device=model.device)).cpu()
    known = pd.concat([frames["train"], frames["validation"]])
    rows, columns = people.get_indexer(known["user"]), items.get_indexer(known["item"])
    scores[rows[rows >= 0], columns[rows >= 0]] = -torch.inf
    values, best = scores.topk(max(CUTOFFS))
    lists = zip(people, items.to_numpy()[best.numpy()].tolist(), values.tolist(), strict=True)
    run = {user: dict(zip(ids, own, strict=True)) for user, ids, own in lists}
    hidden: dict[str, dict[str, int]] = {user: {} for user in people}
    for user, item in zip(test["user"].tolist(), test["item"].tolist(), strict=True):
        hidden[user][item] = 1
    found = evaluate(Qrels(hidden), Run(run), list(NAMES.values()), threads=1)
    return {name: float(found[theirs]) for name, theirs in NAMES.items()}
