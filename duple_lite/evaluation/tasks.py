"""The two things that a model can be asked to do: rank items, or predict ratings.

Each has its own view of the data, its own splits, its own way to learn and its own report.
"""

import math
import re
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import pandas as pd
import torch

from duple_lite.data import rating_split as ratings
from duple_lite.data import split as likes
from duple_lite.data import timeline
from duple_lite.data.dataset import Dataset, Likes
from duple_lite.data.feedback import Feedback
from duple_lite.errors import InputError
from duple_lite.evaluation.metrics import LIST_METRICS
from duple_lite.evaluation.protocol import GIVEN, Protocol
from duple_lite.evaluation.reports import RatingReport, Report, figure_names
from duple_lite.models.base import Model, build
from duple_lite.recommender import Recommender
from duple_lite.settings import Settings, Training
from duple_lite.training import learning
from duple_lite.training.stopping import EarlyStopping, Hopeless, Validator


@dataclass(frozen=True)
class Task:
    """One model, called ``name``, on one data set, under one protocol and seed."""

    name: str
    kind: type[Model]
    data: Dataset
    protocol: Protocol
    seed: int = 0

    sign: ClassVar[int]
    """1 if a higher figure is better, and -1 if a lower one is."""
    report: ClassVar[Any]
    learn: ClassVar[Callable[..., pd.DataFrame]]
    validator: ClassVar[Callable[..., Validator]]
    hold_out: ClassVar[Callable[..., Any]]

    @staticmethod
    def of(
        name: str, kind: type[Model], data: Dataset, protocol: Protocol, seed: int = 0
    ) -> "Task":
        """The task that this kind of model is for."""
        return {"ranking": Ranking, "rating": Rating}[kind.task](name, kind, data, protocol, seed)

    def __post_init__(self) -> None:
        """Nothing to check, unless a task adds something."""

    def check(self) -> None:
        """Refuse a protocol that cannot be followed, before any long work."""
        if self.criterion and not len(self.split().test.users):
            raise InputError(
                f"The split of {self.data.name} leaves nothing to test on. {self._why}"
            )

    def columns(self, wanted: Sequence[str] | None) -> list[str]:
        """The figures of a report that are ``wanted``, or by default the main ones."""
        every, main = self._figures
        if unknown := [name for name in wanted or () if name not in every]:
            raise InputError(f"There is no metric {unknown[0]!r}. There are: {', '.join(every)}.")
        return list(wanted or main)

    def evaluate(self, settings: Settings, device: torch.device, **following: Any) -> Any:
        """Train with early stopping, and report on the test set."""
        self.check()
        split = self.split()
        stoppers, history = self.stoppers(settings, split.validation), None
        if not self.protocol.refit or self.chooses(settings):
            model, history, seconds = self.train(
                settings, split.train, device, stoppers, **following
            )
            settings = model.network.settings
        if self.protocol.refit:
            split, progress = self.without_validation(split), following.get("progress", False)
            model, again, seconds = self.train(settings, split.train, device, progress=progress)
            history = again if history is None else history
        return self.report(model, split, history, seconds, self.protocol.cutoffs)

    def fit(self, settings: Settings, device: torch.device, progress: bool) -> Recommender:
        """Make validation's choices, and then learn from everything."""
        if self.chooses(settings):
            if self.protocol.split_of(self.data) == GIVEN:
                rest, validation = (split := self.split()).train, split.validation
            else:
                rest, validation = type(self).hold_out(self.whole(), self.seed)
            stoppers = self.stoppers(settings, validation)
            trial, *_ = self.train(settings, rest, device, stoppers, progress=progress)
            settings = trial.network.settings
        return self.train(settings, self.whole(), device, progress=progress)[0]

    def validate(
        self, settings: Settings, device: torch.device, hopeless: Hopeless | None = None
    ) -> tuple[list[float], float, Recommender]:
        """Each epoch's validation score, that of the trained model, and the model itself."""
        split = self.split()
        if not (stoppers := self.stoppers(settings, split.validation, hopeless)):
            raise InputError(f"The split of {self.data.name} has no validation set. {self._why}")
        model, *_ = self.train(settings, split.train, device, stoppers)
        return stoppers[0].scores, stoppers[0].validate(model.network)[0], model

    def train(
        self, settings: Settings, train: Any, device: torch.device, stoppers: Any = (), **more: Any
    ) -> tuple[Recommender, pd.DataFrame, float]:
        """A model that has learnt from ``train``, its history, and the seconds that it took."""
        network = build(self.kind, self.likes(train), settings, self.seed).to(device)
        start = time.perf_counter()
        history = type(self).learn(network, train, *stoppers, seed=self.seed, **more)
        seconds = float(history["seconds"].sum() if len(history) else time.perf_counter() - start)
        return Recommender(self.name, network, self.likes(train)), history, seconds

    def stoppers(
        self, settings: Settings, validation: Any, hopeless: Hopeless | None = None
    ) -> list[EarlyStopping]:
        """What follows validation, unless that is empty. A model with no patience never stops."""
        validate = type(self).validator(validation, self.criterion)
        patience = getattr(settings, "patience", math.inf)
        stopper = EarlyStopping(validate, patience, hopeless if patience < math.inf else None)
        return [stopper] if len(validation.users) else []

    @property
    def _why(self) -> str:
        return {
            GIVEN: "Give a file with at least one like in it, as test= or --test.",
            "time": "No later rating is by a known user for a known item. Try other cuts.",
        }.get(self.protocol.split_of(self.data), "It needs more ratings for each user.")

    @property
    def _figures(self) -> tuple[list[str], list[str]]:
        """The names of all of a report's figures, and of the main ones."""
        raise NotImplementedError

    @property
    def criterion(self) -> str:
        """The validation figure by which epochs and trials are chosen."""
        raise NotImplementedError

    def whole(self) -> Any:
        """Everything that the model can learn from."""
        raise NotImplementedError

    def split(self) -> Any:
        """The parts for training, validation and test."""
        raise NotImplementedError

    def without_validation(self, split: Any) -> Any:
        """The split, with its validation part back in training."""
        raise NotImplementedError

    def likes(self, train: Any) -> Likes:
        """The users and items of a model that learns from ``train``."""
        raise NotImplementedError

    def chooses(self, settings: Settings) -> bool:
        """Whether validation has an epoch to choose."""
        raise NotImplementedError


class Ranking(Task):
    """Learn from the likes, and rank the hidden ones highly."""

    sign, report = 1, Report
    learn, validator = learning.learn_to_rank, learning.ranking_validator
    hold_out = likes.hold_out_validation

    @property
    def criterion(self) -> str:
        if (wanted := self.protocol.choose_by) is None:
            is_random = self.protocol.split_of(self.data) == "random"
            return "sampled ndcg@10" if is_random else f"full ndcg@{self.protocol.cutoffs[0]}"
        sampled, full = r"auc|mrr|(hr|ndcg)@[1-9]\d*", rf"({'|'.join(LIST_METRICS)})@[1-9]\d*"
        if not re.fullmatch(rf"sampled(_popular)? ({sampled})|full {full}", str(wanted)):
            raise InputError(
                f'choose_by must be a protocol and one of its metrics, such as "full recall@20" or '
                f'"sampled ndcg@10", not {wanted!r}.'
            )
        return wanted

    @property
    def _figures(self) -> tuple[list[str], list[str]]:
        cutoffs = self.protocol.cutoffs
        main = [f"full {metric}@{k}" for k in cutoffs for metric in ("recall", "ndcg")]
        return figure_names(cutoffs), main

    def whole(self) -> Likes:
        return self.data.likes

    def split(self) -> likes.Split:
        data, protocol = self.data, self.protocol
        for name in ("density", "labels"):
            if getattr(protocol, name) is not None:
                raise InputError(
                    f"{name} is for models that predict ratings, and {self.name} ranks items."
                )
        match protocol.split_of(data):
            case "random":
                return likes.leave_one_out(data.likes, self.seed)
            case "last":
                timeline.times_of(data, data.ratings[data.like_rows])
                return likes.leave_one_out(data.likes, self.seed, latest=True)
            case "time":
                return likes.split_by_time(data, self.seed, protocol.cuts)
        return likes.split_as_given(data, self.seed)

    def without_validation(self, split: likes.Split) -> likes.Split:
        if self.protocol.split == "time":
            return likes.split_by_time(self.data, self.seed, (self.protocol.cuts[1],) * 2)
        return likes.without_validation(split, self.data)

    def likes(self, train: Likes) -> Likes:
        return train

    def chooses(self, settings: Settings) -> bool:
        return isinstance(settings, Training)


class Rating(Task):
    """Learn from the ratings, and predict the hidden ones."""

    sign, report = -1, RatingReport
    learn, validator = learning.learn_to_rate, learning.rating_validator
    hold_out = ratings.hold_out_ratings

    def __post_init__(self) -> None:
        if self.data.ratings["rating"].min() == self.data.ratings["rating"].max():
            raise InputError(
                f"{self.name} predicts ratings, and every row of {self.data.name} is the same "
                "like, so there is no rating to predict. Use a model that ranks, such as "
                "duple-plus or duple."
            )

    @property
    def criterion(self) -> str:
        if (wanted := self.protocol.choose_by or "rmse") not in ("rmse", "mae"):
            raise InputError(f'choose_by must be "rmse" or "mae" for {self.name}, not {wanted!r}.')
        return wanted

    @property
    def _figures(self) -> tuple[list[str], list[str]]:
        return ["mae", "rmse"], ["mae", "rmse"]

    def whole(self) -> Feedback:
        return Feedback.of(self.data)

    def split(self) -> ratings.RatingSplit:
        data, protocol = self.data, self.protocol
        if (kind := protocol.split_of(data)) == "random":
            return ratings.split_ratings(data, self.seed, protocol.density, protocol.labels)
        if (protocol.density, protocol.labels) != (None, None):
            raise InputError("density and labels go with the random split.")
        if kind == "last":
            return ratings.split_last_ratings(data, self.seed)
        if kind == "time":
            return ratings.split_ratings_by_time(data, self.seed, protocol.cuts)
        return ratings.split_into_parts(data, data.ratings["part"].to_numpy(), self.seed)

    def without_validation(self, split: ratings.RatingSplit) -> ratings.RatingSplit:
        if self.protocol.split == "time":
            return ratings.split_ratings_by_time(self.data, self.seed, (self.protocol.cuts[1],) * 2)
        train = replace(split.train, ratings=split.train.ratings + split.validation)
        return replace(split, train=train, validation=split.validation[:0])

    def likes(self, train: Feedback) -> Likes:
        return train.likes

    def chooses(self, settings: Settings) -> bool:
        return getattr(settings, "keep", None) == "best"
