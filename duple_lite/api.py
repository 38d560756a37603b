"""The calls that most readers need."""

import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from duple_lite import storage
from duple_lite.data import named
from duple_lite.data.dataset import Dataset
from duple_lite.data.reading import own
from duple_lite.devices import choose_device
from duple_lite.errors import InputError
from duple_lite.evaluation.protocol import Protocol
from duple_lite.evaluation.reports import RatingReport, Report
from duple_lite.evaluation.tasks import Task
from duple_lite.models import resolve
from duple_lite.models.base import Model
from duple_lite.recommender import Recommender
from duple_lite.settings import Settings, checked_number
from duple_lite.training.stopping import Watcher

MAX_SEED = 2**32 - 1
type Data = Dataset | own.Source
Kind = str | type[Model]


def load(
    data: Data,
    items: own.Source | None = None,
    *,
    validation: own.Source | None = None,
    test: own.Source | None = None,
    quiet: bool = False,
    **options: Any,
) -> Dataset:
    """A named data set, or your own ratings and items, each a file or a data frame.

    Your own data meets no filter, and an item that nobody rated can still be recommended. What was
    understood is in ``Dataset.summary``, and on standard error unless ``quiet``. ``options`` are
    the options for reading, such as ``user_column="reader"`` or ``like_from=3``.

    If you have split the ratings yourself, give the training part as ``data``, and the other parts
    as ``validation`` and ``test``. The data set then keeps that split.
    """
    reading, in_parts = own.Reading.of(options), validation is not None or test is not None
    if isinstance(data, Dataset) or (isinstance(data, str) and _is_name(data)):
        if items is not None or reading != own.Reading():
            raise InputError(
                "items and the options for reading go with a file or a data frame of ratings; "
                "this data has its own items and its own likes."
            )
        if not in_parts:
            return data if isinstance(data, Dataset) else named.load(data)
        return _with_parts(data, validation, test, quiet)
    dataset = own.read(data, items, reading, validation, test)
    if not quiet:
        print(dataset.summary, file=sys.stderr)
    return dataset


def split(data: Data, *, items: own.Source | None = None, seed: int = 0, **how: Any) -> Any:
    """The split that ``evaluate`` makes for a model that ranks, with the same keywords.

    Its ``frames()`` are the three parts as data frames, for another library to run on.
    """
    files = {key: how.pop(key, None) for key in ("validation", "test")}
    protocol, others = Protocol.among(how)
    if others:
        raise InputError(f"split has no option {min(others)!r}.")
    return Task.of("split", Model, load(data, items, **files), protocol, checked_seed(seed)).split()


def evaluate(
    model: Kind,
    data: Data,
    *,
    items: own.Source | None = None,
    split: str = "random",
    validation: own.Source | None = None,
    test: own.Source | None = None,
    k: int | Sequence[int] = 10,
    seed: int = 0,
    device: str = "auto",
    progress: bool = True,
    watch: Watcher | None = None,
    **settings: Any,
) -> Report | RatingReport:
    """Hold out some of the data, train on the rest, and measure.

    ``model`` is a name, or your own subclass of ``Model``. ``data``, ``items``, ``validation`` and
    ``test`` go to ``load``. Without the last two, ``split`` says what to hold out: ``random`` likes
    or ratings, each user's ``last``, or everything after a ``time``. ``k`` is one or several
    cut-offs.

    ``seed`` fixes the split, the candidates, the initial values and the triplets. ``watch`` is
    called with the network after each epoch, and what it returns joins the history. Other keywords
    are those of ``Protocol``, or change the model's settings, such as ``epochs=10``.
    """
    (name, kind), where = resolve(model), choose_device(device)
    protocol, changes = Protocol.among({"split": split, "k": k, **settings})
    chosen, seed = settings_of(name, kind, changes), checked_seed(seed)
    task = Task.of(name, kind, load(data, items, validation=validation, test=test), protocol, seed)
    return task.evaluate(chosen, where, progress=progress, watch=watch)


def fit(
    model: Kind,
    data: Data,
    *,
    items: own.Source | None = None,
    validation: own.Source | None = None,
    seed: int = 0,
    device: str = "auto",
    progress: bool = True,
    choose_by: str | None = None,
    **settings: Any,
) -> Recommender:
    """Choose the epochs and λ on ``validation`` or an inner holdout, then learn from everything.

    ``duple-plus`` is the model to start with; it needs neither, and learns once. The
    arguments mean what they do in ``evaluate``. A rating model sees every rating, and no labels.
    """
    (name, kind), where = resolve(model), choose_device(device)
    chosen, seed = settings_of(name, kind, settings), checked_seed(seed)
    data = load(data, items, validation=validation)
    return Task.of(name, kind, data, Protocol(choose_by=choose_by), seed).fit(
        chosen, where, progress
    )


def load_model(folder: str | Path, *, device: str = "auto") -> Recommender:
    """Read a model that ``Recommender.save`` wrote."""
    name, network, likes = storage.load(Path(folder).expanduser())
    return Recommender(name, network.to(choose_device(device)), likes)


def _with_parts(data: Dataset | str, validation: Any, test: Any, quiet: bool) -> Dataset:
    """Read a user's data again, with the same options, together with its other parts."""
    if isinstance(data, str) or data.origin is None or "part" in data.ratings or data.min_likes:
        raise InputError(
            "validation and test go with the file or data frame that holds the training part, and "
            "this data is already whole. Give all the parts to dl.load at once."
        )
    ratings, items, reading = data.origin
    whole = load(ratings, items, validation=validation, test=test, quiet=quiet, **vars(reading))
    if data.vectors is None:
        return whole
    return whole.with_vectors(pd.DataFrame(data.vectors, data.items.index))


def _is_name(text: str) -> bool:
    """A bare word that is no file is taken for a name, so that a slip gets the list of names."""
    return text in named.DATASETS or bool(
        re.fullmatch(r"[\w-]{0,99}", text) and not Path(text).exists()
    )


def settings_of(name: str, kind: type[Model], changes: dict[str, Any]) -> Settings:
    """The model's defaults with these changes, or an error that names the model."""
    try:
        return kind.defaults.change(**changes)
    except InputError as error:  # the model may be a default that the user never named
        raise InputError(f"{name}: {error}") from None


def checked_seed(seed: int) -> int:
    """``seed``, or an error that says which seeds there are."""
    return checked_number("seed", seed, 0, MAX_SEED, whole=True)
