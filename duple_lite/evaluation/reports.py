"""What ``evaluate`` returns: a report on a model that ranks, or on one that rates."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, TypeVar

import numpy as np
import pandas as pd

from duple_lite.data.rating_split import RatingSplit
from duple_lite.data.split import Split
from duple_lite.evaluation.ranking import PROTOCOLS, measure
from duple_lite.evaluation.rating import differences, errors
from duple_lite.recommender import Recommender

_Split = TypeVar("_Split")


@dataclass(frozen=True, eq=False, repr=False)
class _Report(Generic[_Split]):
    model: Recommender
    """The model as it was measured: trained without the held-out data."""
    split: _Split
    """The data that it learnt from, and the validation and test sets."""
    history: pd.DataFrame
    """For each epoch or sweep, the loss, the seconds of training, and the validation metrics."""
    train_seconds: float
    """The time spent learning, without validation."""

    @property
    def epochs(self) -> int:
        """How many epochs or sweeps were run. The model's settings hold the one that was kept."""
        return len(self.history)

    def _heading(self, unit: str) -> str:
        epochs = f" ({self.epochs} {unit})" if self.epochs else ""
        return f"{self.model.name}, trained in {self.train_seconds:.1f} s{epochs}"


class Report(_Report[Split]):
    """What ``evaluate`` returns for a ranking model. Metrics are fractions, on the test split."""

    @cached_property
    def per_user(self) -> pd.DataFrame:
        """Each test user's metrics, in columns (protocol, metric)."""
        network, test = self.model.network, self.split.test
        table = pd.concat({name: measure(network, test, name) for name in PROTOCOLS}, axis=1)
        return table.set_axis(self.split.train.users[test.users].rename("user"))

    @property
    def seen(self) -> np.ndarray:
        """For each test user, whether anyone likes their test item in the training split."""
        return self.split.train.matrix.sum(axis=0)[self.split.test.items] > 0

    @property
    def sampled(self) -> dict[str, float]:
        """The means against 100 uniformly drawn negatives: the paper's protocol."""
        return self.per_user["sampled"].mean().to_dict()

    @property
    def sampled_popular(self) -> dict[str, float]:
        """The means against 100 negatives drawn by popularity."""
        return self.per_user["sampled_popular"].mean().to_dict()

    @property
    def full(self) -> dict[str, float]:
        """The means against the whole catalogue."""
        return self.per_user["full"].mean().to_dict()

    def summary(self) -> dict[str, Any]:
        """The figures, as ``duple-lite evaluate --json`` prints them."""
        return {name: getattr(self, name) for name in [*PROTOCOLS, "epochs", "train_seconds"]}

    def __repr__(self) -> str:
        table = pd.DataFrame({name: getattr(self, name) for name in PROTOCOLS}).T
        body = table.to_string(float_format="{:.4f}".format, na_rep="")
        return f"{self._heading('epochs')}\n{body}"


class RatingReport(_Report[RatingSplit]):
    """What ``evaluate`` returns for a rating model. Errors are in the ratings' own units."""

    @cached_property
    def test(self) -> dict[str, float]:
        """The ``mae`` and ``rmse`` over the test ratings."""
        return errors(self.model.rater, self.split.test)

    @cached_property
    def validation(self) -> dict[str, float]:
        """The ``mae`` and ``rmse`` of the kept model over the validation ratings."""
        return errors(self.model.rater, self.split.validation)

    @property
    def mae(self) -> float:
        """The mean absolute error over the test ratings."""
        return self.test["mae"]

    @property
    def rmse(self) -> float:
        """The root mean squared error over the test ratings."""
        return self.test["rmse"]

    @cached_property
    def per_user(self) -> pd.DataFrame:
        """Each test user's ``mae``, ``mse`` and ``rmse``, and how many ``ratings`` they cover."""
        wrong = differences(self.model.rater, self.split.test).cpu().numpy()
        by_user = pd.DataFrame({"mae": abs(wrong), "mse": wrong**2}).groupby(self.split.test.users)
        table = by_user.mean()
        table = table.assign(rmse=table["mse"] ** 0.5, ratings=by_user.size())
        return table.set_axis(self.split.train.users[table.index].rename("user"))

    def summary(self) -> dict[str, Any]:
        """The figures, as ``duple-lite evaluate --json`` prints them."""
        return {**self.test, "train_seconds": self.train_seconds}

    def __repr__(self) -> str:
        return f"{self._heading('sweeps')}\nmae   {self.mae:.4f}\nrmse  {self.rmse:.4f}"
