"""Untrained models, and training steps to time."""

from collections.abc import Callable
from typing import Any, cast

import torch
from torch import Tensor

from duple_lite.data.dataset import Likes
from duple_lite.models.base import TripletModel, build
from duple_lite.training.trainer import Trainer


def trainer_of(
    kind: type[TripletModel], likes: Likes, device: torch.device, **changes: Any
) -> Trainer:
    """A trainer of a new model with the default settings, but for ``changes``."""
    model = cast(TripletModel, build(kind, likes, kind.defaults.change(**changes)))
    return Trainer(model.to(device), likes)


def stepping(trainer: Trainer, batches: Tensor) -> Callable[[], Tensor]:
    """A function that learns from ``batches`` as an epoch would."""
    return lambda: trainer.steps(batches)
