"""DUPLE from ratings to recommendations: on ever more likes, and on the paper's largest shapes."""

from dataclasses import replace

import torch

from benchmarks.shapes import ML_10M, WOMEN, Shape
from benchmarks.steps import trainer_of
from benchmarks.timing import Figures, in_fresh_process, peak_bytes, timed
from duple_lite.data.dataset import Dataset
from duple_lite.data.split import leave_one_out
from duple_lite.evaluation import ranking
from duple_lite.models.duple import Duple
from duple_lite.recommender import Recommender

LIKES = (100_000, 300_000, 1_000_000)
LIKES_A_USER = ML_10M.likes // ML_10M.users
MOST_PAIRS = ML_10M.users * ML_10M.items
TINY = Shape("a toy", 50, 200, 1_000, 20)


def interactions(device: torch.device) -> Figures:
    """The users grow with the likes, and the catalogue stays. Memory is above the idle process."""
    costs = {}
    for likes in LIKES:
        shape = replace(ML_10M, users=likes // LIKES_A_USER, likes=likes, dislikes=likes)
        costs[str(likes)] = in_fresh_process(_cost, shape, device, None)
    times = {likes: sum(cost["seconds"].values()) for likes, cost in costs.items()}
    added = {likes: cost["peak gigabytes above idle"] for likes, cost in costs.items()}
    first, *_, last = costs
    return {
        "data": f"{ML_10M.description}, but for the numbers of users and ratings",
        "seconds, by likes": times,
        "gigabytes, by likes": added,
        "times the likes": LIKES[-1] / LIKES[0],
        "times the time": times[last] / times[first],
        "times the memory": added[last] / added[first],
    }


def large(device: torch.device, most_pairs: int | None = MOST_PAIRS) -> Figures:
    """Each large shape, from end to end.

    Ranking the whole catalogue is limited to as many users as make ``most_pairs``. They are
    scored a few at a time, so more would add time and next to no memory.
    """
    return {s.name: in_fresh_process(_cost, s, device, most_pairs) for s in (ML_10M, WOMEN)}


def large_for_every_user(device: torch.device) -> Figures:
    """The same without the limit, which takes several minutes more."""
    return large(device, None)


def _cost(shape: Shape, device: torch.device, most_pairs: int | None) -> Figures:
    _stages(TINY, device, None)  # loads the libraries
    idle, figures = peak_bytes(device), _stages(shape, device, most_pairs)
    peak = peak_bytes(device)
    return figures | {
        "peak gigabytes": peak / 1e9,
        "peak gigabytes above idle": (peak - idle) / 1e9,
    }


def _stages(shape: Shape, device: torch.device, most_pairs: int | None) -> Figures:
    frames, times = shape.frames(), {}
    data, times["load"] = timed(lambda: Dataset.from_frames(*frames))
    likes, times["find likes and attributes"] = timed(lambda: data.likes)
    split, times["split"] = timed(lambda: leave_one_out(likes))
    test = split.test
    _, times["draw candidates"] = timed(lambda: (test.uniform, test.popular))
    trainer, times["build"] = timed(lambda: trainer_of(Duple, split.train, device))
    _, times["train an epoch"] = timed(lambda: next(trainer.epochs()))
    network = trainer.model
    _, times["evaluate, sampled"] = timed(lambda: ranking.measure(network, test))
    some = slice(most_pairs and most_pairs // shape.items)
    ranked = replace(test, users=test.users[some], items=test.items[some])
    _, times["evaluate, full"] = timed(lambda: ranking.measure(network, ranked, "full"))
    model = Recommender("duple", network, split.train)
    _, times["recommend, with reasons"] = timed(lambda: model.recommend(likes.users[some]))
    return {
        "data": shape.description,
        **likes.stats(),
        "users ranked against every item": len(ranked.users),
        "seconds": times,
    }
