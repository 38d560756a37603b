"""The two things that a model can be asked to do: rank items, or predict ratings.

Each has its own view of the data, its own split, its own way to learn and its own report.
"""

from typing import Any

from duple_lite.data.dataset import Dataset, Likes
from duple_lite.data.feedback import Feedback
from duple_lite.data.rating_split import RatingSplit, hold_out_ratings, split_ratings
from duple_lite.data.split import Split, hold_out_validation, leave_one_out
from duple_lite.errors import InputError
from duple_lite.evaluation.reports import RatingReport, Report
from duple_lite.settings import Settings, Training
from duple_lite.training.learning import learn_to_rank, learn_to_rate


class Ranking:
    """Learn from the likes, and rank the hidden ones highly."""

    report = Report
    learn = staticmethod(learn_to_rank)
    hold_out = staticmethod(hold_out_validation)

    def whole(self, name: str, data: Dataset) -> Likes:
        """Everything that the model called ``name`` can learn from."""
        return data.likes

    def split(self, name: str, data: Dataset, seed: int, density: float | None) -> Split:
        if density is not None:
            raise InputError(f"density is for models that predict ratings, and {name} ranks items.")
        return leave_one_out(data.likes, seed)

    def likes(self, train: Likes) -> Likes:
        """The users and items of a model that learns from ``train``."""
        return train

    def chooses(self, settings: Settings) -> bool:
        """Whether validation has anything to choose."""
        return isinstance(settings, Training)


class Rating:
    """Learn from the ratings, and predict the hidden ones."""

    report = RatingReport
    learn = staticmethod(learn_to_rate)
    hold_out = staticmethod(hold_out_ratings)

    def whole(self, name: str, data: Dataset) -> Feedback:
        return Feedback.of(_rated(name, data))

    def split(self, name: str, data: Dataset, seed: int, density: float | None) -> RatingSplit:
        return split_ratings(_rated(name, data), seed, density)

    def likes(self, train: Feedback) -> Likes:
        return train.likes

    def chooses(self, settings: Settings) -> bool:
        return getattr(settings, "keep", None) == "best"


TASKS: dict[str, Any] = {"ranking": Ranking(), "rating": Rating()}
"""The task of each value of ``Model.task``."""


def _rated(model: str, data: Dataset) -> Dataset:
    ratings = data.ratings["rating"]
    if ratings.min() == ratings.max():
        raise InputError(
            f"{model} predicts ratings, and every row of {data.name} is the same like, so there "
            "is no rating to predict. Use a model that ranks, such as duple-plus or duple."
        )
    return data
