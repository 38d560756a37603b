"""Fitting a model in place: one function for models that rank, and one for those that rate.

Each returns the history, which has a row for each epoch. With ``validation``, the model ends as it
was at its best epoch, and its settings hold that epoch and the best of its options.
"""

import math
from typing import Any

import pandas as pd

from duple_lite import devices
from duple_lite.data.dataset import Likes
from duple_lite.data.feedback import Feedback, Pairs
from duple_lite.data.split import HeldOut
from duple_lite.evaluation.ranking import Candidates, by_option
from duple_lite.evaluation.rating import errors
from duple_lite.models.base import Model, TripletModel
from duple_lite.models.rating import RatingModel
from duple_lite.settings import Settings
from duple_lite.training.stopping import EarlyStopping, Row, Validator, run_epochs
from duple_lite.training.trainer import Trainer

CRITERION = "ndcg@10"


def learn_to_rank(
    model: Model, likes: Likes, validation: HeldOut | None, seed: int = 0, **following: Any
) -> pd.DataFrame:
    """Solve for what has a closed form, and train the rest. ``following`` go to ``run_epochs``."""
    with devices.seeded(seed, model.device):
        model.solve(likes)
    model.eval()
    if not isinstance(model, TripletModel):
        return pd.DataFrame(columns=["epoch", "loss", "seconds"])
    stoppers = []
    if validation is not None and len(validation.users):
        stoppers = [EarlyStopping(ranking_validator(model, validation), model.settings.patience)]
    epochs = Trainer(model, likes, seed).epochs()
    history = run_epochs(model, epochs, stoppers, total=model.settings.epochs, **following)
    for stopper in stoppers:
        stopper.restore(model)
    return history


def learn_to_rate(
    model: RatingModel,
    feedback: Feedback,
    validation: Pairs | None,
    seed: int = 0,
    **following: Any,
) -> pd.DataFrame:
    """The same for ratings. No run stops early, as RECF's second phase may improve on its first."""
    model.start(feedback, seed)
    if not model.max_sweeps:
        return pd.DataFrame(columns=["epoch", "loss", "seconds", "phase", "mae", "rmse"])
    stoppers = []
    if validation is not None and len(validation):
        stoppers = [EarlyStopping(rating_validator(validation), math.inf)]
    sweeps = model.sweeps(feedback, seed)
    history = run_epochs(model, sweeps, stoppers, total=model.max_sweeps, **following)
    if stoppers and model.settings.keep == "best":
        stoppers[0].restore(model)
    return history


def ranking_validator(model: Model, validation: HeldOut) -> Validator:
    """Judges a model by the NDCG@10 of its best option, against 100 uniform negatives."""
    candidates = Candidates(validation, validation.uniform, model.device)

    def validate(model: Model) -> tuple[float, Settings, Row]:
        options, table = by_option(model, candidates)
        best = int(table[CRITERION].argmax())
        return table[CRITERION][best], options[best], table.iloc[best].to_dict()

    return validate


def rating_validator(validation: Pairs) -> Validator:
    """Judges a model by its RMSE."""

    def validate(model: Any) -> tuple[float, Settings, Row]:
        found = errors(model, validation)
        return -found["rmse"], model.settings, found

    return validate
