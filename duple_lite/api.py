"""The calls that most readers need."""

import re
import sys
import time
from pathlib import Path
from typing import Any, TypeAlias

from duple_lite import storage
from duple_lite.data import named
from duple_lite.data.dataset import Dataset
from duple_lite.data.reading import own
from duple_lite.devices import choose_device
from duple_lite.errors import InputError
from duple_lite.evaluation.reports import RatingReport, Report
from duple_lite.evaluation.tasks import TASKS
from duple_lite.models import resolve
from duple_lite.models.base import Model, build
from duple_lite.recommender import Recommender
from duple_lite.settings import Settings, checked_number
from duple_lite.training.stopping import Watcher

MAX_SEED = 2**32 - 1
Data: TypeAlias = Dataset | own.Source
Kind = str | type[Model]


def load(
    data: Data, items: own.Source | None = None, *, quiet: bool = False, **options: Any
) -> Dataset:
    """A named data set, or your own ratings and items, each a file or a data frame.

    Your own data meets no filter, and an item that nobody rated can still be recommended. What was
    understood is in ``Dataset.summary``, and on standard error unless ``quiet``. ``options`` are
    the options for reading, such as ``user_column="reader"`` or ``like_from=3``.
    """
    reading = own.Reading.of(options)
    if isinstance(data, Dataset) or (isinstance(data, str) and _is_name(data)):
        if items is not None or reading != own.Reading():
            raise InputError(
                "items and the options for reading go with a file or a data frame of ratings; "
                "this data has its own items and its own likes."
            )
        return data if isinstance(data, Dataset) else named.load(data)
    dataset = own.read(data, items, reading)
    if not quiet:
        print(dataset.summary, file=sys.stderr)
    return dataset


def evaluate(
    model: Kind,
    data: Data,
    *,
    items: own.Source | None = None,
    seed: int = 0,
    device: str = "auto",
    progress: bool = True,
    density: float | None = None,
    watch: Watcher | None = None,
    **settings: Any,
) -> Report | RatingReport:
    """Hold out some of the data, train on the rest, and measure.

    ``model`` is a name, or your own subclass of ``Model``. ``data`` and ``items`` go to
    ``load``. A ranking model loses two likes of each user. A rating model gets the split of
    ``split_ratings``, in which ``density`` thins the ratings.

    ``seed`` fixes the split, the candidates, the initial values and the triplets. ``watch`` is
    called with the network after each epoch, and what it returns joins the history. Other
    keywords change the model's settings, such as ``epochs=10`` or ``negatives="in-batch"``.
    """
    (name, kind), where = resolve(model), choose_device(device)
    chosen, seed = _settings(name, kind, settings), _checked_seed(seed)
    task = TASKS[kind.task]
    split = task.split(name, load(data, items), seed, density)
    likes = task.likes(split.train)
    network = build(kind, likes, chosen, seed).to(where)
    start = time.perf_counter()
    history = task.learn(
        network, split.train, split.validation, seed, progress=progress, watch=watch
    )
    seconds = float(history["seconds"].sum() if len(history) else time.perf_counter() - start)
    return task.report(Recommender(name, network, likes), split, history, seconds)


def fit(
    model: Kind,
    data: Data,
    *,
    items: own.Source | None = None,
    seed: int = 0,
    device: str = "auto",
    progress: bool = True,
    **settings: Any,
) -> Recommender:
    """Choose the epochs and λ on an inner holdout, and then learn from everything.

    ``duple-plus`` is the model to start with; it needs neither, and learns once. The
    arguments mean what they do in ``evaluate``. A rating model sees every rating, and no labels.
    """
    (name, kind), where = resolve(model), choose_device(device)
    chosen, seed = _settings(name, kind, settings), _checked_seed(seed)
    task = TASKS[kind.task]
    train = task.whole(name, load(data, items))
    if task.chooses(chosen):
        rest, validation = task.hold_out(train, seed)
        trial = build(kind, task.likes(rest), chosen, seed).to(where)
        task.learn(trial, rest, validation, seed, progress=progress)
        chosen = trial.settings
    network = build(kind, task.likes(train), chosen, seed).to(where)
    task.learn(network, train, None, seed, progress=progress)
    return Recommender(name, network, task.likes(train))


def load_model(folder: str | Path, *, device: str = "auto") -> Recommender:
    """Read a model that ``Recommender.save`` wrote."""
    name, network, likes = storage.load(Path(folder).expanduser())
    return Recommender(name, network.to(choose_device(device)), likes)


def _is_name(text: str) -> bool:
    """A bare word that is no file is taken for a name, so that a slip gets the list of names."""
    return text in named.DATASETS or bool(
        re.fullmatch(r"[\w-]{0,99}", text) and not Path(text).exists()
    )


def _settings(name: str, kind: type[Model], changes: dict[str, Any]) -> Settings:
    try:
        return kind.defaults.change(**changes)
    except InputError as error:  # the model may be a default that the user never named
        raise InputError(f"{name}: {error}") from None


def _checked_seed(seed: int) -> int:
    return checked_number("seed", seed, 0, MAX_SEED, whole=True)
