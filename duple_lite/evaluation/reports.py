"""What ``evaluate`` returns: a report on a model that ranks, or on one that rates."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from duple_lite.data.rating_split import RatingSplit
from duple_lite.data.split import PAD, Split
from duple_lite.evaluation.metrics import CUTOFFS, LIST_METRICS
from duple_lite.evaluation.ranking import PROTOCOLS, FullRanking, full_ranking, measure
from duple_lite.evaluation.rating import differences, errors
from duple_lite.recommender import Recommender

_SAMPLED = ("sampled", "sampled_popular")


@dataclass(frozen=True, eq=False, repr=False)
class _Report[Parts: (Split, RatingSplit)]:
    model: Recommender
    """The model as it was measured: trained without the held-out data."""
    split: Parts
    """The data that it learnt from, and the validation and test sets."""
    history: pd.DataFrame
    """For each epoch or sweep, the loss, the seconds of training, and the validation metrics."""
    train_seconds: float
    """The time spent learning, without validation."""
    cutoffs: tuple[int, ...] = CUTOFFS

    @property
    def unseen(self) -> dict[str, Any]:
        """How many test ``users`` and ``items`` training never saw, and in how many ``pairs``.

        Their ``treatment`` is "left out" under a split by time, and otherwise "scored".
        """
        if self.split.left_out:
            return {**self.split.left_out, "treatment": "left out"}
        return {**self.split.unseen(), "treatment": "scored"}

    def note(self) -> str:
        """``unseen`` as a sentence, which is empty if training saw every user and item."""
        found, kept = self.unseen, len(self.split.test.users)
        if not found["pairs"]:
            return ""
        left_out = found["treatment"] == "left out"
        return (
            f"Training never saw {found['users']:,} of the test users and {found['items']:,} of "
            f"the test items. Their {found['pairs']:,} test pairs, of "
            f"{kept + found['pairs'] * left_out:,}, are "
            + ("left out." if left_out else "scored like the others.")
        )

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
        tables = {name: self._sampled(name) for name in _SAMPLED}
        table = pd.concat(tables | {"full": pd.DataFrame(self._full.metrics)}, axis=1)
        return table.set_axis(self.split.train.users[self.split.test.people].rename("user"))

    @property
    def seen(self) -> np.ndarray:
        """For each hidden like, whether anyone likes its item in the training split."""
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
        """The means against the whole catalogue: HR, NDCG, recall, precision and MAP."""
        return {name: float(values.mean()) for name, values in self._full.metrics.items()}

    @property
    def coverage(self) -> dict[int, float]:
        """For each cut-off, the share of the catalogue that is in some test user's list."""
        lists, items = self._full.items, len(self.split.train.items)
        return {k: len(np.setdiff1d(lists[:, :k], [PAD])) / items for k in self.cutoffs}

    def lists(self) -> pd.DataFrame:
        """The lists that ``full`` measures, as ``user``, ``item`` and ``rank``."""
        rows, places = np.nonzero(self._full.items != PAD)
        users, items = self.split.test.people[rows], self._full.items[rows, places]
        return self.split.train.frame(users, items, rank=places + 1)

    def contributions(self) -> pd.DataFrame:
        """``per_user``, with columns such as "full ndcg@10"."""
        return self.per_user.set_axis(self.per_user.columns.map(" ".join), axis=1)

    def figures(self) -> dict[str, float]:
        """Every test figure, under names such as "full ndcg@10"."""
        found = self.contributions().mean().to_dict()
        found |= {f"full coverage@{k}": share for k, share in self.coverage.items()}
        return {name: found[name] for name in figure_names(self.cutoffs)}

    def summary(self) -> dict[str, Any]:
        """The figures, as ``duple-lite evaluate --json`` prints them."""
        names = [*PROTOCOLS, "coverage", "unseen", "epochs", "train_seconds"]
        return {name: getattr(self, name) for name in names}

    def __repr__(self) -> str:
        table = pd.DataFrame({name: getattr(self, name) for name in PROTOCOLS})
        for k, share in self.coverage.items():
            table.loc[f"coverage@{k}", "full"] = share
        body = table.to_string(float_format="{:.4f}".format, na_rep="")
        return f"{self._heading('epochs')}\n{body}\n{self.note()}".rstrip()

    @cached_property
    def _full(self) -> FullRanking:
        return full_ranking(self.model.network, self.split.test, self.cutoffs)

    def _sampled(self, protocol: str) -> pd.DataFrame:
        return measure(self.model.network, self.split.test, protocol, self.cutoffs)


def figure_names(cutoffs: tuple[int, ...]) -> list[str]:
    """The names of a ranking report's figures, in the order that a comparison has them."""

    def named(protocols: Sequence[str], metrics: Sequence[str]) -> list[str]:
        return [f"{p} {metric}@{k}" for p in protocols for k in cutoffs for metric in metrics]

    return [
        *named(["sampled", "full"], LIST_METRICS[:2]),
        *named(["full"], [*LIST_METRICS[2:], "coverage"]),
        *named(["sampled_popular"], LIST_METRICS[:2]),
        *(f"{protocol} {metric}" for protocol in _SAMPLED for metric in ("auc", "mrr")),
    ]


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

    def contributions(self) -> pd.DataFrame:
        """Each user's part in ``mae`` and ``rmse``, scaled so that the means are those figures.

        A user counts by their number of ratings. RMSE is a root, so their part is its first-order
        one.
        """
        users, mae, rmse = self.per_user, self.mae, self.rmse
        weights = users["ratings"] / users["ratings"].mean()
        return pd.DataFrame(
            {
                "mae": mae + weights * (users["mae"] - mae),
                "rmse": rmse + weights * (users["mse"] - rmse**2) / max(2 * rmse, 1e-12),
            }
        )

    def figures(self) -> dict[str, float]:
        """Every test figure, by name."""
        return self.test

    def summary(self) -> dict[str, Any]:
        """The figures, as ``duple-lite evaluate --json`` prints them."""
        return {**self.test, "train_seconds": self.train_seconds, "unseen": self.unseen}

    def __repr__(self) -> str:
        body = f"mae   {self.mae:.4f}\nrmse  {self.rmse:.4f}"
        return f"{self._heading('sweeps')}\n{body}\n{self.note()}".rstrip()
