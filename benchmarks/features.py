"""The seconds that each feature of the library takes on a small data set."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from tempfile import TemporaryDirectory

import torch

import duple_lite as dl
from benchmarks.shapes import described, small
from benchmarks.timing import Figures, seconds
from duple_lite.data.attributes import extract_attributes
from duple_lite.data.dataset import Dataset
from duple_lite.data.rating_split import split_ratings
from duple_lite.data.split import Split, leave_one_out
from duple_lite.evaluation import ranking
from duple_lite.models import MODELS, model_class
from duple_lite.models.base import TripletModel, build
from duple_lite.models.rating import RatingModel
from duple_lite.recommender import Recommender
from duple_lite.settings import NEGATIVES
from duple_lite.training.learning import learn_to_rank
from duple_lite.training.sampling import TripletSampler


def measure(device: torch.device) -> Figures:
    """Preparing data, each ranking model's features, and each rating model's whole evaluation."""
    data = small()
    raters = [name for name in MODELS if issubclass(model_class(name), RatingModel)]
    unable = ["trending"] if data.likes.times is None else []  # synthetic data has no times
    rankers = [name for name in MODELS if name not in raters + unable]
    split = leave_one_out(data.likes)
    rate = partial(dl.evaluate, data=described(data), device=str(device), progress=False)
    return {
        "data": data.name,
        "seconds to prepare": _each(_preparing(data, device)),
        "seconds, by ranking model": {
            name: _ranking_model(name, split, device) for name in rankers
        },
        "seconds to train and evaluate, by rating model": _each(
            {name: partial(rate, name) for name in raters}
        ),
    }


def _each(works: dict[str, Callable[[], object]]) -> dict[str, float]:
    return {name: seconds(work, repeats=1) for name, work in works.items()}


def _preparing(data: Dataset, device: torch.device) -> dict[str, Callable[[], object]]:
    """``__wrapped__`` and ``replace`` get round the caches."""
    likes, test = data.likes, leave_one_out(data.likes).test
    samplers = {kind: TripletSampler(likes.matrix, 512, kind, device=device) for kind in NEGATIVES}
    return {
        "load": small.__wrapped__,
        "extract attributes": lambda: extract_attributes(likes.items["text"]),
        "split likes": lambda: leave_one_out.__wrapped__(likes),
        "split ratings": lambda: split_ratings(data),
        "draw uniform candidates": lambda: replace(test).uniform,
        "draw popular candidates": lambda: replace(test).popular,
        **{f"sample an epoch, {kind}": sampler.epoch for kind, sampler in samplers.items()},
    }


def _ranking_model(name: str, split: Split, device: torch.device) -> dict[str, float]:
    """To learn is to train for an epoch, or to solve a closed form."""
    kind, likes = model_class(name), split.train
    settings = kind.defaults.change(epochs=1) if issubclass(kind, TripletModel) else kind.defaults
    network = build(kind, likes, settings).to(device)
    model, user = Recommender(name, network, likes), likes.users[0]
    with TemporaryDirectory() as folder:
        times = _each(
            {
                "learn": lambda: learn_to_rank(network, likes),
                "evaluate, sampled": lambda: ranking.measure(network, split.test),
                "evaluate, full": lambda: ranking.measure(network, split.test, "full"),
                "recommend to one": lambda: model.recommend(user),
                "recommend to all": lambda: model.recommend(likes.users),
                "save": lambda: model.save(folder),
                "load": lambda: dl.load_model(folder, device=str(device)),
            }
        )
    if name.startswith("duple"):
        times["explain"] = seconds(lambda: model.explain(user, likes.items.index[0]))
    return times
