"""The contenders of ``benchmarks.future``, and how each one's settings are chosen."""

from dataclasses import asdict
from functools import partial
from importlib import import_module
from typing import Any

from benchmarks.peers import LARGE, contest
from benchmarks.peers_models import RANKING, Contender, Stages, Task, ours
from duple_lite.data.split import HeldOut, Split
from duple_lite.devices import choose_device, hardware
from duple_lite.experiments import grids
from duple_lite.experiments.full_search import NO_CAP
from duple_lite.experiments.records import Record
from duple_lite.models import model_class
from duple_lite.models.base import Model, TripletModel, build
from duple_lite.training.learning import learn_to_rank, ranking_validator
from duple_lite.training.stopping import EarlyStopping

PATIENCE = 30
LARGE_BATCH = 8192


def sasrec(task: Task, **settings: Any) -> Stages:
    """RecTools is imported only when its model is asked for."""
    return import_module("benchmarks.sasrec").stages(task, **settings)


def trained(task: Task, name: str, **changes: Any) -> Stages:
    """A model of the book that learns from triplets. Its settings hold its number of epochs."""
    yield 0, _trained(task, name, changes)


def tuned(name: str, contender: Contender, task: Task, held: HeldOut) -> Record:
    """The settings and the number of epochs that do best on ``held``, and all that were tried."""
    if name not in TRAINED:
        best = contest(contender, task, Split(task.likes, held, held))
        chosen = {key: best[key] for key in ("settings", "epochs", "tried") if key in best}
        return chosen | {"hardware": hardware(choose_device("auto"))}
    tried: list[Record] = []
    for changes in contender.grid:
        stopper = EarlyStopping(ranking_validator(held, "full ndcg@10"), PATIENCE)
        batch = {"batch_size": LARGE_BATCH} if task.likes.matrix.nnz > LARGE else {}
        model = _trained(task, name, changes | batch | {"epochs": NO_CAP}, stopper)
        tried.append({"settings": asdict(model.settings), "validation": max(stopper.scores)})
    settings = max(tried, key=lambda trial: trial["validation"])["settings"]
    return {"settings": settings, "epochs": 0, "tried": tried, "hardware": hardware(model.device)}


def _trained(task: Task, name: str, changes: Record, *stoppers: EarlyStopping) -> Model:
    kind = model_class(name)
    model = build(kind, task.likes, kind.defaults.change(**changes), task.seed)
    learn_to_rank(model.to(choose_device("auto")), task.likes, *stoppers, seed=task.seed)
    return model


def _plus(**changes: Any) -> Contender:
    return Contender(RANKING["duple-plus"].stages, [changes])


_TRIALS = grids.TRIALS | {"duple-covariance": grids.TRIALS["duple"]}
TRAINED = {
    name: Contender(partial(trained, name=name), list(grid))
    for name, grid in _TRIALS.items()
    if issubclass(model_class(name), TripletModel)
}
_HALF_LIVES = [{"half_life": share} for share in (0.003, 0.012, 0.05, 0.2)]
_COMMON = {name: each for name, each in RANKING.items() if "fixed" not in name} | {
    "duple-plus, no times": _plus(horizon="any"),
    "duple-plus, defaults": _plus(),
    **{f"duple-plus, no {part}": _plus(**{part: False}) for part in ("drift", "follows", "trend")},
    "trending": Contender(partial(ours, name="trending"), _HALF_LIVES),
    **{name: Contender(partial(ours, name=name), [{}]) for name in ("popularity", "content")},
}
_SASREC = [
    {"n_factors": 64, "lr": rate, "dropout_rate": dropout}
    for rate in (0.003, 0.01)
    for dropout in (0.2, 0.5)
]
STUDIES = {
    "time": _COMMON | TRAINED | {"duple-plus, other horizon": _plus(horizon="next")},
    "last": _COMMON
    | {"SASRec": Contender(sasrec, _SASREC, NO_CAP)}
    | {"duple-plus, other horizon": _plus(horizon="later")},
}
