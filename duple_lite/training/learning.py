"""Fitting a model in place: one function for models that rank, and one for those that rate.

Each returns the history, which has a row for each epoch. With a ``stopper``, the model ends as it
was at its best epoch, and its settings hold that epoch and the best of its options.
"""

from typing import Any

import pandas as pd
from tqdm import tqdm

from duple_lite import devices
from duple_lite.data.dataset import Likes
from duple_lite.data.feedback import Feedback, Pairs
from duple_lite.data.split import HeldOut
from duple_lite.evaluation.ranking import by_option
from duple_lite.evaluation.rating import errors
from duple_lite.models.base import Model, TripletModel
from duple_lite.models.rating import RatingModel
from duple_lite.settings import PATIENT_SECONDS, Settings
from duple_lite.training.stopping import EarlyStopping, Row, Validator, run_epochs
from duple_lite.training.trainer import Trainer


def learn_to_rank(
    model: Model, likes: Likes, *stoppers: EarlyStopping, seed: int = 0, **following: Any
) -> pd.DataFrame:
    """Solve for what has a closed form, and train the rest. ``following`` go to ``run_epochs``."""
    shown = {"disable": not following.get("progress"), "delay": PATIENT_SECONDS, "unit": " steps"}
    with devices.seeded(seed, model.device), tqdm(desc=type(model).__name__, **shown) as bar:
        for step in model.solving(likes):
            bar.set_postfix_str(step, refresh=False)
            bar.update()
    model.eval()
    if not isinstance(model, TripletModel):
        return pd.DataFrame(columns=["epoch", "loss", "seconds"])
    epochs = Trainer(model, likes, seed).epochs()
    history = run_epochs(model, epochs, stoppers, total=model.settings.epochs, **following)
    if stoppers:
        stoppers[0].restore(model)
    return history


def learn_to_rate(
    model: RatingModel,
    feedback: Feedback,
    *stoppers: EarlyStopping,
    seed: int = 0,
    **following: Any,
) -> pd.DataFrame:
    """The same for ratings. A model whose setting ``keep`` is "last" stays at its last sweep."""
    model.start(feedback, seed)
    if not model.max_sweeps:
        return pd.DataFrame(columns=["epoch", "loss", "seconds", "phase", "mae", "rmse"])
    sweeps = model.sweeps(feedback, seed)
    history = run_epochs(model, sweeps, stoppers, total=model.max_sweeps, **following)
    if stoppers and model.settings.keep == "best":
        stoppers[0].restore(model)
    return history


def ranking_validator(validation: HeldOut, criterion: str = "sampled ndcg@10") -> Validator:
    """Judges a model by its best option. ``criterion`` is a protocol and a metric."""
    protocol, metric = criterion.split()
    cutoffs = [int(metric.partition("@")[2] or 10)]

    def validate(model: Model) -> tuple[float, Settings, Row]:
        options, table = by_option(model, validation, protocol, cutoffs)
        best = int(table[metric].argmax())
        return table[metric][best], options[best], table.iloc[best].to_dict()

    return validate


def rating_validator(validation: Pairs, criterion: str = "rmse") -> Validator:
    """Judges a model by its ``rmse`` or its ``mae``, with the sign turned."""

    def validate(model: Any) -> tuple[float, Settings, Row]:
        found = errors(model, validation)
        return -found[criterion], model.settings, found

    return validate
